//! Chooses the arguments to try: plain values, then the solution's own literals and their neighbours.

use pieces::Random;
use toml::Value as Literal;

use super::{noughts, promises};
use crate::assignment::Types;
use crate::languages::cpp::syntax::Sources;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::outline::Outline;
use crate::model::{Type, Width};

/// A struct that points to its own kind is followed this far.
const DEEPEST: usize = 4;
const MOST_VALUES: usize = 40;
/// Larger numbers would overflow a solution's arithmetic, or make it allocate a great deal.
const LARGEST: f64 = 1e6;
/// The plain values go past this anyway.
const SMALL_MODULUS: f64 = 12.0;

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
pub fn evaluate(written: &str, r#type: &Type, types: &Types, outline: &Outline, sources: &Sources) -> Option<Literal> {
    let written = written.trim().strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(written).trim();
    let name = written.rsplit("::").next()?;
    let constants = outline.variables.iter().filter(|it| it.is_const && it.name.rsplit("::").next() == Some(name));
    let mut initialisers = constants.filter_map(|found| sources[&found.place.file].get(found.initialiser.clone()?));
    if let Some(text) = initialisers.find(|text| *text != written) {
        return evaluate(text, r#type, types, &Outline::default(), sources);
    }
    let literal = match r#type {
        Type::Optional(_) | Type::Pointer(_) if matches!(name, "" | "nullptr" | "nullopt" | "NULL") => null(),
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

pub fn null() -> Literal {
    Literal::Table(toml::Table::new())
}

pub fn distinct(literals: impl IntoIterator<Item = Literal>) -> Vec<Literal> {
    let mut kept = Vec::new();
    for literal in literals {
        if kept.len() < MOST_VALUES && !kept.contains(&literal) {
            kept.push(literal);
        }
    }
    kept
}

/// Short lists of `items`: empty, sorted, unsorted and with repeats. The last holds them all.
fn lists(items: &[Literal]) -> Vec<Vec<Literal>> {
    let places: [&[usize]; 14] = [
        &[0],
        &[0, 1],
        &[],
        &[1, 0],
        &[0, 1, 2],
        &[2, 0, 1],
        &[0, 0],
        &[3],
        &[5, 3, 1, 3, 6],
        &[5, 5, 2],
        &[2, 1, 0],
        &[3, 0, 1, 2, 4],
        &[0, 1, 1, 2, 4, 6],
        &[0, 1, 0],
    ];
    let list =
        |places: &[usize]| places.iter().filter_map(|place| items.get(place % items.len().max(1))).cloned().collect();
    let is_negative =
        |it: &&Literal| it.as_integer().is_some_and(|it| it < 0) || it.as_float().is_some_and(|it| it < 0.0);
    // They show a search for the largest that starts from 0.
    let negatives: Vec<_> = items.iter().filter(is_negative).take(3).cloned().collect();
    let reversed = negatives.iter().rev().cloned().collect();
    places.into_iter().map(list).chain([negatives, reversed, items.iter().take(12).cloned().collect()]).collect()
}

/// The structs that share no field with an earlier one. Without such lists, nearly every sort would meet a tie.
fn unlike(items: &[Literal]) -> Vec<Literal> {
    let mut kept: Vec<&Vec<Literal>> = Vec::new();
    for fields in items.iter().filter_map(Literal::as_array) {
        if kept.iter().all(|other| other.iter().zip(fields).all(|(one, other)| one != other || one.is_bool())) {
            kept.push(fields);
        }
    }
    kept.into_iter().cloned().map(Literal::Array).collect()
}

/// The structs whose first field no earlier one has.
fn with_unique_keys(items: &[Literal]) -> Vec<Literal> {
    let is_first = |(place, item): &(usize, &Literal)| items[..*place].iter().all(|other| other.get(0) != item.get(0));
    items.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect()
}

/// Arrays of `items`: the plainest, and then ones whose cells all differ, in several orders.
fn arrays(items: &[Literal], length: usize) -> Vec<Literal> {
    let array = |round: usize| {
        let step = if round == 0 { 0 } else { [1, 3, 2, 5][round % 4] };
        let cells = (0..length).filter_map(|place| items.get((round + place * step) % items.len().clamp(1, 13)));
        Literal::Array(cells.cloned().collect())
    };
    (0..MOST_VALUES / 2).map(array).chain(rows(&vec![items.to_vec(); length])).filter(|_| !items.is_empty()).collect()
}

/// Rows with one value from each column: the plainest, each column varied alone, and then all varied together.
fn rows(columns: &[Vec<Literal>]) -> Vec<Literal> {
    let row = |place_in: &dyn Fn(usize) -> usize| {
        let cells = columns.iter().enumerate().map(|(column, values)| values[place_in(column) % values.len()].clone());
        Literal::Array(cells.collect())
    };
    if columns.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut rows = vec![row(&|_| 0)];
    for round in 1..MOST_VALUES {
        if round < 4 {
            rows.extend((0..columns.len()).map(|varied| row(&|column| if column == varied { round } else { 0 })));
        }
        rows.push(row(&|column| round + column * (1 + round / 8)));
    }
    rows
}

#[derive(Default)]
pub struct Literals {
    numbers: Vec<f64>,
    texts: Vec<String>,
    characters: Vec<u8>,
    /// Those of the characters that are stored or compared, each once.
    pieces: Vec<u8>,
    /// The numbers at which the solution wraps round.
    moduli: Vec<i64>,
    files: Vec<String>,
    speaks_of_whitespace: bool,
    has_unique_keys: bool,
}

impl Literals {
    pub fn of(sources: &Sources) -> Self {
        let mut found = Self {
            speaks_of_whitespace: sources.values().any(|it| it.contains("whitespace") || it.contains("white space")),
            has_unique_keys: sources.values().any(|source| promises::has_unique_keys(source)),
            ..Self::default()
        };
        for tokens in sources.values().map(|source| lexer::code(source)) {
            for (index, token) in tokens.iter().enumerate() {
                let before = |back: usize| index.checked_sub(back).map_or("", |at| tokens[at].text);
                // Text that is printed or thrown is no argument.
                let is_printed = before(1) == "<" && before(2) == "<" || before(2) == "putchar";
                let is_thrown = (2..6).any(|back| before(back) == "throw");
                match (token.kind, unescaped(token.text)) {
                    (Kind::Number, _) => {
                        let size = number(token.text)
                            .and_then(|number| number.as_float().or(number.as_integer().map(|whole| whole as f64)));
                        found.moduli.extend(
                            size.filter(|it| before(1) == "%" && *it > SMALL_MODULUS && *it <= LARGEST)
                                .map(|it| it as i64),
                        );
                        found.numbers.extend(
                            size.into_iter()
                                .flat_map(|size| [size].into_iter().chain((before(1) == "-").then_some(-size))),
                        );
                    }
                    (Kind::Quoted, Some(text)) if token.text.starts_with('\'') => {
                        found.characters.extend(text.bytes().take(1));
                        let is_new = |byte: &u8| (b' '..=b'~').contains(byte) && !found.pieces.contains(byte);
                        found.pieces.extend(text.bytes().next().filter(|byte| is_new(byte) && !is_printed));
                    }
                    (Kind::Quoted, Some(text)) if !is_printed && !is_thrown => found.texts.push(text),
                    _ => {}
                }
            }
        }
        found.numbers.retain(|number| number.abs() <= LARGEST);
        found
    }

    /// The names of provided files are tried before the solution's other texts.
    pub fn with_file_names<'a>(mut self, names: impl Iterator<Item = &'a String>) -> Self {
        self.files = names.cloned().collect();
        self.texts.splice(0..0, self.files.clone());
        self
    }

    /// A reader is not given what a writer made, since random fields need not be fit for the file's format.
    pub fn file_names(&self, is_written: bool) -> Vec<String> {
        let others: &[&str] =
            if is_written { &["out.txt", "other.txt", "no/such/folder.txt"] } else { &["missing.txt"] };
        self.files.iter().filter(|_| !is_written).cloned().chain(others.iter().map(|&name| name.to_owned())).collect()
    }

    /// What the cells of a grid may hold. Characters are the solution's own, if it names several.
    pub fn cells(&self, r#type: &Type, types: &Types) -> Vec<Literal> {
        if *r#type == Type::Char && self.pieces.len() > 1 {
            return self.pieces.iter().map(|&piece| Literal::String(char::from(piece).to_string())).collect();
        }
        self.values(r#type, types)
    }

    /// There are none unless the solution's characters are those of noughts and crosses.
    pub fn games(&self) -> Option<Vec<Literal>> {
        let blank = *self.pieces.iter().find(|piece| b" .-_".contains(piece)).unwrap_or(&b' ');
        let marks = [blank, b'X', b'O'].map(|mark| Literal::String(char::from(mark).to_string()));
        let row = |cells: &[usize]| Literal::Array(cells.iter().map(|&cell| marks[cell].clone()).collect());
        let boards = noughts::boards().into_iter().map(|board| Literal::Array(board.chunks(3).map(row).collect()));
        (self.pieces.contains(&b'X') && self.pieces.contains(&b'O')).then(|| boards.collect())
    }

    /// Texts to read from a stream: numbers, counted lists and words, then the solution's own values.
    pub fn inputs(&self) -> Vec<Literal> {
        let plain =
            ["1", "2 3", "3\n1 2 3", "a", "two words", "4\n7\n-1\n0", "2.5", "a 1\nb 2", "5 9 2 7 4 6 0 -1", ""];
        let numbers =
            self.numbers.iter().flat_map(|number| [0.0, -1.0, 1.0].map(|step| format!("{} 1", number + step)));
        let characters =
            self.characters.iter().filter(|it| it.is_ascii_graphic()).map(|&it| char::from(it).to_string());
        let all = plain.map(str::to_owned).into_iter().chain(numbers).chain(characters).chain(self.texts.clone());
        distinct(all.map(|text| Literal::String(text + "\n")))
    }

    /// Long enough to go past any small number in the solution, which may be a capacity.
    pub fn longest_run(&self) -> i64 {
        self.numbers
            .iter()
            .filter(|number| number.fract() == 0.0 && **number <= 300.0)
            .map(|number| *number as i64 + 2)
            .fold(20, i64::max)
    }

    fn scalars(&self, scalar: &Type, types: &Types) -> Vec<Literal> {
        let whole = self
            .numbers
            .iter()
            .filter(|number| number.fract() == 0.0)
            .flat_map(|&number| [0, -1, 1].map(|step| number as i64 + step));
        let text = |text: &str| Literal::String(text.to_owned());
        match scalar {
            Type::Int(width) => {
                let all = [1, 2, 3, 0, 4, -1, 5, 7]
                    .into_iter()
                    .chain(self.moduli.iter().map(|modulus| -modulus - 1))
                    .chain(whole)
                    .chain([-2, 10, 12, 100])
                    .chain((*width == Width::Long).then_some(-1000));
                all.filter(|number| *width != Width::Unsigned || *number >= 0).map(Literal::Integer).collect()
            }
            Type::Real => {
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
            Type::Bool => vec![false.into(), true.into()],
            Type::Char => {
                let near = self.characters.iter().flat_map(|&byte| [byte, byte.wrapping_sub(1), byte.wrapping_add(1)]);
                b"abA0 zZ9-"
                    .iter()
                    .copied()
                    .chain(near)
                    .filter(|byte| (1..127).contains(byte))
                    .map(|byte| text(&char::from(byte).to_string()))
                    .collect()
            }
            Type::Text => {
                let near = self.texts.iter().flat_map(|own| [own.clone(), own.to_uppercase(), format!("{own}x")]);
                let with_characters = self
                    .characters
                    .iter()
                    .filter(|byte| (1..127).contains(*byte))
                    .map(|&byte| format!("a{}b", char::from(byte)));
                let plain =
                    ["a", "b", "abc", "", "Abc", "two words", "42", "abd", " a ", "a text that is longer than most"]
                        .map(str::to_owned);
                let spaced = ["a\tb", "a  b\nc\n"].map(str::to_owned).into_iter().filter(|_| self.speaks_of_whitespace);
                plain.into_iter().chain(spaced).chain(near).chain(with_characters).map(Literal::String).collect()
            }
            Type::Enum(id) => types.enums[*id].values.iter().map(|name| text(name)).collect(),
            _ => Vec::new(),
        }
    }

    /// Boards of the solution's own characters: of one alone, of two, and of all.
    fn boards(&self, height: usize, width: usize) -> Vec<Literal> {
        let mut random = Random::new(1);
        let mut boards = Vec::new();
        for round in 0..MOST_VALUES {
            let mut pieces = self.pieces.clone();
            pieces.rotate_left(round % self.pieces.len());
            pieces.truncate(if round < pieces.len() { 1 } else { 2 + round % 2 * pieces.len() });
            let mut cell = |_| Literal::String(char::from(pieces[random.below(pieces.len())]).to_string());
            let rows = (0..height).map(|_| Literal::Array((0..width).map(&mut cell).collect()));
            boards.push(Literal::Array(rows.collect()));
        }
        boards
    }

    /// The plainest first.
    pub fn values(&self, r#type: &Type, types: &Types) -> Vec<Literal> {
        let is_three_by_three = *r#type == Type::Array(Type::Array(Type::Char.into(), 3).into(), 3);
        let games = if is_three_by_three { self.games() } else { None };
        games.unwrap_or_else(|| self.values_within(r#type, types, DEEPEST))
    }

    fn values_within(&self, r#type: &Type, types: &Types, depth: usize) -> Vec<Literal> {
        let of = |inner: &Type| self.values_within(inner, types, depth);
        distinct(match r#type {
            Type::List(item) => {
                let items = of(item);
                let mut all = lists(&items);
                if matches!(**item, Type::Record(_) | Type::Tuple(_)) {
                    all.extend(lists(&unlike(&items)));
                }
                if self.has_unique_keys && matches!(**item, Type::Record(_)) {
                    all = all.into_iter().map(|list| with_unique_keys(&list)).collect();
                }
                all.into_iter().map(Literal::Array).collect()
            }
            Type::Set(item) => lists(&of(item)).into_iter().map(|list| Literal::Array(distinct(list))).collect(),
            Type::Map(key, value) => {
                let values = of(value);
                let pair = |(key, value): (Literal, &Literal)| Literal::Array(vec![key, value.clone()]);
                let map = |(skipped, keys)| {
                    distinct(keys).into_iter().zip(values.iter().cycle().skip(skipped)).map(pair).collect()
                };
                lists(&of(key)).into_iter().enumerate().map(|keys| Literal::Array(map(keys))).collect()
            }
            Type::Array(row, height) if r#type.is_board() && self.pieces.len() > 1 => {
                let Type::Array(_, width) = **row else { return Vec::new() };
                self.boards(*height, width)
            }
            Type::Array(item, length) => arrays(&of(item), *length),
            Type::Tuple(parts) => rows(&parts.iter().map(of).collect::<Vec<_>>()),
            Type::Record(_) => rows(&types.parts(r#type).iter().map(of).collect::<Vec<_>>()),
            Type::Pointer(inner) if matches!(**inner, Type::Record(_)) => {
                let deeper = depth.checked_sub(1).map(|depth| self.values_within(inner, types, depth));
                [null()].into_iter().chain(deeper.into_iter().flatten()).collect()
            }
            Type::Pointer(inner) => of(inner),
            Type::Optional(inner) => [null()].into_iter().chain(of(inner)).collect(),
            scalar => self.scalars(scalar, types),
        })
    }
}
