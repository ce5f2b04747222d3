//! The ways in which a call can fail to come back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Wall,
    Memory,
    Processes,
    Disk,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum MemoryError {
    /// A crash that tells no more than that.
    BadAddress,
    OutOfBounds,
    UseAfterFree,
    DoubleFree,
    /// Memory was freed in another way than it was allocated, or never was allocated.
    WrongFree,
    StackOverflow,
    Unset,
    /// A node of a doubly linked list, or of a tree with parents, does not point back.
    BackLink,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fault {
    Exceeded(Limit),
    /// An exception where none can be an outcome, with its type and text.
    Uncaught(String),
    Exited,
    NoReturn,
    Memory(MemoryError),
    DividedByZero,
    Overflow,
    /// With the condition. In the reference it is a precondition.
    Assertion(String),
    Aborted,
    ClosedOutput,
    /// The call was made, and nothing says how it went.
    Unanswered,
    /// It reached a function that does not compile or has no definition.
    Unavailable,
    /// The submission has used up its time.
    OutOfTime,
    Signal(i32),
    /// Two runs of the same script differ.
    Unrepeatable,
    /// The instructor has said that the call does not count, or two of their solutions differ on it.
    RuledOut,
}
