//! Any bytes as a message of the link, in either direction. One that is understood must survive being sent on.
#![no_main]

use regraft::live::protocol::{ToEditor, ToGame};

macro_rules! pass_on {
    ($bytes:expr, $($message:ty),*) => {$(
        if let Ok(message) = serde_json::from_slice::<$message>($bytes) {
            assert!(serde_json::to_vec(&message).is_ok());
        }
    )*};
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    pass_on!(bytes, ToGame, ToEditor);
    if let Ok(tick) = serde_json::from_slice::<regraft::debug::AgentTick>(bytes) {
        regraft_sandbox::debug::Statuses::new(None, &tick, None);
        tick.did();
    }
});
