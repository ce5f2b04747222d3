//! Recognises values that come from memory which was never set. The driver fills such memory with a pattern.

use crate::model::Value;

const ON_THE_HEAP: u8 = 0xa5;
const ON_THE_STACK: u8 = 0xfe;
pub const UNSET_INTS: [i32; 2] = [i32::from_ne_bytes([ON_THE_HEAP; 4]), i32::from_ne_bytes([ON_THE_STACK; 4])];

/// A real number of this pattern is so near to 0 that it would pass for it.
pub fn has_unset_real(value: &Value) -> bool {
    let Value::Real(real) = value else { return value.items().iter().any(has_unset_real) };
    let is_filled_with =
        |byte: u8| real.0.to_ne_bytes() == [byte; 8] || real.0 == f64::from(f32::from_ne_bytes([byte; 4])).to_bits();
    is_filled_with(ON_THE_HEAP) || is_filled_with(ON_THE_STACK)
}

pub fn has_unset_integer(value: &Value) -> bool {
    let Value::Int(number) = value else { return value.items().iter().any(has_unset_integer) };
    UNSET_INTS.contains(&(*number as i32))
}

pub fn has_unset_byte(block: &Value) -> bool {
    block.items().contains(&Value::Int(ON_THE_HEAP.into()))
}

/// Whether a C string runs on into the room after it.
pub fn lacks_terminator(value: &Value) -> bool {
    matches!(value, Value::Text(bytes) if bytes.ends_with(&[ON_THE_HEAP; 4]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unset_double_or_float_is_not_taken_for_zero() {
        let list = |number: f64| Value::List(vec![Value::Real(1.0.into()), Value::Real(number.into())]);
        assert!(has_unset_real(&list(f64::from_ne_bytes([ON_THE_HEAP; 8]))));
        assert!(has_unset_real(&list(f32::from_ne_bytes([ON_THE_HEAP; 4]).into())));
        assert!(!has_unset_real(&list(-1e-127)));
    }
}
