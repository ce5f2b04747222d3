//! Words for the results of a random function.

use super::spell;
use crate::calls::Contrast;
use crate::model::draws::{self, Difference};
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
    format!("{subject} {}", fact.predicate(spell))
}

pub fn contrast(expected: &Value, actual: &Value) -> Option<Contrast> {
    let (Value::Tagged(Tag::Draws, expected), Value::Tagged(Tag::Draws, actual)) = (expected, actual) else {
        return None;
    };
    let difference = draws::difference(expected, actual)?;
    let [expected, actual] = difference.shares.map(|share| format!("{:.1}%", 100.0 * share));
    Some(Contrast { place: format!("over many calls, the share in which {}", claim(&difference)), expected, actual })
}
