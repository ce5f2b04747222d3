//! What the examples and the solution say of a text, and texts like them.

use std::collections::BTreeSet;

use pieces::Random;

use super::sequence;
use crate::model::{Constants, TraitKind, Value};

const LONGEST_CONSTANT: usize = 64;
/// A number in a text is ordinary up to this, whatever the examples have in its place.
const SMALL_FIELD: u64 = 12;
const CLASSES: [(TraitKind, &str); 5] = [
    (TraitKind::SmallLetter, "abcez"),
    (TraitKind::Capital, "ABEZ"),
    (TraitKind::Digit, "0179"),
    (TraitKind::Space, " "),
    (TraitKind::Punctuation, ".,!-"),
];

pub struct Text {
    pub is_char: bool,
    samples: Vec<String>,
    constants: Vec<String>,
    numbers: Vec<u64>,
    /// Those of the examples and of the constants.
    characters: Vec<char>,
    /// The length that all the examples share, where that can hardly be chance.
    pub length: Option<usize>,
    /// Most examples are made of numbers and marks, as a date is.
    pub has_pattern: bool,
}

pub fn class_of(character: char) -> TraitKind {
    match character {
        _ if character.is_uppercase() => TraitKind::Capital,
        _ if character.is_alphabetic() => TraitKind::SmallLetter,
        _ if character.is_numeric() => TraitKind::Digit,
        _ if character.is_whitespace() => TraitKind::Space,
        _ => TraitKind::Punctuation,
    }
}

/// Its runs of digits, its runs of letters, and each other character.
fn fields(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let is_one_run =
        |a: &char, b: &char| a.is_ascii_digit() && b.is_ascii_digit() || a.is_alphabetic() && b.is_alphabetic();
    characters.chunk_by(is_one_run).map(String::from_iter).collect()
}

/// As `9:9 a` for `10:30 PM`.
fn pattern(text: &str) -> String {
    let symbol = |first: char| {
        if first.is_ascii_digit() {
            '9'
        } else if first.is_alphabetic() {
            'a'
        } else {
            first
        }
    };
    fields(text).iter().filter_map(|field| field.chars().next()).map(symbol).collect()
}

fn is_formatted(text: &str) -> bool {
    let pattern = pattern(text);
    pattern.matches('9').count() > 1 && pattern.contains(|it| it != '9' && it != 'a') || pattern == "9 a"
}

impl Text {
    pub fn new(is_char: bool, samples: &[&Value], constants: &Constants) -> Self {
        let samples: BTreeSet<String> = samples.iter().filter_map(|it| it.characters()).collect();
        let samples: Vec<String> = samples.into_iter().collect();
        let is_usable = |text: &&String| (1..=LONGEST_CONSTANT).contains(&text.len()) && !text.contains(['\0', '\\']);
        let texts: Vec<String> = constants.texts.iter().filter(is_usable).cloned().collect();
        let in_texts = constants.texts.iter().flat_map(|text| fields(text)).filter_map(|field| field.parse().ok());
        let numbers =
            constants.numbers.iter().filter(|it| (0.0..1e4).contains(*it)).map(|it| *it as u64).chain(in_texts);
        let characters: BTreeSet<char> = samples.iter().chain(&texts).flat_map(|text| text.chars()).collect();
        let lengths: BTreeSet<usize> = samples.iter().map(|sample| sample.chars().count()).collect();
        let has_pattern =
            !samples.is_empty() && 2 * samples.iter().filter(|it| is_formatted(it)).count() >= samples.len();
        let length =
            lengths.first().copied().filter(|length| lengths.len() == 1 && (*length == 1 || samples.len() > 2));
        Self {
            is_char,
            length: length.filter(|length| *length > 0 && !has_pattern && !is_char),
            has_pattern,
            numbers: numbers.collect(),
            characters: characters.into_iter().filter(|it| !is_char || it.is_ascii()).collect(),
            constants: texts,
            samples,
        }
    }

    pub fn holds(&self, value: &Value) -> bool {
        matches!((value, self.is_char), (Value::Char(_), true) | (Value::Text(_), false))
    }

    /// Without examples, small letters are what a text is taken to hold.
    pub fn kinds(&self) -> Vec<TraitKind> {
        let has_letters =
            self.samples.iter().all(String::is_empty) || self.samples.concat().contains(char::is_alphabetic);
        let mut kinds: Vec<_> = CLASSES.iter().map(|(kind, _)| *kind).collect();
        kinds.retain(|kind| *kind != TraitKind::SmallLetter || !has_letters || self.is_all_capitals());
        if self.has_pattern {
            kinds = vec![TraitKind::OtherPattern, TraitKind::OutOfRange, TraitKind::Zero, TraitKind::Signed];
        } else if !self.is_char {
            kinds.push(TraitKind::LooseSpace);
        }
        kinds.extend(self.length.map(|_| TraitKind::OtherLength));
        kinds.extend((!self.is_char).then_some(TraitKind::Empty));
        kinds
    }

    fn is_all_capitals(&self) -> bool {
        let all = self.samples.concat();
        all.contains(char::is_uppercase) && !all.contains(char::is_lowercase)
    }

    /// What the examples of one pattern have in one of its places.
    fn fields_at(&self, own: &str, place: usize) -> Vec<String> {
        self.samples.iter().filter(|it| pattern(it) == own).map(|it| fields(it).swap_remove(place)).collect()
    }

    pub fn traits(&self, value: &Value, found: &mut dyn FnMut(TraitKind)) {
        let text = value.characters().unwrap_or_default();
        if text.is_empty() {
            return found(TraitKind::Empty);
        }
        if self.has_pattern {
            // A parser of numbers takes a plus that a pattern would refuse, and a handout seldom says which is right.
            let unsigned = text.strip_prefix('+').filter(|_| !self.samples.iter().any(|it| it.starts_with('+')));
            unsigned.inspect(|_| found(TraitKind::Signed));
            return self.traits_of_fields(unsigned.unwrap_or(&text), found);
        }
        text.chars().map(class_of).for_each(&mut *found);
        if text.trim() != text || text.contains("  ") {
            found(TraitKind::LooseSpace);
        }
        if self.length.is_some_and(|length| length != text.chars().count()) {
            found(TraitKind::OtherLength);
        }
    }

    fn traits_of_fields(&self, text: &str, found: &mut dyn FnMut(TraitKind)) {
        let own = pattern(text);
        for (place, field) in fields(text).iter().enumerate() {
            let known = self.fields_at(&own, place);
            let largest = known.iter().filter_map(|it| it.parse().ok()).fold(SMALL_FIELD, u64::max);
            let has_one_width = known.iter().all(|it| it.len() == known[0].len() && it.len() > 1);
            match field.parse::<u64>() {
                _ if known.is_empty() => found(TraitKind::OtherPattern),
                Ok(_) if has_one_width && field.len() < known[0].len() => found(TraitKind::OtherPattern),
                Ok(_) if field.len() > 1 && field.starts_with('0') && known.iter().all(|it| it.len() < field.len()) => {
                    found(TraitKind::OtherPattern)
                }
                Ok(0) => found(TraitKind::Zero),
                Ok(number) if number > largest => found(TraitKind::OutOfRange),
                Err(_) if !known.contains(field) && !self.is_named(field) => found(TraitKind::OtherPattern),
                _ => {}
            }
        }
    }

    fn is_named(&self, word: &str) -> bool {
        self.samples.iter().chain(&self.constants).any(|text| fields(text).iter().any(|field| field == word))
    }

    pub fn value(&self, text: &str) -> Value {
        if self.is_char { Value::Char(text.bytes().next().unwrap_or(b'a')) } else { Value::text(text) }
    }

    /// `allows` says which classes of character may be used.
    fn character(&self, allows: &dyn Fn(TraitKind) -> bool, random: &mut Random) -> char {
        let known = self.characters.iter().copied().filter(|it| allows(class_of(*it)));
        let mut choices: Vec<char> = known.collect();
        if choices.is_empty() || random.below(3) == 0 {
            let has_marks = choices.iter().any(|it| class_of(*it) == TraitKind::Punctuation);
            let classes =
                CLASSES.iter().filter(|(kind, _)| allows(*kind) && !(has_marks && *kind == TraitKind::Punctuation));
            choices.extend(classes.flat_map(|(_, members)| members.chars()));
        }
        let chosen = random.pick(&choices).copied().unwrap_or('a');
        // The neighbour of a letter that the solution names shows a comparison that is off by one.
        let beside = char::from((chosen as u8).wrapping_add([1, u8::MAX][random.below(2)]));
        if chosen.is_ascii_alphanumeric() && class_of(beside) == class_of(chosen) && random.below(8) == 0 {
            beside
        } else {
            chosen
        }
    }

    /// The text with one of its numbers or words changed, and its pattern kept.
    fn with_other_field(&self, text: &str, random: &mut Random) -> String {
        let mut parts = fields(text);
        let places: Vec<usize> = (0..parts.len()).filter(|at| parts[*at].starts_with(char::is_alphanumeric)).collect();
        let Some(&place) = random.pick(&places) else { return text.to_owned() };
        let mut known = self.fields_at(&pattern(text), place);
        if let Ok(number) = parts[place].parse::<u64>() {
            let limit = random.pick(&self.numbers).copied().unwrap_or(number);
            let step = random.below(3) as u64;
            let small = random.below(SMALL_FIELD as usize + 1) as u64;
            let new =
                [limit, (limit + step).saturating_sub(1), number.saturating_add(step).saturating_sub(1), small, small]
                    [random.below(5)];
            let is_padded = known.iter().any(|it| it.len() > 1 && it.starts_with('0'))
                || known.iter().all(|it| it.len() == parts[place].len());
            parts[place] = format!("{new:0width$}", width = if is_padded { parts[place].len() } else { 1 });
        } else {
            let words = self.samples.iter().chain(&self.constants).flat_map(|text| fields(text));
            let is_alike = |word: &String| {
                word.len() == parts[place].len()
                    && word.chars().next().map(class_of) == parts[place].chars().next().map(class_of)
            };
            let last = parts[place].chars().last();
            known.extend(words.filter(|word| is_alike(word) && word.chars().last() == last));
            parts[place] = random.pick(&known).unwrap_or(&parts[place]).clone();
        }
        parts.concat()
    }

    /// A text near `base`: with other fields, other words or other characters.
    pub fn varied(&self, base: &str, allows: &dyn Fn(TraitKind) -> bool, random: &mut Random) -> Value {
        if self.is_char || self.length == Some(1) && random.below(4) > 0 {
            return self.value(&self.character(allows, random).to_string());
        }
        if self.has_pattern && base.starts_with(char::is_numeric) && allows(TraitKind::Signed) && random.below(4) == 0 {
            return self.value(&format!("+{base}"));
        }
        if self.has_pattern && (!allows(TraitKind::OtherPattern) || random.below(3) > 0) {
            let changes = 0..=random.below(3);
            return self.value(&changes.fold(base.to_owned(), |text, _| self.with_other_field(&text, random)));
        }
        let separator = ["\n", " ", ","].into_iter().find(|it| base.contains(it));
        let text: String = match (random.below(12), separator) {
            (0, _) => String::new(),
            (1, _) => [base.to_uppercase(), base.to_lowercase()][random.below(2)].clone(),
            (2..=7, Some(separator)) => {
                let known = self.samples.iter().chain(&self.constants).flat_map(|it| it.split(separator));
                // A constant of several words, such as `divided by`, may stand where one word does.
                let phrases = self.constants.iter().map(String::as_str).filter(|it| it.trim().contains(separator));
                let known: Vec<&str> = known.chain(phrases).collect();
                let words: Vec<&str> = base.split(separator).collect();
                sequence::edited(&words, random, &mut |random| random.pick(&known).copied().unwrap_or("a"))
                    .join(separator)
            }
            (2, _) => format!("{base}{}", random.pick(&self.constants).map_or(base, String::as_str)),
            _ => {
                let characters: Vec<char> = base.chars().collect();
                sequence::edited(&characters, random, &mut |random| self.character(allows, random))
                    .into_iter()
                    .collect()
            }
        };
        self.value(&text)
    }

    /// A short text of the examples' own words and of what stands between them. Common words are drawn most.
    fn of_few_words(&self, random: &mut Random) -> Option<String> {
        let all = self.samples.iter().flat_map(|sample| fields(sample));
        let (words, marks): (Vec<String>, Vec<String>) =
            all.partition(|field| field.starts_with(char::is_alphanumeric));
        random.pick(&words).zip(random.pick(&marks))?;
        let chosen = sequence::fresh(2 + random.below(3), random, &mut |random| &words[random.below(words.len())]);
        let mut text = chosen[0].clone();
        for word in &chosen[1..] {
            text += &format!("{}{word}", marks[random.below(marks.len())]);
        }
        Some(text)
    }

    pub fn any(&self, allows: &dyn Fn(TraitKind) -> bool, random: &mut Random) -> Value {
        if !self.has_pattern
            && !self.is_char
            && random.below(5) == 0
            && let Some(text) = self.of_few_words(random)
        {
            return self.value(&text);
        }
        let known = if random.below(4) == 0 && !self.has_pattern { &self.constants } else { &self.samples };
        match random.pick(known).filter(|_| self.has_pattern || random.below(4) > 0) {
            Some(base) if !self.is_char && random.below(4) == 0 => self.value(base),
            Some(base) => self.varied(base, allows, random),
            None if self.is_char => self.varied("", allows, random),
            None => {
                // The solution's numbers may be lengths that it asks about.
                let limit = random
                    .pick(&self.numbers)
                    .map(|it| *it as usize + random.below(3))
                    .filter(|it| (2..40).contains(it));
                let length = limit.filter(|_| random.below(3) == 0).map_or(random.below(7), |limit| limit - 1);
                let length = self.length.filter(|_| random.below(4) > 0).unwrap_or(length);
                let characters = sequence::fresh(length, random, &mut |random| self.character(allows, random));
                self.value(&String::from_iter(characters))
            }
        }
    }

    pub fn simpler(&self, value: &Value) -> Vec<Value> {
        let text = value.characters().unwrap_or_default();
        let mut texts = vec!["a".to_owned(), "b".to_owned()];
        if self.has_pattern {
            let parts = fields(&text);
            for (place, field) in parts.iter().enumerate().filter(|(_, field)| field.parse::<u64>().is_ok()) {
                let one = format!("{:0width$}", 1, width = field.len());
                texts.push(sequence::with(&parts, place, one).concat());
            }
            texts.extend(self.samples.iter().cloned());
        } else if !self.is_char {
            texts.extend(sequence::shorter(&text.chars().collect::<Vec<_>>()).into_iter().map(String::from_iter));
        }
        texts.iter().map(|text| self.value(text)).collect()
    }
}
