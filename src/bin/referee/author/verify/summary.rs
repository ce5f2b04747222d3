//! What `verify` found, and the rules by which it judges blame. The fields are those of its JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::author::found::{Found, Subjects};
use crate::author::strength::Suggested;
use crate::points::Points;
use crate::record::Verdict;

/// The status and the score of each correctness check, by its id.
pub type Scores = BTreeMap<String, (Verdict, Points)>;

#[derive(Default, Serialize)]
pub struct Summary {
    /// The correctness checks that the solution itself does not pass.
    pub solution_faults: Vec<String>,
    /// Those in graded code that compile and are not dismissed.
    pub mutants: usize,
    pub caught: usize,
    pub blamed_rightly: usize,
    pub dismissed: usize,
    pub not_compiled: usize,
    /// Those in code that no member with points reaches.
    pub not_graded: usize,
    /// Those that differ from the solution only in calls that are not promised.
    pub open: usize,
    pub survivors: Vec<Found>,
    pub misblamed: Vec<Found>,
    pub renamed: Renamed,
    pub pairs: Pairs,
    pub suggested: Vec<Suggested>,
    pub suggested_calls: Vec<SuggestedCalls>,
    pub notes: Vec<String>,
}

/// Promised calls that would catch a survivor.
#[derive(Serialize)]
pub struct SuggestedCalls {
    pub calls: String,
    pub catches: Found,
}

#[derive(Default, Serialize)]
pub struct Renamed {
    /// The private names that were changed.
    pub names: BTreeSet<String>,
    pub tried: usize,
    pub same_checks: usize,
    pub different: Vec<RenamedMutant>,
}

/// A mutant that is marked differently once it has other private names.
#[derive(Serialize)]
pub struct RenamedMutant {
    #[serde(flatten)]
    pub mutant: Found,
    /// The ids of the checks that differ.
    pub checks: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Pairs {
    pub tried: usize,
    pub blamed_rightly: usize,
    pub misblamed: Vec<Pair>,
}

#[derive(Serialize)]
pub struct Pair {
    /// Each with the subjects that paid for it alone.
    pub mutants: [Found; 2],
    pub charged: Subjects,
}

/// Whether each fault, given by its holders, cost one of them points, and nobody else paid.
pub fn is_blamed_rightly(charged: &Subjects, faults: &[&Subjects]) -> bool {
    let each_fault_is_paid_for = faults.iter().all(|holders| !holders.is_disjoint(charged));
    let only_holders_pay = charged.iter().all(|subject| faults.iter().any(|holders| holders.contains(subject)));
    each_fault_is_paid_for && only_holders_pay
}

/// The ids of the checks that differ, or that only one side has.
pub fn differing_checks(one: &Scores, other: &Scores) -> Vec<String> {
    let ids: BTreeSet<_> = one.keys().chain(other.keys()).collect();
    ids.into_iter().filter(|id| one.get(*id) != other.get(*id)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(words: &str) -> Subjects {
        words.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn any_user_of_a_helper_may_pay_for_it_but_nobody_else() {
        let users = set("push pop");
        for (charged, is_right) in [("push", true), ("push pop", true), ("push size", false), ("", false)] {
            assert_eq!(is_blamed_rightly(&set(charged), &[&users]), is_right, "{charged}");
        }
    }

    #[test]
    fn both_faults_of_a_pair_must_be_paid_for() {
        let first = set("push");
        let second = set("pop clear");
        for (charged, is_right) in [("push pop", true), ("push", false), ("pop clear", false), ("push pop size", false)]
        {
            assert_eq!(is_blamed_rightly(&set(charged), &[&first, &second]), is_right, "{charged}");
        }
    }

    #[test]
    fn a_check_differs_by_its_status_its_score_or_its_absence() {
        let some = Points::try_from(2.0).unwrap();
        let marks = |checks: [(&str, Verdict, Points); 4]| -> Scores {
            checks.into_iter().map(|(id, status, score)| (id.to_owned(), (status, score))).collect()
        };
        let one = marks([
            ("same", Verdict::Passed, some),
            ("score", Verdict::Failed, some),
            ("status", Verdict::Failed, Points::ZERO),
            ("gone", Verdict::Passed, some),
        ]);
        let other = marks([
            ("same", Verdict::Passed, some),
            ("score", Verdict::Failed, Points::ZERO),
            ("status", Verdict::Blocked, Points::ZERO),
            ("new", Verdict::Passed, some),
        ]);
        assert_eq!(differing_checks(&one, &other), ["gone", "new", "score", "status"]);
        assert!(differing_checks(&one, &one).is_empty());
    }
}
