//! Gives every call its standing: promised, open or ruled out.
//!
//! A solution answers every input, and the handout promises less. A trait of a call is promised if an example has it,
//! or the assignment says so. A call with any other trait is open: it is tried, and a difference there is a question.

use std::collections::{BTreeMap, HashSet};

use crate::inputs::Inputs;
use crate::model::{Api, CallableId, Observation, OperationId, Script, Step, Trait, TraitId, TraitKind, Traits, Value};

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

/// The lists for which the assignment says that ties are free.
fn declared_ties(api: &Api) -> BTreeMap<OperationId, usize> {
    let operations = api.operations.iter_enumerated().filter(|(_, it)| it.stands_alone());
    operations.filter_map(|(id, it)| Some((id, it.parameters.iter().position(|it| it.has_free_ties)?))).collect()
}

pub fn is_listed(list: &[(CallableId, String)], known: &Trait) -> bool {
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
                inputs.table.push(Trait { callable, kind, text: text.to_owned() });
            }
        }
        let listed = inputs
            .table
            .iter_enumerated()
            .filter(|(_, it)| promises.is_everything || is_listed(&promises.promised, it));
        let mut gate = Self {
            promised: listed.map(|(id, _)| id).collect(),
            example_calls: promises.examples.iter().flatten().cloned().collect(),
            ties: declared_ties(api),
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

    pub(super) fn is_ruled_out(&self, script: &[Step]) -> bool {
        let is_it = |other: &Script| script == other || matches!(&other[..], [only] if script.last() == Some(only));
        self.promises.ruled_out.iter().any(is_it) || script.last().is_some_and(|last| !self.inputs.is_legal(last))
    }

    /// Corrects the traits of a call by the solution's answer to it.
    pub(super) fn add_answer(&self, api: &Api, step: &Step, seen: &Observation, traits: &mut Traits) {
        let id = |kind| self.inputs.of_kind(&api.operations[step.operation], kind);
        let kinds: Vec<TraitKind> = traits.iter().map(|id| self.inputs.table[*id].kind).collect();
        let number = seen.outcome.value().and_then(Value::number);
        if number.is_some_and(|it| !it.is_finite()) {
            traits.extend(id(TraitKind::InfiniteAnswer));
        } else if number.is_some_and(|it| it < 0.0) && is_stateless(step) && !kinds.contains(&TraitKind::Negative) {
            traits.extend(id(TraitKind::NegativeAnswer));
        }
    }
}
