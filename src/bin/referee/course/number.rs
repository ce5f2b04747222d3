//! Numbers as spreadsheets and LMSs write them in any country: `7,5`, `1,000.5`, `1.000,5` or `1 000`.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// The sign that stands before a fraction. The other one may separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// The sign of a number that can be read in only one way.
    pub fn shown_by(written: &str) -> Option<Self> {
        match Self::BOTH.map(|decimal| decimal.read(written)) {
            [Some(_), None] => Some(Self::Point),
            [None, Some(_)] => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn read(self, written: &str) -> Option<f64> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^[-+]?([0-9]*|[1-9][0-9]{0,2}(_[0-9]{3})+)(\.[0-9]*)?([Ee][-+]?[0-9]+)?$"));
        let plain = |symbol| match (symbol, self) {
            (',', Self::Comma) => '.',
            (',', Self::Point) | ('.', Self::Comma) | (' ' | '\u{a0}' | '\u{202f}' | '\'' | '’', _) => '_',
            ('−' | '–', _) => '-',
            _ => symbol,
        };
        let plain = written.chars().map(plain).collect::<String>().replace("-_", "-").replace("+_", "+");
        plain.replace('_', "").parse().ok().filter(|_| NUMBER.is_match(&plain))
    }

    /// Gives this sign to a number that was written with a point.
    pub fn write(self, number: &str) -> String {
        if self == Self::Comma { number.replace('.', ",") } else { number.to_owned() }
    }
}

/// Each value that `written` may have, the least in size first. There are two for such as `1,250`.
pub fn readings(written: &str) -> Vec<f64> {
    let mut values: Vec<f64> = Decimal::BOTH.iter().filter_map(|decimal| decimal.read(written)).collect();
    values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    values.dedup();
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_every_reading_that_some_country_gives_it() {
        let cases: [(&[&str], &[f64]); 8] = [
            (&["1,000.5", "1.000,5", "1 000,5", "1\u{202f}000,50", "1'000.5", "1000.500", "+1000,5"], &[1000.5]),
            (&["1,000,000", "1.000.000"], &[1e6]),
            (&["0,125", "0.125", ".125"], &[0.125]),
            (&["-7,5", "−7.5", "- 7.5"], &[-7.5]),
            (&["12", "1.2E+01"], &[12.0]),
            (&["1,000", "1.000"], &[1.0, 1000.0]),
            (&["-1,250"], &[-1.25, -1250.0]),
            (&["", "-", "NaN", "inf", "1,2,3", "7 5", "1.000.5", "1_0"], &[]),
        ];
        for (spellings, values) in cases {
            for written in spellings {
                assert_eq!(readings(written), values, "{written}");
            }
        }
    }
}
