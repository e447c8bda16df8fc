//! An agent's keys, by name and by handle.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{Mutex, OnceLock};

use regraft::{Agent, Entity, Key, KeyValue};

use crate::level::{Level, locked};
use crate::{
    CallResult, Failure, REGRAFT_BAD_HANDLE, REGRAFT_BOOL, REGRAFT_ENTITY, REGRAFT_FLOAT, REGRAFT_INT, REGRAFT_LIMIT,
    REGRAFT_NOT_FOUND, REGRAFT_VEC2, REGRAFT_VEC3, RegraftAgent, RegraftResult, RegraftRuntime, RegraftType,
    RegraftValue, guarded, guarded_with_answer, slice, text, value_answer,
};

/// A key's name, ready for use. It suits every runtime and agent, outlasts reloads, and is never freed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftKey {
    /// Zero is no handle.
    pub id: u64,
}

const PAGE: usize = 256;
/// The first key's id. These bits keep it apart from other handles.
const FIRST_ID: u64 = 1 << 62;

type Page = Box<[OnceLock<Key<()>>; PAGE]>;

/// Reading it takes no lock.
static KEYS: [OnceLock<Page>; PAGE] = [const { OnceLock::new() }; PAGE];

impl RegraftKey {
    pub(crate) fn named(name: &str) -> CallResult<Self> {
        static BY_NAME: Mutex<BTreeMap<&str, RegraftKey>> = Mutex::new(BTreeMap::new());
        let mut by_name = locked(&BY_NAME);
        if let Some(&known) = by_name.get(name) {
            return Ok(known);
        }
        let number = by_name.len();
        let page =
            KEYS.get(number / PAGE).ok_or_else(|| Failure::new(REGRAFT_LIMIT, "there are 65,536 keys already"))?;
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        let key = page[number % PAGE].get_or_init(|| Key::new(name.to_owned().leak()));
        Ok(*by_name.entry(key.name()).or_insert(Self { id: FIRST_ID + number as u64 }))
    }

    #[inline]
    fn key(self) -> CallResult<Key<()>> {
        let number = usize::try_from(self.id.wrapping_sub(FIRST_ID)).unwrap_or(usize::MAX);
        let key = KEYS.get(number / PAGE).and_then(|page| page.get()?[number % PAGE].get());
        key.copied().ok_or_else(|| Failure::new(REGRAFT_BAD_HANDLE, format!("{:#x} isn't a key's handle", self.id)))
    }
}

fn get(runtime: RegraftRuntime, agent: RegraftAgent, key: &str) -> CallResult<RegraftValue> {
    let missing = || Failure::new(REGRAFT_NOT_FOUND, format!("there is no actor key `{key}`"));
    Ok(value_answer(&runtime.with(|level| level.key(agent, key))?.ok_or_else(missing)?))
}

#[inline]
fn set<T: KeyValue + Copy>(level: &Level, agent: RegraftAgent, key: Key<()>, value: T) -> CallResult {
    level.set_key(agent, key.name(), |agent| Ok(agent.set(key.cast(), value)?), || Ok(value.into_value()))
}

unsafe fn set_any(level: &Level, agent: RegraftAgent, key: &str, value: Option<&RegraftValue>) -> CallResult {
    let value = unsafe { RegraftValue::read(value) }?;
    level.set_key(agent, key, |agent: &mut Agent| Ok(agent.set_value(key, &value)?), || Ok(value.clone()))
}

/// Gives an actor key's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_get(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || get(runtime, agent, unsafe { text(key) }?))
}

/// Sets an actor key. Guards that read it look again on the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_set(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| runtime.with(|level| unsafe { set_any(level, agent, text(key)?, value) }))
}

/// Gives the handle for a key's name. The same name always gives the same one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_key(name: *const c_char, key: Option<&mut MaybeUninit<RegraftKey>>) -> RegraftResult {
    guarded_with_answer(key, || RegraftKey::named(unsafe { text(name) }?))
}

/// As regraft_get.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_key_get(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: RegraftKey,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || get(runtime, agent, key.key()?.name()))
}

/// As regraft_set, and quicker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_key_set(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: RegraftKey,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let key = key.key()?;
        runtime.with(|level| match value {
            Some(&RegraftValue { kind: REGRAFT_FLOAT, number, .. }) if f64::from(number as f32) == number => {
                set(level, agent, key, number as f32)
            }
            Some(&RegraftValue { kind: REGRAFT_INT, integer, .. }) => set(level, agent, key, integer),
            Some(&RegraftValue { kind: REGRAFT_BOOL, integer, .. }) => set(level, agent, key, integer != 0),
            Some(&RegraftValue { kind: REGRAFT_ENTITY, entity, .. }) => set(level, agent, key, Entity(entity)),
            _ => unsafe { set_any(level, agent, key.name(), value) },
        })
    })
}

/// Sets one key of `count` agents, each to its item of `values`. By `kind`, an item is a uint8_t flag, an int32_t, a
/// float, two or three floats, or an entity's uint64_t. It gives the first failure, and sets all the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_key_set_many(
    runtime: RegraftRuntime,
    agents: *const RegraftAgent,
    count: usize,
    key: RegraftKey,
    kind: RegraftType,
    values: *const c_void,
) -> RegraftResult {
    fn set_each<Item: Copy, T: KeyValue + Copy>(
        level: &Level,
        (agents, key): (&[RegraftAgent], Key<()>),
        items: &[Item],
        read: impl Fn(Item) -> T,
    ) -> CallResult {
        let mut result = Ok(());
        for (&agent, &item) in agents.iter().zip(items) {
            if let Err(failure) = set(level, agent, key, read(item)) {
                result = result.and(Err(failure));
            }
        }
        result
    }
    guarded(|| {
        let targets = (unsafe { slice(agents, count) }?, key.key()?);
        runtime.with(|level| unsafe {
            match kind {
                REGRAFT_BOOL => set_each(level, targets, slice(values.cast(), count)?, |flag: u8| flag != 0),
                REGRAFT_INT => set_each(level, targets, slice(values.cast(), count)?, |number: i32| number),
                REGRAFT_FLOAT => set_each(level, targets, slice(values.cast(), count)?, |number: f32| number),
                REGRAFT_VEC2 => set_each(level, targets, slice(values.cast(), count)?, |parts: [f32; 2]| parts),
                REGRAFT_VEC3 => set_each(level, targets, slice(values.cast(), count)?, |parts: [f32; 3]| parts),
                REGRAFT_ENTITY => set_each(level, targets, slice(values.cast(), count)?, Entity),
                _ => Err(Failure::argument("text and lists are set one agent at a time")),
            }
        })
    })
}
