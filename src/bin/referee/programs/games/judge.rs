//! What a game must have in order to be graded.

use anyhow::Result;

use super::verdict::{Charge, Playthrough};
use crate::assignment::console::Scenario;
use crate::record::Finding;

/// For each of a scenario's steps, the claims that are true of it; or else what is wrong with the scenario.
pub type Claims = Result<Vec<Vec<&'static str>>, String>;

/// Plays one game's scenarios against a program.
pub trait GameJudge: Sync {
    fn playthrough<'s>(&self, scenario: &'s Scenario) -> Result<Playthrough<'s>>;

    fn random_playthroughs(&self) -> Result<Vec<Playthrough<'static>>> {
        Ok(Vec::new())
    }

    /// Adds the possible causes that take further runs to show.
    fn find_causes(&self, _: &mut [Playthrough<'_>]) -> Result<()> {
        Ok(())
    }

    /// The finding for a charge, with as short a script as can be found.
    fn explain(&self, charge: Charge<'_>) -> Result<Finding> {
        Ok(charge.divergence.finding.clone())
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
