//! Opens a native window, or says what the machine lacks for one.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use eframe::{AppCreator, EventLoopBuilderHook, NativeOptions};
use egui::ViewportBuilder;

use super::app::{App, Location};
use super::game_window::{GameWindow, PlayedGame};
use super::mailbox::Mailbox;

const APP_ID: &str = "regraft";

const REQUIREMENTS: &str = if cfg!(target_os = "linux") {
    "A window needs a display: DISPLAY or WAYLAND_DISPLAY must name one. On Debian and Ubuntu, its libraries come with\n  \
     sudo apt install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1 libgl1-mesa-dri"
} else {
    "A window needs a desktop, and a graphics driver with OpenGL 2."
};

static IS_OPEN: AtomicBool = AtomicBool::new(false);

fn data_folder() -> PathBuf {
    eframe::storage_dir(APP_ID).unwrap_or_else(|| std::env::temp_dir().join(APP_ID))
}

/// Has the window in which the project is open show `location`. It says whether there is one.
pub fn show_in_open_window(location: &Location) -> bool {
    Mailbox::post(&data_folder(), &location.root, &location.path)
}

/// Runs the editor until its window is closed.
pub fn open_editor(location: Option<Location>) -> Result<(), String> {
    let data_folder = data_folder();
    let viewport = ViewportBuilder::default()
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([900.0, 560.0])
        .with_app_id(APP_ID);
    let create: AppCreator =
        Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, creation.storage, &data_folder, location)?)));
    open("Regraft", NativeOptions { viewport, event_loop_builder: without_system_menu(), ..Default::default() }, create)
}

/// The Quit of macOS's own menu ends the program at once. Without that menu, Cmd+Q reaches our own command, which asks
/// about unsaved work.
fn without_system_menu() -> Option<EventLoopBuilderHook> {
    #[cfg(target_os = "macos")]
    return Some(Box::new(|builder| {
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    }));
    #[cfg(not(target_os = "macos"))]
    None
}

/// For a program that has neither a window nor a terminal.
pub fn show_error(text: &str) {
    rfd::MessageDialog::new().set_title("Regraft").set_level(rfd::MessageLevel::Error).set_description(text).show();
}

/// Plays `game` until its window is closed.
pub fn open_game(game: impl PlayedGame) -> Result<(), String> {
    let viewport = ViewportBuilder::default().with_inner_size([900.0, 640.0]).with_app_id("regraft-play");
    let create: AppCreator = Box::new(|creation| Ok(Box::new(GameWindow::new(&creation.egui_ctx, game))));
    open("Regraft play", NativeOptions { viewport, persist_window: false, ..Default::default() }, create)
}

fn open(title: &str, mut options: NativeOptions, create: AppCreator) -> Result<(), String> {
    options.viewport.icon = eframe::icon_data::from_png_bytes(include_bytes!("../../icon.png")).ok().map(Into::into);
    let create: AppCreator = Box::new(|creation| {
        IS_OPEN.store(true, Ordering::Relaxed);
        create(creation)
    });

    // The window crates load system libraries as they start, and some panic when one is missing.
    let print_panic = panic::take_hook();
    let this_thread = thread::current().id();
    panic::set_hook(Box::new(move |panic| {
        if IS_OPEN.load(Ordering::Relaxed) || thread::current().id() != this_thread {
            print_panic(panic);
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native(title, options, create)));
    let has_opened = IS_OPEN.load(Ordering::Relaxed);
    let cause = match result {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) if has_opened => return Err(error.to_string()),
        Ok(Err(error)) => without_source_position(&error.to_string()).to_owned(),
        Err(panic) if has_opened => panic::resume_unwind(panic),
        Err(panic) => panic_message(&*panic).to_owned(),
    };
    Err(format!("can't open a window: {cause}\n{REQUIREMENTS}"))
}

/// winit's errors start with a place in its source, and keep the message itself private.
fn without_source_position(message: &str) -> &str {
    match message.rsplit_once(".rs:") {
        Some((_, rest)) => rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || ": ".contains(letter)),
        None => message,
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default()
}
