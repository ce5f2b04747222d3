//! Reads Java's literals.

use tree_sitter::Node;

use crate::model::Value;
use crate::source::tree::children;

fn unescaped(written: &str) -> Option<String> {
    let mut units: Vec<u16> = Vec::new();
    let mut rest = written.chars();
    while let Some(character) = rest.next() {
        let escape = if character == '\\' { rest.next() } else { None };
        match escape {
            None => units.extend(character.encode_utf16(&mut [0; 2]).iter()),
            Some('u') => units.push(u16::from_str_radix(&rest.by_ref().take(4).collect::<String>(), 16).ok()?),
            Some('\n') => {}
            Some(letter) => units.push(b"\n\t\r\x08\x0c \0\\'\""["ntrbfs0\\'\"".find(letter)?].into()),
        }
    }
    String::from_utf16(&units).ok()
}

/// The inside of a text block, without the margin that its lines share.
fn unindented(block: &str) -> String {
    let lines: Vec<&str> = block.split('\n').skip(1).collect();
    let counts = |(place, line): &(usize, &&str)| !line.trim().is_empty() || place + 1 == lines.len();
    let margin = lines.iter().enumerate().filter(counts).map(|(_, line)| line.len() - line.trim_start().len()).min();
    lines
        .iter()
        .map(|line| line.get(margin.unwrap_or(0)..).unwrap_or_default().trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

fn whole(written: &str) -> Option<i128> {
    let digits = written.to_lowercase().replace(['_', 'l'], "");
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        Some(_) if digits.starts_with('0') => (8, digits.as_str()),
        _ => (10, digits.as_str()),
    };
    let number = i128::from_str_radix(digits, radix).ok()?;
    // Other digits than decimal ones give the bits of an `int`.
    Some(if radix == 10 || written.ends_with(['l', 'L']) { number } else { (number as i32).into() })
}

/// The value of a literal, perhaps with a sign. It is `None` for any other expression.
pub fn read(node: Node<'_>, source: &str) -> Option<Value> {
    let written = &source[node.byte_range()];
    let inside = |quote: &str| written.strip_prefix(quote)?.strip_suffix(quote);
    Some(match node.kind() {
        "null_literal" => Value::Null,
        "true" | "false" => Value::Bool(written == "true"),
        "decimal_floating_point_literal" => {
            Value::Real(written.replace('_', "").trim_end_matches(['f', 'F', 'd', 'D']).parse::<f64>().ok()?.into())
        }
        "character_literal" => match unescaped(inside("'")?)?.as_bytes() {
            [byte] => Value::Char(*byte),
            bytes => Value::Text(bytes.to_vec()),
        },
        "string_literal" => {
            Value::text(&unescaped(&inside("\"\"\"").map(unindented).or(inside("\"").map(str::to_owned))?)?)
        }
        "unary_expression" if written.starts_with('-') => {
            match read(children(node).pop().filter(|it| it.kind() != node.kind())?, source)? {
                Value::Int(number) => Value::Int(-number),
                Value::Real(real) => Value::Real((-f64::from(real)).into()),
                _ => return None,
            }
        }
        kind if kind.ends_with("integer_literal") => Value::Int(whole(written)?),
        _ => return None,
    })
}
