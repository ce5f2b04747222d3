//! How a value is encoded, on its way to a driver and back.
//!
//! A value is a tag and a number. The number takes eight bytes, or one if the top bit of the tag is set.
//!
//! | Tag | Value | Its number |
//! |---|---|---|
//! | `z`, `?` | Null; something that the driver cannot show | None |
//! | `i`, `n`, `b`, `c`, `r` | A signed or an unsigned integer, a bool, a char, a real | Its bits |
//! | `e`, `o` | An enumerator; one of the script's objects | Its place |
//! | `s`, `I` | A text; a larger integer, in decimal | How many bytes follow, before a NUL |
//! | `l`, and those of [`TAGS`] | A list, and the other kinds that have items | How many values follow |

use crate::model::{Real, Slot, Tag, Value};

pub const SMALL_NUMBER: u8 = 0x80;
const TAGS: [(u8, Tag); 8] = [
    (b'(', Tag::Tuple),
    (b'<', Tag::Set),
    (b'{', Tag::Dict),
    (b'C', Tag::Code),
    (b'O', Tag::Instance),
    (b'N', Tag::Number),
    (b'A', Tag::Table),
    (b'D', Tag::Draws),
];
/// A damaged log could nest values without end.
const DEEPEST: usize = 2100;

fn add_head(bytes: &mut Vec<u8>, tag: u8, number: i64) {
    match i8::try_from(number) {
        Ok(small) if tag != b'r' => bytes.extend([tag | SMALL_NUMBER, small as u8]),
        _ => bytes.extend([tag].into_iter().chain(number.to_ne_bytes())),
    }
}

fn add_text(bytes: &mut Vec<u8>, tag: u8, text: &[u8]) {
    add_head(bytes, tag, text.len() as i64);
    bytes.extend(text);
    bytes.push(0);
}

pub fn encode(value: &Value, bytes: &mut Vec<u8>) {
    match value {
        Value::Null => bytes.push(b'z'),
        Value::Int(number) if i64::try_from(*number).is_ok() => add_head(bytes, b'i', *number as i64),
        Value::Int(number) if u64::try_from(*number).is_ok() => add_head(bytes, b'n', *number as i64),
        Value::Int(number) => add_text(bytes, b'I', number.to_string().as_bytes()),
        Value::Bool(flag) => add_head(bytes, b'b', (*flag).into()),
        Value::Char(byte) => add_head(bytes, b'c', (*byte).into()),
        Value::Real(real) => add_head(bytes, b'r', real.0 as i64),
        Value::Enumerator(place) => add_head(bytes, b'e', *place as i64),
        Value::Object(slot) => add_head(bytes, b'o', slot.index() as i64),
        Value::Text(text) => add_text(bytes, b's', text),
        Value::List(items) | Value::Tagged(_, items) => {
            let tagged = TAGS.iter().find(|(_, tag)| matches!(value, Value::Tagged(own, _) if own == tag));
            add_head(bytes, tagged.map_or(b'l', |(letter, _)| *letter), items.len() as i64);
            items.iter().for_each(|item| encode(item, bytes));
        }
    }
}

fn large_integer(digits: &str) -> Option<Value> {
    let exact = || {
        let nearest = Value::Real(digits.parse::<f64>().ok()?.into());
        Some(Value::Tagged(Tag::Number, vec![Value::text(digits), Value::text(&format!("{digits}/1")), nearest]))
    };
    digits.parse().ok().map(Value::Int).or_else(exact)
}

/// Each method gives nothing where the bytes stop making sense.
pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// A part that the driver could not show has been read as null.
    pub has_met_unknown: bool,
}

impl Reader<'_> {
    pub fn tag(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    pub fn number(&mut self, tag: u8) -> Option<u64> {
        if tag & SMALL_NUMBER != 0 {
            return Some(i64::from(self.tag()? as i8) as u64);
        }
        Some(u64::from_ne_bytes(*self.rest.split_off(..8)?.first_chunk()?))
    }

    pub fn text(&mut self, tag: u8) -> Option<Vec<u8>> {
        let length = self.number(tag)? as usize;
        let text = self.rest.split_off(..length)?.to_vec();
        self.tag().map(|_| text)
    }

    pub fn items(&mut self, tag: u8, depth: usize) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        for _ in 0..self.number(tag).filter(|_| depth < DEEPEST)? {
            let tag = self.tag()?;
            items.push(self.value(tag, depth + 1)?);
        }
        Some(items)
    }

    pub fn value(&mut self, tag: u8, depth: usize) -> Option<Value> {
        self.has_met_unknown |= tag == b'?';
        Some(match tag & !SMALL_NUMBER {
            b'z' | b'?' => Value::Null,
            b'i' => Value::Int((self.number(tag)? as i64).into()),
            b'n' => Value::Int(self.number(tag)?.into()),
            b'I' => large_integer(str::from_utf8(&self.text(tag)?).ok()?)?,
            b'b' => Value::Bool(self.number(tag)? != 0),
            b'c' => Value::Char(self.number(tag)? as u8),
            b'r' => Value::Real(Real(self.number(tag)?)),
            b'e' => Value::Enumerator(self.number(tag)? as usize),
            b'o' => Value::Object(Slot::new(usize::from(self.number(tag)? as u16))),
            b's' => Value::Text(self.text(tag)?),
            b'l' => Value::List(self.items(tag, depth)?),
            letter => Value::Tagged(TAGS.iter().find(|(own, _)| *own == letter)?.1, self.items(tag, depth)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_as_it_was_encoded_and_no_part_of_one_is() {
        let mut items = [0, -128, 128, 1 << 63, i128::MIN].map(Value::Int).to_vec();
        items.extend([Value::Null, Value::Bool(true), Value::Char(200), Value::Real(0.0.into()), Value::text("é\0")]);
        let value = Value::List(TAGS.map(|(_, tag)| Value::Tagged(tag, items.clone())).to_vec());
        let mut bytes = Vec::new();
        encode(&value, &mut bytes);
        let read = |end: usize| Reader { rest: &bytes[1..end], has_met_unknown: false }.value(bytes[0], 0);
        assert_eq!(read(bytes.len()), Some(value));
        assert!((1..bytes.len()).all(|end| read(end).is_none()));
    }
}
