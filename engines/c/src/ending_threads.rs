//! Waits for the file watcher's own thread, which can't be joined. A game may unload the library once that has ended.

use std::sync::Mutex;

use crate::level::locked;

static ENDING: Mutex<Vec<system::Thread>> = Mutex::new(Vec::new());

pub(crate) fn start_noting() {
    regraft::live::AS_SYSTEM_WATCHER_ENDS.get_or_init(|| || locked(&ENDING).extend(system::Thread::current()));
}

pub(crate) fn wait() {
    for thread in std::mem::take(&mut *locked(&ENDING)) {
        thread.wait();
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use windows_sys::Win32::System::Threading::{
        GetCurrentThreadId, OpenThread, THREAD_SYNCHRONIZE, WaitForSingleObject,
    };

    const MILLISECONDS_TO_WAIT: u32 = 5000;

    pub struct Thread(OwnedHandle);

    impl Thread {
        pub fn current() -> Option<Self> {
            // SAFETY: it takes no pointers, and nothing else owns the handle that it gives.
            let handle = unsafe { OpenThread(THREAD_SYNCHRONIZE, 0, GetCurrentThreadId()) };
            (!handle.is_null()).then(|| Self(unsafe { OwnedHandle::from_raw_handle(handle) }))
        }

        pub fn wait(self) {
            // SAFETY: the handle is open.
            unsafe { WaitForSingleObject(self.0.as_raw_handle(), MILLISECONDS_TO_WAIT) };
        }
    }
}

/// On macOS the watcher joins its thread, and there is no such folder.
#[cfg(not(windows))]
mod system {
    use std::path::PathBuf;
    use std::time::{Duration, Instant};

    pub struct Thread(PathBuf);

    impl Thread {
        pub fn current() -> Option<Self> {
            std::fs::canonicalize("/proc/thread-self").ok().map(Self)
        }

        pub fn wait(self) {
            let deadline = Instant::now() + Duration::from_secs(5);
            while self.0.exists() && Instant::now() < deadline {
                std::thread::yield_now();
            }
        }
    }
}
