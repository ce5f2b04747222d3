//! Finds leaks and memory errors in C and C++ programs.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::building::{Built, MemoryReport, Workspace, words};
use crate::languages::cpp::toolchain::checker::{self, MemoryChecker};
use crate::record::{Finding, Location};
use crate::sandbox::Scratch;
use crate::text::pattern;

const NO_SANITIZER: &str = "AddressSanitizer does not work on this machine, so of memory errors only leaks, crashes \
    and writes just past a block were looked for.";

/// A program that has a checker built in, set to leave reports.
pub fn watched(built: Built, checker: MemoryChecker) -> Built {
    let gaps = if checker == MemoryChecker::Allocator { words(&[NO_SANITIZER]) } else { Vec::new() };
    Built { toolchain: checker::reporting(built.toolchain), checker: Some(read), gaps, ..built }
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
fn read(scratch: &Scratch, files: &Workspace) -> MemoryReport {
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
    let is_out_of_stack = ERROR.captures(&text).is_some_and(|found| &found[1] == "stack-overflow");
    MemoryReport { error, is_out_of_stack, leak }
}
