//! The command line.

mod check;
mod diff;
mod edit;
mod explore;
mod export;
mod format;
mod git_setup;
mod import;
mod junit;
mod merge;
mod pack;
mod patch;
mod printable;
mod project;
mod replay;
mod run;
mod table;
mod test;
mod versions;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use project::Project;
use regraft_formats::{Problem, Side};

/// A behavior-tree editor, and the tools around it.
#[derive(Parser)]
#[command(name = "regraft", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// A project, a file in one, or an empty folder to start one in. Without it: the last project, or the samples.
    path: Option<PathBuf>,
    /// If a window has that project open, show the file there
    #[arg(long, requires = "path")]
    reuse_window: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Report every problem, with file, line, node and a fix
    Check {
        /// A project, or a folder or file in one
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Run a scenario and print its ticks
    Run {
        /// A *.scenario.json file
        scenario: PathBuf,
        /// Print each tick as one line of JSON
        #[arg(long)]
        json: bool,
        /// Take the trees from this bundle, not from the project's files
        #[arg(long, value_name = "FILE")]
        bundle: Option<PathBuf>,
        /// Seed the dice with this, as the run in which a test failed was
        #[arg(long)]
        seed: Option<u64>,
        /// Write a recording of the scenario's NPC, such as recordings/ambush.recording.json
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
    },
    /// Replay recordings on the trees as they are now, and say where they would first decide differently
    Replay {
        /// A recording, or a folder of them
        recording: PathBuf,
        /// The project, for a recording that lies outside it
        #[arg(long, value_name = "PATH")]
        project: Option<PathBuf>,
        /// Print each result as one line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Search trees for stuck NPCs, flip-flops, nodes that never run, and ways to break tests of intent
    Explore(explore::Arguments),
    /// Check a project, and write it as one bundle for a game to ship with
    Pack {
        /// A project
        #[arg(default_value = ".")]
        path: PathBuf,
        /// The bundle to write, such as ai.regraft
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
    /// Run every scenario against its intents and expectations
    Test {
        /// A project, or a folder or scenario in one
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Also write the results as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
    },
    /// Run a scenario as a game: in real time, reloading files as they are saved
    Play {
        /// A *.scenario.json file
        scenario: PathBuf,
        /// Open no window, and stop after the scenario's last tick
        #[arg(long)]
        headless: bool,
        /// Print each tick as one line of JSON
        #[arg(long)]
        json: bool,
        /// Hold the first tick until an editor has sent its breakpoints, for five seconds at most
        #[arg(long)]
        wait_for_editor: bool,
    },
    /// Convert BehaviorTree.CPP, Behavior3 or behavior3lua trees into a project
    Import {
        /// A file, or a folder of them
        path: PathBuf,
        /// The project to create or add to. No file in it is overwritten
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
    },
    /// Write a tree as Mermaid or SVG
    Export(export::Arguments),
    /// Rewrite files in the canonical form
    Fmt {
        /// Files, or folders of them
        #[arg(default_value = ".")]
        paths: Vec<PathBuf>,
        /// Change nothing, and fail if a file isn't canonical
        #[arg(long)]
        check: bool,
    },
    /// Say what has changed, in terms of the tree
    Diff(diff::Arguments),
    /// Merge two versions of a file by node id, into OURS
    Merge(merge::Arguments),
    /// Settle all of a file's merge conflicts for one side
    #[command(group = clap::ArgGroup::new("side").required(true))]
    Resolve {
        /// A file that a merge has left conflicts in
        file: PathBuf,
        /// As our branch had it
        #[arg(long, group = "side")]
        ours: bool,
        /// As the branch that was merged in had it
        #[arg(long, group = "side")]
        theirs: bool,
        /// As the file stands now, for conflicts about a node's children or the whole file
        #[arg(long, group = "side")]
        as_is: bool,
    },
    /// Make git merge and compare a project's files with Regraft
    GitSetup {
        /// A project in a git repository
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Write JSON Schemas for a project's files, for completion in text editors
    Schemas {
        /// A project
        #[arg(default_value = ".")]
        path: PathBuf,
    },
}

/// Why a command didn't succeed.
enum Failure {
    /// Something is wrong in the user's files. If this is empty, it has been printed.
    Files(Vec<Problem>),
    /// The command was called wrongly, or can't work here.
    Call(String),
    Output(io::Error),
}

impl Failure {
    fn writing(path: &Path, error: &io::Error) -> Self {
        Self::Call(format!("can't write {}: {error}", path.display()))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub fn main() -> ExitCode {
    let has_terminal = crate::console::attach();
    let arguments = Arguments::parse();
    let is_editor = arguments.command.is_none();
    let result = match arguments.command {
        None => edit::open_editor(arguments.path.as_deref(), arguments.reuse_window),
        Some(Command::Import { path, out }) => import::import(&path, &out),
        Some(Command::Export(arguments)) => export::export(&arguments),
        Some(Command::Fmt { paths, check }) => format::format(&paths, check),
        Some(Command::Diff(arguments)) => diff::diff(&arguments),
        Some(Command::Merge(arguments)) => merge::merge(&arguments),
        Some(Command::Resolve { file, ours, as_is, .. }) => {
            merge::resolve(&file, (!as_is).then_some(if ours { Side::Ours } else { Side::Theirs }))
        }
        Some(Command::GitSetup { path }) => git_setup::git_setup(&path),
        Some(Command::Schemas { path }) => format::schemas(&path),
        Some(Command::Check { path }) => check::check(&path),
        Some(Command::Run { scenario, json, bundle, seed, record }) => {
            run::run(&scenario, json, bundle.as_deref(), seed, record.as_deref())
        }
        Some(Command::Replay { recording, project, json }) => replay::replay(&recording, project.as_deref(), json),
        Some(Command::Explore(arguments)) => explore::explore(&arguments),
        Some(Command::Pack { path, out }) => pack::pack(&path, &out),
        Some(Command::Test { path, junit }) => test::test(&path, junit.as_deref()),
        Some(Command::Play { scenario, headless, json, wait_for_editor }) => {
            run::play(&scenario, headless, json, wait_for_editor)
        }
    };
    let (code, lines) = match result {
        Ok(()) => (0, Vec::new()),
        // Whoever was reading, such as `head`, has seen enough.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => (0, Vec::new()),
        Err(Failure::Files(problems)) => (1, problems.iter().map(Problem::to_string).collect()),
        Err(Failure::Output(error)) => (2, vec![format!("error: can't write the output: {error}")]),
        Err(Failure::Call(message)) => (2, vec![format!("error: {message}")]),
    };
    if is_editor && !has_terminal && !lines.is_empty() {
        crate::ui::show_error(&lines.join("\n"));
    }
    for line in lines {
        note(line);
    }
    ExitCode::from(code)
}

/// Prints to standard error, if anyone is there.
fn note(line: impl Display) {
    writeln!(io::stderr(), "{}", printable::printable(line)).ok();
}

fn must_exist(path: &Path) -> Result<PathBuf, Failure> {
    dunce::canonicalize(path).map_err(|error| Failure::Call(format!("can't open {}: {error}", path.display())))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
