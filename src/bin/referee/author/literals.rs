//! Chooses the arguments to try: plain values, then the solution's own literals and their neighbours.

use toml::Value as Literal;

use crate::assignment::{Scalar, Shape, Types};
use crate::languages::cpp::syntax::Sources;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::outline::Outline;

const MOST_VALUES: usize = 40;
/// Larger numbers would overflow a solution's arithmetic, or make it allocate a great deal.
const LARGEST: f64 = 1e6;

fn unescaped(quoted: &str) -> Option<String> {
    let (mut text, mut symbols) = (String::new(), quoted.get(1..quoted.len().checked_sub(1)?)?.chars());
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
    integer.map(Literal::Integer).or_else(|| {
        digits
            .trim_end_matches(['f', 'F', 'l', 'L'])
            .parse()
            .ok()
            .filter(|real: &f64| real.is_finite())
            .map(Literal::Float)
    })
}

/// The value of a default argument or an initialiser, if it is a literal or the name of a constant that is one.
pub fn evaluate(written: &str, shape: Shape, types: &Types, outline: &Outline, sources: &Sources) -> Option<Literal> {
    let written = written.trim().strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(written).trim();
    let name = written.rsplit("::").next()?;
    let constant =
        outline.variables.iter().filter(|found| found.is_const && found.name.rsplit("::").next() == Some(name));
    let literal = match (
        constant
            .filter_map(|found| sources[&found.place.file].get(found.initialiser.clone()?))
            .find(|text| *text != written),
        shape.scalar,
    ) {
        (Some(text), _) => return evaluate(text, shape, types, &Outline::default(), sources),
        _ if shape.is_list => Some(Literal::Array(Vec::new())).filter(|_| written.is_empty())?,
        (_, Scalar::Enum(_)) => Literal::String(name.to_owned()),
        (_, Scalar::Text) if written.is_empty() => Literal::String(String::new()),
        (_, Scalar::Text | Scalar::Char) => {
            Literal::String(unescaped(Some(written).filter(|text| text.starts_with(['"', '\'']))?)?)
        }
        (_, Scalar::Bool) => Literal::Boolean(written.parse().ok()?),
        _ => number(if written.is_empty() { "0" } else { written })?,
    };
    types.value(&literal, shape).is_ok().then_some(literal)
}

#[derive(Default)]
pub struct Literals {
    numbers: Vec<f64>,
    texts: Vec<String>,
    characters: Vec<u8>,
}

impl Literals {
    pub fn of(sources: &Sources) -> Self {
        let mut found = Self::default();
        for tokens in sources.values().map(|source| lexer::code(source)) {
            for (index, token) in tokens.iter().enumerate() {
                let before = |back: usize| index.checked_sub(back).map_or("", |at| tokens[at].text);
                // Text that is printed or thrown is no argument.
                let is_message = before(1) == "<" && before(2) == "<" || (2..6).any(|back| before(back) == "throw");
                match (token.kind, unescaped(token.text)) {
                    (Kind::Number, _) => {
                        let size = number(token.text)
                            .and_then(|number| number.as_float().or(number.as_integer().map(|whole| whole as f64)));
                        found.numbers.extend(
                            size.into_iter()
                                .flat_map(|size| [size].into_iter().chain((before(1) == "-").then_some(-size))),
                        );
                    }
                    (Kind::Quoted, Some(text)) if token.text.starts_with('\'') => {
                        found.characters.extend(text.bytes().take(1))
                    }
                    (Kind::Quoted, Some(text)) if !is_message => found.texts.push(text),
                    _ => {}
                }
            }
        }
        found.numbers.retain(|number| number.abs() <= LARGEST);
        found
    }

    /// Long enough to go past any small number in the solution, which may be a capacity.
    pub fn longest_run(&self) -> i64 {
        self.numbers
            .iter()
            .filter(|number| number.fract() == 0.0 && **number <= 300.0)
            .map(|number| *number as i64 + 2)
            .fold(20, i64::max)
    }

    fn scalars(&self, scalar: Scalar, types: &Types) -> Vec<Literal> {
        let whole = self
            .numbers
            .iter()
            .filter(|number| number.fract() == 0.0)
            .flat_map(|&number| [0, -1, 1].map(|step| number as i64 + step));
        let text = |text: &str| Literal::String(text.to_owned());
        match scalar {
            Scalar::Int | Scalar::Long | Scalar::Unsigned => {
                let all = [1, 2, 3, 0, 4, -1, 5, 7]
                    .into_iter()
                    .chain(whole)
                    .chain([-2, 10, 12, 100])
                    .chain((scalar == Scalar::Long).then_some(-1000));
                all.filter(|number| scalar != Scalar::Unsigned || *number >= 0).map(Literal::Integer).collect()
            }
            Scalar::Real => {
                let near = self
                    .numbers
                    .iter()
                    .flat_map(|number| [0.0, -0.25, 0.25].map(|step| ((number + step) * 1e6).round() / 1e6));
                [1.0, 2.0, 0.5, 0.0, 10.0, -1.0, 2.5, 100.0]
                    .into_iter()
                    .chain(near)
                    .chain([-2.5, 1000.0])
                    .map(Literal::Float)
                    .collect()
            }
            Scalar::Bool => vec![false.into(), true.into()],
            Scalar::Char => {
                let near = self.characters.iter().flat_map(|&byte| [byte, byte.wrapping_sub(1), byte.wrapping_add(1)]);
                b"abA0 zZ9-"
                    .iter()
                    .copied()
                    .chain(near)
                    .filter(|byte| (1..127).contains(byte))
                    .map(|byte| text(&char::from(byte).to_string()))
                    .collect()
            }
            Scalar::Text => {
                let near = self.texts.iter().flat_map(|own| [own.clone(), own.to_uppercase(), format!("{own}x")]);
                let with_characters = self
                    .characters
                    .iter()
                    .filter(|byte| (1..127).contains(*byte))
                    .map(|&byte| format!("a{}b", char::from(byte)));
                let plain =
                    ["a", "b", "abc", "", "Abc", "two words", "42", "abd", " a ", "a text that is longer than most"]
                        .map(str::to_owned);
                plain.into_iter().chain(near).chain(with_characters).map(Literal::String).collect()
            }
            Scalar::Enum(id) => types.enums[id].values.iter().map(|name| text(name)).collect(),
            Scalar::Object(_) => Vec::new(),
        }
    }

    /// The plainest first.
    pub fn values(&self, shape: Shape, types: &Types) -> Vec<Literal> {
        let mut scalars: Vec<Literal> = Vec::new();
        for literal in self.scalars(shape.scalar, types) {
            scalars.extend((scalars.len() < MOST_VALUES && !scalars.contains(&literal)).then_some(literal));
        }
        if !shape.is_list {
            return scalars;
        }
        let places: [&[usize]; 10] =
            [&[0], &[0, 1], &[], &[1, 0], &[0, 1, 2], &[2, 0, 1], &[0, 0], &[3], &[5, 3, 1, 3, 6], &[5, 5, 2]];
        let list = |places: &[usize]| {
            Literal::Array(places.iter().map(|place| scalars[place % scalars.len()].clone()).collect())
        };
        places.into_iter().map(list).chain([Literal::Array(scalars.clone())]).collect()
    }
}
