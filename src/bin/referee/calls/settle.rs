//! Applies the instructor's answers to a submission's marks. Nothing is run, so an answer moves the marks at once.

use super::Assignment;
use crate::manifest::calls::{ANSWER, MEMBER, UNTRIED};
use crate::record::Marks;
use crate::record::{Check, Difference, Doubt, Finding, SLIPS, Topic, Verdict};

fn give_points(check: &mut Check) {
    (check.status, check.score, check.finding) = (Verdict::Passed, check.max_score, Finding::default());
}

fn function_of(check: &Check) -> &str {
    check.id.split_once('/').map_or("", |(_, function)| function)
}

/// Gives their points back to the functions whose only faults are slips that were made free.
fn forgive_slips(marks: &mut Marks, answer: &dyn Fn(&str, &str) -> Option<bool>) {
    for check in &mut marks.checks {
        let has_slips = matches!(&check.finding.doubt, Some(Doubt::Differs { only_with: Some(it), .. }) if it == SLIPS);
        if has_slips && answer(function_of(check), SLIPS) == Some(false) {
            give_points(check);
        }
    }
}

/// Charges each difference whose traits are all required, and drops each that has a free one. The open ones stay.
fn settle(marks: &mut Marks, answer: &dyn Fn(&str, &str) -> Option<bool>) {
    forgive_slips(marks, answer);
    let counts = |topic: &Topic| answer(&topic.function, &topic.key);
    let mut open = Vec::new();
    for mut difference in std::mem::take(&mut marks.differences) {
        let Some(check) = marks.checks.iter_mut().find(|check| check.id == difference.check) else { continue };
        if difference.score >= check.score || difference.topics.iter().any(|topic| counts(topic) == Some(false)) {
            continue;
        }
        difference.topics.retain(|topic| counts(topic).is_none());
        if difference.topics.is_empty() {
            (check.status, check.score, check.finding) = (Verdict::Failed, difference.score, difference.finding);
            for caller in marks.checks.iter_mut().filter(|check| difference.explains.contains(&check.id)) {
                let (name, callee) = (&caller.subject, &difference.subject);
                marks.notes.push(format!("{name} is not charged, since it may go wrong only by calling {callee}."));
                give_points(caller);
            }
        } else {
            open.push(difference);
        }
    }
    let decides_a_mark =
        |it: &Difference| marks.checks.iter().any(|check| check.id == it.check && it.score < check.score);
    marks.differences = open.into_iter().filter(decides_a_mark).collect();
    for check in &mut marks.checks {
        let key = match check.finding.doubt {
            Some(Doubt::Absent) => MEMBER,
            Some(Doubt::Untried) => UNTRIED,
            _ => ANSWER,
        };
        match answer(function_of(check), key) {
            Some(false) if key == UNTRIED => {
                marks.notes.push(format!("{} keeps its points, though {}.", check.subject, check.finding.message));
                give_points(check);
            }
            Some(_) => check.finding.doubt = None,
            None => {}
        }
    }
}

impl Assignment {
    pub fn settle(&self, marks: &mut Marks) {
        settle(marks, &|function, key| self.entry_named(function)?.answer(key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Points;
    use crate::record::{Judgement, Kind};

    /// The score of a function of 8 points that differs on each set of traits, and how many differences stay open.
    fn settled(sets: &[&[&str]], required: &[&str], free: &[&str]) -> (f64, usize) {
        let points = |number| Points::try_from(number).unwrap();
        let topic = |key: &&str| Topic { question: "input".into(), function: "f".into(), key: (*key).into() };
        let difference = |keys: &&[&str]| Difference {
            explains: Vec::new(),
            check: "behaviour/f".into(),
            subject: "f".into(),
            topics: keys.iter().map(topic).collect(),
            score: points(6.0),
            finding: Finding::new("differs"),
        };
        let checks = vec![Check::new(Kind::Behaviour, "f", "f", points(8.0), Judgement::Passed)];
        let mut marks = Marks { checks, differences: sets.iter().map(difference).collect(), ..Marks::default() };
        settle(&mut marks, &|_, key| (required.contains(&key) || free.contains(&key)).then(|| required.contains(&key)));
        (marks.checks[0].score.into(), marks.differences.len())
    }

    #[test]
    fn a_difference_costs_only_once_all_of_its_traits_are_required() {
        assert_eq!(settled(&[&["a", "b"]], &[], &[]), (8.0, 1));
        assert_eq!(settled(&[&["a", "b"]], &["a"], &[]), (8.0, 1));
        assert_eq!(settled(&[&["a", "b"]], &["a"], &["b"]), (8.0, 0));
        assert_eq!(settled(&[&["a", "b"]], &["a", "b"], &[]), (6.0, 0));
    }

    #[test]
    fn a_function_that_pays_already_leaves_nothing_to_ask() {
        assert_eq!(settled(&[&["a"], &["b"], &["c"]], &["b"], &[]), (6.0, 0));
        assert_eq!(settled(&[&["a"], &["b"]], &[], &["b"]), (8.0, 1));
    }
}
