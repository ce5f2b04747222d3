//! The names by which drivers report faults. A name may be followed by a space and a detail.

use crate::model::{Fault, Limit, MemoryError};
use crate::sandbox::Crash;
use crate::visible;

const LONGEST_TEXT: usize = 300;

pub fn parse(record: &str) -> Fault {
    let (kind, detail) = record.split_once(' ').unwrap_or((record, ""));
    match kind {
        "cpu" => Fault::Exceeded(Limit::Cpu),
        "wall" => Fault::Exceeded(Limit::Wall),
        "memory" => Fault::Exceeded(Limit::Memory),
        "processes" => Fault::Exceeded(Limit::Processes),
        "disk" => Fault::Exceeded(Limit::Disk),
        "output" => Fault::Exceeded(Limit::Output),
        "exception" => Fault::Uncaught(visible::clipped(detail, LONGEST_TEXT)),
        "assertion" => Fault::Assertion(visible::clipped(detail, LONGEST_TEXT)),
        "aborted" => Fault::Aborted,
        "budget" => Fault::OutOfTime,
        "exit" => Fault::Exited,
        "no-return" => Fault::NoReturn,
        "bounds" => Fault::Memory(MemoryError::OutOfBounds),
        "ruled-out" => Fault::RuledOut,
        "back-link" => Fault::Memory(MemoryError::BackLink),
        "overflow" => Fault::Overflow,
        "memory-error" => Fault::Memory(memory_error(detail)),
        "descriptors" => Fault::ClosedOutput,
        "unavailable" => Fault::Unavailable,
        _ => {
            let (signal, said) = detail.split_once(' ').unwrap_or((detail, ""));
            from_signal(signal.parse().unwrap_or(0), said)
        }
    }
}

/// By AddressSanitizer's name for it.
fn memory_error(name: &str) -> MemoryError {
    match name {
        "double-free" => MemoryError::DoubleFree,
        "bad-free" | "alloc-dealloc-mismatch" | "new-delete-type-mismatch" => MemoryError::WrongFree,
        "stack-overflow" => MemoryError::StackOverflow,
        _ if name.contains("use-after") => MemoryError::UseAfterFree,
        "negative-size-param" | "unknown-crash" => MemoryError::OutOfBounds,
        _ if name.ends_with("flow") || name.ends_with("overlap") => MemoryError::OutOfBounds,
        _ => MemoryError::BadAddress,
    }
}

fn from_signal(signal: i32, said: &str) -> Fault {
    let assertion = said.rsplit_once("Assertion ").and_then(|(_, rest)| rest.split_once(" failed"));
    match (Crash::of(signal), assertion) {
        // A standard library quotes its own assertions in one way, and `assert` in another.
        (_, Some((condition, _))) if condition.starts_with('\'') => Fault::Memory(MemoryError::OutOfBounds),
        (_, Some((quoted, _))) => {
            let condition = quoted.strip_prefix('`').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(quoted);
            Fault::Assertion(format!("`{}`", visible::clipped(condition, LONGEST_TEXT)))
        }
        (Some(Crash::Aborted), _) if said.contains("double free") => Fault::Memory(MemoryError::DoubleFree),
        (Some(Crash::Aborted), _) => Fault::Aborted,
        (Some(Crash::BadMemory), _) => Fault::Memory(MemoryError::BadAddress),
        (Some(Crash::DividedByZero), _) => Fault::DividedByZero,
        _ => Fault::Signal(signal),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_students_assertion_is_not_taken_for_the_librarys() {
        let own = parse("signal 6 a.out: A.cpp:3: void A::f(): Assertion `!name.empty()' failed.");
        assert_eq!(own, Fault::Assertion("`!name.empty()`".to_owned()));
        let librarys = parse("signal 6 basic_string.h:1: back(): Assertion '!empty()' failed.");
        assert_eq!(librarys, Fault::Memory(MemoryError::OutOfBounds));
    }
}
