//! The values of `--compare`.

use crate::record::Compare;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum CompareOption {
    /// The rules and the exact wording
    Exact,
    /// The rules alone; the wording points are given
    Essentials,
}

impl From<CompareOption> for Compare {
    fn from(option: CompareOption) -> Self {
        match option {
            CompareOption::Exact => Self::Exact,
            CompareOption::Essentials => Self::Essentials,
        }
    }
}
