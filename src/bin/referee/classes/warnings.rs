//! What the course's own flags warn of.

use anyhow::Result;

use super::Bench;
use crate::cpp::{Sources, diagnostics, with};
use crate::record::Location;
use crate::visible;

impl Bench<'_> {
    fn warnings_in(&self, sources: &Sources) -> Result<Vec<Location>> {
        let mut warnings = Vec::new();
        for unit in self.units_of(sources) {
            if !self.budget.pay_for(self.compile_unit(sources, unit)?).messages.contains("warning") {
                continue;
            }
            let built = self.compiler.compile(sources, unit, &with(&self.assignment.flags, &["-c"]))?;
            for warning in diagnostics::parse(&self.budget.pay_for(built).messages) {
                let detail = visible::clipped(&diagnostics::readable(&warning.message), 300);
                let place = warning
                    .location(|file| sources.contains_key(file))
                    .map(|place| Location { detail, ..place.clone() });
                warnings.extend(place.filter(|place| !warning.is_error && !warnings.contains(place)));
            }
        }
        Ok(warnings)
    }

    /// A warning that only an error or only its mend causes is left out.
    pub fn warnings(&self, handed: &Sources, mended: &Sources) -> Result<Vec<Location>> {
        let mut warnings = self.warnings_in(mended)?;
        if !warnings.is_empty() && handed != mended {
            let original = self.warnings_in(handed)?;
            warnings.retain(|warning| original.contains(warning));
        }
        Ok(warnings)
    }
}
