//! What the engine concludes about each callable.

use index_vec::IndexVec;

use super::Failure;
use crate::model::{CallableId, Callables, Fault, Script, TraitId, Traits};

pub struct Judged {
    /// On the promised calls.
    pub verdicts: IndexVec<CallableId, Verdict>,
    pub differences: Vec<Difference>,
}

/// A callable that is right on the promised calls differs from the solution on those with these open traits.
#[derive(Clone, Debug)]
pub struct Difference {
    pub holder: CallableId,
    pub traits: Traits,
    pub charge: Charge,
    /// The charged callers that go wrong by making such a call themselves.
    pub explains: Callables,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Passed,
    /// It was seen to work, but faults in these others kept some of its cases from their end.
    PartlyTried(Callables),
    Failed(Box<Charge>),
    Untried(Obstacle),
}

#[derive(Clone, Debug)]
pub enum Obstacle {
    /// The caller of the engine said that it cannot be run.
    Lost,
    /// No script can tell whether it is right.
    Unobserved,
    Stopped(Fault),
    /// It was not seen to work, and its code uses nothing that it is given.
    Stub,
    /// It cannot be seen to work until these work. There are none if its calls could not be made.
    Behind(Callables),
}

#[derive(Clone, Debug)]
pub struct Charge {
    pub failure: Failure,
    /// The share of its cases that were right, from 0 to 1.
    pub accuracy: f64,
    /// If all that is wrong is how it presents what it prints, the number of kinds of slip.
    pub slips: usize,
    /// Every callable that may hold the fault, the likeliest first. It is empty when the holder is certain.
    pub suspects: Vec<CallableId>,
    pub reasons: Vec<Reason>,
    /// The one promised trait that all of its failures have, if it is right on the other calls.
    pub only_with: Option<TraitId>,
    /// The fingerprint of each different script on which it fails.
    pub failing: Vec<u32>,
}

impl Charge {
    /// For a callable that keeps the most that a faulty one can.
    pub fn mostly_right(failure: Failure) -> Self {
        let (suspects, reasons, failing) = Default::default();
        Self { failure, accuracy: 1.0, slips: 0, suspects, reasons, only_with: None, failing }
    }
}

/// One step of the argument from a failure to its holder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The call depends on its arguments alone.
    NoState,
    /// Every field was read, and was right, just before the call.
    FieldsWereRight,
    /// The call itself went wrong in a way that no earlier one can cause.
    DirectEvidence,
    /// The failure goes away when the object is created in memory that holds zeros.
    LeavesMemoryUnset,
    /// `reader` uses a field that the constructor gives no value.
    NeverSet { reader: CallableId },
    /// The object was wrong before `reader` was called, since `others` go wrong on it too.
    OthersFail { reader: CallableId, others: Callables },
    /// `reader` only hands back a field, so it shows what an earlier call stored.
    PlainGetter { reader: CallableId },
    /// `reader` is right when `route` brings an object to the same state.
    RightAfter { reader: CallableId, route: Script },
    /// The script still goes wrong when each of `count` other routes leads up to `reader`.
    WrongAfterEveryRoute { reader: CallableId, count: usize },
    /// `others` show that the object was right just before `reader` was called.
    OthersPass { reader: CallableId, others: Callables },
    /// It is the latest call that could hold the fault, and nothing shows the object wrong before it.
    LatestCall,
    /// It was in the failing script, and is the solution's code but for its names.
    EqualsSolution(CallableId),
    /// The failure goes away with the solution's definition of it.
    SubstitutionCures,
    /// The callables that it calls and that are wrong are right on every state that this script reaches.
    CalleesAreRightHere,
    /// It was tried with the solution's definitions of these, which are charged separately.
    TriedWith(Callables),
    /// The failure could not be examined, because it does not recur on its own or there was no time.
    NotExamined,
}
