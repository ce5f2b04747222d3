//! The compiler, which stays running for as long as the sandbox does. runtime/Compiler.java is the other end.
//!
//! A number takes four bytes, and a text or a list follows its length. A request is the seconds that it may take, the
//! options, the jars and the sources. The reply is how it went, javac's messages, and the classes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::super::is_source;
use super::Jdk;
use crate::cache::{Cache, Key};
use crate::calls::LIFETIME_SECONDS;
use crate::sandbox::{Channel, Job, Limit, Limits, Sandbox, Scratch, Sleep};
use crate::source::Sources;
use crate::source::diagnostics::{self, Diagnostic, ErrorKind};
use crate::text::pattern;
use crate::visible;

const SERVER: &str = "Compiler.java";
/// With the names of variables, a `NullPointerException` says what was null. Joining texts by `invokedynamic` would cost
/// each JVM more than all of its calls.
const OPTIONS: [&str; 3] = ["-g", "-XDstringConcat=inline", "-nowarn"];
const BUILT: usize = 0;
const FAILED: usize = 1;
const TOO_SLOW: usize = 2;

/// Class files, by the names that the JVM has for them.
pub type Classes = BTreeMap<String, Vec<u8>>;
/// There is at least one error where there are no classes.
pub type Outcome = Result<Classes, Vec<Diagnostic>>;

pub struct Jar {
    /// It follows from what the jar holds.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

impl Jar {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { name: format!("{}.jar", Key::default().with(&bytes).hex()), bytes: bytes.into() }
    }
}

struct Server {
    channel: BufReader<Channel>,
    /// The names of the jars that it has.
    jars: BTreeSet<String>,
    _scratch: Scratch,
}

pub struct Compiler<'a> {
    pub jdk: &'a Jdk,
    pub sandbox: &'a Sandbox,
    pub cache: Option<&'a Cache>,
    pub limits: Limits,
}

fn kind_of(message: &str) -> ErrorKind {
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"cannot find symbol '(\w+)'|^package (\w+) does not"));
    let name = UNKNOWN.captures(message).and_then(|found| found.get(1).or(found.get(2)));
    name.map_or(ErrorKind::Other, |name| ErrorKind::UnknownName { name: name.as_str().to_owned(), suggestion: None })
}

/// The errors and warnings among javac's messages.
pub fn errors(messages: &str) -> Vec<Diagnostic> {
    // javac names the symbol under the quoted line and its caret.
    static SYMBOL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(error: cannot find symbol)\n.*\n.*\n *symbol: +\w+ (\w+).*"));
    diagnostics::parse_in(&SYMBOL.replace_all(messages, "$1 '$2'"), is_source, kind_of)
}

fn add_number(message: &mut Vec<u8>, number: usize) {
    message.extend((number as u32).to_be_bytes());
}

fn add_bytes(message: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    add_number(message, bytes.as_ref().len());
    message.extend(bytes.as_ref());
}

fn read_number(from: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    from.read_exact(&mut bytes)?;
    Ok(u32::from_be_bytes(bytes) as usize)
}

fn read_bytes(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; read_number(from)?];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

struct Reply {
    status: usize,
    messages: String,
    classes: Classes,
}

impl Reply {
    fn read(from: &mut impl Read) -> io::Result<Self> {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        let (status, messages) = (read_number(from)?, text(read_bytes(from)?));
        let classes = (0..read_number(from)?).map(|_| Ok((text(read_bytes(from)?), read_bytes(from)?)));
        Ok(Self { status, messages, classes: classes.collect::<io::Result<_>>()? })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        add_number(&mut bytes, self.status);
        add_bytes(&mut bytes, &self.messages);
        add_number(&mut bytes, self.classes.len());
        for (name, class) in &self.classes {
            add_bytes(&mut bytes, name);
            add_bytes(&mut bytes, class);
        }
        bytes
    }
}

impl Server {
    fn ask(&mut self, sources: &Sources, jars: &[&Jar], seconds: u64) -> Result<Reply> {
        let mut request = vec![0];
        add_number(&mut request, seconds as usize);
        add_number(&mut request, OPTIONS.len());
        OPTIONS.iter().for_each(|option| add_bytes(&mut request, option));
        add_number(&mut request, jars.len());
        for jar in jars {
            add_bytes(&mut request, &jar.name);
            add_bytes(&mut request, if self.jars.insert(jar.name.clone()) { &jar.bytes[..] } else { &[] });
        }
        add_number(&mut request, sources.len());
        sources.iter().flat_map(|(file, text)| [file, text]).for_each(|text| add_bytes(&mut request, text));
        // A JVM that cannot start reads nothing, and says why.
        let _ = self.channel.get_mut().write_all(&request);
        let mut said = Vec::new();
        self.channel.read_until(0, &mut said)?;
        if said.last() != Some(&0) {
            bail!("the Java compiler did not start: {}", visible::clipped(String::from_utf8_lossy(&said).trim(), 300));
        }
        Reply::read(&mut self.channel).context("the Java compiler stopped")
    }
}

impl Compiler<'_> {
    fn start(&self) -> Result<Server> {
        let scratch = self.sandbox.scratch()?;
        scratch.write(SERVER, include_str!("../runtime/Compiler.java"))?;
        let command = self.jdk.java(&["-Xmx1g", "-Xms128m", "-Xshare:auto", "-Duser.language=en", SERVER]);
        let limits = &Limits { cpu_seconds: LIFETIME_SECONDS, wall_seconds: LIFETIME_SECONDS, ..Limits::BUILD };
        let (program, arguments, toolchain) = (Path::new(&command[0]), &command[1..], &self.jdk.toolchain());
        let mut channel =
            self.sandbox.connect(&Job { program, arguments, scratch: &scratch, toolchain, limits }, Sleep::Real)?;
        channel.wait_for_ever()?;
        Ok(Server { channel: BufReader::new(channel), jars: BTreeSet::new(), _scratch: scratch })
    }

    /// One server takes all requests in turn, since a second would cost more to warm than it could save.
    fn ask(&self, sources: &Sources, jars: &[&Jar]) -> Result<Reply> {
        let kept = self.sandbox.kept::<Mutex<Option<Server>>>();
        let mut waiting = kept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut server = waiting.take().map_or_else(|| self.start(), Ok)?;
        let reply = server.ask(sources, jars, self.limits.cpu_seconds)?;
        *waiting = Some(server).filter(|_| reply.status <= FAILED);
        Ok(reply)
    }

    pub fn compile(&self, sources: &Sources, jars: &[&Jar]) -> Result<Outcome> {
        if sources.is_empty() {
            return Ok(Ok(Classes::new()));
        }
        let reply = match self.cache {
            Some(cache) => {
                let key = Key::default().with_all(self.jdk.java(&OPTIONS)).with(&self.jdk.version);
                let key = key.with(self.limits.cpu_seconds.to_le_bytes()).with_all(jars.iter().map(|jar| &jar.name));
                let key = key.with_all(sources.iter().flat_map(|(file, text)| [file, text]));
                Reply::read(&mut &cache.get_or_make(&key, || Ok(self.ask(sources, jars)?.bytes()))?[..])?
            }
            None => self.ask(sources, jars)?,
        };
        let mut found: Vec<Diagnostic> = errors(&reply.messages).into_iter().filter(|it| it.is_error).collect();
        let cause = match reply.status {
            BUILT => return Ok(Ok(reply.classes)),
            FAILED => format!("does not build: {}", visible::clipped(reply.messages.trim(), 600)),
            TOO_SLOW => format!("the build went over {}", self.limits.describe(Limit::Cpu)),
            _ => "the code is too large or too deeply nested for the compiler".to_owned(),
        };
        if found.is_empty() {
            found.push(Diagnostic::new(cause, Vec::new()));
        }
        Ok(Err(found))
    }
}
