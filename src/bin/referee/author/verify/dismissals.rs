//! The mutants that the instructor has declared equivalent to the solution.

use anyhow::Result;
use serde::Deserialize;

use crate::assignment::{Assignment, MANIFEST};
use crate::exit::bad_input;
use crate::source::mutants::Change;

#[derive(Deserialize)]
struct Dismissals {
    #[serde(default)]
    equivalent: Vec<Dismissal>,
}

#[derive(Deserialize)]
pub struct Dismissal {
    #[serde(flatten)]
    pub change: Change,
    reason: String,
}

pub fn dismissals(assignment: &Assignment) -> Result<Vec<Dismissal>> {
    let dismissals = assignment.folder.parse(MANIFEST, |text| Ok(toml::from_str::<Dismissals>(text)?.equivalent))?;
    if let Some(bare) = dismissals.iter().find(|dismissal| dismissal.reason.trim_matches([' ', '…']).is_empty()) {
        return Err(bad_input(format!(
            "{}: the [[equivalent]] `{}` needs a reason",
            assignment.folder.describe(MANIFEST),
            bare.change.to
        )));
    }
    Ok(dismissals)
}
