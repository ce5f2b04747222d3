//! Says what one run of a student's program comes to, beside the solution's run of the same script.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::{self, Comparer, Literals, Mismatch, Offsets, Wording};
use super::complaint::{self, Complaint};
use super::run::{Channel, MemoryFault, Run};
use crate::assignment::comparison::{Comparison, Slip};
use crate::assignment::scripts::Script;
use crate::programs::output::{excerpt, lossless};
use crate::programs::running::runtime_error::RuntimeError;
use crate::record::Finding;

/// The lines that an excerpt shows on each side of a difference.
const CONTEXT: usize = 4;

#[derive(Clone, Debug)]
pub enum Outcome {
    Right {
        slips: BTreeMap<Slip, Finding>,
        memory_fault: Option<Box<MemoryFault>>,
        needs_tolerance: bool,
    },
    Wrong(Box<WrongRun>),
    /// It was not run, for this reason.
    Untried(Box<Finding>),
}

#[derive(Clone, Debug)]
pub struct WrongRun {
    pub finding: Finding,
    /// The share of the answers that are right.
    pub share: f64,
    /// Scripts that fail in the same way have the same.
    pub signature: String,
}

impl Outcome {
    pub fn is_right(&self) -> bool {
        matches!(self, Self::Right { .. })
    }

    pub fn wrong(finding: Finding, share: f64, signature: String) -> Self {
        Self::Wrong(Box::new(WrongRun { finding, share, signature }))
    }
}

/// One program's wording in each place that its output goes.
pub struct Wordings {
    channels: BTreeMap<Channel, Wording>,
    /// The messages with which it fails. There are none if it never succeeds, since failing then says nothing.
    complaints: Vec<String>,
}

/// All that a program is given to read.
pub fn input_of(script: &Script) -> String {
    format!("{}\n{}", lossless::decode(&script.input), script.arguments.join(" "))
}

impl Wordings {
    /// `runs` has one entry for each script.
    pub fn new<'a>(literals: &Literals, runs: impl Iterator<Item = Option<&'a Run>>) -> Self {
        let mut runs: Vec<_> = runs.enumerate().filter_map(|(script, run)| Some((script, run?))).collect();
        let channels: BTreeSet<_> =
            runs.iter().flat_map(|(_, run)| run.printed.keys()).chain([&Channel::Output]).collect();
        // The output of a crash may stop anywhere, so it does not show what is always printed.
        if runs.iter().any(|(_, run)| run.runtime_error.is_none()) {
            runs.retain(|(_, run)| run.runtime_error.is_none());
        }
        let wording = |channel: &Channel| {
            let outputs = runs.iter().filter_map(|(script, run)| Some((*script, run.printed.get(channel)?.as_str())));
            (channel.clone(), Wording::new(literals, outputs))
        };
        let succeeds = runs.iter().any(|(_, run)| run.status() == Some(0));
        let complaints = runs.iter().filter_map(|(_, run)| Complaint::of(run)).filter(|_| succeeds);
        Self {
            channels: channels.into_iter().map(wording).collect(),
            complaints: complaints.map(|complaint| complaint.text.to_owned()).collect(),
        }
    }

    /// For the solution, whose task shows in what it makes of its scripts.
    pub fn having_read(mut self, scripts: &[Script]) -> Self {
        let inputs: Vec<_> = scripts.iter().map(input_of).collect();
        self.channels.values_mut().for_each(|wording| wording.has_read(&inputs));
        self
    }

    pub fn of(&self, channel: &Channel) -> &Wording {
        self.channels.get(channel).unwrap_or(&self.channels[&Channel::Output])
    }
}

pub struct RunJudge<'a> {
    pub comparison: &'a Comparison,
    pub solution: &'a Wordings,
    pub student: &'a Wordings,
    /// Whether the solution's exit status means anything.
    pub has_status: bool,
}

fn describe(slip: Slip) -> &'static str {
    match slip {
        Slip::Prompts => "the prompts, headings or labels are not the ones that were asked for",
        Slip::Case => "capital and small letters differ",
        Slip::Punctuation => "the punctuation differs",
        Slip::NumberFormat => "a number has the right value, but is written in another way",
        Slip::Spacing => "spaces or line breaks differ",
        Slip::LastNewline => "the newline at the very end differs",
        Slip::Colour => "characters that cannot be seen, such as colour codes, differ",
        Slip::ExitStatus => "the exit status differs",
    }
}

fn name(channel: &Channel) -> String {
    match channel {
        Channel::Output => "your output".to_owned(),
        Channel::Error => "your standard error".to_owned(),
        Channel::File(name) => format!("your file {name}"),
    }
}

/// The number of the line that holds `offset`, and its text.
fn line_at(text: &str, offset: usize) -> (usize, &str) {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    (text[..start].matches('\n').count() + 1, text[start..].lines().next().unwrap_or(""))
}

fn showing(message: String, [expected, actual]: [&str; 2], place: Offsets) -> Finding {
    Finding {
        expected: Some(excerpt::around(expected, place.expected, CONTEXT)),
        actual: Some(excerpt::around(actual, place.actual, CONTEXT)),
        ..Finding::new(message)
    }
}

impl RunJudge<'_> {
    fn explain(&self, channel: &Channel, texts: [&str; 2], wrong: &compare::Wrong) -> WrongRun {
        let name = name(channel);
        let (number, line) = line_at(texts[1], wrong.place.actual);
        let message = match wrong.mistake {
            _ if texts[1].trim().is_empty() => format!("{name} is empty"),
            Mismatch::Value => format!("line {number} of {name} is wrong"),
            Mismatch::Label => format!("line {number} of {name} gives a value the wrong label"),
            Mismatch::Missing => format!("something is missing from {name}, at line {number}"),
            Mismatch::Extra => format!("{name} has more than it should, at line {number}"),
            Mismatch::Layout => {
                format!("line {number} of {name} is laid out wrongly, and here the layout is the answer")
            }
            Mismatch::Slip(slip) => {
                format!("at line {number} of {name}, {}; here that is a wrong answer", describe(slip))
            }
        };
        let forms = [line_at(texts[0], wrong.place.expected).1, line];
        let forms = forms.map(|line| compare::form(line, self.solution.of(channel)));
        let signature = format!("{channel:?} {:?} {forms:?}", wrong.mistake);
        WrongRun { finding: showing(message, texts, wrong.place), share: wrong.share, signature }
    }

    fn channels<'r>(&self, expected: &'r Run) -> Vec<&'r Channel> {
        let is_demanded = |(channel, text): &(&Channel, &String)| {
            **channel != Channel::Error || self.comparison.standard_error && !text.is_empty()
        };
        expected.printed.iter().filter(is_demanded).map(|(channel, _)| channel).collect()
    }

    /// Judges what was printed and written, whatever the ending.
    fn answers(&self, script: &Script, expected: &Run, actual: &Run) -> Outcome {
        let input = input_of(script);
        let mut slips = BTreeMap::new();
        let mut needs_tolerance = false;
        let mut shares = Vec::new();
        let mut faults = Vec::new();
        for channel in self.channels(expected) {
            if let (Channel::File(file), false) = (channel, actual.printed.contains_key(channel)) {
                let message = format!("your program does not write the file {file}");
                faults.push(WrongRun { finding: Finding::new(&message), share: 0.0, signature: message });
                shares.push(0.0);
                continue;
            }
            let solution = self.solution.of(channel);
            let student = self.student.of(channel);
            let comparer = Comparer { comparison: self.comparison, solution, student };
            let texts = [expected.text(channel), actual.text(channel)];
            match comparer.compare(&input, texts[0], texts[1]) {
                Ok(right) => {
                    needs_tolerance |= right.needs_tolerance;
                    if !texts[0].is_empty() {
                        shares.push(1.0);
                    }
                    for (slip, place) in right.slips {
                        let message = format!("the answers are right, but in {} {}", name(channel), describe(slip));
                        slips.entry(slip).or_insert_with(|| showing(message, texts, place));
                    }
                }
                Err(wrong) => {
                    let mut fault = self.explain(channel, texts, &wrong);
                    let said = actual.text(&Channel::Error);
                    let is_misdirected = || !said.is_empty() && comparer.compare(&input, texts[0], said).is_ok();
                    if *channel == Channel::Output && !texts[0].is_empty() && is_misdirected() {
                        fault.finding.message = "your answers go to standard error, and not to standard output".into();
                        fault.signature.clone_from(&fault.finding.message);
                    }
                    shares.push(fault.share);
                    faults.push(fault);
                }
            }
        }
        match faults.into_iter().next() {
            Some(fault) => {
                Outcome::wrong(fault.finding, shares.iter().sum::<f64>() / shares.len() as f64, fault.signature)
            }
            None => Outcome::Right { slips, memory_fault: None, needs_tolerance },
        }
    }

    /// The outcome where both programs give up, each with a message of its own, if all else is right.
    fn with_other_complaint(&self, script: &Script, expected: &Run, actual: &Run) -> Option<Outcome> {
        let (wanted, given) = Complaint::of(expected).zip(Complaint::of(actual))?;
        let solution = self.solution.of(&wanted.channel);
        let is_message = match wanted.channel {
            Channel::Error => self.comparison.standard_error,
            _ => !solution.written_in(wanted.text).is_empty(),
        };
        let is_slip = self.comparison.slips.contains(&Slip::Prompts) && !self.student.complaints.is_empty();
        // The solution's own message, in the other channel, is no other answer.
        let is_same = compare::phrase(wanted.text) == compare::phrase(given.text) && wanted.channel != given.channel;
        let is_reworded = complaint::may_reword(wanted.text, given.text, &self.solution.complaints, solution);
        if !(self.has_status && is_message && is_slip && (is_same || is_reworded)) {
            return None;
        }
        let mut outcome = self.answers(script, &wanted.taken_from(expected), &given.taken_from(actual));
        let Outcome::Right { slips, .. } = &mut outcome else { return None };
        let message = match &wanted.channel {
            _ if !is_same => "your program is right to fail here, but its message is not the one that was asked for",
            Channel::Error => "your program is right to fail here, but its message should go to standard error",
            _ => "your program is right to fail here, but its message should go to standard output",
        };
        slips.insert(Slip::Prompts, showing(message.to_owned(), [wanted.text, given.text], Offsets::default()));
        Some(outcome)
    }

    /// How a run that gave the right answers ended differently, if it did.
    fn other_ending(&self, expected: &Run, actual: &Run) -> Option<Finding> {
        if let Some(error) = &actual.runtime_error {
            return Some(error.finding("the answers are right, but then your program reads on, and "));
        }
        let (wanted, given) = expected.status().zip(actual.status()).filter(|(wanted, given)| wanted != given)?;
        let message = format!("the answers are right, but your program ends with status {given}, and not {wanted}");
        self.has_status.then(|| Finding::new(message))
    }

    pub fn by_one_run(&self, script: &Script, expected: &Run, actual: &Run) -> Outcome {
        let mut outcome = self.answers(script, expected, actual);
        if matches!(outcome, Outcome::Wrong(_)) {
            outcome = self.with_other_complaint(script, expected, actual).unwrap_or(outcome);
        }
        if let Some(error) = &actual.runtime_error
            && !(error.is_at_end_of_input() && matches!(outcome, Outcome::Right { .. }))
        {
            outcome = stopped(error, outcome, expected, actual);
        }
        match outcome {
            Outcome::Right { mut slips, needs_tolerance, .. } => match self.other_ending(expected, actual) {
                Some(finding) if !self.comparison.slips.contains(&Slip::ExitStatus) => {
                    Outcome::wrong(finding, 1.0, Slip::ExitStatus.name())
                }
                ending => {
                    slips.extend(ending.map(|finding| (Slip::ExitStatus, finding)));
                    Outcome::Right { slips, memory_fault: actual.memory_fault.clone().map(Box::new), needs_tolerance }
                }
            },
            Outcome::Wrong(mut fault) => {
                if let Some(MemoryFault { finding: cause, .. }) = &actual.memory_fault {
                    fault.finding.message += &format!("; also, {}", cause.message);
                    fault.finding.locations.extend(cause.locations.iter().cloned());
                    fault.signature = format!("{} {:?}", cause.message, cause.locations);
                }
                Outcome::Wrong(fault)
            }
            untried => untried,
        }
    }
}

/// The outcome of a run that crashed or was stopped, of which `answers` judges what it had printed.
fn stopped(error: &RuntimeError, answers: Outcome, expected: &Run, actual: &Run) -> Outcome {
    let texts = [expected, actual].map(|run| run.text(&Channel::Output));
    let Finding { message, locations, .. } = error.finding("your program ");
    let finding = showing(message, texts, Offsets::of_first_difference(texts[0], texts[1])).at(locations);
    let share = match answers {
        _ if actual.limit().is_some() => 0.0,
        Outcome::Wrong(fault) => fault.share,
        _ => 1.0,
    };
    Outcome::wrong(finding, share, error.signature())
}

/// The comparison for one program. An instructor who allows no tolerance wants every digit.
pub fn allowing_for_rounding<'a>(
    comparison: &Comparison,
    runs: impl Iterator<Item = (&'a Run, &'a Run)>,
) -> Comparison {
    let outputs =
        runs.map(|(expected, actual)| ([expected, actual].map(|run| run.text(&Channel::Output)), &expected.firm));
    let needed = if comparison.tolerance > 0.0 { compare::rounding::tolerance(outputs) } else { None };
    Comparison { tolerance: needed.unwrap_or(0.0).max(comparison.tolerance), ..comparison.clone() }
}

/// Whether a program gives the same answers to scripts to which the solution gives different ones.
pub fn is_constant<'a>(runs: impl Iterator<Item = (&'a Run, &'a Run)>) -> bool {
    let answers = |run: &Run| {
        let printed = run.printed.iter().filter(|(channel, _)| **channel != Channel::Error);
        (printed.map(|(_, text)| compare::phrase(text)).collect::<Vec<_>>(), run.runtime_error.is_some())
    };
    let (expected, actual): (BTreeSet<_>, BTreeSet<_>) =
        runs.map(|(one, other)| (answers(one), answers(other))).unzip();
    expected.len() > 1 && actual.len() == 1
}
