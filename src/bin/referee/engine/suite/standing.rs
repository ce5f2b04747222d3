//! Puts a suite's scripts through the gate, and keeps the promised cases apart from the open ones.

use anyhow::Result;

use super::Suite;
use crate::engine::case::{Case, Plan, ask};
use crate::engine::gate::is_listed;
use crate::engine::ties;
use crate::model::{CallableId, Fault, Observation, Script, Subject, Trace, TraitKind, Traits, refuse};

impl Suite {
    /// The reference's answers with the traits of each call. Each ends at the first call that is ruled out.
    pub(super) fn ask_through_gate(&self, reference: &dyn Subject, plans: &[Plan]) -> Result<Vec<Trace>> {
        let mut traces = ask(reference, plans.iter().map(|plan| &plan.script), self.options())?;
        let Some(gate) = &self.gate else { return Ok(traces) };
        let tied = ties::find(&self.options(), &gate.ties, reference, plans, &traces)?;
        for (place, (Plan { script, .. }, trace)) in plans.iter().zip(&mut traces).enumerate() {
            let all =
                gate.inputs.traits_of_script(&script[..trace.len().min(script.len())], &|id| self.effects.changes(id));
            for (index, mut traits) in all.into_iter().enumerate() {
                let step = &script[index];
                if self.unrepeatable.contains(&step.operation) {
                    refuse(trace, index, Fault::Unrepeatable);
                    break;
                }
                let is_tie = tied.contains(&(place, index));
                if gate.is_ruled_out(&script[..=index]) || is_tie && gate.promises.is_everything {
                    refuse(trace, index, Fault::RuledOut);
                    break;
                }
                gate.add_answer(&self.api, step, &trace[index], &mut traits);
                // A tie between items that repeat is asked about as a repeat.
                let repeats =
                    traits.iter().any(|id| gate.inputs.table[*id].kind == TraitKind::Repeats && !gate.is_promised(*id));
                if is_tie && !repeats {
                    traits.extend(gate.inputs.of_kind(&self.api.operations[step.operation], TraitKind::Tie));
                }
                if gate.is_example(&script[..=index]) {
                    traits.retain(|id| !is_listed(&gate.promises.free, &gate.inputs.table[*id]));
                }
                trace[index].traits = traits.into_iter().collect();
            }
        }
        Ok(traces)
    }

    /// Takes the cases that have one of these calls out of a recorded suite.
    pub fn leave_out_calls(&mut self, ruled_out: &[Script]) {
        self.cases.retain(|case| {
            !ruled_out.iter().any(|other| case.script.windows(other.len().max(1)).any(|steps| steps == other))
        });
    }

    /// Whether scripts could not do without a callable, because it makes or ends their objects.
    pub fn is_needed(&self, callable: CallableId) -> bool {
        self.api.operations.iter().any(|it| it.callable == callable && it.action != crate::model::Action::Call)
    }

    /// The open traits of some of a script's answers.
    pub fn open_traits(&self, expected: &[Observation]) -> Traits {
        expected.iter().flat_map(|seen| &seen.traits).filter(|id| self.open.contains(id)).copied().collect()
    }

    /// Keeps the promised cases apart from the open ones. A case that only passes through open calls does without them.
    pub(super) fn sort_by_standing(
        &mut self,
        reference: &dyn Subject,
        mut cases: Vec<Case>,
        mut open: Vec<Case>,
    ) -> Result<()> {
        const ROUNDS: usize = 3;
        for _ in 0..ROUNDS {
            let mut again = Vec::new();
            for case in cases {
                let is_open = |index: usize| !self.open_traits(&case.expected[index..=index]).is_empty();
                if !(0..case.script.len()).any(is_open) {
                    self.cases.push(case);
                } else if let Some(plan) =
                    case.plan().filtered(&self.api, |index, _| !is_open(index)).filter(|it| !it.script.is_empty())
                {
                    again.push(plan);
                } else {
                    open.push(case);
                }
            }
            cases = self.answer(reference, again)?;
        }
        let (promised, open): (Vec<Case>, _) =
            open.into_iter().partition(|case| self.open_traits(&case.expected).is_empty());
        self.cases.extend(promised);
        self.cases.retain(|case| !case.script.is_empty());
        self.open_cases = open;
        Ok(())
    }
}
