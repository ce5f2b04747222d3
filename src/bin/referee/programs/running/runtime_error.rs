//! How a run ended badly.

use std::fmt;

use crate::building::Workspace;
use crate::languages::PROGRAM_LANGUAGES;
use crate::record::{Finding, Location};
use crate::sandbox::{Crash, Ending, Limit, Limits};
use crate::source::diagnostics::{Diagnostic, ErrorKind};

/// Its words follow "your program".
#[derive(Clone, Debug)]
pub enum RuntimeError {
    Uncaught(Diagnostic),
    Signal(i32),
    Exceeded(Limit, Limits),
    ReadsOn,
}

impl RuntimeError {
    /// Absent if the program ended by itself. `said` is where its errors went.
    pub fn of(ending: Ending, said: &str, files: &Workspace, limits: &Limits) -> Option<Self> {
        match ending {
            Ending::Exited(0) => None,
            Ending::Exited(status) => {
                let uncaught =
                    PROGRAM_LANGUAGES.iter().find_map(|language| language.about().traceback?.read(said, files));
                // A shell reports a signal in this way.
                uncaught.map(Self::Uncaught).or((129..=159).contains(&status).then(|| Self::Signal(status - 128)))
            }
            Ending::Signalled(signal) => Some(Self::Signal(signal)),
            Ending::Exceeded(limit) => Some(Self::Exceeded(limit, *limits)),
        }
    }

    pub fn uncaught(&self) -> Option<&Diagnostic> {
        if let Self::Uncaught(error) = self { Some(error) } else { None }
    }

    pub fn is_at_end_of_input(&self) -> bool {
        self.uncaught().is_some_and(|error| error.kind == ErrorKind::EndOfInput)
    }

    fn places(&self) -> &[Location] {
        self.uncaught().map_or(&[], |error| &error.trail)
    }

    /// `lead` and then what happened, with an uncaught error's own message and place.
    pub fn finding(&self, lead: &str) -> Finding {
        let what = self.uncaught().map_or(self.to_string(), |error| format!("crashed with {}", error.message));
        Finding::new(format!("{lead}{what}")).at(self.places().to_vec())
    }

    /// It is the same for runs that fail in the same way.
    pub fn signature(&self) -> String {
        // The rest of an error's message quotes the values at hand.
        let class = self.uncaught().and_then(|error| error.message.split(':').next());
        format!("{self} {class:?} {:?}", self.places())
    }
}

impl fmt::Display for RuntimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uncaught(_) => f.write_str("crashed with an uncaught error"),
            Self::ReadsOn => f.write_str("goes on reading after the end of input"),
            Self::Signal(signal) => match Crash::of(*signal) {
                Some(Crash::BadMemory) => f.write_str("crashed with a segmentation fault"),
                Some(Crash::Aborted) => f.write_str("crashed: it aborted"),
                Some(Crash::DividedByZero) => f.write_str("crashed: it divided by zero"),
                None => write!(f, "crashed: it was ended by signal {signal}"),
            },
            Self::Exceeded(limit, limits) => {
                let cause = match limit {
                    Limit::Cpu => "never answered, probably because of an endless loop",
                    Limit::Wall => "neither answered nor read another line",
                    Limit::Output => "printed without end",
                    Limit::Memory | Limit::Processes | Limit::Disk => "was stopped",
                };
                write!(f, "{cause}: it went over {}", limits.describe(*limit))
            }
        }
    }
}
