//! Finds the open traits for which the solution has a branch of its own. Its author thought of those, so they are promised.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::case::{Case, Plan};
use super::suite::Suite;
use crate::model::{CallableId, Observation, Outcome, Script, Step, Subject, TraitId, TraitKind, Traits, Value};

/// A trait leads to a branch if this share of the calls that have it get there. Fewer may do so by chance.
const LEADING: f64 = 0.15;
/// With this many promised calls that all have one answer, the function is untested without an open trait.
const ENOUGH_CALLS: usize = 3;

/// Library calls hide branches, so some kinds of answer count as branches too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Branch {
    Code(u32),
    Answers(bool),
    Throws,
    GivesNull,
    /// What it gives is not just what it was given.
    Changes,
    ChangesAnArgument,
    /// The promised calls all have one answer, and this is another.
    Varies,
}

struct Call<'c> {
    open: Traits,
    branches: BTreeSet<Branch>,
    seen: &'c Observation,
}

fn branches_of(step: &Step, seen: &Observation, is_branch: &dyn Fn(u32) -> Option<u32>) -> BTreeSet<Branch> {
    let mut branches: BTreeSet<Branch> =
        seen.reached.iter().filter_map(|code| is_branch(*code)).map(Branch::Code).collect();
    let is_changed = !seen.changed_outputs(step).is_empty();
    branches.extend(match &seen.outcome {
        Outcome::Returned(Value::Bool(answer)) => Some(Branch::Answers(*answer)),
        Outcome::Threw(_) => Some(Branch::Throws),
        Outcome::Returned(Value::Null) => Some(Branch::GivesNull),
        Outcome::Returned(value) => (!step.arguments.contains(value)).then_some(Branch::Changes),
        _ => None,
    });
    branches.extend(is_changed.then_some(Branch::ChangesAnArgument));
    branches
}

fn answer<'c>(call: &Call<'c>) -> (&'c Outcome, &'c [u8]) {
    (&call.seen.outcome, &call.seen.printed)
}

impl Suite {
    /// The traits that lead to a branch which no call with promised traits alone reaches.
    fn leading_to(&self, branch: Branch, calls: &[Call<'_>], promised: &Traits) -> Traits {
        let mut tallies: BTreeMap<TraitId, (usize, usize)> = BTreeMap::new();
        let mut common: Option<Traits> = None;
        let mut count = 0;
        for call in calls {
            let open: Traits = call.open.difference(promised).copied().collect();
            let reaches = call.branches.contains(&branch);
            if let (1, Some(only)) = (open.len(), open.first()) {
                let (reached, made) = tallies.entry(*only).or_default();
                (*reached, *made) = (*reached + usize::from(reaches), *made + 1);
            }
            if reaches {
                count += 1;
                common = Some(common.map_or(open.clone(), |common| common.intersection(&open).copied().collect()));
            }
        }
        tallies.retain(|_, (reached, made)| {
            (*reached > 1 || reached == made) && *reached as f64 >= LEADING * *made as f64
        });
        let Some(&first) = tallies.keys().min_by_key(|id| self.traits[**id].kind) else {
            return common.filter(|_| count >= ENOUGH_CALLS).unwrap_or_default();
        };
        // One guard often serves several traits, as `n <= 0` does. A comparison of items is no such guard.
        let is_guard = self.traits[first].kind > TraitKind::Repeats;
        tallies
            .into_iter()
            .filter(|(id, (reached, made))| *id == first || is_guard && reached == made)
            .map(|(id, _)| id)
            .collect()
    }

    fn promised_by(&self, calls: &mut [Call<'_>], promised: &mut Traits) {
        loop {
            let plain: Vec<&Call<'_>> = calls.iter().filter(|call| call.open.is_subset(promised)).collect();
            let has_one_answer = plain.len() >= ENOUGH_CALLS
                && plain.iter().all(|call| answer(call) == answer(plain[0]) && call.seen.outputs.is_empty());
            let only_answer = plain.first().filter(|_| has_one_answer).map(|call| answer(call));
            let reached: BTreeSet<Branch> = plain.iter().flat_map(|call| &call.branches).copied().collect();
            for call in calls.iter_mut().filter(|call| only_answer.is_some_and(|only| only != answer(call))) {
                call.branches.insert(Branch::Varies);
            }
            let others: BTreeSet<Branch> =
                calls.iter().flat_map(|call| call.branches.difference(&reached)).copied().collect();
            let Some(new) = others.into_iter().map(|it| self.leading_to(it, calls, promised)).find(|it| !it.is_empty())
            else {
                return;
            };
            promised.extend(new);
        }
    }

    /// `traced` is the reference, built to tell what it reaches. `is_branch` gives the branch that a code stands for.
    pub fn promised_by_branches(
        &self,
        traced: &dyn Subject,
        found: &[Script],
        is_branch: &dyn Fn(u32) -> Option<u32>,
    ) -> Result<Traits> {
        let plans = self.all_cases().map(Case::plan).chain(found.iter().cloned().map(Plan::of));
        let cases = self.answer(traced, plans)?;
        let mut calls: BTreeMap<CallableId, Vec<Call<'_>>> = BTreeMap::new();
        for case in &cases {
            let mut put_in = Traits::new();
            for (step, seen) in case.calls() {
                let mut open = self.open_traits(std::slice::from_ref(seen));
                if self.effects.changes(step.operation) {
                    put_in.extend(&open);
                }
                open.extend(&put_in);
                let call = Call { open, branches: branches_of(step, seen, is_branch), seen };
                calls.entry(step.callable(&self.api)).or_default().push(call);
            }
        }
        let mut promised = Traits::new();
        for calls in calls.values_mut() {
            self.promised_by(calls, &mut promised);
        }
        Ok(promised)
    }
}
