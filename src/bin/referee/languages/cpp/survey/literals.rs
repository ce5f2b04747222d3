//! Reads the literals of a solution: its default arguments, and the constants near which arguments are tried.

use toml::Value as Literal;

use crate::languages::cpp::assignment::{Types, last_part};
use crate::languages::cpp::syntax::outline::Outline;
use crate::model::{Constants, Type};
use crate::source::Sources;
use crate::source::lexer::{self, Kind};

/// Larger numbers would overflow a solution's arithmetic, or make it allocate a great deal.
const LARGEST: f64 = 1e6;
const LARGEST_CAPACITY: f64 = 300.0;
const SHORTEST_RUN: u64 = 20;
const MOST_INPUTS: usize = 40;

fn unescaped(quoted: &str) -> Option<String> {
    let mut text = String::new();
    let mut symbols = quoted.get(1..quoted.len().checked_sub(1)?)?.chars();
    while let Some(symbol) = symbols.next() {
        text.push(match (symbol, if symbol == '\\' { symbols.next() } else { None }) {
            (_, Some('n')) => '\n',
            (_, Some('t')) => '\t',
            (_, Some(plain @ ('\\' | '"' | '\''))) | (plain, None) => plain,
            _ => return None,
        });
    }
    Some(text)
}

fn number(written: &str) -> Option<Literal> {
    let digits = written.replace(['\'', ' '], "");
    let integer = match digits.strip_prefix("0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal.trim_end_matches(['u', 'U', 'l', 'L']), 16).ok(),
        None => digits.trim_end_matches(['u', 'U', 'l', 'L']).parse().ok(),
    };
    let real = digits.trim_end_matches(['f', 'F', 'l', 'L']).parse().ok().filter(|real: &f64| real.is_finite());
    integer.map(Literal::Integer).or(real.map(Literal::Float))
}

/// The value of a default argument or an initialiser, if it is a literal or the name of a constant that is one.
pub fn evaluate(written: &str, r#type: &Type, types: &Types, outline: &Outline, sources: &Sources) -> Option<Literal> {
    let written = written.trim().strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(written).trim();
    let name = last_part(written);
    let constants = outline.variables.iter().filter(|it| it.is_const && last_part(&it.name) == name);
    let mut initialisers = constants.filter_map(|found| sources[&found.place.file].get(found.initialiser.clone()?));
    if let Some(text) = initialisers.find(|text| *text != written) {
        return evaluate(text, r#type, types, &Outline::default(), sources);
    }
    let literal = match r#type {
        Type::Optional(_) | Type::Pointer(_) if matches!(name, "" | "nullptr" | "nullopt" | "NULL") => {
            Literal::Table(toml::Table::new())
        }
        Type::Enum(_) => Literal::String(name.to_owned()),
        Type::Text if written.is_empty() => Literal::String(String::new()),
        Type::Text | Type::Char if written.starts_with(['"', '\'']) => Literal::String(unescaped(written)?),
        Type::Bool => Literal::Boolean(written.parse().ok()?),
        Type::Int(_) | Type::Real => number(if written.is_empty() { "0" } else { written })?,
        _ if written.is_empty() => Literal::Array(Vec::new()),
        _ => return None,
    };
    types.value(&literal, r#type).is_ok().then_some(literal)
}

pub fn constants(code: &str) -> Constants {
    let mut found = Constants::default();
    let tokens = lexer::code(code);
    for (index, token) in tokens.iter().enumerate() {
        let before = |back: usize| index.checked_sub(back).map_or("", |at| tokens[at].text);
        // Text that is printed, thrown or returned is no argument.
        let is_printed = before(1) == "<" && before(2) == "<" || ["putchar", "printf", "puts"].contains(&before(2));
        let is_message = is_printed || before(1) == "return" || (2..6).any(|back| before(back) == "throw");
        match token.kind {
            Kind::Number => {
                let size =
                    number(token.text).and_then(|it| it.as_float().or(it.as_integer().map(|whole| whole as f64)));
                for size in size.into_iter().filter(|size| *size <= LARGEST) {
                    found.numbers.extend([size].into_iter().chain((before(1) == "-").then_some(-size)));
                }
            }
            Kind::Quoted if !is_message => found.texts.extend(unescaped(token.text).filter(|text| !text.is_empty())),
            _ => {}
        }
    }
    found.add_radixes(&tokens.iter().map(|token| token.text).collect::<Vec<_>>());
    found
}

/// Texts to read from a stream: numbers, counted lists and words, then the solution's own values.
pub fn inputs(constants: &Constants) -> Vec<String> {
    let plain = ["1", "2 3", "3\n1 2 3", "a", "two words", "4\n7\n-1\n0", "2.5", "a 1\nb 2", "5 9 2 7 4 6 0 -1", ""];
    let numbers =
        constants.numbers.iter().flat_map(|number| [0.0, -1.0, 1.0].map(|step| format!("{} 1", number + step)));
    let mut inputs = Vec::new();
    for text in
        plain.map(str::to_owned).into_iter().chain(numbers).chain(constants.texts.clone()).map(|text| text + "\n")
    {
        if inputs.len() < MOST_INPUTS && !inputs.contains(&text) {
            inputs.push(text);
        }
    }
    inputs
}

/// Long enough to go past any small number in the solution, which may be a capacity.
pub fn longest_run(constants: &Constants) -> u64 {
    let capacities = constants.numbers.iter().filter(|number| number.fract() == 0.0 && **number <= LARGEST_CAPACITY);
    capacities.map(|number| *number as u64 + 2).fold(SHORTEST_RUN, u64::max)
}
