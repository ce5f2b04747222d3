//! One interpreter in the sandbox, which answers many requests. runtime/driver.py is the other end.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::interpreter::Interpreter;
use super::literal::quoted;
use super::wire::{self, Answer, Raised, Reply};
use crate::model::Value;
use crate::record::Location;
use crate::sandbox::{Channel, Job, Limits, Sandbox, Scratch, Sleep, Toolchain};

const DRIVER: &str = "referee_driver.pyc";
/// How many scripts are sent at once. Those after one that ends its worker are sent again.
pub const BATCH: usize = 3000;
const LONGEST_REPLY: u64 = 40 << 20;
/// The calls have their own limits. A session lasts for as long as there is work.
const LIFETIME_SECONDS: u64 = 1_000_000;

/// Where sessions are started.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub sandbox: &'a Sandbox,
    pub interpreter: &'a Interpreter,
    /// For one call.
    pub limits: &'a Limits,
}

/// Some modules and their operations, as the driver is told of them.
#[derive(Clone, PartialEq)]
pub struct Loaded(pub Arc<str>);

pub struct Options {
    pub call_time: Duration,
    pub is_seeded: bool,
    pub reports_lines: bool,
}

/// What one worker did before it ended.
#[derive(Default)]
pub struct Log {
    /// What kept the modules from being imported.
    pub at_import: Option<Raised>,
    /// The last of these ends in `Answer::Stopped` if the worker did not get through it.
    pub scripts: Vec<Vec<Reply>>,
    pub cpu: Duration,
}

struct Running {
    channel: BufReader<Channel>,
    loaded: Option<Loaded>,
    _scratch: Scratch,
}

pub struct Session<'a> {
    host: Host<'a>,
    /// The files that the code may read or import from its folder.
    files: BTreeMap<String, Vec<u8>>,
    hash_seed: u32,
    /// The folder of the submission in which each graded file was found.
    folders: BTreeMap<String, String>,
    running: Option<Running>,
}

impl Running {
    fn ask(&mut self, request: &str) -> io::Result<String> {
        self.channel.get_mut().write_all(format!("{}\n{request}", request.len()).as_bytes())?;
        let mut size = String::new();
        let mut reply = String::new();
        self.channel.by_ref().take(200).read_line(&mut size)?;
        let size: u64 = size.trim().parse().map_err(|_| io::Error::other(format!("it said `{}`", size.trim())))?;
        self.channel.by_ref().take(size.min(LONGEST_REPLY)).read_to_string(&mut reply)?;
        Ok(reply)
    }
}

fn python_bool(flag: bool) -> &'static str {
    if flag { "True" } else { "False" }
}

pub fn list_of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", texts.into_iter().map(|text| quoted(text.as_ref())).collect::<Vec<_>>().join(", "))
}

impl<'a> Session<'a> {
    pub fn new(host: Host<'a>, files: BTreeMap<String, Vec<u8>>, hash_seed: u32) -> Self {
        Self { host, files, hash_seed, folders: BTreeMap::new(), running: None }
    }

    pub fn with_folders(self, folders: BTreeMap<String, String>) -> Self {
        Self { folders, ..self }
    }

    /// One that shares no process and no file with this one.
    pub fn another(&self) -> Self {
        Self::new(self.host, self.files.clone(), self.hash_seed).with_folders(self.folders.clone())
    }

    fn start(&self) -> Result<Running> {
        let Host { sandbox, interpreter, limits } = self.host;
        let scratch = sandbox.scratch()?;
        self.files.iter().try_for_each(|(name, bytes)| scratch.write(name, bytes))?;
        scratch.write(DRIVER, interpreter.driver()?)?;
        let toolchain = interpreter.added_to(Toolchain::runtime());
        let job = Job {
            program: &interpreter.program,
            arguments: &["-S", "-s", "-B", DRIVER].map(str::to_owned),
            scratch: &scratch,
            toolchain: &toolchain.setting("PYTHONHASHSEED", &self.hash_seed.to_string()),
            limits: &Limits {
                cpu_seconds: LIFETIME_SECONDS,
                wall_seconds: LIFETIME_SECONDS,
                memory_mb: 2 * limits.memory_mb + 256,
                processes: limits.processes + 3,
                ..*limits
            },
        };
        let channel = sandbox.connect(&job, Sleep::Skipped)?;
        Ok(Running { channel: BufReader::new(channel), loaded: None, _scratch: scratch })
    }

    /// Compiles the modules, and gives their first syntax error. None of their code runs.
    pub fn load(&mut self, modules: &Loaded) -> Result<Option<Location>> {
        let mut running = self.running.take().map_or_else(|| self.start(), Ok)?;
        let mut error = None;
        if running.loaded.as_ref() != Some(modules) {
            let request = format!("{} | dict(folders={})", modules.0, serde_json::to_string(&self.folders)?);
            let reply = running.ask(&request).context("Python did not start in the sandbox")?;
            if let Some([file, line, cause]) = wire::value(&reply).as_ref().map(Value::items) {
                let place = Location::new(&wire::string(file), wire::number(line));
                error = Some(Location { detail: wire::string(cause), ..place });
            }
            running.loaded = Some(modules.clone()).filter(|_| error.is_none());
        }
        self.running = Some(running);
        Ok(error)
    }

    /// Runs scripts until one of them ends its worker. There is no log if the interpreter itself was ended.
    pub fn run(&mut self, modules: &Loaded, scripts: &[&str], options: &Options) -> Result<Option<Log>> {
        if let Some(error) = self.load(modules)? {
            bail!("{}:{}: {}", error.file, error.line, error.detail);
        }
        let limits = self.host.limits;
        let heading = format!(
            "dict(cpu_seconds={}, wall_seconds={}, memory_bytes={}, output_bytes={}, is_seeded={}, reports_lines={})",
            options.call_time.as_secs_f64(),
            limits.wall_seconds.max(options.call_time.as_secs()),
            (limits.memory_mb + 64) << 20,
            limits.output_kb << 10,
            python_bool(options.is_seeded),
            python_bool(options.reports_lines)
        );
        let request = [&[heading.as_str()], scripts].concat().join("\n\n");
        let reply = self.running.as_mut().and_then(|running| running.ask(&request).ok());
        let log = reply.and_then(|reply| read_log(&reply, scripts.len(), limits));
        if log.is_none() {
            self.running = None;
        }
        Ok(log)
    }
}

fn read_log(reply: &str, count: usize, limits: &Limits) -> Option<Log> {
    let mut lines = reply.lines();
    let ending = wire::value(lines.next()?)?;
    let [Value::Bool(has_stalled), Value::Int(signal), Value::Real(seconds)] = ending.items() else { return None };
    let mut log = Log { cpu: Duration::try_from_secs_f64((*seconds).into()).ok()?, ..Log::default() };
    let cause = match (has_stalled, signal) {
        (true, _) => {
            log.cpu = log.cpu.max(Duration::from_secs(limits.wall_seconds));
            "wall"
        }
        // The driver ends every worker with SIGKILL, in case it is still there.
        (_, 0 | 9) => "exit",
        _ => "crash",
    };
    match lines.next() {
        Some(".") => {}
        line => {
            log.at_import = Some(match wire::reply(line.unwrap_or_default()).answer {
                Answer::Raised(raised) | Answer::Stopped(raised) => raised,
                _ => Raised::limit(cause),
            });
            return Some(log);
        }
    }
    let mut replies = Vec::new();
    for line in lines {
        match line {
            "." => log.scripts.push(std::mem::take(&mut replies)),
            "full" => return Some(log),
            _ => replies.push(wire::reply(line)),
        }
    }
    if log.scripts.len() < count {
        if !matches!(replies.last(), Some(Reply { answer: Answer::Stopped(_), .. })) {
            replies.push(Reply { answer: Answer::Stopped(Raised::limit(cause)), ..Reply::default() });
        }
        log.scripts.push(replies);
    }
    log.scripts.truncate(count);
    Some(log)
}
