//! The command line: one file for each subcommand.

mod answer;
mod cache;
mod check;
mod compare;
mod completions;
mod course_files;
mod doctor;
mod fit;
mod grade;
mod gradescope;
mod handout;
mod init;
mod kit;
mod output;
mod play;
mod progress;
mod replay;
mod report;
mod serve;
mod similar;
mod verify;

use anyhow::Result;
use clap::Parser;

use crate::exit::Exit;
use crate::grader::Settings;
use compare::CompareOption;

const DEFAULT_ASSIGNMENT: &str = "kings-gambit";
const EXIT_CODES: &str = "Exit codes: 0 done, 1 `check` lost points or `verify` found a weakness, 2 bad usage or input, 3 the grader failed.";

/// An autograder for programming courses that charges each fault once.
#[derive(Parser)]
#[command(name = "referee", version, after_help = EXIT_CODES)]
pub enum Cli {
    Check(check::Check),
    Grade(grade::Grade),
    Answer(answer::Answer),
    Serve(serve::Serve),
    Report(report::Report),
    Similar(similar::Similar),
    #[command(subcommand)]
    Gradescope(gradescope::Gradescope),
    Init(init::Init),
    Verify(verify::Verify),
    Replay(replay::Replay),
    Play(play::Play),
    Handout(handout::Handout),
    Kit(kit::Kit),
    Doctor(doctor::Doctor),
    #[command(subcommand)]
    Cache(cache::Cache),
    Completions(completions::Completions),
}

impl Cli {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Check(command) => command.run(),
            Self::Grade(command) => command.run(),
            Self::Answer(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Similar(command) => command.run(),
            Self::Gradescope(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Play(command) => command.run(),
            Self::Handout(command) => command.run(),
            Self::Kit(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Cache(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// The option of every command that runs code.
#[derive(clap::Args)]
struct Isolation {
    /// Run code with your own rights, under limits but with no isolation
    #[arg(long)]
    no_sandbox: bool,
}

impl Isolation {
    fn settings(&self) -> Settings {
        Settings { no_sandbox: self.no_sandbox, ..Settings::default() }
    }
}

/// The options that `check` and `grade` share.
#[derive(clap::Args)]
struct Grading {
    /// A built-in assignment, or a folder that holds assignment.toml
    #[arg(short, long, value_name = "A", default_value = DEFAULT_ASSIGNMENT)]
    assignment: String,
    /// For a console program: whether its exact wording counts
    #[arg(long, value_enum, default_value_t = CompareOption::Exact)]
    compare: CompareOption,
    /// Compile with no precompiled header; the marks are the same
    #[arg(long)]
    plain_build: bool,
    #[command(flatten)]
    isolation: Isolation,
}

impl Grading {
    fn settings(&self) -> Settings {
        Settings { is_plain_build: self.plain_build, compare: self.compare.into(), ..self.isolation.settings() }
    }
}

/// What `kit` and `gradescope pack` say of an assignment that may leave something open.
fn on_open_questions(assignment: &crate::assignment::Assignment, name: &str) -> String {
    match assignment.calls() {
        Some(calls) if !calls.calls.is_described => format!(
            "What your solution leaves open costs students nothing there. To settle it first, run `referee answer -a {}`.\n",
            shell_words::quote(name)
        ),
        _ => String::new(),
    }
}
