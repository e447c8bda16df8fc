//! Any bytes as a message of the link, in either direction. One that is understood must survive being sent on.
#![no_main]

use regraft::live::protocol::{ToEditor, ToGame};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(message) = serde_json::from_slice::<ToGame>(bytes) {
        assert!(serde_json::to_vec(&message).is_ok());
    }
    if let Ok(message) = serde_json::from_slice::<ToEditor>(bytes) {
        assert!(serde_json::to_vec(&message).is_ok());
    }
    if let Ok(tick) = serde_json::from_slice::<regraft::debug::AgentTick>(bytes) {
        regraft_sandbox::debug::Statuses::new(None, &tick, None);
        tick.did();
    }
});
