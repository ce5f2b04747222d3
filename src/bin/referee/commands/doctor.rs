use std::fmt::Write as _;
use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::assignment::Assignment;
use crate::cache::{Cache, WITHOUT_CACHE};
use crate::calls::{Tools, with_grader};
use crate::exit::Exit;
use crate::programs;
use crate::sandbox::{Layer, Sandbox};
use crate::visible;

/// Show whether this machine can grade, and how well it isolates student code
#[derive(clap::Args)]
#[command(after_help = "Example: referee doctor")]
pub struct Doctor;

/// What a layer is for, and how to get it.
fn describe(layer: Layer) -> (&'static str, &'static str) {
    match layer {
        Layer::Namespaces => (
            "hides other files and processes",
            "Allow unprivileged user namespaces (the sysctl user.max_user_namespaces; on Ubuntu, an AppArmor profile with `userns,`).",
        ),
        Layer::Landlock => {
            ("limits which files can be opened", "Use Linux 5.13 or later, with landlock in its lsm= list.")
        }
        Layer::Seccomp => {
            ("blocks the network and tracing", "Use a kernel with CONFIG_SECCOMP_FILTER, on x86-64, Arm64 or RISC-V.")
        }
        Layer::User => ("takes root's rights from student code", "It matters only when grading as root."),
    }
}

fn row(page: &mut String, name: &str, state: &str, detail: &str) {
    let first = format!("{name:14}{state:9}");
    let options = textwrap::Options::new(80).initial_indent(&first).subsequent_indent("                       ");
    let _ = writeln!(page, "{}", textwrap::fill(&visible::harmless(detail), options));
}

/// Reports a part that grading needs, and passes it on.
fn needed<T>(page: &mut String, name: &str, part: Result<T>, detail: impl Fn(&T) -> String) -> Option<T> {
    match &part {
        Ok(part) => row(page, name, "ok", &detail(part)),
        Err(cause) => row(page, name, "missing", &format!("{cause:#}")),
    }
    part.ok()
}

fn report_cache(page: &mut String) -> Option<Cache> {
    let cache = Cache::open();
    if let Ok(Err(cause)) = cache.as_ref().map(Cache::check_writable) {
        row(page, "cache", "missing", &format!("{cause:#}; {WITHOUT_CACHE}"));
        return cache.ok();
    }
    needed(page, "cache", cache, |cache| cache.folder().display().to_string())
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let sandbox = Sandbox::probe()?;
        let assignment = Assignment::load(super::DEFAULT_ASSIGNMENT)?;
        let assignment = assignment.calls().context("the default assignment has no classes")?;
        let mut page = String::new();
        let cache = report_cache(&mut page);
        let builder = programs::builder(&sandbox);
        let mut compiler = None;
        for about in builder.languages.iter().map(|language| language.about()) {
            if !about.commands.contains(&assignment.language.command()) {
                needed(&mut page, about.tool, builder.installed(about.commands[0]), |it| it.version.clone());
            } else if let Some(cache) = &cache {
                let tools = Tools { sandbox: &sandbox, cache, is_plain_build: false, is_side_by_side: false };
                // To say what it cannot do, it must have built the grader's own code.
                let proven = with_grader(assignment, tools, |it| it.backend.remarks().map(|_| it.backend.version()));
                compiler = needed(&mut page, about.tool, proven, String::clone);
            }
        }
        for layer in Layer::ALL {
            let (purpose, remedy) = describe(layer);
            match sandbox.missing.iter().find(|(missing, _)| *missing == layer) {
                None => row(&mut page, layer.name(), "ok", purpose),
                Some((_, cause)) => row(&mut page, layer.name(), "missing", &format!("{cause}. {remedy}")),
            }
        }
        let verdict = match &sandbox.layers.gaps()[..] {
            _ if sandbox.layers.is_empty() => {
                "Nothing isolates student code, so grading needs --no-sandbox.".to_owned()
            }
            [] => "Student code is isolated from your files, your processes and the network.".to_owned(),
            gaps => format!("Student code could still {}.", gaps.join(", and ")),
        };
        writeln!(io::stdout(), "{page}\nSandbox: {}\n{}", sandbox.level(), textwrap::fill(&verdict, 80))?;
        Ok(if compiler.is_some() && !sandbox.layers.is_empty() { Exit::Done } else { Exit::GraderFailed })
    }
}
