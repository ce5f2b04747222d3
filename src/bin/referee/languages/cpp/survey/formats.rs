//! Makes inputs for an `operator>>` in the form that its `operator<<` prints, such as `3/4` or `(3, 4)`.

use crate::source::lexer::{self, Kind};

/// The last two may pass for dates.
const NUMBERS: [[i32; 3]; 9] =
    [[1, 2, 3], [6, 8, 10], [-3, 4, 5], [3, -4, 1], [0, 5, 1], [7, 1, 2], [1, 0, 2], [12, 7, 2000], [2000, 1, 2]];
const MANIPULATORS: [&str; 8] = ["setw", "setfill", "setprecision", "fixed", "left", "right", "endl", "flush"];

/// What some code prints, in order: each literal's text, or nothing for a value.
fn parts(code: &str) -> Vec<Option<&str>> {
    let tokens = lexer::code(code);
    let mut parts = Vec::new();
    for (index, token) in tokens.iter().enumerate().skip(2) {
        let is_printed = tokens[index - 2].text == "<" && tokens[index - 1].text == "<";
        let name = if token.text == "std" { tokens.get(index + 2).map_or("", |it| it.text) } else { token.text };
        if is_printed && !MANIPULATORS.contains(&name) {
            parts.push(token.text.get(1..token.text.len() - 1).filter(|_| token.kind == Kind::Quoted));
        }
    }
    parts
}

/// There are none unless `reading` takes single characters, and `printing` puts some between its values.
pub fn inputs(reading: &str, printing: &str) -> Vec<String> {
    let takes_characters = lexer::words(reading).iter().any(|word| ["char", "ignore", "get", "peek"].contains(word));
    let parts = parts(printing);
    if !takes_characters || !parts.iter().flatten().any(|text| text.contains(|it: char| it.is_ascii_punctuation())) {
        return Vec::new();
    }
    let input = |numbers: [i32; 3]| {
        let mut numbers = numbers.into_iter().cycle();
        let spell = |part: &Option<&str>| match part {
            Some(text) => text.replace("\\n", ""),
            None => numbers.next().unwrap_or_default().to_string(),
        };
        parts.iter().map(spell).collect::<String>() + "\n"
    };
    NUMBERS.map(input).into()
}

#[cfg(test)]
mod tests {
    use super::inputs;

    #[test]
    fn an_input_has_the_printed_form_only_if_its_marks_are_read() {
        let point = r#"{ return out << "(" << std::setw(2) << p.x << ", " << p.y << ')' << std::endl; }"#;
        assert_eq!(inputs("{ char mark; }", point)[..2], ["(1, 2)\n", "(6, 8)\n"]);
        assert_eq!(inputs("{ in.ignore(); }", "{ out << top; if (bottom != 1) out << '/' << bottom; }")[2], "-3/4\n");
        assert!(inputs("{ return in >> p.x >> p.y; }", point).is_empty());
        assert!(inputs("{ char grade; }", "{ out << mark << ' ' << grade; }").is_empty());
    }
}
