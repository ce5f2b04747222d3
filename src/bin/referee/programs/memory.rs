//! Finds leaks and memory errors in C and C++ programs.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail, ensure};
use regex::Regex;

use super::build::{self, Builder, Files, words};
use super::toolchains::Language;
use crate::languages::cpp::toolchain::checker::{self, CANARY, LEAKS};
pub use crate::languages::cpp::toolchain::checker::{Checker, reporting};
use crate::record::{Finding, Location};
use crate::sandbox::{Job, Limits, Scratch};
use crate::text::pattern;

pub const NO_SANITIZER: &str = "AddressSanitizer does not work on this machine, so of memory errors only leaks, crashes \
    and writes just past a block were looked for.";

/// What one run showed.
#[derive(Default)]
pub struct Report {
    pub error: Option<Finding>,
    /// Absent if the program did not exit in a way that lets leaks be counted.
    pub leak: Option<Option<Finding>>,
}

impl Checker {
    pub fn compile_flags(self) -> Vec<String> {
        match self {
            Self::Sanitizer => words(&["-g1", "-fsanitize=address", "-fsanitize-recover=address"]),
            Self::Allocator => Vec::new(),
        }
    }

    /// The checker's own object file, once it has caught the canary's faults in this sandbox.
    fn proven(self, builder: &Builder<'_>, language: Language) -> Result<Files> {
        let toolchain = builder.toolchains.of(&[language])?;
        let compile = |name: &str, text: &str, flags: &[String]| {
            let source = format!("{name}.c");
            let object = format!("{name}.o");
            let command = [&builder.toolchains.get(language)?.command, flags, &words(&["-c", "-xc", &source])].concat();
            let files = Files::from([(source, (text.into(), false))]);
            let made = builder.step(&toolchain, &files, &command, |name, _| name == object)?;
            made.map(|(_, made)| made).map_err(|finding| anyhow!(finding.message))
        };
        let own = compile("referee_leaks", LEAKS.1, &words(self.own_flags()))?;
        let mut objects = compile("referee_canary", CANARY.1, &self.compile_flags())?;
        objects.extend(own.clone());
        let canary =
            builder.link(language, &objects, &words(self.link_flags()))?.map_err(|finding| anyhow!(finding.message))?;
        let scratch = builder.sandbox.scratch()?;
        build::fill(&scratch, &canary)?;
        let program = Path::new(".").join(canary.keys().next().map_or("", String::as_str));
        let toolchain = &reporting(toolchain);
        builder.sandbox.run(&Job {
            program: &program,
            arguments: &[],
            scratch: &scratch,
            toolchain,
            limits: &Limits::BUILD,
        })?;
        ensure!(checker::caught_the_canary(&scratch), "it missed the faults of a test program");
        Ok(own)
    }
}

/// The best checker that works here, and the objects to link for it.
pub fn instrument(builder: &Builder<'_>, language: Language) -> Result<(Checker, Files)> {
    let mut causes = Vec::new();
    for checker in [Checker::Sanitizer, Checker::Allocator] {
        match checker.proven(builder, language) {
            Ok(objects) => return Ok((checker, objects)),
            Err(cause) => causes.push(format!("{cause:#}")),
        }
    }
    bail!("no way of finding leaks works on this machine: {}", causes.join("; "))
}

fn explain(kind: &str) -> &str {
    match kind {
        "heap-buffer-overflow" => "used memory just outside a block from new or malloc",
        "stack-buffer-overflow" | "stack-buffer-underflow" | "dynamic-stack-buffer-overflow" => {
            "indexed a local array out of range"
        }
        "global-buffer-overflow" => "indexed a global array out of range",
        "heap-use-after-free" => "used memory after freeing it",
        "stack-use-after-scope" => "used a variable after its block had ended",
        "alloc-dealloc-mismatch" | "new-delete-type-mismatch" => {
            "freed memory in a way that does not match how it was allocated"
        }
        "attempting" => "freed memory twice, or memory that was not allocated",
        "SEGV" => "used a bad pointer",
        "stack-overflow" => "ran out of stack: endless recursion, or an index that is far out of range",
        _ => "misused memory",
    }
}

/// Reads the reports that a program, which has ended, left in its folder.
pub fn read(scratch: &Scratch, files: &Files) -> Report {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"ERROR: AddressSanitizer: ([\w-]+)"));
    static LEAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"leaked (\d+) bytes in (\d+) blocks"));
    static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ +#\d+ .* (\S+?):(\d+)(?::\d+)?$"));
    let text = checker::reports(scratch);
    let place = |trace: &str| {
        FRAME.captures_iter(trace).find_map(|frame| {
            let file = files.keys().find(|name| Path::new(&frame[1]).ends_with(name))?;
            Some(Location::new(file, frame[2].parse().ok()?))
        })
    };
    let error = ERROR.captures(&text).map(|found| {
        Finding::new(format!("your program {} ({})", explain(&found[1]), &found[1]))
            .at(place(&text[found.get_match().end()..]))
    });
    let leak = LEAK.captures(&text).map(|found| {
        let message = format!("{} bytes, in {} blocks from new or malloc, were never freed", &found[1], &found[2]);
        (&found[2] != "0").then(|| Finding::new(message).at(text.rsplit("allocated by").next().and_then(place)))
    });
    Report { error, leak }
}
