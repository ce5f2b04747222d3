//! The faults that the driver reports, and what each means in C++.

use crate::languages::cpp::assignment::ClassAssignment;
use crate::model::{Fault, Limit, MemoryError};
use crate::record::OUT_OF_TIME;
use crate::sandbox::Crash;
use crate::visible;

const LONGEST_TEXT: usize = 160;

pub fn parse(record: &[u8]) -> Fault {
    let record = String::from_utf8_lossy(record);
    let (kind, detail) = record.split_once(' ').unwrap_or((&record, ""));
    match kind {
        "cpu" => Fault::Exceeded(Limit::Cpu),
        "wall" => Fault::Exceeded(Limit::Wall),
        "memory" => Fault::Exceeded(Limit::Memory),
        "processes" => Fault::Exceeded(Limit::Processes),
        "disk" => Fault::Exceeded(Limit::Disk),
        "output" => Fault::Exceeded(Limit::Output),
        "exception" => Fault::Uncaught(visible::clipped(detail, LONGEST_TEXT)),
        "budget" => Fault::OutOfTime,
        "exit" => Fault::Exited,
        "no-return" => Fault::NoReturn,
        "bounds" => Fault::Memory(MemoryError::OutOfBounds),
        "back-link" => Fault::Memory(MemoryError::BackLink),
        "overflow" => Fault::Overflow,
        "sanitizer" => Fault::Memory(memory_error(detail)),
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
        // The C++ library quotes its own assertions in one way, and `assert` in another.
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

fn describe_memory_error(error: MemoryError) -> &'static str {
    match error {
        MemoryError::BackLink => "left a node that does not point back to the one before it",
        MemoryError::BadAddress => {
            "crashed with a segmentation fault: a bad pointer, an object used before it was made, or endless recursion"
        }
        MemoryError::OutOfBounds => "crashed: it used an index that is out of range",
        MemoryError::UseAfterFree => "used memory after it was freed",
        MemoryError::DoubleFree => "freed the same memory twice",
        MemoryError::WrongFree => "freed memory in another way than it was allocated, such as `delete` for `delete[]`",
        MemoryError::StackOverflow => "ran out of stack, probably because of endless recursion",
        MemoryError::Unset => "uses memory that was never set",
    }
}

/// What a call did, to follow its name.
pub fn describe(fault: &Fault, assignment: &ClassAssignment) -> String {
    match fault {
        Fault::Exceeded(limit) => {
            let cause = match limit {
                Limit::Cpu => "never returned, probably because of an endless loop or recursion",
                Limit::Wall => "never returned, because it sleeps or waits",
                Limit::Memory => "asked for too much memory",
                Limit::Processes => "started too many processes",
                Limit::Disk => "wrote too much to files",
                Limit::Output => "printed without end",
            };
            format!("{cause}: it went over {}", assignment.run_limits.describe(*limit))
        }
        Fault::Uncaught(what) => format!("threw an exception ({what})"),
        Fault::Exited => "ended the whole program by calling exit()".to_owned(),
        Fault::NoReturn => "reached its closing brace without a return statement".to_owned(),
        Fault::Memory(error) => describe_memory_error(*error).to_owned(),
        Fault::DividedByZero => "crashed: it divided by zero".to_owned(),
        Fault::Overflow => "overflows a signed integer".to_owned(),
        Fault::Assertion(condition) => format!("crashed: the assertion {condition} failed"),
        Fault::Aborted => "crashed: it aborted the program".to_owned(),
        Fault::Unanswered => "gave no result: it overwrote or called the test program's own workings".to_owned(),
        Fault::ClosedOutput => "closed its standard output".to_owned(),
        Fault::Unavailable => {
            "calls a function that does not compile or has no definition; see the build's errors".to_owned()
        }
        Fault::OutOfTime => format!("went over {OUT_OF_TIME} {} s for one submission", assignment.budget_seconds),
        Fault::Signal(signal) => format!("crashed: it was ended by signal {signal}"),
        Fault::Unrepeatable => "does not do the same twice".to_owned(),
        Fault::RuledOut => "is given an argument that the assignment rules out".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_students_assertion_is_not_taken_for_the_librarys() {
        let own = parse(b"signal 6 a.out: A.cpp:3: void A::f(): Assertion `!name.empty()' failed.");
        assert_eq!(own, Fault::Assertion("`!name.empty()`".to_owned()));
        let librarys = parse(b"signal 6 basic_string.h:1: back(): Assertion '!empty()' failed.");
        assert_eq!(librarys, Fault::Memory(MemoryError::OutOfBounds));
    }
}
