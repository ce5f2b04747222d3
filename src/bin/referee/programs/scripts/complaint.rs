//! The message with which a program gives up. Its exit status is then the answer, and the words are presentation.

use super::compare::Wording;
use super::run::{Channel, Run};

pub struct Complaint<'a> {
    pub channel: Channel,
    /// Where the message begins in that channel.
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Complaint<'a> {
    /// What a run that chose to fail wrote to standard error, or else the last line of its output.
    pub fn of(run: &'a Run) -> Option<Self> {
        run.status().filter(|&status| status != 0 && run.runtime_error.is_none())?;
        let error = run.text(&Channel::Error);
        let output = run.text(&Channel::Output);
        let complaint = if error.trim().is_empty() {
            let start = output.trim_end().rfind('\n').map_or(0, |newline| newline + 1);
            Self { channel: Channel::Output, start, text: &output[start..] }
        } else {
            Self { channel: Channel::Error, start: 0, text: error }
        };
        complaint.text.contains(char::is_alphabetic).then_some(complaint)
    }

    /// The run as it would be without the message.
    pub fn taken_from(&self, run: &Run) -> Run {
        let mut rest = run.clone();
        rest.printed.entry(self.channel.clone()).or_default().truncate(self.start);
        rest
    }
}

/// Whether `given` may be the solution's `wanted` in other words. It is not if it has other numbers, or the words of one
/// of the solution's `complaints`: those are for another mistake, or stand around a wrong value.
pub fn may_reword(wanted: &str, given: &str, complaints: &[String], solution: &Wording) -> bool {
    let [wanted_numbers, given_numbers] = [wanted, given].map(super::compare::numbers_in);
    let words = solution.written_in(given);
    let is_solutions = |complaint: &String| solution.written_in(complaint) == words;
    let has_other_numbers = !given_numbers.is_empty() && !wanted_numbers.is_subset(&given_numbers);
    !has_other_numbers && (words.is_empty() || !complaints.iter().any(is_solutions))
}
