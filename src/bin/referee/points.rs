//! Marks, in whole hundredths, so that sums are exact and the same everywhere.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Points(u64);

impl Points {
    pub const ZERO: Self = Self(0);

    /// `share` of these points. Less than the whole always costs something.
    pub fn share(self, share: f64) -> Self {
        let earned = (self.0 as f64 * share.clamp(0.0, 1.0)).round() as u64;
        Self(if share < 1.0 { earned.min(self.0.saturating_sub(1)) } else { earned })
    }

    /// Splits these points in proportion to `weights`, losing nothing to rounding.
    pub fn split(self, weights: &[u32]) -> Vec<Self> {
        let total = weights.iter().copied().map(u64::from).sum::<u64>().max(1);
        let mut weight_so_far = 0;
        let mut given = 0;
        let next = |&weight: &u32| {
            weight_so_far += u64::from(weight);
            let part = self.0 * weight_so_far / total - given;
            given += part;
            Self(part)
        };
        weights.iter().map(next).collect()
    }
}

impl TryFrom<f64> for Points {
    type Error = &'static str;

    fn try_from(points: f64) -> Result<Self, Self::Error> {
        let in_range = (0.0..=1e6).contains(&points);
        in_range.then(|| Self((points * 100.0).round() as u64)).ok_or("points must be from 0 to 1000000")
    }
}

impl From<Points> for f64 {
    fn from(points: Points) -> Self {
        points.0 as f64 / 100.0
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        Self(points.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::Points;

    #[test]
    fn a_split_adds_up_and_a_near_miss_costs_something() {
        assert_eq!(Points(100).split(&[1, 1, 0, 1]), [Points(33), Points(33), Points(0), Points(34)]);
        assert_eq!(Points(100).share(0.9999), Points(99));
        assert_eq!(Points(100).share(1.0), Points(100));
    }
}
