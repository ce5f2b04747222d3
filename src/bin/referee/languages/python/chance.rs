//! Words for the results of a random function.

use super::literal::spell;
use crate::calls::Contrast;
use crate::model::draws::{self, Difference, Fact};
use crate::model::{Tag, Value};

const MOST_SHOWN: usize = 4;

/// The first few that differ.
pub fn spelt(draws: &[Value]) -> String {
    let parts = |draw: &Value| draw.items().iter().skip(1).map(spell).collect::<Vec<_>>().join(" with ");
    let shown: Vec<String> = draws.iter().take(MOST_SHOWN).map(parts).collect();
    shown.join(" or ") + if draws.len() > MOST_SHOWN { " or …" } else { "" }
}

fn claim(Difference { place, fact, .. }: &Difference<'_>) -> String {
    let whole = if place.part == 0 { "the result" } else { "an argument afterwards" };
    let subject = if place.depth == 0 { whole.to_owned() } else { format!("something in {whole}") };
    let number = |bits: &u32| f32::from_bits(*bits);
    match fact {
        Fact::Kind(kind) => format!("{subject} is {kind}"),
        Fact::Length(length) => format!("{subject} has length {length}"),
        Fact::Number(bits) => format!("{subject} equals {}", number(bits)),
        Fact::Is(value) => format!("{subject} equals {}", spell(value)),
        Fact::Character(byte) => format!("{subject} holds {}", spell(&Value::Text(vec![*byte]))),
        Fact::Repeats => format!("{subject} holds an item twice"),
        Fact::Whole(_) => format!("{subject} comes out one particular way"),
        Fact::NumberUpTo(bits) => format!("{subject} is at most {}", number(bits)),
        Fact::NumberFrom(bits) => format!("{subject} is at least {}", number(bits)),
        Fact::LengthUpTo(length) => format!("{subject} has a length of at most {length}"),
    }
}

pub fn contrast(expected: &Value, actual: &Value) -> Option<Contrast> {
    let (Value::Tagged(Tag::Draws, expected), Value::Tagged(Tag::Draws, actual)) = (expected, actual) else {
        return None;
    };
    let difference = draws::difference(expected, actual)?;
    let [expected, actual] = difference.shares.map(|share| format!("{:.1}%", 100.0 * share));
    Some(Contrast { place: format!("over many calls, the share in which {}", claim(&difference)), expected, actual })
}
