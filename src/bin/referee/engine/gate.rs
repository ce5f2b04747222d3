//! Gives every call its standing: promised, open or ruled out.
//!
//! A solution answers every input, and the handout promises less. A trait of a call is promised if an example has it,
//! or the assignment says so. A call with any other trait is open: it is tried, and a difference there is a question.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::suite::{Case, Plan, Suite};
use super::ties;
use crate::inputs::Inputs;
use crate::model::{
    Api, CallableId, Fault, Observation, OperationId, Outcome, Script, Step, Subject, Trait, TraitId, TraitKind,
    Traits, refuse,
};

/// What an assignment says of its calls.
#[derive(Clone, Default)]
pub struct Promises {
    /// The instructor's own. They promise their traits.
    pub examples: Vec<Script>,
    /// Further scripts to try, which promise nothing.
    pub found: Vec<Script>,
    /// Traits by their callables and their texts.
    pub promised: Vec<(CallableId, String)>,
    /// These are open even if an example has them.
    pub free: Vec<(CallableId, String)>,
    /// These very calls are put to nobody.
    pub ruled_out: Vec<Script>,
    /// Whatever can be tried is promised, and so is every part of an answer.
    pub is_everything: bool,
}

pub struct Gate {
    pub inputs: Inputs,
    pub promises: Promises,
    promised: Traits,
    example_calls: HashSet<Step>,
    /// The place of the list from which an operation picks, where it may have several items to pick from.
    pub(super) ties: BTreeMap<OperationId, usize>,
}

fn is_listed(list: &[(CallableId, String)], known: &Trait) -> bool {
    list.iter().any(|(callable, text)| *callable == known.callable && *text == known.text)
}

fn is_stateless(step: &Step) -> bool {
    step.inputs().is_empty()
}

impl Gate {
    pub fn new(api: &Api, promises: Promises) -> Self {
        let mut inputs = Inputs::new(api, &promises.examples);
        for callable in api.callables.indices().filter(|_| !promises.is_everything) {
            let has_example = promises.examples.iter().flatten().any(|step| step.callable(api) == callable);
            let kinds = [
                (TraitKind::Tie, "several items could be the answer"),
                (TraitKind::NegativeAnswer, "the answer is negative"),
                (TraitKind::InfiniteAnswer, "the answer is not a finite number"),
                (TraitKind::Order, "order"),
                (TraitKind::SideEffect, "side-effect"),
                (TraitKind::Exception, "exception"),
            ];
            for (kind, text) in kinds.into_iter().filter(|(kind, _)| has_example || *kind != TraitKind::NegativeAnswer)
            {
                inputs.add(Trait { callable, kind, text: text.to_owned() });
            }
        }
        let listed = inputs
            .table
            .iter_enumerated()
            .filter(|(_, it)| promises.is_everything || is_listed(&promises.promised, it));
        let mut gate = Self {
            promised: listed.map(|(id, _)| id).collect(),
            example_calls: promises.examples.iter().flatten().cloned().collect(),
            ties: ties::declared(api),
            inputs,
            promises,
        };
        let shown = gate.promises.examples.iter().flat_map(|script| gate.inputs.traits_of_script(script, &|_| true));
        gate.promise(shown.flatten().collect());
        gate
    }

    pub(super) fn promise(&mut self, traits: Traits) {
        self.promised.extend(traits);
        self.promised.retain(|id| !is_listed(&self.promises.free, &self.inputs.table[*id]));
    }

    pub fn is_promised(&self, id: TraitId) -> bool {
        self.promised.contains(&id)
    }

    /// Whether the last step of a script is one of the instructor's examples.
    pub fn is_example(&self, script: &[Step]) -> bool {
        let is_given =
            |last: &Step| is_stateless(last) || self.promises.examples.iter().any(|it| it.starts_with(script));
        script.last().is_some_and(|last| self.example_calls.contains(last) && is_given(last))
    }

    fn is_ruled_out(&self, script: &[Step]) -> bool {
        let is_it = |other: &Script| script == other || matches!(&other[..], [only] if script.last() == Some(only));
        self.promises.ruled_out.iter().any(is_it) || script.last().is_some_and(|last| !self.inputs.is_legal(last))
    }

    /// Corrects the traits of a call by the solution's answer to it.
    fn add_answer(&self, api: &Api, step: &Step, seen: &Observation, traits: &mut Traits) {
        let id = |kind| self.inputs.of_kind(&api.operations[step.operation], kind);
        let kinds: Vec<TraitKind> = traits.iter().map(|id| self.inputs.table[*id].kind).collect();
        let number = if let Outcome::Returned(value) = &seen.outcome { value.number() } else { None };
        if number.is_some_and(|it| !it.is_finite()) {
            traits.extend(id(TraitKind::InfiniteAnswer));
        } else if number.is_some_and(|it| it < 0.0) && is_stateless(step) && !kinds.contains(&TraitKind::Negative) {
            traits.extend(id(TraitKind::NegativeAnswer));
        }
    }
}

impl Suite {
    /// Notes the traits of each call, and ends each script at the first call that is ruled out.
    pub(super) fn pass_gate(
        &self,
        reference: &dyn Subject,
        plans: &[Plan],
        traces: &mut [Vec<Observation>],
    ) -> Result<()> {
        let Some(gate) = &self.gate else { return Ok(()) };
        let tied = ties::find(self, &gate.ties, reference, plans, traces)?;
        for (place, (Plan { script, .. }, trace)) in plans.iter().zip(traces).enumerate() {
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
        Ok(())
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
        trimmed: usize,
    ) -> Result<()> {
        const ROUNDS: usize = 3;
        let mut open = cases.split_off(trimmed.min(cases.len()));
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
