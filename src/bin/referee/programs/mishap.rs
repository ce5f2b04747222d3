//! Says in plain words how a run ended badly.

use std::sync::LazyLock;

use regex::Regex;

use crate::sandbox::{Crash, Ending, Limit, Limits};
use crate::text::pattern;

pub const UNCAUGHT: &str = "crashed with an uncaught error";

fn crash(signal: i32) -> String {
    match Crash::of(signal) {
        Some(Crash::BadMemory) => "crashed with a segmentation fault".to_owned(),
        Some(Crash::Aborted) => "crashed: it aborted".to_owned(),
        Some(Crash::DividedByZero) => "crashed: it divided by zero".to_owned(),
        None => format!("crashed: it was ended by signal {signal}"),
    }
}

/// What went wrong, to follow "your program", unless it ended by itself. `said` is where its errors went.
pub fn of(ending: Ending, said: &str, limits: &Limits) -> Option<String> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"Traceback \(most recent call last\)|Exception in thread|panicked at|SyntaxError|IndentationError|TabError",
        )
    });
    Some(match ending {
        Ending::Exited(0) => return None,
        Ending::Exited(_) if ERROR.is_match(said) => UNCAUGHT.to_owned(),
        // A shell reports a signal in this way.
        Ending::Exited(code @ 129..=159) => crash(code - 128),
        Ending::Exited(_) => return None,
        Ending::Signalled(signal) => crash(signal),
        Ending::Exceeded(limit) => {
            let cause = match limit {
                Limit::Cpu => "never answered, probably because of an endless loop",
                Limit::Wall => "neither answered nor read another line",
                Limit::Output => "printed without end",
                Limit::Memory | Limit::Processes | Limit::Disk => "was stopped",
            };
            format!("{cause}: it went over {}", limits.describe(limit))
        }
    })
}
