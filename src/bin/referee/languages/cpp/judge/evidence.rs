//! Adds up what a run of all the cases says about each member.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;

use super::fault::Fault;
use super::protocol::{Answer, Reply};
use super::script::{Case, Step, value_in};
use super::trial::{Observed, Symptom, Trace, Trial};
use crate::assignment::{CallableId, FieldId, Value};

/// A script whose last step is the first to go wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    pub steps: Vec<Step>,
    pub symptom: Symptom,
}

/// Whether a series of values has been all the same.
#[derive(Default)]
enum Variety<T> {
    #[default]
    None,
    One(T),
    Several,
}

impl<T: PartialEq + Clone> Variety<T> {
    fn see(&mut self, value: &T) {
        match self {
            Self::None => *self = Self::One(value.clone()),
            Self::One(first) if first != value => *self = Self::Several,
            _ => {}
        }
    }

    fn varies(&self) -> bool {
        matches!(self, Self::Several)
    }
}

/// The kind of outcome that a call should have: its yes or no, and how many fields it changes.
type Branch = (Option<bool>, usize);

#[derive(Default)]
pub struct Evidence {
    pub failures: Vec<Failure>,
    /// The members that kept some of this one's cases from reaching it.
    pub hindered_by: BTreeSet<CallableId>,
    /// How many calls were right, and how many were made.
    tally: BTreeMap<Branch, (u32, u32)>,
    replies: Variety<Reply>,
    /// What each field held afterwards, and whether the member ever changed it.
    effects: BTreeMap<FieldId, (Variety<Answer>, bool)>,
}

impl Evidence {
    /// For a member whose calls, if it had any, were all right.
    pub fn flawless(was_tried: bool) -> Self {
        Self { tally: was_tried.then_some(((None, 0), (1, 1))).into_iter().collect(), ..Self::default() }
    }

    pub fn was_tried(&self) -> bool {
        !self.tally.is_empty()
    }

    /// Whether the member did the same whatever it was given.
    pub fn is_constant(&self) -> bool {
        !self.replies.varies() && self.effects.values().all(|(values, changed)| !changed || !values.varies())
    }

    /// The share of calls that were right. Each kind of outcome weighs the same, however rare it is.
    pub fn accuracy(&self) -> f64 {
        let shares = self.tally.values().map(|&(right, made)| f64::from(right) / f64::from(made));
        shares.sum::<f64>() / self.tally.len().max(1) as f64
    }

    fn count(&mut self, case: &Case, index: usize, observed: &Observed, right: bool) {
        let (slot, expected) = (case.steps[index].slot, &case.expected[index]);
        let before = index.checked_sub(1).map_or(&[][..], |previous| &case.expected[previous].state);
        let mut changes = 0;
        for (reading, actual) in expected.state.iter().zip(&observed.state).filter(|(reading, _)| reading.slot == slot)
        {
            let old = value_in(before, slot, reading.field);
            changes += usize::from(old != Some(&reading.value));
            if *actual != Answer::Nothing {
                let (values, changed) = self.effects.entry(reading.field).or_default();
                values.see(actual);
                *changed |= !matches!(actual, Answer::Value(value) if Some(value) == old);
            }
        }
        self.replies.see(&observed.reply);
        let branch = match expected.returned {
            Some(Value::Bool(answer)) => (Some(answer), 0),
            _ => (None, changes),
        };
        let (rights, calls) = self.tally.entry(branch).or_default();
        *rights += u32::from(right);
        *calls += 1;
    }
}

/// The evidence on each member, from a run that went to its end if `is_complete`.
pub fn gather<'c>(
    trial: &Trial<'_>,
    traced: impl Iterator<Item = (&'c Case, Trace)>,
    is_complete: bool,
) -> IndexVec<CallableId, Evidence> {
    let mut all: IndexVec<CallableId, Evidence> =
        trial.assignment().members.iter().map(|_| Evidence::default()).collect();
    let mut unanswered = BTreeMap::new();
    for (case, trace) in traced {
        let divergence = trial.divergence(case, &trace);
        if let Some(step) = case.steps.get(trace.len()).filter(|_| is_complete && divergence.is_none()) {
            unanswered.entry((step.member, step.class)).or_insert(&case.steps[..=trace.len()]);
        }
        let right_steps = divergence.as_ref().map_or(trace.len(), |(index, _)| *index);
        for (index, observed) in
            trace.iter().enumerate().take(right_steps + 1).filter(|(index, _)| case.expected[*index].graded)
        {
            all[case.steps[index].member].count(case, index, observed, index < right_steps);
        }
        if let Some((index, symptom)) = divergence.filter(|(index, _)| case.expected[*index].graded) {
            all[case.steps[index].member].failures.push(Failure { steps: case.steps[..=index].to_vec(), symptom });
        }
        if let Some(subject) = case.subject.filter(|_| right_steps + 1 < case.steps.len()) {
            all[subject].hindered_by.extend(Some(case.steps[right_steps].member).filter(|&other| other != subject));
        }
    }
    // Only a member that has failed is spared calls, so code that dodges the hard cases does not pass.
    for ((member, _), steps) in unanswered {
        if all[member].failures.is_empty() && steps.last().is_some_and(|step| trial.must_answer(step)) {
            let failure = Failure { steps: steps.to_vec(), symptom: Symptom::Fault(Fault::Unanswered) };
            all[member] = Evidence { failures: vec![failure], ..Evidence::default() };
        }
    }
    all
}
