//! Says why a regrade changed a mark.

use crate::record::Record;

const MOST_CHECKS_NAMED: usize = 5;

pub fn describe(earlier: &Record, later: &Record) -> Option<String> {
    let (before, after) = earlier.score.zip(later.score).filter(|(before, after)| before != after)?;
    let score_of =
        |record: &Record, id: &str| record.checks.iter().find(|check| check.id == id).map(|check| check.graded_score());
    let changed = later.checks.iter().filter_map(|check| {
        let old = score_of(earlier, &check.id).unwrap_or(check.max_score);
        (old != check.graded_score()).then(|| format!("{} {old} -> {}", check.id, check.graded_score()))
    });
    let gone = earlier
        .checks
        .iter()
        .filter(|check| check.graded_score() < check.max_score && score_of(later, &check.id).is_none());
    let mut details: Vec<_> = changed.chain(gone.map(|check| format!("{} is no longer charged", check.id))).collect();
    let old = &earlier.provenance;
    let new = &later.provenance;
    let inputs = [
        (old.submission_hash != new.submission_hash, "the submission changed"),
        (old.assignment_hash != new.assignment_hash, "the assignment changed"),
        (old.compare != new.compare, "--compare changed"),
        (old.compiler != new.compiler, "the compiler changed"),
    ];
    let mut causes: Vec<_> =
        inputs.into_iter().filter(|(differs, _)| *differs && !details.is_empty()).map(|(_, cause)| cause).collect();
    if causes.is_empty() && !details.is_empty() {
        causes.push("the grader or the run differed");
    }
    if details.len() > MOST_CHECKS_NAMED {
        let more = details.len() - MOST_CHECKS_NAMED;
        details.splice(MOST_CHECKS_NAMED.., [format!("{more} more checks")]);
    }
    let only_in = |own: &Record, other: &Record| -> Vec<String> {
        let reasons =
            own.adjustments.iter().filter(|change| change.before != change.after).map(|change| &change.reason);
        reasons.filter(|reason| other.adjustments.iter().all(|change| change.reason != **reason)).cloned().collect()
    };
    let by_policy: Vec<_> = only_in(later, earlier)
        .into_iter()
        .chain(only_in(earlier, later).into_iter().map(|reason| format!("no longer: {reason}")))
        .collect();
    if !by_policy.is_empty() || causes.is_empty() {
        causes.push("the policy");
    }
    // The score of a student who waited for an answer was never a mark.
    let before = if earlier.open.is_empty() { before.to_string() } else { "pending".to_owned() };
    Some(format!("{before} -> {after} ({}): {}", causes.join(", "), [details, by_policy].concat().join("; ")))
}
