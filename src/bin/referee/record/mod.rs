//! The result of grading one submission. Every report is a rendering of it; see docs/record.md.

mod cause;
mod course;
mod hidden;
mod manual;
mod open;
mod staff;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::points::Points;
pub use cause::{Cause, Flag};
pub use course::{Adjustment, AdjustmentKind, Attempt, Overridden, Student, Submitted};
pub use hidden::Withheld;
pub use manual::ManualRow;
pub use open::{Difference, Doubt, SLIPS, Topic, Untested};
pub use staff::{LineComment, RubricItem};

pub const SCHEMA: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub schema: u32,
    pub assignment: String,
    pub submission: String,
    pub status: Status,
    /// Absent exactly when the grader failed.
    pub score: Option<Points>,
    pub max_score: Points,
    pub sections: Vec<Section>,
    pub checks: Vec<Check>,
    pub repairs: Vec<String>,
    /// Remarks that cost nothing.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Those of them that a person should look at.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<Flag>,
    /// Why the grader failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default)]
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "is_default")]
    pub student: Student,
    #[serde(default, skip_serializing_if = "is_default")]
    pub submitted: Submitted,
    #[serde(default, rename = "late", skip_serializing_if = "is_default")]
    pub is_late: bool,
    /// Present when there are adjustments. `score` is the mark after them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score_before_policy: Option<Points>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// Present when hidden checks were taken out, so that this is not the whole result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
    /// What a person marks. `max_score` counts all of these rows, and `score` those that are marked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<ManualRow>,
    /// What the staff wrote to the student.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_comments: Vec<LineComment>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rubric_items: Vec<RubricItem>,
    /// Why some of what was handed in could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// The ids of the open questions that decide this mark.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<String>,
    /// The points that they decide.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_stake: Points,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untested: Vec<Untested>,
    /// The graded files, for the student's page. They are stored apart.
    #[serde(skip)]
    pub sources: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Graded,
    #[default]
    GraderError,
}

/// What settles a dispute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub submission_hash: String,
    pub assignment_hash: String,
    pub seed: u64,
    pub compiler: String,
    pub sandbox: String,
    pub referee: String,
    /// How a console program was built and started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compare: Option<Compare>,
}

/// How closely a console program is held to the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    /// The rules and the exact wording
    #[default]
    Exact,
    /// The rules alone; the wording points are given
    Essentials,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub id: String,
    pub score: Points,
    pub max_score: Points,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Build,
    Interface,
    Behaviour,
    Scenario,
    Constraint,
    Documentation,
    Style,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Interface => "interface",
            Self::Behaviour => "behaviour",
            Self::Scenario => "scenario",
            Self::Constraint => "constraint",
            Self::Documentation => "documentation",
            Self::Style => "style",
        }
    }

    fn section(self) -> &'static str {
        match self {
            Self::Build | Self::Interface | Self::Behaviour | Self::Scenario | Self::Constraint => "correctness",
            Self::Documentation | Self::Style => self.name(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    /// Could not run; the message names the cause.
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub id: String,
    pub kind: Kind,
    pub subject: String,
    pub section: String,
    pub status: Verdict,
    pub score: Points,
    pub max_score: Points,
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(default, rename = "hidden", skip_serializing_if = "is_default")]
    pub is_hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Overridden>,
}

/// What is wrong. Empty for a check that passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<String>,
    /// The name of the script whose input is the counterexample, as it was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// What the program was started with, quoted as in a shell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// The id of the check that fails in the same way, and shows it with a shorter input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_as: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The other rules of a feature that are broken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub also: Option<String>,
    /// The game that showed it, where a program makes random choices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// The subjects that may hold the fault, the likeliest first, when the blame is not certain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<String>,
    /// Why the fault is charged to this check's subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locations: Vec<Location>,
    /// Why the fault may be the grading machine's. The mark then waits for the instructor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// What the staff wrote to all who share this fault.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    /// What is wrong here, where a finding groups several places.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The student's own line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
}

impl Location {
    pub fn new(file: &str, line: usize) -> Self {
        Self { file: file.to_owned(), line, detail: String::new(), source: String::new() }
    }

    pub fn with_detail(file: &str, line: usize, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..Self::new(file, line) }
    }

    /// It stands for a whole file that was not handed in.
    pub fn of_absent(file: &str) -> Self {
        Self::with_detail(file, 1, "the file is missing or empty")
    }
}

impl Finding {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn of(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause: Some(cause), ..Self::new(message) }
    }

    /// Why the checks of a whole program that does not build or start are blocked.
    pub fn unplayable() -> Self {
        Self::of(Cause::Unbuilt, "the program cannot be played")
    }

    /// The message, if it begins with its first place as a compiler's does, without that.
    pub fn after_its_place(&self) -> Option<&str> {
        let place = self.locations.first()?;
        self.message.strip_prefix(&format!("{}:{}: ", place.file, place.line))
    }

    pub fn at(mut self, locations: impl IntoIterator<Item = Location>) -> Self {
        self.locations.extend(locations);
        self
    }
}

/// How a submission did, before any question is answered.
#[derive(Default, Serialize, Deserialize)]
pub struct Marks {
    pub checks: Vec<Check>,
    /// Remarks that cost nothing.
    pub notes: Vec<String>,
    pub flags: Vec<Flag>,
    pub differences: Vec<Difference>,
}

impl Marks {
    pub fn new(checks: Vec<Check>, notes: Vec<String>) -> Self {
        Self { checks, notes, ..Self::default() }
    }

    /// Adds a note that a person should look at.
    pub fn flag(&mut self, cause: Cause, message: String) {
        self.notes.push(message.clone());
        self.flags.push(Flag { cause, message });
    }
}

/// How a check came out, before it is given points.
#[derive(Clone, Debug)]
pub enum Judgement {
    Passed,
    /// With the share of the points that is kept.
    Failed(f64, Finding),
    Blocked(Finding),
}

impl Check {
    pub fn new(kind: Kind, name: &str, subject: &str, max_score: Points, judgement: Judgement) -> Self {
        let (status, score, finding) = match judgement {
            Judgement::Passed => (Verdict::Passed, max_score, Finding::default()),
            Judgement::Failed(share, finding) => (Verdict::Failed, max_score.share(share), finding),
            Judgement::Blocked(finding) => (Verdict::Blocked, Points::ZERO, finding),
        };
        let id = format!("{}/{name}", kind.name());
        let section = kind.section().to_owned();
        Self {
            id,
            kind,
            subject: subject.to_owned(),
            section,
            status,
            score,
            max_score,
            finding,
            is_hidden: false,
            overridden: None,
        }
    }

    pub fn in_section(self, section: &str) -> Self {
        Self { section: section.to_owned(), ..self }
    }

    /// Before any override.
    pub fn graded_score(&self) -> Points {
        self.overridden.as_ref().map_or(self.score, |earlier| earlier.score)
    }

    pub fn lost(&self) -> Points {
        self.max_score - self.score
    }
}

impl Section {
    /// The totals of `checks`, in the order in which their sections first appear.
    pub fn totals(checks: &[Check]) -> Vec<Self> {
        let mut sections: Vec<Self> = Vec::new();
        for check in checks {
            if sections.iter().all(|section| section.id != check.section) {
                let inside = || checks.iter().filter(|other| other.section == check.section);
                sections.push(Self {
                    id: check.section.clone(),
                    score: inside().map(|check| check.score).sum(),
                    max_score: inside().map(|check| check.max_score).sum(),
                });
            }
        }
        sections
    }
}

impl Record {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        // One pass is enough for a record as it was stored, and there may be thousands.
        let record = match str::from_utf8(&bytes).map(serde_json::from_str::<Self>) {
            Ok(Ok(record)) if record.schema <= SCHEMA => record,
            _ => files::parse_versioned(path, &bytes, "schema", SCHEMA)?,
        };
        Ok(record.with_causes())
    }

    /// What stands for a stored result of earlier work, once grading the present work has failed.
    pub fn outdated(self) -> Self {
        let error = self.error.or(Some("the grader failed on the latest submission".to_owned()));
        Self { status: Status::GraderError, score: None, error, checks: Vec::new(), sections: Vec::new(), ..self }
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self).map(|json| json + "\n")
    }
}
