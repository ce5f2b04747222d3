//! The one rule for a printed decimal that is rounded the other way.
//!
//! Two right formulas give results a little apart, and now and then these fall on either side of a half.

/// A printed number that has a point, and no exponent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal {
    pub places: u32,
    /// Its size in units of its last place.
    units: i128,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.')?;
        Some(Self { places: fraction.len() as u32, units: format!("{whole}{fraction}").parse().ok()? })
    }

    pub fn last_digit(self) -> f64 {
        0.1_f64.powi(self.places as i32)
    }

    pub fn value(self) -> f64 {
        self.units as f64 / 10_f64.powi(self.places as i32)
    }

    /// Whether the other is at most one unit of this one's last place away.
    pub fn may_round_to(self, other: Self) -> bool {
        let finest = self.places.max(other.places);
        let [unit, others] = [self, other].map(|it| 10_i128.saturating_pow(finest - it.places));
        self.units.saturating_mul(unit).abs_diff(other.units.saturating_mul(others)) <= unit as u128
    }
}
