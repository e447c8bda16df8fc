//! The `regraft` program.

fn main() -> std::process::ExitCode {
    regraft_app::cli::main()
}
