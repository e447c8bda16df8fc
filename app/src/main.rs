//! The `regraft` program.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    regraft_app::cli::main()
}
