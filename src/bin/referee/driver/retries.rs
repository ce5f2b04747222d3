//! Gets many cases answered by a driver that stops at the first to end its worker, or that a case may kill.

use std::collections::BTreeMap;

use anyhow::Result;

use super::budget::{Budget, lock};
use super::host::Host;
use super::log::{Answer, Reply};
use super::request::{Call, Setup};
use crate::model::{CallableId, Fault, Limit, RunOptions};

/// How many cases are sent at once. Those after one that ends its worker are sent again.
const BATCH: usize = 3000;
/// After a function has ended this many workers in one run, it is not called again there.
const MOST_STOPS: usize = 6;

impl Host<'_> {
    /// The replies to the first of some cases, at least.
    pub fn run_first(
        &self,
        setup: &Setup,
        cases: &[&[Call<'_>]],
        options: &RunOptions,
        budget: &Budget,
    ) -> Result<Vec<Vec<Reply>>> {
        let convert = |index, replies| (index < cases.len()).then_some(replies);
        let log = self.run(setup, &cases.iter().collect(), options, budget, &convert)?;
        if !log.has_driver_died {
            let fault = log.stopped_by.map_or(Fault::Unanswered, |it| it.fault);
            return Ok(if log.cases.is_empty() { vec![vec![Reply::failed(fault)]] } else { log.cases });
        }
        // Nothing says which call ended the driver, so fewer cases are tried, and then fewer calls of the one.
        let mut replies = match cases {
            [_, _, ..] => return self.run_first(setup, &cases[..cases.len() / 2], options, budget),
            [[before @ .., _]] if !before.is_empty() => self.run_first(setup, &[before], options, budget)?.concat(),
            _ => Vec::new(),
        };
        if !matches!(replies.last(), Some(Reply { answer: Answer::Failed(_), .. })) {
            replies.push(Reply::failed(Fault::Aborted));
        }
        Ok(vec![replies])
    }

    /// The replies to each case. There are none for one that was given up, or for which there was no time.
    pub fn run_all(
        &self,
        setup: &Setup,
        cases: &[Vec<Call<'_>>],
        options: &RunOptions,
        budget: &Budget,
    ) -> Result<Vec<Option<Vec<Reply>>>> {
        let members = |place: &usize| cases[*place].iter().filter_map(|call| call.member);
        let mut all = vec![None; cases.len()];
        let mut stops: BTreeMap<CallableId, usize> = BTreeMap::new();
        let mut waiting: Vec<usize> = (0..cases.len()).collect();
        while !waiting.is_empty() && !budget.is_spent() {
            let looping = lock(&self.looping).clone();
            let may_loop = |place: &usize| members(place).any(|member| looping.contains(&member));
            // The others go first, so that a loop cannot use up their time.
            waiting.sort_by_key(may_loop);
            let is_looping = may_loop(&waiting[0]);
            let batch = waiting.iter().take(BATCH).take_while(|place| may_loop(place) == is_looping);
            let batch: Vec<&[Call<'_>]> = batch.map(|&place| &cases[place][..]).collect();
            let for_batch = RunOptions { is_hurried: options.is_hurried || is_looping, ..options.clone() };
            let answered = self.run_first(setup, &batch, &for_batch, budget)?;
            for (place, replies) in waiting.drain(..answered.len()).zip(answered) {
                let last = cases[place].iter().zip(&replies).next_back().map(|(call, it)| (call.member, &it.answer));
                if let Some((Some(member), Answer::Failed(fault))) = last {
                    *stops.entry(member).or_default() += 1;
                    if *fault == Fault::Exceeded(Limit::Cpu) && !options.is_hurried {
                        lock(&self.looping).insert(member);
                    }
                }
                all[place] = Some(replies);
            }
            waiting
                .retain(|place| options.is_persistent || members(place).all(|it| stops.get(&it) < Some(&MOST_STOPS)));
        }
        Ok(all)
    }
}
