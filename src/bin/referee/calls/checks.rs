//! The arithmetic of the checks that need no call: the build, the names, documentation and style.

use super::{Lost, Work};
use crate::manifest::tables::Tables;
use crate::points::Points;
use crate::record::{Cause, Check, Finding, Judgement, Kind, Location};

const NOTHING_DEFINED: &str = "none of the assignment's functions is defined";
const NO_CODE: &str = "there is no code of yours to check here";
const ALL_FILES: &str = "all files";
/// Each badly chosen name costs this share of the points.
const SHARE_OF_A_NAME: f64 = 0.25;

/// What a language has found on its way to code that can be run.
pub struct Readiness<'a> {
    pub work: &'a Work,
    /// The errors that were repaired, or taken out with what held them.
    pub errors: &'a [Location],
    /// The functions that are tried though their names or declarations are not right.
    pub misnamed: &'a [Location],
    /// How many functions the assignment has, and whether the submission has none of them.
    pub count: usize,
    pub has_nothing: bool,
}

impl Readiness<'_> {
    fn build(&self) -> Judgement {
        let finding = match (&self.work.refusal, self.work.submitted.absent.keys().next(), self.errors.first()) {
            (Some(reason), ..) => Finding::new(format!("nothing could be read: {reason}")),
            (_, Some(file), _) => {
                Finding::of(Cause::AbsentFile, format!("{file} was not handed in")).at([Location::of_absent(file)])
            }
            (_, _, Some(Location { file, detail, .. })) if file.is_empty() => Finding::new(detail),
            (_, _, Some(Location { file, line, detail, .. })) => {
                Finding::new(format!("{file}:{line}: {detail}. The rest was marked without this error"))
                    .at(self.errors.to_vec())
            }
            _ if self.has_nothing => Finding::new(NOTHING_DEFINED),
            _ => return Judgement::Passed,
        };
        Judgement::Failed(0.0, finding)
    }

    /// A function that is missing has lost its own points, and so costs nothing here unless all are.
    fn names(&self) -> Judgement {
        match self.misnamed.first() {
            _ if self.has_nothing => Judgement::Blocked(Finding::new(NOTHING_DEFINED)),
            Some(first) => {
                let finding = Finding::new(first.detail.clone()).at(self.misnamed.to_vec());
                Judgement::Failed(1.0 - self.misnamed.len() as f64 / self.count as f64, finding)
            }
            None => Judgement::Passed,
        }
    }

    /// The checks of the build and of the names. An empty submission leaves no question of what was asked for.
    pub fn checks(&self, tables: &Tables, lost: &mut Lost) -> [Check; 2] {
        for finding in lost.values_mut().filter(|_| self.has_nothing) {
            *finding = Finding::new(NOTHING_DEFINED);
        }
        [
            Check::new(Kind::Build, "files", ALL_FILES, tables.build_points, self.build()),
            Check::new(Kind::Interface, "names", ALL_FILES, tables.interface_points, self.names()),
        ]
    }
}

/// What a language has found in a submission's comments and names.
pub struct Review<'a> {
    /// The key of `[documentation]`, and the name for one such comment.
    pub key: &'a str,
    pub comment: &'a str,
    /// The place and the name of each function or class that should have one, and whether it does.
    pub documented: Vec<(Location, bool)>,
    /// What names should follow, and the place of each that does not, with advice.
    pub convention: &'a str,
    pub poor_names: Vec<Location>,
    pub has_code: bool,
}

impl Review<'_> {
    fn documentation(&self) -> Judgement {
        let (comment, count) = (self.comment, self.documented.len());
        let bare = self.documented.iter().filter(|(_, is_documented)| !is_documented);
        let places: Vec<_> =
            bare.map(|(it, _)| Location { detail: format!("{} has no {comment}", it.detail), ..it.clone() }).collect();
        let message = format!("{} of {count} functions and classes have no {comment}", places.len());
        match (count, places.len()) {
            (0, _) => Judgement::Blocked(Finding::new(NO_CODE)),
            (_, 0) => Judgement::Passed,
            (_, lacking) => Judgement::Failed(1.0 - lacking as f64 / count as f64, Finding::new(message).at(places)),
        }
    }

    fn names(&self) -> Judgement {
        let share = (1.0 - SHARE_OF_A_NAME * self.poor_names.len() as f64).max(0.0);
        let finding = Finding::new(format!("some names do not follow {}", self.convention));
        match (self.has_code, self.poor_names.is_empty()) {
            (false, _) => Judgement::Blocked(Finding::new(NO_CODE)),
            (_, true) => Judgement::Passed,
            _ => Judgement::Failed(share, finding.at(self.poor_names.clone())),
        }
    }

    /// Those that have points. The code is not reviewed unless one has.
    pub fn checks(tables: &Tables, review: impl FnOnce() -> Self) -> Vec<Check> {
        let Tables { documentation_points, naming_points, .. } = *tables;
        if documentation_points + naming_points == Points::ZERO {
            return Vec::new();
        }
        let review = review();
        let checks = [
            Check::new(Kind::Documentation, review.key, ALL_FILES, documentation_points, review.documentation()),
            Check::new(Kind::Style, "names", ALL_FILES, naming_points, review.names()),
        ];
        checks.into_iter().filter(|check| check.max_score > Points::ZERO).collect()
    }
}
