//! A reference that knows only the answers which were recorded, so that students can be given it.

use std::collections::{HashMap, VecDeque};

use anyhow::{Result, ensure};
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::aspects::Aspects;
use super::case::{Case, Plan};
use super::effects::Effects;
use super::suite::Suite;
use crate::model::script::Object;
use crate::model::{
    Api, Callables, Domain, Observation, OperationId, Outcome, Run, RunOptions, Script, Slot, Step, Subject, Trace,
    Trait, TraitId, Traits, Value, script,
};

/// How many short scripts are recorded for each way to make an object. The blame asks about such scripts.
const SHORT_SCRIPTS: usize = 400;
const WAYS_PER_CONSTRUCTOR: usize = 3;
const CALLS_PER_CHANGE: usize = 2;

/// A suite, with the answers to some more scripts.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    cases: Vec<Case>,
    more: Vec<Case>,
    effects: Effects,
    is_isolated: bool,
    #[serde(default)]
    open_cases: Vec<Case>,
    #[serde(default)]
    traits: IndexVec<TraitId, Trait>,
    #[serde(default)]
    open: Traits,
    #[serde(default)]
    aspects: Aspects,
    /// The values of the parameters that have shapes, each by its operation and its place.
    #[serde(default)]
    values: Vec<(OperationId, usize, Vec<Value>)>,
}

/// The changes that a script has made so far, by a number.
type State = usize;

pub struct Recording {
    effects: Effects,
    answers: HashMap<(State, Step), (Observation, State)>,
}

impl Suite {
    /// Scripts that change one object in a few plain ways, the shortest first, and then look at it.
    fn short_scripts(&self) -> Vec<Plan> {
        let none = Callables::new();
        let slot = Slot::new(0);
        let mut plans = Vec::new();
        for (maker, r#type) in self.api.makers() {
            let object = Object { slot, r#type };
            let starts = self.effects.accepted(maker).iter().take(WAYS_PER_CONSTRUCTOR);
            let mut waiting: VecDeque<Script> = starts.map(|it| vec![Step::create(maker, slot, it.clone())]).collect();
            for _ in 0..SHORT_SCRIPTS * WAYS_PER_CONSTRUCTOR {
                let Some(script) = waiting.pop_front() else { break };
                let changes = self.changes(object, &script, &none);
                for calls in changes.chunk_by(|one, other| one.operation == other.operation) {
                    let longer = calls.iter().take(CALLS_PER_CHANGE);
                    waiting.extend(longer.map(|call| [&script[..], std::slice::from_ref(call)].concat()));
                }
                plans.push(Plan::of([script.clone(), self.looks(object, &script, &none)].concat()));
            }
        }
        plans
    }

    /// It has no answer of a `hidden` callable, and calls one only where another needs what that call does.
    pub fn record(&self, reference: &dyn Subject, hidden: &Callables) -> Result<Recorded> {
        let examples = self.gate.as_ref().map_or(&[][..], |gate| &gate.promises.examples);
        let is_hidden = |step: &Step| hidden.contains(&step.callable(&self.api));
        let is_example = |step: &Step| {
            examples.iter().flatten().any(|it| it.operation == step.operation && it.arguments == step.arguments)
        };
        let is_needed =
            |step: &Step| self.effects.changes(step.operation) && (step.arguments.is_empty() || !is_example(step));
        let without_hidden = |plan: Plan| plan.filtered(&self.api, |_, step| !is_hidden(step) || is_needed(step));
        let visible = |cases: &[Case]| -> Result<Vec<Case>> {
            let own = cases.iter().filter(|case| case.callable(&self.api).is_none_or(|it| !hidden.contains(&it)));
            let mut answered = self.answer(reference, own.map(Case::plan).filter_map(without_hidden))?;
            answered.retain(|case| !case.script.iter().all(is_hidden));
            Ok(answered)
        };
        let mut cases = visible(&self.cases)?;
        let mut open_cases = visible(&self.open_cases)?;
        let mut more = self.answer(reference, self.short_scripts().into_iter().filter_map(without_hidden))?;
        for case in cases.iter_mut().chain(&mut open_cases).chain(&mut more) {
            for (step, seen) in case.script.iter().zip(&mut case.expected) {
                if is_hidden(step) && step.result.is_none() {
                    *seen = Observation {
                        traits: std::mem::take(&mut seen.traits),
                        ..Observation::of(Outcome::Unspecified)
                    };
                }
            }
        }
        let mut values = Vec::new();
        for (id, operation) in self.api.operations.iter_enumerated() {
            let count = if hidden.contains(&operation.callable) { 1 } else { usize::MAX };
            let made = operation.parameters.iter().enumerate().filter(|(_, it)| it.is_made);
            values.extend(made.map(|(place, it)| (id, place, it.values().iter().take(count).cloned().collect())));
        }
        Ok(Recorded {
            cases,
            more,
            open_cases,
            values,
            effects: self.effects.clone(),
            is_isolated: self.is_isolated,
            traits: self.traits.clone(),
            open: self.open.clone(),
            aspects: (*self.aspects).clone(),
        })
    }
}

impl Recorded {
    /// Fails if the answers are for other operations than those of `api`.
    pub fn into_parts(self, mut api: Api) -> Result<(Suite, Recording)> {
        for (id, place, values) in &self.values {
            if let Some(parameter) = api.operations.get_mut(*id).and_then(|it| it.parameters.get_mut(*place)) {
                parameter.domain = Domain::Values(values.clone().into());
                parameter.is_made = true;
            }
        }
        let fits = |step: &Step| {
            api.operations.get(step.operation).is_some_and(|it| it.parameters.len() == step.arguments.len())
        };
        let mut recording = Recording { effects: self.effects.clone(), answers: HashMap::new() };
        for case in self.cases.iter().chain(&self.open_cases).chain(&self.more) {
            ensure!(case.script.iter().all(fits), "the recorded answers are not those of this assignment.toml");
            recording.learn(case);
        }
        let Self { cases, open_cases, effects, is_isolated, traits, open, aspects, .. } = self;
        let suite = Suite {
            cases,
            open_cases,
            effects,
            is_isolated,
            traits,
            open,
            aspects: aspects.into(),
            ..Suite::empty(api)
        };
        Ok((suite, recording))
    }
}

impl Recording {
    fn learn(&mut self, case: &Case) {
        let mut state = 0;
        for (step, seen) in script::renumbered(&case.script).into_iter().zip(&case.expected) {
            let next = if self.effects.changes(step.operation) { self.answers.len() + 1 } else { state };
            state = self.answers.entry((state, step)).or_insert_with(|| (seen.clone(), next)).1;
        }
    }

    /// It ends before the first step that was never recorded after the same changes.
    fn trace(&self, script: &[Step]) -> Trace {
        let mut state = 0;
        let answer = |step| {
            let (seen, next) = self.answers.get(&(state, step))?;
            state = *next;
            Some(seen.clone())
        };
        script::renumbered(script).into_iter().map_while(answer).collect()
    }
}

impl Subject for Recording {
    /// The checker is not in a kit, so any answer may be right.
    fn accepts(&self, answers: &[(&Step, &Observation)]) -> Result<Vec<bool>> {
        Ok(vec![true; answers.len()])
    }

    fn run(&self, scripts: &[&[Step]], _: &RunOptions) -> Result<Run> {
        Ok(Run { traces: scripts.iter().map(|script| self.trace(script)).collect(), stopped_by: None })
    }
}
