//! Judges a script on which the solution draws random numbers, which a right program may draw in another way.
//!
//! The **form** of an output is its text with each number as 0. Forms are compared as any two outputs are. Each must
//! come about as often as in the solution's runs, and the numbers in it must follow the same rules.

mod numbers;
mod sampling;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::compare::{self, Literals};
use super::judge::{Outcome, RunJudge, Wordings};
use super::run::{Channel, Run};
use crate::assignment::scripts::Script;
use crate::model::Value;
use crate::model::draws;
use crate::programs::output::screen;
use crate::programs::running::runtime_error::RuntimeError;
use crate::record::Finding;

/// One crash in many runs may be a case that the solution's seeds never met.
const CRASHES: usize = 2;
/// Forms are compared if this share of the solution's runs has one that recurs, and those are no more than so many.
const RECURRING: f64 = 0.9;
const MOST_FORMS: usize = 40;
/// So many runs of an unknown form are seldom chance, where the solution has none.
const SUSPECT_RUNS: usize = 12;
/// Of an output that has no form, so many values are compared place by place.
const FIRST_VALUES: usize = 20;
const AS_ZERO: &str = " (each number is shown as 0, since some are random)";

/// The runs that have one form and one ending.
struct Form<'r> {
    masked: Run,
    runs: Vec<&'r Run>,
}

fn masked(output: &str) -> String {
    let mut text = output.to_owned();
    for number in compare::numbers(output).iter().rev() {
        text.replace_range(number.span(), "0");
    }
    text
}

/// The commonest comes first.
fn forms(run: &Run) -> Vec<Form<'_>> {
    let mut all: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
    for run in run.seeds() {
        all.entry((masked(run.text(&Channel::Output)), run.status())).or_default().push(run);
    }
    let form =
        |runs: Vec<_>| Form { masked: Run { other_seeds: Vec::new(), ..Run::clone(runs[0]) }.printing(&masked), runs };
    let mut forms: Vec<Form<'_>> = all.into_values().map(form).collect();
    forms.sort_by_key(|form| Reverse(form.runs.len()));
    forms
}

/// Whether a script has enough lines may be chance, so to read past its end is no crash here.
fn crashes(run: &Run) -> Vec<&Run> {
    let is_crash = |error: &RuntimeError| !error.is_at_end_of_input() && !matches!(error, RuntimeError::ReadsOn);
    run.seeds().filter(|run| run.runtime_error.as_ref().is_some_and(is_crash)).collect()
}

/// A program's wording as its forms have it. A run as it was printed shows that the wording is not all there is.
fn masked_wordings(own: &Wordings, forms: &[Form<'_>]) -> Wordings {
    let wording = own.of(&Channel::Output);
    let both = |texts: &[String]| texts.iter().flat_map(|text| [text.clone(), masked(text)]).collect();
    let runs = [forms[0].runs[0]].into_iter().chain(forms.iter().take(MOST_FORMS).map(|form| &form.masked));
    Wordings::new(&Literals { pieces: both(&wording.pieces), prompts: both(&wording.prompts) }, runs.map(Some))
}

fn held(outcome: Outcome, cause: &str) -> Outcome {
    let Outcome::Wrong(mut wrong) = outcome else { return outcome };
    wrong.finding.held = Some(format!("the output is random, and {cause}"));
    Outcome::Wrong(wrong)
}

fn wrong(message: String, [expected, actual]: [&Run; 2]) -> Outcome {
    let [expected, actual] = [expected, actual].map(|run| Some(screen::plain(run.text(&Channel::Output))));
    Outcome::wrong(Finding { expected, actual, ..Finding::new(&message) }, 0.0, message)
}

fn uneven(claim: &str, shares: [f64; 2], runs: [&Run; 2]) -> Outcome {
    let [wanted, given] = shares.map(|share| (100.0 * share).round());
    wrong(format!("over many runs, {claim} in {given}% of yours, and in {wanted}% of the solution's"), runs)
}

impl RunJudge<'_> {
    pub fn by_many_seeds(&self, script: &Script, expected: &Run, actual: &Run) -> Outcome {
        let crashed = crashes(actual);
        if let Some(first) = crashed.first() {
            let mut outcome = self.by_one_run(script, expected, first);
            if let Outcome::Wrong(wrong) = &mut outcome {
                wrong.share = 0.0;
            }
            return if crashed.len() < CRASHES { held(outcome, "only one of many runs goes wrong") } else { outcome };
        }
        if actual.draws_like(expected) {
            return self.by_one_run(script, expected, actual);
        }
        let alike = |one: &Run, all: &Run| all.seeds().filter(|other| other.agrees_with(one)).count();
        let count = expected.seeds().count();
        let is_constant = actual.runtime_error.is_none() && alike(actual, actual) == count;
        if is_constant && expected.seeds().all(|run| 5 * alike(run, expected) <= 3 * count) {
            return wrong(
                "your program prints the same on every run, and it should be random".into(),
                [expected, actual],
            );
        }
        let mut wanted = forms(expected);
        wanted.retain(|form| form.runs.len() > 1);
        let recurring: usize = wanted.iter().map(|form| form.runs.len()).sum();
        let mut outcome = if wanted.len() <= MOST_FORMS && recurring as f64 >= RECURRING * count as f64 {
            self.by_forms(script, [expected, actual], &wanted)
        } else {
            self.by_values([expected, actual])
        };
        if let Outcome::Right { memory_fault, .. } = &mut outcome {
            *memory_fault = actual.memory_fault.clone().map(Box::new);
        }
        outcome
    }

    fn answers_of(&self, side: usize, run: &Run) -> String {
        compare::without_requests(run.text(&Channel::Output), [self.solution, self.student][side].of(&Channel::Output))
    }

    /// For each of the student's forms, the place of the solution's that it is nearest to, and how it differs.
    fn nearest(&self, script: &Script, wanted: &[Form<'_>], given: &[Form<'_>]) -> Vec<(usize, Outcome)> {
        let (solution, student) = (&masked_wordings(self.solution, wanted), &masked_wordings(self.student, given));
        let judge = RunJudge { solution, student, ..*self };
        let distance = |(_, outcome): &(usize, Outcome)| match outcome {
            Outcome::Right { slips, .. } => (0, slips.len()),
            Outcome::Wrong(wrong) => (1, (1000.0 * (1.0 - wrong.share)) as usize),
            Outcome::Untried(_) => (2, 0),
        };
        let nearest = |form: &Form<'_>| {
            let outcomes = wanted.iter().map(|other| judge.by_one_run(script, &other.masked, &form.masked));
            outcomes.enumerate().min_by_key(distance)
        };
        given.iter().take(2 * MOST_FORMS).filter_map(nearest).collect()
    }

    fn by_forms(&self, script: &Script, runs: [&Run; 2], wanted: &[Form<'_>]) -> Outcome {
        let given = forms(runs[1]);
        let nearest = self.nearest(script, wanted, &given);
        // Each side's runs in each of the solution's forms.
        let mut sorted: Vec<[Vec<&Run>; 2]> = wanted.iter().map(|form| [form.runs.clone(), Vec::new()]).collect();
        for (form, (place, _)) in given.iter().zip(&nearest).filter(|(_, it)| it.1.is_right()) {
            sorted[*place][1].extend(&form.runs);
        }
        let totals = runs.map(|run| run.seeds().count());
        let strays = [0, 1].map(|side| totals[side] - sorted.iter().map(|it| it[side].len()).sum::<usize>());
        // Whether the two sides have some of the forms in different shares of their runs.
        let differs = |some: &[[Vec<&Run>; 2]]| {
            let [wanted, given] = [0, 1].map(|side| {
                let is_in = |run: &Run| some.iter().flat_map(|it| &it[side]).any(|other| std::ptr::eq(*other, run));
                draws::in_batches(runs[side].seeds().map(|run| vec![Value::Int(is_in(run).into())]))
            });
            draws::difference(&wanted, &given).is_some()
        };
        if let Some((_, Outcome::Wrong(stray))) = nearest.iter().find(|it| !it.1.is_right()) {
            let finding = Finding { message: format!("{}{AS_ZERO}", stray.finding.message), ..stray.finding.clone() };
            let outcome = Outcome::wrong(finding, 0.0, stray.signature.clone());
            if strays[1] > strays[0] && differs(&sorted) {
                return outcome;
            } else if strays[0] == 0 && strays[1] >= SUSPECT_RUNS {
                return held(outcome, "some runs are unlike any of the solution's");
            }
        }
        for both in &sorted {
            let shown = [both[0][0], both[1].first().copied().unwrap_or(runs[1])];
            let counts = [both[0].len(), both[1].len()];
            if differs(std::slice::from_ref(both)) {
                let shares = [0, 1].map(|side| counts[side] as f64 / totals[side] as f64);
                return uneven("the output is of the kind that is shown as expected", shares, shown);
            }
            let [wanted, given] = [0, 1].map(|side| {
                let numbers = |text: String| compare::numbers(&text).iter().map(|it| it.text.to_owned()).collect();
                both[side].iter().map(|run| numbers(self.answers_of(side, run))).collect::<Vec<numbers::Numbers>>()
            });
            if wanted.iter().chain(&given).any(|numbers| numbers.len() != wanted[0].len()) {
                let outcome = wrong("your output has more or fewer numbers than the solution's".into(), shown);
                return held(outcome, "its numbers cannot be told from those of its wording");
            }
            if let Some((claim, shares)) = numbers::difference(&wanted, &given, self.comparison.tolerance) {
                return uneven(&claim, shares, shown);
            }
        }
        // A slip that only some forms show may be one of the solution's own rare forms.
        let mut all = nearest
            .into_iter()
            .filter_map(|(_, it)| if let Outcome::Right { slips, .. } = it { Some(slips) } else { None });
        let mut slips = all.next().unwrap_or_default();
        all.for_each(|other| slips.retain(|slip, _| other.contains_key(slip)));
        slips.values_mut().for_each(|finding| finding.message += AS_ZERO);
        Outcome::Right { slips, memory_fault: None, needs_tolerance: false }
    }

    /// For output whose very words are random, as a password's are. Its wording cannot be told from its answers.
    fn by_values(&self, runs: [&Run; 2]) -> Outcome {
        let [wanted, given] = [0, 1].map(|side| {
            let value = |word: &str| {
                if word.parse::<f64>().is_ok_and(f64::is_finite) {
                    numbers::value(word)
                } else {
                    Value::Text(word.into())
                }
            };
            let draw = |run: &Run| {
                let text = self.answers_of(side, run).replace(compare::SET_ASIDE, "");
                let values: Vec<Value> = text.split_whitespace().map(value).collect();
                let first = (0..FIRST_VALUES).map(|place| values.get(place).cloned().unwrap_or(Value::Null));
                let status = Value::Int(run.status().filter(|_| self.has_status).unwrap_or(0).into());
                let whole = [Value::List(values.clone()), status];
                whole.into_iter().chain(first).collect()
            };
            draws::in_batches(runs[side].seeds().map(draw))
        });
        let Some(difference) = draws::difference(&wanted, &given) else {
            return Outcome::Right { slips: BTreeMap::new(), memory_fault: None, needs_tolerance: false };
        };
        let subject = match (difference.place.part, difference.place.depth) {
            (0, 0) => "the list of words".to_owned(),
            (0, _) => "a word".to_owned(),
            (1, _) => "the exit status".to_owned(),
            (part, _) => format!("word {}", part - 1),
        };
        let spell = |value: &Value| match value {
            Value::Text(text) => format!("`{}`", String::from_utf8_lossy(text)),
            _ => "nothing".to_owned(),
        };
        let claim = format!("{subject} {}", difference.fact.predicate(spell));
        held(uneven(&claim, difference.shares, runs), "its wording cannot be told from its answers")
    }
}
