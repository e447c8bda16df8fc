//! The report of a reload.

use regraft_terms::Problem;
use serde::{Deserialize, Serialize};

use super::Loss;

/// What became of a set of changed files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reload {
    /// The files whose new versions agents take in their next tick, and those that have been taken out.
    pub applied: Vec<String>,
    /// The files that would have broken something. Their last good versions run on, and they are tried again at
    /// each later reload.
    pub held: Vec<String>,
    /// Why they are held.
    pub problems: Vec<Problem>,
    /// The world keys whose values are lost. Each agent reports its own losses, as [`Event::Lost`](crate::Event::Lost).
    #[serde(default)]
    pub lost: Vec<Loss>,
}
