//! The whole engine, on a list that lives in memory.

mod list;

use index_vec::IndexVec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Charge, Obstacle, Reason, Suite, Verdict, judge};
use crate::model::{CallableId, Callables, script};
use list::Bug::*;
use list::Member::*;
use list::{BUGS, Bug, MEMBERS, Member, Work};

fn everything() -> super::Promises {
    super::Promises { is_everything: true, ..Default::default() }
}

struct Course {
    suite: Suite,
    reference: Work,
}

impl Course {
    fn without(left_out: &[Member]) -> Self {
        let api = list::api(left_out);
        let reference = Work::new(&api, &[]);
        Self { suite: Suite::new(api, &reference, everything()).unwrap(), reference }
    }

    fn verdicts(&self, bugs: &[Bug]) -> IndexVec<CallableId, Verdict> {
        judge(&self.suite, &self.reference, &Work::new(&self.suite.api, bugs), &Callables::new()).unwrap().verdicts
    }

    fn charge(&self, bugs: &[Bug], member: Member) -> Charge {
        match &self.verdicts(bugs)[member.id()] {
            Verdict::Failed(charge) => *charge.clone(),
            other => panic!("{member:?} is {other:?}"),
        }
    }
}

fn charged(verdicts: &IndexVec<CallableId, Verdict>) -> Vec<Member> {
    MEMBERS.into_iter().filter(|member| matches!(verdicts[member.id()], Verdict::Failed(_))).collect()
}

fn blocked(verdicts: &IndexVec<CallableId, Verdict>) -> Vec<Member> {
    MEMBERS
        .into_iter()
        .filter(|member| matches!(verdicts[member.id()], Verdict::Untried(Obstacle::Behind(_))))
        .collect()
}

#[test]
fn right_work_passes_and_what_nothing_shows_is_not_passed() {
    let course = Course::without(&[]);
    for (member, verdict) in MEMBERS.into_iter().zip(course.verdicts(&[])) {
        match member {
            Reserve => assert!(matches!(verdict, Verdict::Untried(Obstacle::Unobserved))),
            _ => assert!(matches!(verdict, Verdict::Passed), "{member:?} is {verdict:?}"),
        }
    }
    let blind = Course::without(&[Insert, RemoveAt, RemoveAll, Get, Find, Last, Size]);
    assert!(blind.suite.unobserved().contains(&New.id()));
}

#[test]
fn each_fault_is_charged_to_its_holder_alone() {
    let course = Course::without(&[]);
    for (bug, holder) in BUGS {
        let verdicts = course.verdicts(&[bug]);
        assert_eq!((charged(&verdicts), blocked(&verdicts)), (vec![holder], vec![]), "{bug:?}");
    }
}

#[test]
fn routes_find_the_holder_with_no_source_to_read() {
    let course = Course::without(&[]);
    for (bug, holder) in [(AppendForgetsCount, Append), (PrependForgetsLast, Prepend), (FindSkipsTheFirst, Find)] {
        let work = Work::new(&course.suite.api, &[bug]).without_sources();
        assert_eq!(
            charged(&judge(&course.suite, &course.reference, &work, &Callables::new()).unwrap().verdicts),
            [holder]
        );
    }
}

#[test]
fn nine_pairs_of_faults_in_ten_are_charged_to_exactly_their_holders() {
    let course = Course::without(&[]);
    let mut pairs = 0;
    let mut missed = Vec::new();
    for (index, (first, one)) in BUGS.into_iter().enumerate() {
        for &(second, other) in BUGS[index..].iter().filter(|(_, other)| *other != one).step_by(3) {
            pairs += 1;
            let found = charged(&course.verdicts(&[first, second]));
            if found != [one, other] {
                missed.push((first, second, found));
            }
        }
    }
    assert!(missed.len() * 10 <= pairs, "{missed:?} of {pairs}");
}

#[test]
fn two_mutators_that_forget_the_counter_are_not_one_wrong_getter() {
    let course = Course::without(&[Insert]);
    assert_eq!(charged(&course.verdicts(&[AppendForgetsCount, PrependForgetsCount])), [Append, Prepend]);
}

#[test]
fn a_fault_behind_the_only_way_to_fill_the_list_is_found() {
    let course = Course::without(&[Prepend, Insert]);
    assert_eq!(charged(&course.verdicts(&[AppendCrashesOnZero, FindTakesTheLastMatch])), [Append, Find]);
}

#[test]
fn what_gives_only_one_answer_behind_the_only_filler_is_blocked() {
    let verdicts = Course::without(&[Prepend, Insert]).verdicts(&[AppendForgetsCount]);
    assert_eq!((charged(&verdicts), blocked(&verdicts)), (vec![Append], vec![Get, Size]));
}

#[test]
fn a_list_is_not_tried_empty_because_its_only_filler_crashes() {
    let course = Course::without(&[Append, Prepend, Get, Find, Last]);
    assert_eq!(charged(&course.verdicts(&[InsertCrashesBelowZero, ClearForgetsCount])), [Insert, Clear]);
}

#[test]
fn two_faults_that_both_need_a_duplicate_are_not_the_fillers() {
    let course = Course::without(&[]);
    assert_eq!(charged(&course.verdicts(&[RemoveAllSkipsNeighbours, FindTakesTheLastMatch])), [RemoveAll, Find]);
}

#[test]
fn a_caller_of_the_guilty_pays_only_for_its_own_fault_and_is_not_passed_in_silence() {
    let course = Course::without(&[]);
    let verdicts = course.verdicts(&[RemoveAtForgetsCount]);
    assert!(matches!(&verdicts[RemoveAll.id()], Verdict::PartlyTried(by) if by.contains(&RemoveAt.id())));
    let own = course.charge(&[RemoveAtForgetsCount, RemoveAllReturnsOne], RemoveAll);
    assert!(own.reasons.contains(&Reason::CalleesAreRightHere));
}

#[test]
fn an_unset_field_is_the_constructors_and_hides_no_other_fault() {
    let course = Course::without(&[]);
    assert_eq!(charged(&course.verdicts(&[NewLeavesCountUnset, GetIsOffByOne])), [New, Get]);
    assert_eq!(course.charge(&[NewLeavesCountUnset], New).reasons, [Reason::LeavesMemoryUnset]);
}

#[test]
fn what_cannot_be_told_apart_names_its_suspects() {
    let course = Course::without(&[Prepend, Insert, RemoveAt, RemoveAll, Get, Last]);
    assert_eq!(course.charge(&[FindSkipsTheFirst], Find).suspects, [Find.id(), Append.id()]);
    assert!(Course::without(&[]).charge(&[FindSkipsTheFirst], Find).suspects.is_empty());
}

#[test]
fn a_counterexample_is_as_short_as_can_be_and_a_rare_fault_costs_less() {
    let course = Course::without(&[]);
    let rare = course.charge(&[FindTakesTheLastMatch], Find);
    assert_eq!(rare.failure.script.len(), 4);
    assert!(course.charge(&[RemoveAllReturnsOne], RemoveAll).accuracy < rare.accuracy && rare.accuracy < 1.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_seed_gives_well_formed_scripts_and_catches_every_fault(seed: u64, bug in 0..BUGS.len()) {
        let api = crate::model::Api { seed, ..list::api(&[]) };
        let reference = Work::new(&api, &[]);
        let course = Course { suite: Suite::new(api, &reference, everything()).unwrap(), reference };
        for steps in course.suite.promised_cases().iter().map(|case| case.script.as_slice()) {
            prop_assert_eq!(script::filtered(&course.suite.api, steps, |_, _| true), steps);
        }
        prop_assert_eq!(charged(&course.verdicts(&[BUGS[bug].0])), [BUGS[bug].1]);
    }
}
