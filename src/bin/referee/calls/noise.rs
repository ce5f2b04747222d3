//! What a function prints where the solution prints nothing. It is no part of the answer, so it is charged apart.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::Findings;
use crate::engine::Suite;
use crate::model::{CallableId, Script, Step};
use crate::record::{Finding, Judgement, Location};
use crate::visible;

const LONGEST_SHOWN: usize = 200;

pub struct Noise<'a> {
    suite: &'a Suite,
    /// The plainest script for each function that printed, with what it printed.
    plainest: RefCell<BTreeMap<CallableId, (Script, Vec<u8>)>>,
}

fn size(script: &[Step]) -> usize {
    script.iter().flat_map(|step| &step.arguments).map(|value| value.size()).sum::<usize>() + script.len()
}

impl<'a> Noise<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self { suite, plainest: RefCell::default() }
    }

    /// Notes what the step at `index` printed, if its script counts.
    pub(super) fn note(&self, script: &[Step], index: usize, printed: &[u8]) {
        let (id, steps) = (script[index].callable(&self.suite.api), &script[..=index]);
        let mut all = self.plainest.borrow_mut();
        if all.get(&id).is_none_or(|(it, _)| size(it) > size(steps)) && self.suite.is_promised(script) {
            all.insert(id, (steps.to_vec(), printed.to_vec()));
        }
    }

    /// A function that is right, but prints as well, keeps the most that a faulty one can. `place` is where its own
    /// code prints, unless it only calls another function that does.
    pub fn judgement(
        &self,
        id: CallableId,
        findings: &Findings<'_>,
        place: impl FnOnce() -> Option<Location>,
    ) -> Judgement {
        let all = self.plainest.borrow();
        let Some(((script, printed), place)) = all.get(&id).and_then(|it| Some((it, place()?))) else {
            return Judgement::Passed;
        };
        let finding = Finding {
            counterexample: Some(findings.notation.script(script)),
            expected: Some(visible::exact(b"")),
            actual: Some(visible::clipped(&visible::exact(printed), LONGEST_SHOWN)),
            ..Finding::new("printed something, but must print nothing")
        };
        Judgement::Failed(findings.suite.api.partial_credit, finding.at([place]))
    }
}
