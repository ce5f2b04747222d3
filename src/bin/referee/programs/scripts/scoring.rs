//! Turns the outcomes of the scripts into checks.
//!
//! A slip or a memory error is a check of its own. Its points come out of those of the scripts that show it, so the
//! total stays the same, and it is charged once however many they are.

use std::collections::BTreeSet;

use super::judge::{Outcome, WrongRun};
use crate::assignment::comparison::{Comparison, Slip};
use crate::assignment::scripts::Script;
use crate::points::Points;
use crate::programs::output::lossless;
use crate::record::{Check, Compare, Difference, Finding, Judgement, Kind, Marks, Topic, Verdict};
use crate::visible;

const MOST_INPUT_LINES: usize = 40;
const MOST_INPUT: usize = 2000;

pub struct Scoring<'a> {
    scripts: &'a [Script],
    outcomes: &'a [Outcome],
    comparison: &'a Comparison,
    /// One for each script, and then the others.
    checks: Vec<Check>,
}

/// A finding with the script that shows it.
fn with_input(script: &Script, finding: &Finding) -> Finding {
    let whole = lossless::printable(&lossless::decode(&script.input));
    let lines: String = whole.split_inclusive('\n').take(MOST_INPUT_LINES).collect();
    let mut input = visible::clipped(&lines, MOST_INPUT);
    if input != whole {
        input += &format!("\n(This is the start of {} bytes.)", script.input.len());
    }
    let arguments = (!script.arguments.is_empty()).then(|| shell_words::join(&script.arguments));
    Finding { counterexample: Some(input), script: Some(script.name.clone()), arguments, ..finding.clone() }
}

/// The scripts that fail among the `charged` checks, and pass once extra output is `forgiven`.
pub fn differences(scripts: &[Script], charged: &[Check], forgiven: &[Check]) -> Vec<Difference> {
    let differs =
        |&index: &usize| charged[index].status == Verdict::Failed && forgiven[index].status == Verdict::Passed;
    let places: Vec<usize> = (0..scripts.len()).filter(differs).collect();
    let shown = places.iter().copied().min_by_key(|&index| (scripts[index].is_hidden, scripts[index].size()));
    let difference = |&index: &usize| Difference {
        check: charged[index].id.clone(),
        subject: "Your program".to_owned(),
        topics: vec![Topic::extra_output()],
        score: charged[index].score.min(forgiven[index].score),
        explains: Vec::new(),
        finding: Finding {
            message: "prints lines or remarks of its own beside the right answers".to_owned(),
            same_as: shown.filter(|&shown| shown != index).map(|shown| charged[shown].id.clone()),
            ..charged[index].finding.clone()
        },
    };
    places.iter().map(difference).collect()
}

impl<'a> Scoring<'a> {
    pub fn of(scripts: &'a [Script], outcomes: &'a [Outcome], comparison: &'a Comparison, compare: Compare) -> Marks {
        let mut scoring = Self { scripts, outcomes, comparison, checks: Vec::new() };
        scoring.checks = (0..scripts.len()).map(|index| scoring.of_script(index)).collect();
        scoring.charge_memory_faults();
        if compare == Compare::Exact {
            scoring.charge_slips();
        }
        let notes = scoring.tolerance_note().into_iter().collect();
        Marks::new(scoring.checks, notes)
    }

    /// Of some scripts, the one to show: the shortest of those that the student may see.
    fn best(&self, among: impl Iterator<Item = usize>) -> Option<usize> {
        among.min_by_key(|&index| (self.scripts[index].is_hidden, self.scripts[index].size()))
    }

    fn failure(&self, index: usize, fault: &WrongRun) -> Judgement {
        let script = &self.scripts[index];
        let is_alike = |&other: &usize| {
            self.scripts[other].is_hidden == script.is_hidden
                && matches!(&self.outcomes[other], Outcome::Wrong(other) if other.signature == fault.signature)
        };
        let shown = self.best((0..self.scripts.len()).filter(is_alike)).filter(|&shown| shown != index);
        let same_as = shown.map(|shown| format!("{}/{}", Kind::Scenario.name(), self.scripts[shown].name));
        let kept = if fault.share > 0.5 { fault.share * self.comparison.partial_credit } else { 0.0 };
        Judgement::Failed(kept, Finding { same_as, ..with_input(script, &fault.finding) })
    }

    fn of_script(&self, index: usize) -> Check {
        let judgement = match &self.outcomes[index] {
            Outcome::Right { .. } => Judgement::Passed,
            Outcome::Wrong(fault) => self.failure(index, fault),
            Outcome::Untried(finding) => Judgement::Blocked(Finding::clone(finding)),
        };
        let script = &self.scripts[index];
        Check::new(Kind::Scenario, &script.name, &script.name, script.points, judgement)
    }

    /// Adds a failed check worth up to `price`, if any script shows its finding. Gives what it cost.
    fn charge(&mut self, name: &str, price: Points, shown_by: impl Fn(&'a Outcome) -> Option<&'a Finding>) -> Points {
        let outcomes = self.outcomes;
        let showing = || (0..outcomes.len()).filter(|&index| shown_by(&outcomes[index]).is_some());
        let Some((best, finding)) = self.best(showing()).and_then(|best| Some((best, shown_by(&outcomes[best])?)))
        else {
            return Points::ZERO;
        };
        let script = &self.scripts[best];
        // What the hidden checks are worth must not depend on the student.
        let payers: Vec<_> = showing().filter(|&index| self.scripts[index].is_hidden == script.is_hidden).collect();
        let worth: Vec<_> = payers.iter().map(|&index| self.checks[index].max_score).collect();
        let cost = price.min(worth.iter().copied().sum());
        let weights: Vec<_> = worth.iter().map(|&points| (f64::from(points) * 100.0).round() as u32).collect();
        let mut paid = Points::ZERO;
        for (&index, part) in payers.iter().zip(cost.split(&weights)) {
            let check = &mut self.checks[index];
            let part = part.min(check.max_score);
            (check.score, check.max_score, paid) = (check.score - part, check.max_score - part, paid + part);
        }
        let judgement = Judgement::Failed(0.0, with_input(script, finding));
        self.checks.push(Check::new(Kind::Scenario, name, &script.name, paid, judgement));
        paid
    }

    fn charge_memory_faults(&mut self) {
        let memory_fault = |outcome: &'a Outcome| {
            if let Outcome::Right { memory_fault, .. } = outcome { memory_fault.as_deref() } else { None }
        };
        let names: BTreeSet<_> = self.outcomes.iter().filter_map(memory_fault).map(|it| it.name).collect();
        for name in names {
            self.charge(&format!("memory/{name}"), self.comparison.memory_error, |outcome| {
                memory_fault(outcome).filter(|it| it.name == name).map(|it| &it.finding)
            });
        }
    }

    fn charge_slips(&mut self) {
        let finding = |slip: Slip, outcome: &'a Outcome| match outcome {
            Outcome::Right { slips, .. } => slips.get(&slip),
            _ => None,
        };
        // Those that the student may see come first, so that no hidden script changes their price.
        let mut slips = Slip::ALL;
        slips.sort_by_key(|&slip| {
            !self.scripts.iter().zip(self.outcomes).any(|(script, it)| !script.is_hidden && finding(slip, it).is_some())
        });
        let mut left = self.comparison.all_slips;
        for slip in slips {
            let price = self.comparison.each_slip.min(left);
            left = left - self.charge(&format!("slip/{}", slip.name()), price, |outcome| finding(slip, outcome));
        }
    }

    fn tolerance_note(&self) -> Option<String> {
        let is_near = |&index: &usize| matches!(self.outcomes[index], Outcome::Right { needs_tolerance: true, .. });
        let script = &self.scripts[self.best((0..self.scripts.len()).filter(is_near))?];
        let note = format!("On `{}` a decimal differs, but within the tolerance. This costs nothing.", script.name);
        (!script.is_hidden).then_some(note)
    }
}

#[cfg(test)]
mod tests {
    use pieces::Random;

    use super::*;

    fn points(points: f64) -> Points {
        Points::try_from(points).unwrap()
    }

    fn scripts(count: usize) -> Vec<Script> {
        let script = |index: usize| Script {
            name: format!("s{index}"),
            input: vec![b'1'; 10 - index],
            points: points(90.0 / count as f64),
            ..Script::default()
        };
        (0..count).map(script).collect()
    }

    fn right(slips: &[Slip]) -> Outcome {
        let slips = slips.iter().map(|&slip| (slip, Finding::new("a slip"))).collect();
        Outcome::Right { slips, memory_fault: None, needs_tolerance: false }
    }

    fn wrong(share: f64, signature: &str) -> Outcome {
        Outcome::wrong(Finding::new("wrong"), share, signature.to_owned())
    }

    fn checks(scripts: &[Script], outcomes: &[Outcome]) -> Vec<Check> {
        Scoring::of(scripts, outcomes, &Comparison::usual(points(100.0)), Compare::Exact).checks
    }

    fn lost(checks: &[Check]) -> f64 {
        checks.iter().map(Check::lost).sum::<Points>().into()
    }

    #[test]
    fn a_slip_is_charged_once_and_all_together_have_a_limit() {
        let once = checks(&scripts(3), &vec![right(&[Slip::Case]); 3]);
        assert_eq!((lost(&once), once[3].id.as_str(), once[3].subject.as_str()), (2.0, "scenario/slip/case", "s2"));
        assert_eq!(lost(&checks(&scripts(3), &vec![right(&Slip::ALL); 3])), 10.0);
    }

    #[test]
    fn scripts_that_fail_alike_point_to_the_shortest_and_a_mostly_right_one_keeps_a_part() {
        let checks = checks(&scripts(3), &[wrong(0.8, "a"), wrong(0.5, "a"), wrong(0.0, "b")]);
        let same: Vec<_> = checks.iter().map(|check| check.finding.same_as.as_deref()).collect();
        assert_eq!(same, [Some("scenario/s1"), None, None]);
        assert_eq!([checks[0].score, checks[1].score], [points(12.0), Points::ZERO]);
    }

    #[test]
    fn what_is_visible_and_what_is_hidden_each_keep_their_worth() {
        let mut random = Random::new(1);
        for _ in 0..500 {
            let mut scripts = scripts(1 + random.below(9));
            for script in scripts.iter_mut() {
                script.is_hidden = random.below(2) == 0;
            }
            let outcome = |_| match random.below(3) {
                0 => wrong(0.9, "a"),
                _ => right(&Slip::ALL[random.below(4)..4 + random.below(5)]),
            };
            let checks = checks(&scripts, &(0..scripts.len()).map(outcome).collect::<Vec<_>>());
            let hidden: Vec<_> = scripts.iter().filter(|script| script.is_hidden).collect();
            let withheld = checks.iter().filter(|check| hidden.iter().any(|script| script.name == check.subject));
            assert_eq!(withheld.map(|it| it.max_score).sum::<Points>(), hidden.iter().map(|it| it.points).sum());
            assert_eq!(checks.iter().map(|it| it.max_score).sum::<Points>(), scripts.iter().map(|it| it.points).sum());
        }
    }
}
