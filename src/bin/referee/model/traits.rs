//! Plain facts about a call, on which a handout may or may not have promised something.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{CallableId, TraitId};

pub type Traits = BTreeSet<TraitId>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trait {
    pub callable: CallableId,
    pub kind: TraitKind,
    /// As an assignment writes it, such as `items is empty`.
    pub text: String,
}

/// The most ordinary come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TraitKind {
    NotInOrder,
    Repeats,
    Longer,
    Shorter,
    SmallLetter,
    Capital,
    Digit,
    Space,
    Punctuation,
    Empty,
    Zero,
    Negative,
    Null,
    LooseSpace,
    OutOfRange,
    DigitsNotInOrder,
    OtherLength,
    OtherPattern,
    OtherValue,
    Ragged,
    NotSquare,
    AtTheEnd,
    BeyondTheEnd,
    Reversed,
    SameObject,
    MovedFrom,
    Tie,
    NegativeAnswer,
    InfiniteAnswer,
    NegativeLength,
    OtherType,
    /// A number within a text has a plus before it.
    Signed,
    /// These three are parts of an answer, and no facts about an input.
    Order,
    SideEffect,
    Exception,
}

impl TraitKind {
    /// A call with one of the others makes no sense, so it counts only where the solution checks for it.
    pub fn is_asked_about(self) -> bool {
        !matches!(self, Self::NegativeLength | Self::OtherValue | Self::OtherType)
    }

    pub fn is_about_the_answer(self) -> bool {
        matches!(self, Self::Order | Self::SideEffect | Self::Exception)
    }
}
