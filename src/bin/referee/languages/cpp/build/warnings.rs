//! What the course's own flags warn of.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Builder;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::driver;
use crate::languages::cpp::toolchain::{diagnostics, with};
use crate::record::Location;
use crate::source::Sources;

impl Builder<'_> {
    fn warnings_in(&self, sources: &Sources) -> Result<Vec<Location>> {
        let mut warnings = Vec::new();
        let mut all = Vec::new();
        let flags = with(&self.assignment.flags, &["-c"]);
        for unit in self.units_of(sources) {
            if self.budget.pay_for(self.tools.compile_unit(sources, unit)?).messages.contains("warning") {
                all.push(self.tools.compiler.compile(sources, unit, &flags)?);
            }
        }
        // A template draws its warnings where it is used.
        if self.assignment.classes.iter().any(|class| class.template().is_some()) {
            let driver = self.generate_driver(&Binding::new(self.assignment, sources.clone()), &BTreeSet::new())?;
            all.push(self.tools.compiler.compile(&driver.sources, driver::UNIT, &flags)?);
        }
        for built in all {
            for warning in diagnostics::parse(&self.budget.pay_for(built).messages) {
                let place = diagnostics::placed(&warning, |file| sources.contains_key(file))
                    .filter(|place| !self.assignment.is_provided(&place.file));
                warnings.extend(place.filter(|place| !warning.is_error && !warnings.contains(place)));
            }
        }
        Ok(warnings)
    }

    /// A warning that only an error or only its repair causes is left out. Only style has a use for any.
    pub fn warnings(&self, submitted: &Sources, repaired: &Sources) -> Result<Vec<Location>> {
        if self.assignment.style.is_none() {
            return Ok(Vec::new());
        }
        let mut warnings = self.warnings_in(repaired)?;
        if !warnings.is_empty() && submitted != repaired {
            let original = self.warnings_in(submitted)?;
            warnings.retain(|warning| original.contains(warning));
        }
        Ok(warnings)
    }
}
