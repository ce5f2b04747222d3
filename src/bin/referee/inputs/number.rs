//! What the examples and the solution say of a number, and numbers like them.

use pieces::Random;

use crate::model::{Constants, TraitKind, Value};

/// Numbers up to this are ordinary, whatever the examples are.
const SMALL: f64 = 12.0;
/// This many different examples show a range.
const MANY: usize = 6;
/// A larger constant could keep a right loop busy, so it counts as out of range.
const LARGEST_CONSTANT: f64 = 1e6;
const MOST_CONSTANTS_COMBINED: usize = 8;
/// So many pairs of digits do not all ascend by chance.
const ASCENDING_PAIRS: usize = 5;

pub struct Number {
    pub is_real: bool,
    pub is_signed: bool,
    pub is_byte: bool,
    samples: Vec<f64>,
    /// The solution's constants, and where its arithmetic may meet them.
    limits: Vec<f64>,
    far_limits: Vec<f64>,
    /// The range of the ordinary positive values.
    pub least: f64,
    pub most: f64,
    pub has_ordered_digits: bool,
}

fn digits_ascend(number: f64) -> bool {
    format!("{:.0}", number.abs()).as_bytes().is_sorted()
}

/// The constants, and what one is when it is divided by another or taken from it, as in `min(days * 25, 500)`.
fn limits_of(constants: &Constants) -> Vec<f64> {
    let in_texts = constants.texts.iter().flat_map(|text| text.split(|it: char| !it.is_ascii_digit()));
    let mut limits = constants.numbers.clone();
    limits.extend(in_texts.filter_map(|digits| digits.parse::<f64>().ok()));
    limits.retain(|number| number.abs() <= LARGEST_CONSTANT);
    limits.sort_by(f64::total_cmp);
    limits.dedup();
    let largest: Vec<f64> = limits.iter().rev().copied().filter(|it| *it > 2.0).take(MOST_CONSTANTS_COMBINED).collect();
    for (place, larger) in largest.iter().enumerate() {
        limits.extend(largest[place + 1..].iter().map(|smaller| (larger / smaller).floor()));
    }
    limits
}

impl Number {
    pub fn new(name: &str, is_real: bool, is_signed: bool, samples: &[&Value], constants: &Constants) -> Self {
        let mut samples: Vec<f64> = samples.iter().filter_map(|it| it.number()).filter(|it| it.is_finite()).collect();
        samples.sort_by(f64::total_cmp);
        samples.dedup();
        let limits = limits_of(constants);
        let largest = samples.iter().fold(SMALL, |most, sample| sample.abs().max(most));
        let round = 10_f64.powf(largest.log10().ceil());
        let smallest = samples.iter().copied().find(|sample| *sample > 0.0).unwrap_or(0.0);
        let (least, mut most) = match samples.len() >= MANY {
            true => (
                if smallest > 10.0 * SMALL { smallest } else { 0.0 },
                if largest > 0.7 * round { round } else { largest },
            ),
            false => (0.0, limits.iter().fold(largest, |most, limit| most.max(limit.abs() + 1.0))),
        };
        let is_its_radix =
            |(other, radix): &&(String, i128)| other == name && samples.iter().all(|it| *it < *radix as f64);
        if let Some((_, radix)) = constants.radixes.iter().find(is_its_radix).filter(|(_, radix)| *radix > 2) {
            most = *radix as f64 - 1.0;
        }
        let pairs: usize = samples.iter().map(|sample| format!("{:.0}", sample.abs()).len() - 1).sum();
        let has_ordered_digits = !is_real && pairs >= ASCENDING_PAIRS && samples.iter().all(|it| digits_ascend(*it));
        let far_limits = constants.numbers.iter().copied().filter(|it| *it > LARGEST_CONSTANT).collect();
        Self { is_real, is_signed, is_byte: false, samples, limits, far_limits, least, most, has_ordered_digits }
    }

    /// Every value of a byte is ordinary.
    pub fn byte(samples: &[&Value], constants: &Constants) -> Self {
        let mut number = Self::new("", false, false, samples, constants);
        number.limits.extend(constants.texts.iter().filter(|it| it.len() == 1).map(|it| f64::from(it.as_bytes()[0])));
        Self { is_byte: true, least: 0.0, most: u8::MAX.into(), has_ordered_digits: false, ..number }
    }

    pub fn holds(&self, value: &Value) -> bool {
        matches!(value, Value::Int(_)) || self.is_real && matches!(value, Value::Real(_))
    }

    pub fn traits(&self, value: &Value, found: &mut dyn FnMut(TraitKind)) {
        let Some(number) = value.number() else { return };
        if number == 0.0 {
            found(TraitKind::Zero);
        } else if number < 0.0 {
            found(TraitKind::Negative);
        }
        if number > self.most || number > 0.0 && number < self.least {
            found(TraitKind::OutOfRange);
        }
        if self.has_ordered_digits && !digits_ascend(number) {
            found(TraitKind::DigitsNotInOrder);
        }
    }

    pub fn value(&self, number: f64) -> Value {
        let number = if self.is_signed { number } else { number.abs() };
        let number = if self.is_byte { number.min(self.most) } else { number };
        // A short decimal is easier to read, and adding 0 turns -0 into 0.
        let short = format!("{number:.5e}").parse().unwrap_or(number) + 0.0;
        if self.is_real { Value::Real(short.into()) } else { Value::Int(number.round() as i128) }
    }

    /// A number beside `number`, by one step of its kind.
    pub fn beside(&self, number: f64, random: &mut Random) -> Value {
        let steps: &[f64] = if self.is_real { &[0.0, 0.0, -0.25, 0.25, -0.01, 0.01] } else { &[0.0, 0.0, -1.0, 1.0] };
        self.value(number + steps[random.below(steps.len())])
    }

    pub fn any(&self, random: &mut Random) -> Value {
        if self.is_byte && random.below(2) == 0 {
            return self.value(random.below(256) as f64);
        }
        let small =
            if self.is_real { (1 + random.below(40)) as f64 / 4.0 } else { (1 + random.below(SMALL as usize)) as f64 };
        let sample = random.pick(&self.samples).copied().unwrap_or(small);
        let limit = random.pick(&self.limits).copied().unwrap_or(small);
        let largest = self.samples.last().map_or(SMALL, |it| it.max(SMALL));
        let in_range = self.least + (largest - self.least) * random.below(1001) as f64 / 1000.0;
        let value = match random.below(20) {
            0..=3 => self.beside(limit, random),
            4..=6 => self.beside(sample, random),
            7 if self.is_real => self.value(sample * [0.25, 0.5, 1.5, 2.0][random.below(4)]),
            7..=9 => self.value(if self.is_real && largest < 1e4 { (in_range * 4.0).round() / 4.0 } else { in_range }),
            10 | 11 => self.value(0.0),
            12 | 13 => self.value(-small),
            14 => self.value(-[sample, limit][random.below(2)].abs() - random.below(2) as f64),
            15 | 16 if !self.far_limits.is_empty() => {
                self.beside(self.far_limits[random.below(self.far_limits.len())], random)
            }
            15 => self.value(self.most + [1.0, small, self.most][random.below(3)]),
            _ => self.value(small),
        };
        match value {
            Value::Int(number @ 0..) if self.has_ordered_digits && random.below(4) > 0 => {
                let mut digits = number.to_string().into_bytes();
                digits.sort_unstable();
                Value::Int(digits.iter().fold(0, |sum, digit| 10 * sum + i128::from(digit - b'0')))
            }
            other => other,
        }
    }

    /// Plainer numbers, the plainest first.
    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let Some(number) = value.number() else { return Vec::new() };
        let near = [number.trunc(), (number / 10.0).trunc(), (number / 2.0).trunc(), number - number.signum()];
        [1.0, 2.0, 3.0, 0.0, -1.0, -number].into_iter().chain(near).map(|other| self.value(other)).collect()
    }
}
