//! The causes that the reports tell apart, so that none of them reads a message to know what happened.

use serde::{Deserialize, Serialize};

use super::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A whole program does not build or start.
    Unbuilt,
    /// Nothing is wrong but for files that were not handed in.
    AbsentFile,
    /// The submission has used up its time.
    OutOfTime,
    /// Another fault kept a function from a full trial.
    PartlyTried,
}

/// A note that a person should look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub cause: Cause,
    pub message: String,
}

/// The words by which earlier releases told the causes.
const WORDS: [(&str, Cause); 3] = [
    ("the program cannot be played", Cause::Unbuilt),
    ("the time budget of", Cause::OutOfTime),
    ("Only partly tried", Cause::PartlyTried),
];

impl Record {
    /// Gives a record of an earlier release its causes.
    pub(super) fn with_causes(mut self) -> Self {
        let told = |text: &str| WORDS.iter().find(|(words, _)| text.contains(words)).map(|(_, cause)| *cause);
        for finding in self.checks.iter_mut().map(|check| &mut check.finding).filter(|it| it.cause.is_none()) {
            let mut places = finding.locations.iter().peekable();
            let is_absent = places.peek().is_some() && places.all(|it| it.detail == "the file is missing or empty");
            finding.cause = told(&finding.message).or(is_absent.then_some(Cause::AbsentFile));
        }
        if self.flags.is_empty() {
            let flag = |note: &String| Some(Flag { cause: told(note)?, message: note.clone() });
            self.flags = self.notes.iter().filter_map(flag).collect();
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Points;
    use crate::record::{Check, Finding, Judgement, Kind};

    #[test]
    fn a_stored_record_gets_its_causes_from_its_words() {
        let blocked = Judgement::Blocked(Finding::new("the program cannot be played"));
        let checks = vec![Check::new(Kind::Scenario, "a", "a", Points::ZERO, blocked)];
        let notes = vec!["Only partly tried, and not charged: f.".to_owned(), "Another note.".to_owned()];
        let record = Record { checks, notes, ..Record::default() }.with_causes();
        assert_eq!(record.checks[0].finding.cause, Some(Cause::Unbuilt));
        assert_eq!(record.flags.iter().map(|flag| flag.cause).collect::<Vec<_>>(), [Cause::PartlyTried]);
    }
}
