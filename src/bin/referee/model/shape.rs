//! What a language tells of a parameter, so that arguments can be made for it.

use super::{Tag, Value};

const MOST_CONSTANTS: usize = 40;

/// A declared type, in terms that every language shares.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Only the examples can tell.
    Unknown,
    Bool,
    Int {
        is_signed: bool,
    },
    /// A number from 0 to 255.
    Byte,
    Real,
    Char,
    Text,
    /// What a function reads. These are tried where there is no example.
    Input(Vec<Value>),
    /// The same in a format that is not to be varied, so that it is always one of the examples.
    Document(Vec<Value>),
    /// The length of an array beside it. Null stands for the true length.
    Length {
        is_signed: bool,
    },
    OneOf(Vec<Value>),
    /// Values of a wrong type, for a solution that checks the type of what it is given.
    OtherType(Vec<Value>),
    List {
        item: Box<Shape>,
        tag: Option<Tag>,
        length: Option<usize>,
    },
    /// A table that has at least one cell, and whose rows have one length.
    Grid {
        cell: Box<Shape>,
        is_square: bool,
    },
    /// Its items all differ, and their order does not count.
    Set {
        item: Box<Shape>,
        tag: Option<Tag>,
    },
    Map {
        key: Box<Shape>,
        value: Box<Shape>,
        tag: Option<Tag>,
    },
    /// Each place has a meaning of its own, and perhaps a name.
    Record {
        fields: Vec<(String, Shape)>,
        tag: Option<Tag>,
    },
    /// The first node of a chain, or the root of a tree. A field without a shape is a link to another node.
    Linked(Vec<(String, Option<Shape>)>),
    Either(Vec<Shape>),
}

impl Shape {
    pub fn list_of(item: Self) -> Self {
        Self::List { item: item.into(), tag: None, length: None }
    }

    /// Whether it is a table of characters.
    pub fn is_board(&self) -> bool {
        matches!(self, Self::List { item: row, .. } if matches!(&**row, Self::List { item, .. } if **item == Self::Char))
    }

    pub fn is_table_of_any_size(&self) -> bool {
        matches!(self, Self::List { item, length: None, .. } if matches!(**item, Self::List { length: None, .. }))
    }

    pub fn or_null(self) -> Self {
        Self::Either(vec![self, Self::OneOf(vec![Value::Null])])
    }
}

/// The constants in the code that a function of the solution may run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constants {
    pub numbers: Vec<f64>,
    /// Without messages. A character is a text of one.
    pub texts: Vec<String>,
    /// Each name that is added to a multiple of a number, as in `feet * 12 + inches`, with that number.
    pub radixes: Vec<(String, i128)>,
}

impl Constants {
    /// Notes a literal, unless it is a number beyond `largest` or enough of its kind are known.
    pub fn add(&mut self, literal: &Value, largest: f64) {
        if matches!(literal, Value::Text(_) | Value::Char(_)) {
            let is_new = |text: &String| !text.is_empty() && !self.texts.contains(text);
            self.texts.extend(literal.characters().filter(is_new).filter(|_| self.texts.len() < MOST_CONSTANTS));
        } else {
            let is_new = |number: &f64| number.abs() <= largest && !self.numbers.contains(number);
            self.numbers.extend(literal.number().filter(is_new).filter(|_| self.numbers.len() < MOST_CONSTANTS));
        }
    }

    /// Notes the radixes among the tokens of some code.
    pub fn add_radixes(&mut self, tokens: &[&str]) {
        for (at, _) in tokens.iter().enumerate().filter(|(at, token)| **token == "+" && *at >= 3) {
            let factors = if tokens[at - 2] == "*" { [tokens[at - 1], tokens[at - 3]] } else { continue };
            let is_part_of_a_name = |token: &&&str| token.chars().all(|it| it.is_alphanumeric() || "_.->".contains(it));
            let name = tokens[at + 1..].iter().take_while(is_part_of_a_name).take(3).filter(|it| **it != "-").last();
            let radix = factors.iter().find_map(|factor| factor.parse().ok());
            self.radixes.extend(name.map(|name| name.trim_matches('_').to_owned()).zip(radix));
        }
    }
}
