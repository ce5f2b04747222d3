//! Tells a build that failed because of the code from one that failed because of the machine.
//!
//! Code can make the compiler say anything, but only inside an error that has a file and a line.
//! So the machine is blamed only when there is no such error.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use crate::sandbox::{Ending, Limit, Limits};
use crate::text::pattern;
use crate::visible;

#[derive(Debug, PartialEq, Eq)]
pub enum Culprit {
    Code,
    Exceeded(Limit),
    Machine,
}

const OUT_OF_SPACE: [&str; 3] = ["No space left on device", "Disk quota exceeded", "Input/output error"];
const LINKER_TROUBLE: [&str; 6] =
    ["signal", "cannot find", "cannot execute", "cannot open", "Cannot allocate", "temporarily unavailable"];

/// Why a `tool` failed, if it did. `blame` says that of one which exited. The machine's failure is an error.
pub fn of_ending(
    tool: &str,
    ending: Ending,
    limits: &Limits,
    messages: &str,
    blame: impl Fn() -> Culprit,
) -> Result<Option<Culprit>> {
    match ending {
        Ending::Exited(0) => Ok(None),
        Ending::Exited(code) => match blame() {
            Culprit::Machine => {
                let said = visible::clipped(messages.trim(), 500);
                bail!("{tool} failed, and not because of the code (exit {code}): {said}")
            }
            culprit => Ok(Some(culprit)),
        },
        // Code cannot make a compiler wait.
        Ending::Exceeded(Limit::Wall) => {
            bail!("{tool} went over {}; the machine may be too busy", limits.describe(Limit::Wall))
        }
        Ending::Exceeded(limit) => Ok(Some(Culprit::Exceeded(limit))),
        Ending::Signalled(signal) => bail!("{tool} was killed by signal {signal}"),
    }
}

/// Whether the compiler failed only because it does not have a flag, or the linker that one names.
pub fn is_unknown_flag(messages: &str) -> bool {
    ["unrecognized", "unknown argument", "not supported", "unsupported", "invalid linker", "cannot find 'ld"]
        .iter()
        .any(|phrase| messages.contains(phrase))
}

/// For any language's build, where a failure that is not understood is the code's.
pub fn is_the_machines(messages: &str) -> bool {
    let signs = [
        "Killed signal",
        "cannot execute",
        "temporarily unavailable",
        "Error occurred during initialization of VM",
        "linker `cc` not found",
    ];
    of_failure(messages, false) == Culprit::Machine
        && OUT_OF_SPACE.iter().chain(&signs).any(|sign| messages.contains(sign))
}

pub fn of_failure(messages: &str, is_link: bool) -> Culprit {
    static IN_CODE: LazyLock<Regex> = LazyLock::new(|| {
        let located = r":\d+(:\d+)?: (error|Error|internal compiler error|sorry|(?<fatal>[Ff]atal error))";
        pattern(&format!("{located}|undefined reference to|multiple definition of"))
    });
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| messages.contains(phrase));
    let blames_code = |line: &str| {
        let is_out_of_space = OUT_OF_SPACE.iter().any(|phrase| line.trim_end_matches('\'').ends_with(phrase));
        IN_CODE.captures(line).is_some_and(|found| found.name("fatal").is_none() || !is_out_of_space)
    };
    if messages.lines().any(blames_code) {
        return Culprit::Code;
    }
    if says(&["memory exhausted", "out of memory", "std::bad_alloc"]) {
        return Culprit::Exceeded(Limit::Memory);
    }
    if says(&["File size limit exceeded", "File too large"]) {
        return Culprit::Exceeded(Limit::Disk);
    }
    // Code that is nested deeply enough overflows the compiler's stack.
    let is_too_deep = says(&["Segmentation fault"]);
    let is_link_error = is_link && !messages.is_empty() && !says(&OUT_OF_SPACE) && !says(&LINKER_TROUBLE);
    if is_too_deep || is_link_error { Culprit::Code } else { Culprit::Machine }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_machine_is_blamed_for_its_own_failures_and_cannot_be_framed() {
        let killed = "g++: fatal error: Killed signal terminated program cc1plus\ncompilation terminated.\n";
        for (messages, cause) in [
            (killed.to_owned(), Culprit::Machine),
            ("a.cpp:9:1: fatal error: error writing to ./cc.s: No space left on device".to_owned(), Culprit::Machine),
            (String::new(), Culprit::Machine),
            (format!("a.cpp:1:1: error: static assertion failed: \n{killed}"), Culprit::Code),
            ("a.cpp:1:2: error: #error No space left on device".to_owned(), Culprit::Code),
            ("a.cpp:1:2: fatal error: b.hpp: No such file or directory".to_owned(), Culprit::Code),
            ("virtual memory exhausted: Cannot allocate memory".to_owned(), Culprit::Exceeded(Limit::Memory)),
        ] {
            assert_eq!(of_failure(&messages, false), cause, "{messages}");
        }
    }
}
