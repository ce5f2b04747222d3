//! The words for those faults that are the same in any language with a runtime of its own.

use crate::manifest::tables::Tables;
use crate::model::{Fault, Limit};

/// What a call did, to follow its name. There are no words for a fault that only its language can describe.
pub fn describe_fault(fault: &Fault, tables: &Tables) -> Option<String> {
    Some(match fault {
        Fault::Exceeded(limit) => {
            let cause = match limit {
                Limit::Cpu => "did not return, because of an endless loop or a very slow method",
                Limit::Wall => "did not return",
                Limit::Memory => "used too much memory, perhaps in an endless loop",
                Limit::Output => "printed or returned too much",
                Limit::Processes | Limit::Disk => "used too much",
            };
            format!("{cause}: it went over {}", tables.limits.describe(*limit))
        }
        Fault::Assertion(what) => format!("failed an assertion{what}"),
        Fault::OutOfTime => format!("went over the time budget of {} s for one submission", tables.budget_seconds),
        Fault::Unrepeatable => "does not do the same twice".to_owned(),
        Fault::RuledOut => "is called in a way that does not count".to_owned(),
        _ => return None,
    })
}
