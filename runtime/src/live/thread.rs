//! A thread that has ended by the time its owner is dropped, so that a game can unload the library then.

use std::thread::JoinHandle;

/// Parsing the deepest file takes more than a thread's usual stack in a debug build.
const STACK: usize = 16 << 20;

/// Dropping it waits for the thread. So whatever makes the thread end must be dropped first, as an earlier field is.
pub struct Thread(Option<JoinHandle<()>>);

impl Thread {
    pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<Self> {
        let builder = std::thread::Builder::new().name(format!("regraft {name}")).stack_size(STACK);
        Ok(Self(Some(builder.spawn(work)?)))
    }

    pub fn has_ended(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        let is_another = |handle: &JoinHandle<()>| handle.thread().id() != std::thread::current().id();
        if let Some(handle) = self.0.take().filter(is_another) {
            handle.thread().unpark();
            // Its panic has been printed already.
            handle.join().ok();
        }
    }
}
