//! The ways in which a call can fail to return, in plain words.

use crate::sandbox::{Crash, Limit, Limits};
use crate::visible;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Exceeded(Limit),
    /// With the exception's type and text.
    Threw(String),
    Exited,
    NoReturn,
    OutOfBounds,
    BadMemory,
    DividedByZero,
    /// With the condition, if an assertion failed.
    Aborted(Option<String>),
    ClosedOutput,
    /// The call was made, and the log has nothing for it.
    Unanswered,
    /// It reached a function that does not compile or has no definition.
    Unavailable,
    /// The submission has used up its budget of this many seconds.
    OutOfTime(u64),
    Signal(i32),
}

impl Fault {
    pub fn parse(record: &[u8]) -> Self {
        let record = String::from_utf8_lossy(record);
        let (kind, detail) = record.split_once(' ').unwrap_or((&record, ""));
        match kind {
            "cpu" => Self::Exceeded(Limit::Cpu),
            "wall" => Self::Exceeded(Limit::Wall),
            "memory" => Self::Exceeded(Limit::Memory),
            "processes" => Self::Exceeded(Limit::Processes),
            "disk" => Self::Exceeded(Limit::Disk),
            "output" => Self::Exceeded(Limit::Output),
            "exception" => Self::Threw(visible::clipped(detail, 160)),
            "budget" => Self::OutOfTime(detail.parse().unwrap_or(0)),
            "exit" => Self::Exited,
            "no-return" => Self::NoReturn,
            "bounds" => Self::OutOfBounds,
            "descriptors" => Self::ClosedOutput,
            "unavailable" => Self::Unavailable,
            _ => {
                let (signal, said) = detail.split_once(' ').unwrap_or((detail, ""));
                Self::from_signal(signal.parse().unwrap_or(0), said)
            }
        }
    }

    fn from_signal(signal: i32, said: &str) -> Self {
        let assertion = said.rsplit_once("Assertion ").and_then(|(_, rest)| rest.split_once(" failed"));
        match (Crash::of(signal), assertion) {
            // The C++ library quotes its own assertions in one way, and `assert` in another.
            (_, Some((condition, _))) if condition.starts_with('\'') => Self::OutOfBounds,
            (_, Some((condition, _))) => Self::Aborted(Some(visible::clipped(condition, 100))),
            (Some(Crash::Aborted), _) => Self::Aborted(None),
            (Some(Crash::BadMemory), _) => Self::BadMemory,
            (Some(Crash::DividedByZero), _) => Self::DividedByZero,
            _ => Self::Signal(signal),
        }
    }

    /// Whether provoking it again would take long.
    pub fn is_slow(&self) -> bool {
        matches!(self, Self::Exceeded(_))
    }

    /// The same, without any text that the program chose.
    pub fn without_text(&self) -> Self {
        match self {
            Self::Threw(_) => Self::Threw(String::new()),
            Self::Aborted(_) => Self::Aborted(None),
            other => other.clone(),
        }
    }

    pub fn describe(&self, limits: &Limits) -> String {
        match self {
            Self::Exceeded(limit) => {
                let cause = match limit {
                    Limit::Cpu => "never returned, probably because of an endless loop or recursion",
                    Limit::Wall => "never returned, because it sleeps or waits",
                    Limit::Memory => "asked for too much memory",
                    Limit::Processes => "started too many processes",
                    Limit::Disk => "wrote too much to files",
                    Limit::Output => "printed without end",
                };
                format!("{cause}: it went over {}", limits.describe(*limit))
            }
            Self::Threw(what) if what.is_empty() => "threw an exception".to_owned(),
            Self::Threw(what) => format!("threw an exception ({what})"),
            Self::Exited => "ended the whole program by calling exit()".to_owned(),
            Self::NoReturn => "reached its closing brace without a return statement".to_owned(),
            Self::OutOfBounds => "crashed: it used an index that is out of range".to_owned(),
            Self::BadMemory => {
                "crashed with a segmentation fault: a bad pointer, an object used before it was made, or endless recursion".to_owned()
            }
            Self::DividedByZero => "crashed: it divided by zero".to_owned(),
            Self::Aborted(Some(condition)) => format!("crashed: the assertion {condition} failed"),
            Self::Aborted(None) => "crashed: it aborted the program".to_owned(),
            Self::Unanswered => "gave no result: it overwrote or called the test program's own workings".to_owned(),
            Self::ClosedOutput => "closed its standard output".to_owned(),
            Self::Unavailable => "calls a function that does not compile or has no definition; see the build's errors".to_owned(),
            Self::OutOfTime(seconds) => format!("went over the time budget of {seconds} s for one submission"),
            Self::Signal(signal) => format!("crashed: it was ended by signal {signal}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Fault;

    #[test]
    fn a_students_assertion_is_not_taken_for_the_librarys() {
        let own = Fault::parse(b"signal 6 a.out: A.cpp:3: void A::f(): Assertion `!name.empty()' failed.");
        assert_eq!(own, Fault::Aborted(Some("`!name.empty()'".to_owned())));
        assert_eq!(
            Fault::parse(b"signal 6 basic_string.h:1: back(): Assertion '!empty()' failed."),
            Fault::OutOfBounds
        );
    }
}
