//! On Windows the program has no console of its own, so that a double-click opens only its window.

use std::process::Command;

/// Makes it print in the terminal that has started it. Says whether there is one.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no binding for this")]
pub fn attach() -> bool {
    use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole, GetConsoleCP};
    // SAFETY: neither takes a pointer. Output that has been redirected stays so.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) != 0 || GetConsoleCP() != 0 }
}

#[cfg(not(windows))]
pub fn attach() -> bool {
    true
}

/// A command for which no console window flashes up.
pub fn windowless(program: &str) -> Command {
    #[cfg_attr(not(windows), expect(unused_mut, reason = "only Windows has the flag"))]
    let mut command = Command::new(program);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}
