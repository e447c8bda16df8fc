//! A crowd's speed is set by how much memory its ticks touch, so these sizes change only on purpose.

use super::{Agent, AgentCore, Mount, StateCell};
use crate::base::Value;
use crate::bind::Address;
use crate::program::{Cursor, Flow, Node};

const CACHE_LINE: usize = 64;

#[test]
fn a_node_fits_one_cache_line() {
    assert_eq!(size_of::<Node>(), CACHE_LINE);
}

#[test]
fn an_agent_fits_three_cache_lines() {
    assert_eq!(size_of::<AgentCore>(), 40);
    assert_eq!(size_of::<StateCell>(), 32);
    assert_eq!(size_of::<Agent>(), 192);
}

#[test]
fn a_mounted_tree_takes_five_words() {
    assert_eq!(size_of::<Mount>(), 40);
}

#[test]
fn what_a_tick_hands_around_is_small() {
    assert_eq!(size_of::<Cursor>(), 4);
    assert_eq!(size_of::<Flow>(), 8);
    assert_eq!(size_of::<Address>(), 16);
    assert_eq!(size_of::<Value>(), 24);
}
