//! What each fault means in C++.

use crate::languages::cpp::assignment::ClassAssignment;
use crate::model::{Fault, Limit, MemoryError};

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
        Fault::OutOfTime => format!("went over the time budget of {} s for one submission", assignment.budget_seconds),
        Fault::Signal(signal) => format!("crashed: it was ended by signal {signal}"),
        Fault::Unrepeatable => "does not do the same twice".to_owned(),
        Fault::RuledOut => "is given an argument that the assignment rules out".to_owned(),
    }
}
