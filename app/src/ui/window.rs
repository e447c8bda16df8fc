//! Opens a native window, or says what the machine lacks for one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::cli::Failure;

const NEEDS: &str = if cfg!(target_os = "linux") {
    "A window needs a display: DISPLAY or WAYLAND_DISPLAY must name one. On Debian and Ubuntu, its libraries come with\n  \
     sudo apt install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libgl1-mesa-dri"
} else {
    "A window needs a desktop, and a graphics driver with OpenGL 2."
};

static IS_OPEN: AtomicBool = AtomicBool::new(false);

pub fn open(title: &str, mut options: eframe::NativeOptions, app: eframe::AppCreator) -> Result<(), Failure> {
    options.viewport.icon = eframe::icon_data::from_png_bytes(include_bytes!("../../icon.png")).ok().map(Into::into);
    let app: eframe::AppCreator = Box::new(|creation| {
        IS_OPEN.store(true, Ordering::Relaxed);
        app(creation)
    });

    // The window crates load system libraries as they start, and some panic when one is missing.
    let (report, this_thread) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |panic| {
        if IS_OPEN.load(Ordering::Relaxed) || thread::current().id() != this_thread {
            report(panic);
        }
    }));
    let cause = match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native(title, options, app))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) if IS_OPEN.load(Ordering::Relaxed) => return Err(Failure::Call(error.to_string())),
        // Its own text starts with a place in winit's source.
        Ok(Err(error)) => error.to_string().rsplit_once(".rs:").map_or(error.to_string(), |(_, rest)| {
            rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || ": ".contains(letter)).to_owned()
        }),
        Err(panic) if IS_OPEN.load(Ordering::Relaxed) => panic::resume_unwind(panic),
        Err(panic) => panic
            .downcast_ref::<String>()
            .cloned()
            .or(panic.downcast_ref::<&str>().map(ToString::to_string))
            .unwrap_or_default(),
    };
    Err(Failure::Call(format!("can't open a window: {cause}\n{NEEDS}")))
}
