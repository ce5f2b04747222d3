//! The tables by which people have a say in a mark: rows that they mark by hand, and answers that they accept.

use serde::Deserialize;

use crate::manifest::checked::{Checked, Name, mistake};
use crate::points::Points;
use crate::record::{Check, Finding, ManualRow, Verdict};

/// The other columns of a sheet of marks.
const RESERVED: [&str; 5] = ["id", "name", "submission", "adjustment", "comment"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manual {
    name: Name,
    points: Points,
}

/// An answer that is not the solution's, and is not wrong either.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    pub call: String,
    answer: String,
    /// The share of its points that a check keeps when it differs in nothing else.
    #[serde(default)]
    least_share: f64,
}

pub fn manual_rows(written: &[Manual]) -> Checked<Vec<ManualRow>> {
    let plain = |name: &str| name.to_lowercase().replace(|symbol: char| !symbol.is_alphanumeric(), "");
    let mut taken: Vec<String> = RESERVED.map(str::to_owned).into();
    for Manual { name, .. } in written {
        if plain(name.get_ref()).is_empty() || taken.contains(&plain(name.get_ref())) {
            return Err(mistake(name, format!("the sheet of marks cannot have another column `{name}`")));
        }
        taken.push(plain(name.get_ref()));
    }
    Ok(written.iter().map(|row| ManualRow { name: row.name.to_string(), score: None, max_score: row.points }).collect())
}

impl Accepted {
    fn is_shown_by(&self, check: &Check) -> bool {
        let is_same = |found: &Option<String>, written: &str| {
            found.as_ref().is_some_and(|it| it.trim_end() == written.trim_end())
        };
        is_same(&check.finding.counterexample, &self.call) && is_same(&check.finding.actual, &self.answer)
    }
}

/// Passes the checks that failed for an accepted answer alone. Gives a note on each.
pub fn accept(accepted: &[Accepted], checks: &mut [Check]) -> Vec<String> {
    let mut passed: Vec<String> = Vec::new();
    for check in checks.iter_mut().filter(|check| check.status == Verdict::Failed) {
        let Some(answer) = accepted.iter().find(|answer| answer.is_shown_by(check)) else { continue };
        if check.score >= check.max_score.share(answer.least_share) {
            passed.push(check.id.clone());
        } else {
            check.finding.message += ". The course accepts this answer, but other calls go wrong too; ask the staff";
        }
    }
    let mut notes = Vec::new();
    for check in checks {
        if passed.contains(&check.id) || check.finding.same_as.as_ref().is_some_and(|id| passed.contains(id)) {
            (check.status, check.score, check.finding) = (Verdict::Passed, check.max_score, Finding::default());
            if !check.is_hidden {
                notes.push(format!(
                    "{} gives another answer than the solution, which the course accepts.",
                    check.subject
                ));
            }
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Judgement, Kind};

    #[test]
    fn an_accepted_answer_does_not_excuse_a_function_that_is_wrong_elsewhere_too() {
        let check = |name, actual: &str, share| {
            let finding =
                Finding { counterexample: Some("f(0)\n".into()), actual: Some(actual.into()), ..Finding::new("wrong") };
            Check::new(Kind::Behaviour, name, "f", Points::try_from(10.0).unwrap(), Judgement::Failed(share, finding))
        };
        let mut checks = [check("a", "1", 0.7), check("b", "1", 0.5), check("c", "2", 0.7)];
        accept(&[Accepted { call: "f(0)".into(), answer: "1".into(), least_share: 0.7 }], &mut checks);
        assert_eq!(checks.map(|check| f64::from(check.score)), [10.0, 5.0, 7.0]);
    }
}
