//! The statements of a `.calls` script, and their values.

use std::fmt::{self, Write};

/// A C++ value. It displays as the literal that stands for it.
///
/// ```
/// assert_eq!(pieces::calls::Value::from("a\t\"").to_string(), r#""a\t\"""#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// An integer.
    Int(i64),
    /// A `bool`.
    Bool(bool),
    /// A `std::string`, which need not be UTF-8.
    Text(Vec<u8>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.as_bytes().to_vec())
    }
}

/// What stands between the parentheses of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Argument {
    /// A literal.
    Value(Value),
    /// The name of an earlier object.
    Object(String),
}

/// One line of a script. It displays in canonical form, which is valid C++.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Statement {
    /// `Pawn p("white");`
    Construct {
        /// The object's class.
        class: String,
        /// The object's name.
        object: String,
        /// The constructor's arguments.
        arguments: Vec<Argument>,
    },
    /// `p.setRow(3);`
    Call {
        /// The object's name.
        object: String,
        /// The member function's name.
        member: String,
        /// Its arguments.
        arguments: Vec<Argument>,
    },
}

fn write_literal(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    // Octal, because a hexadecimal escape would swallow the digits after it.
    fn octal(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
        bytes.iter().try_for_each(|byte| write!(f, "\\{byte:03o}"))
    }
    f.write_char('"')?;
    for chunk in bytes.utf8_chunks() {
        for symbol in chunk.valid().chars() {
            match symbol {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", symbol.escape_default())?,
                ' '..='~' => f.write_char(symbol)?,
                _ if symbol.is_alphanumeric() => f.write_char(symbol)?,
                _ => octal(f, symbol.encode_utf8(&mut [0; 4]).as_bytes())?,
            }
        }
        octal(f, chunk.invalid())?;
    }
    f.write_char('"')
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
            Self::Text(bytes) => write_literal(f, bytes),
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Object(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |arguments: &[Argument]| arguments.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match self {
            // `Pawn p();` would declare a function.
            Self::Construct { class, object, arguments } if arguments.is_empty() => write!(f, "{class} {object};"),
            Self::Construct { class, object, arguments } => write!(f, "{class} {object}({});", list(arguments)),
            Self::Call { object, member, arguments } => write!(f, "{object}.{member}({});", list(arguments)),
        }
    }
}
