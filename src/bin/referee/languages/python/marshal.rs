//! Writes a value as Python's `marshal` reads it, which is many times as fast as compiling its literal.

use std::fmt::Write;

use crate::model::{Tag, Value};

fn add_sized(bytes: &mut Vec<u8>, kind: u8, size: usize) -> Option<()> {
    bytes.push(kind);
    bytes.extend(i32::try_from(size).ok()?.to_le_bytes());
    Some(())
}

fn add(bytes: &mut Vec<u8>, value: &Value) -> Option<()> {
    match value {
        Value::Null => bytes.push(b'N'),
        Value::Bool(flag) => bytes.push(if *flag { b'T' } else { b'F' }),
        Value::Int(number) => {
            bytes.push(b'i');
            bytes.extend(i32::try_from(*number).ok()?.to_le_bytes());
        }
        Value::Real(real) => {
            bytes.push(b'g');
            bytes.extend(real.0.to_le_bytes());
        }
        Value::Text(text) => {
            add_sized(bytes, b'u', str::from_utf8(text).ok()?.len())?;
            bytes.extend(text);
        }
        Value::Tagged(Tag::Dict, pairs) => {
            bytes.push(b'{');
            pairs.iter().flat_map(Value::items).try_for_each(|part| add(bytes, part))?;
            bytes.push(b'0');
        }
        Value::List(items) | Value::Tagged(Tag::Tuple | Tag::Set, items) => {
            let kind = match value {
                Value::Tagged(Tag::Tuple, _) => b'(',
                Value::Tagged(..) => b'<',
                _ => b'[',
            };
            add_sized(bytes, kind, items.len())?;
            items.iter().try_for_each(|item| add(bytes, item))?;
        }
        _ => return None,
    }
    Some(())
}

/// In hexadecimal. There is nothing for an expression or a large number.
pub fn of(value: &Value) -> Option<String> {
    let mut bytes = Vec::new();
    add(&mut bytes, value)?;
    let mut text = String::with_capacity(2 * bytes.len());
    bytes.iter().try_for_each(|byte| write!(text, "{byte:02x}")).ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::super::literal::parse;

    #[test]
    fn a_value_is_written_as_version_2_of_the_format_has_it() {
        let written = |text| super::of(&parse(text).unwrap());
        assert_eq!(written("{'a': [-1, (None,)]}").unwrap(), "7b7501000000615b0200000069ffffffff28010000004e30");
        assert_eq!((written("[2**2]"), written("[4000000000]")), (None, None));
    }
}
