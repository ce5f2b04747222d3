//! The `[compare]` table: how a program's output is held against the solution's, and what each difference costs.

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::calls::EACH_SLIP;
use crate::manifest::checked::{Checked, fraction, mistake};
use crate::points::Points;
use crate::record::Compare;

/// The default prices, as shares of the assignment's points.
const ALL_SLIPS: f64 = 0.1;
const MEMORY_ERROR: f64 = 0.05;
const PARTIAL_CREDIT: f64 = 0.5;
const TOLERANCE: f64 = 1e-6;

/// A difference in presentation, which leaves the answers right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slip {
    Prompts,
    Case,
    Punctuation,
    NumberFormat,
    Spacing,
    LastNewline,
    Colour,
    ExitStatus,
}

impl Slip {
    pub const ALL: [Self; 8] = [
        Self::Prompts,
        Self::Case,
        Self::Punctuation,
        Self::NumberFormat,
        Self::Spacing,
        Self::LastNewline,
        Self::Colour,
        Self::ExitStatus,
    ];

    pub fn name(self) -> String {
        toml::Value::try_from(self).ok().and_then(|name| name.try_into().ok()).unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Comparison {
    /// Any other difference is a wrong answer.
    pub slips: Vec<Slip>,
    pub each_slip: Points,
    pub all_slips: Points,
    pub memory_error: Points,
    pub partial_credit: f64,
    pub tolerance: f64,
    /// Whether the places of the values in a drawing or a table are part of the answer.
    pub layout: bool,
    /// Whether what the solution writes to standard error is demanded too.
    pub standard_error: bool,
    /// Whether scripts are typed on a terminal, and not piped.
    pub terminal: bool,
    /// Whether a program may print remarks of its own beside its answers. The instructor is asked until this is set.
    pub allows_extra_output: Option<bool>,
    /// The file has no `[compare]` table, so only what a script prints decides its points.
    pub is_output_only: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Written {
    slips: Option<Vec<Slip>>,
    each_slip: Option<Points>,
    all_slips: Option<Points>,
    memory_error: Option<Points>,
    partial_credit: Option<Spanned<f64>>,
    tolerance: Option<Spanned<f64>>,
    layout: bool,
    standard_error: bool,
    terminal: bool,
    allow_extra_output: Option<bool>,
}

impl Comparison {
    /// What an empty table means in an assignment of `total` points.
    pub fn usual(total: Points) -> Self {
        Self::of(Written::default(), total)
    }

    /// What a file without the table means: each script is typed, and earns all of its points or none.
    pub fn all_or_nothing() -> Self {
        let free = Self { allows_extra_output: Some(false), ..Self::usual(Points::ZERO) };
        Self { slips: Vec::new(), partial_credit: 0.0, tolerance: 0.0, terminal: true, is_output_only: true, ..free }
    }

    /// Without the table, `--compare essentials` has slips of its own to forgive.
    pub fn under(&self, compare: Compare) -> Self {
        let mut comparison = self.clone();
        if self.is_output_only && compare == Compare::Essentials {
            comparison.slips = vec![Slip::Case, Slip::Spacing, Slip::LastNewline, Slip::Colour];
        }
        comparison
    }

    pub(super) fn new(written: Written, total: Points) -> Checked<Self> {
        if let Some(tolerance) = &written.tolerance
            && !(0.0..f64::INFINITY).contains(tolerance.get_ref())
        {
            return Err(mistake(tolerance, "tolerance must be a number from 0 up"));
        }
        written.partial_credit.iter().try_for_each(|share| fraction("partial_credit", share).map(drop))?;
        Ok(Self::of(written, total))
    }

    fn of(written: Written, total: Points) -> Self {
        Self {
            slips: written.slips.unwrap_or(Slip::ALL.into()),
            each_slip: written.each_slip.unwrap_or(total.share(EACH_SLIP)),
            all_slips: written.all_slips.unwrap_or(total.share(ALL_SLIPS)),
            memory_error: written.memory_error.unwrap_or(total.share(MEMORY_ERROR)),
            partial_credit: written.partial_credit.map_or(PARTIAL_CREDIT, Spanned::into_inner),
            tolerance: written.tolerance.map_or(TOLERANCE, Spanned::into_inner),
            layout: written.layout,
            standard_error: written.standard_error,
            terminal: written.terminal,
            allows_extra_output: written.allow_extra_output,
            is_output_only: false,
        }
    }
}
