//! Runs a program on one script.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::assignment::scripts::Script;
use crate::building::MemoryReport;
use crate::programs::output::lossless;
use crate::programs::running::program::Program;
use crate::programs::running::runtime_error::RuntimeError;
use crate::programs::running::session::Start;
use crate::record::Finding;
use crate::sandbox::{Ending, Job, Limit, Limits, Scratch};

/// The statuses by which a shell says that it could not run a command, or could not find it.
pub const NOT_STARTED: [i32; 2] = [126, 127];

/// Somewhere that a program's output goes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Channel {
    Output,
    Error,
    File(String),
}

/// What a program gets away with by luck.
#[derive(Clone, Debug)]
pub struct MemoryFault {
    /// The end of its check's id.
    pub name: &'static str,
    pub finding: Finding,
}

type Printed = BTreeMap<Channel, String>;

/// A kit stores the solution's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// It lacks a file that was not written. `lossless::encode` gives the bytes back.
    #[serde(serialize_with = "as_pairs", deserialize_with = "from_pairs")]
    pub printed: Printed,
    /// Absent if it was still reading after the end of input.
    pub ending: Option<Ending>,
    /// For the solution: it misuses memory here, so students are not charged for that.
    pub is_lucky: bool,
    /// For the solution: the decimals of its output that no right program rounds otherwise.
    #[serde(default)]
    pub firm: BTreeSet<String>,
    /// Where the solution draws random numbers: the runs with the seeds from 1 on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_seeds: Vec<Run>,
    /// Why it did not end by itself.
    #[serde(skip)]
    pub runtime_error: Option<RuntimeError>,
    #[serde(skip)]
    pub report: MemoryReport,
    /// What the other builds of the program show on the same script.
    #[serde(skip)]
    pub memory_fault: Option<MemoryFault>,
    #[serde(skip)]
    pub cpu: Duration,
    /// It was seen to wait for a line, which only a terminal shows.
    #[serde(skip)]
    pub has_read: bool,
}

fn as_pairs<S: Serializer>(printed: &Printed, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(printed)
}

fn from_pairs<'de, D: Deserializer<'de>>(from: D) -> Result<Printed, D::Error> {
    Vec::deserialize(from).map(Printed::from_iter)
}

impl Run {
    pub fn text(&self, channel: &Channel) -> &str {
        self.printed.get(channel).map_or("", String::as_str)
    }

    pub fn seeds(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.other_seeds)
    }

    pub fn is_random(&self) -> bool {
        !self.other_seeds.is_empty()
    }

    /// The same runs with their standard output changed.
    pub fn printing(&self, change: &dyn Fn(&str) -> String) -> Self {
        let mut run =
            Self { other_seeds: self.other_seeds.iter().map(|it| it.printing(change)).collect(), ..self.clone() };
        run.printed.insert(Channel::Output, change(self.text(&Channel::Output)));
        run
    }

    pub fn said(&self) -> String {
        [self.text(&Channel::Output), self.text(&Channel::Error)].concat()
    }

    pub fn status(&self) -> Option<i32> {
        if let Some(Ending::Exited(status)) = self.ending { Some(status) } else { None }
    }

    pub fn limit(&self) -> Option<Limit> {
        if let Some(Ending::Exceeded(limit)) = self.ending { Some(limit) } else { None }
    }

    /// Whether two runs give the same output and files, and both end well or both badly.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let [one, two] = [self, other].map(|run| run.printed.iter().filter(|(channel, _)| **channel != Channel::Error));
        one.eq(two) && self.runtime_error.is_some() == other.runtime_error.is_some()
    }
}

/// How one run is made.
#[derive(Clone, Copy, Default)]
pub struct Runner {
    pub seed: u64,
    /// In place of the assignment's limit for a piped script.
    pub cpu_seconds: Option<u64>,
    /// The files to read afterwards, if not those that the script names.
    pub keeps_every_file: bool,
}

impl Runner {
    pub fn run(&self, program: &Program<'_>, script: &Script) -> Result<Run> {
        if script.is_typed { self.typed(program, script) } else { self.piped(program, script) }
    }

    /// Adds to a run what it has left in its folder.
    fn collect(&self, mut run: Run, program: &Program<'_>, folder: &Scratch, script: &Script) -> Run {
        let is_new = |name: &String| {
            let given = program.built.files.get(name).map(|(bytes, _)| bytes);
            !name.ends_with(".pyc") && folder.read(name).ok().as_ref() != given
        };
        // Only what the listing has is read, since a folder on the way may be a link.
        for (name, _) in folder.list() {
            let is_wanted = if self.keeps_every_file { is_new(&name) } else { script.writes.contains(&name) };
            if is_wanted {
                run.printed.extend(folder.read(&name).map(|bytes| (Channel::File(name), lossless::decode(&bytes))));
            }
        }
        Run { report: program.memory_report(folder).unwrap_or_default(), ..run }
    }

    fn piped(&self, program: &Program<'_>, script: &Script) -> Result<Run> {
        let folder = program.folder()?;
        let command = program.built.command_with(&script.arguments);
        let usual = program.limits();
        let limits = &Limits { cpu_seconds: self.cpu_seconds.unwrap_or(usual.cpu_seconds), ..usual };
        let toolchain = &program.toolchain(self.seed);
        let job =
            Job { program: Path::new(&command[0]), arguments: &command[1..], scratch: &folder, toolchain, limits };
        let finished = program.sandbox.run_piped(&job, &script.input)?;
        let waited = finished.ending == Ending::Exceeded(Limit::Wall);
        program.spend(if waited { Duration::from_secs(limits.wall_seconds) } else { finished.cpu });
        let [output, error] = [finished.stdout, finished.stderr].map(|bytes| lossless::decode(&bytes));
        let runtime_error = match finished.ending {
            // Only a shell reports a signal as a status. A `void main` may end with any.
            Ending::Exited(129..=159) if !program.built.is_started_by_a_shell() => None,
            ending => RuntimeError::of(ending, &error, &program.built.files, limits),
        };
        let run = Run {
            runtime_error,
            printed: BTreeMap::from([(Channel::Output, output), (Channel::Error, error)]),
            ending: Some(finished.ending),
            cpu: finished.cpu,
            ..Run::default()
        };
        Ok(self.collect(run, program, &folder, script))
    }

    fn typed(&self, program: &Program<'_>, script: &Script) -> Result<Run> {
        let mut session = program.launch(Start { seed: self.seed, is_child: false, arguments: &script.arguments })?;
        let runtime_error = session.type_to_the_end(&script.lines())?;
        session.stop()?;
        let bytes: Vec<u8> = session.printed.iter().flat_map(|part| lossless::encode(part)).collect();
        let run = Run {
            runtime_error,
            printed: BTreeMap::from([(Channel::Output, lossless::decode(&bytes))]),
            ending: session.ending,
            has_read: session.printed.len() > 1,
            ..Run::default()
        };
        Ok(self.collect(run, program, session.folder().context("the program has no folder")?, script))
    }
}
