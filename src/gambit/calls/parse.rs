//! Parses a line of a `.calls` script.

use std::str::FromStr;

use super::{Argument, Statement, Value};

/// Why a line is not a statement.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SyntaxError(String);

/// Reads one line of a script. A blank line or a comment holds no statement.
///
/// ```
/// use pieces::calls::parse_line;
///
/// assert_eq!(parse_line("  // nothing"), Ok(None));
/// let error = parse_line("p.setRow(3").unwrap_err();
/// assert_eq!(error.to_string(), "expected `,` or `)`, found the end of the line");
/// ```
pub fn parse_line(line: &str) -> Result<Option<Statement>, SyntaxError> {
    if Cursor(line).at_end() { Ok(None) } else { line.parse().map(Some) }
}

impl FromStr for Statement {
    type Err = SyntaxError;

    fn from_str(line: &str) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor(line);
        let first = cursor.name("a class or an object")?;
        let statement = if cursor.eat('.') {
            let member = cursor.name("the name of a member")?;
            let arguments = cursor.arguments()?.ok_or_else(|| cursor.expected("`(`"))?;
            Self::Call { object: first, member, arguments }
        } else {
            let object = cursor.name("`.` or a name for the new object")?;
            if RESERVED.split(' ').any(|word| word == object) {
                return Err(SyntaxError(format!("`{object}` is a C++ keyword, so it cannot name an object")));
            }
            Self::Construct { class: first, object, arguments: cursor.arguments()?.unwrap_or_default() }
        };
        while cursor.eat(';') {}
        if cursor.at_end() { Ok(statement) } else { Err(cursor.expected("one statement on the line")) }
    }
}

const RESERVED: &str = "true false int bool char void auto const class struct new delete this if else for while do \
                        switch case default return and or not try catch long short double float public private";

/// The part of a line that is still unread.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn at_end(&mut self) -> bool {
        self.0 = self.0.trim_start();
        self.0.is_empty() || self.0.starts_with("//")
    }

    fn expected(&mut self, what: &str) -> SyntaxError {
        if self.at_end() {
            return SyntaxError(format!("expected {what}, found the end of the line"));
        }
        let found: String = self.0.chars().take(20).collect();
        let hint =
            if found.starts_with(['\'', '‘', '“', '”']) { "; a string takes straight double quotes" } else { "" };
        SyntaxError(format!("expected {what}, found `{found}`{hint}"))
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, most: usize, wanted: impl Fn(u8) -> bool) -> &'a str {
        let length = self.0.bytes().take(most).take_while(|&byte| byte.is_ascii() && wanted(byte)).count();
        let (taken, rest) = self.0.split_at(length);
        self.0 = rest;
        taken
    }

    fn word(&mut self) -> &'a str {
        self.0 = self.0.trim_start();
        self.take_while(usize::MAX, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    fn name(&mut self, what: &str) -> Result<String, SyntaxError> {
        if self.0.trim_start().starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            Ok(self.word().to_owned())
        } else {
            Err(self.expected(what))
        }
    }

    fn arguments(&mut self) -> Result<Option<Vec<Argument>>, SyntaxError> {
        if !self.eat('(') {
            return Ok(None);
        }
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() && !self.eat(',') {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.argument()?);
        }
        Ok(Some(arguments))
    }

    fn argument(&mut self) -> Result<Argument, SyntaxError> {
        if self.eat('"') {
            return self.text().map(Argument::Value);
        }
        if self.0.trim_start().starts_with(|first: char| first.is_ascii_digit() || "+-".contains(first)) {
            return self.integer().map(Argument::Value);
        }
        let name = self.name("an integer, true, false, a string or an object")?;
        Ok(name.parse().map_or(Argument::Object(name), |flag| Argument::Value(Value::Bool(flag))))
    }

    fn integer(&mut self) -> Result<Value, SyntaxError> {
        let sign = if !self.eat('+') && self.eat('-') { "-" } else { "" };
        let word = self.word();
        let (digits, radix) = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
            Some(digits) => (digits, 16),
            None if word.starts_with('0') => (word, 8),
            None => (word, 10),
        };
        i64::from_str_radix(&format!("{sign}{digits}"), radix).map(Value::Int).map_err(|_| {
            let hint = if radix == 8 { "; in C++ a leading 0 means octal" } else { "" };
            SyntaxError(format!("`{sign}{word}` is not an integer that C++ can hold{hint}"))
        })
    }

    fn next_in_text(&mut self) -> Result<char, SyntaxError> {
        let mut symbols = self.0.chars();
        let symbol = symbols.next().ok_or_else(|| SyntaxError("the string has no closing quote".to_owned()))?;
        self.0 = symbols.as_str();
        Ok(symbol)
    }

    fn text(&mut self) -> Result<Value, SyntaxError> {
        let mut bytes = Vec::new();
        loop {
            match self.next_in_text()? {
                '"' => return Ok(Value::Text(bytes)),
                '\\' => self.escape(&mut bytes)?,
                symbol => bytes.extend(symbol.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Result<(), SyntaxError> {
        let start = self.0;
        let octal = self.take_while(3, |byte| matches!(byte, b'0'..=b'7'));
        let byte = if octal.is_empty() {
            match self.next_in_text()? {
                'x' => u8::from_str_radix(self.take_while(usize::MAX, |byte| byte.is_ascii_hexdigit()), 16).ok(),
                letter @ ('u' | 'U') => {
                    let width = if letter == 'u' { 4 } else { 8 };
                    let digits = self.take_while(width, |byte| byte.is_ascii_hexdigit());
                    let symbol = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
                    if let Some(symbol) = symbol.filter(|_| digits.len() == width) {
                        bytes.extend(symbol.encode_utf8(&mut [0; 4]).bytes());
                        return Ok(());
                    }
                    None
                }
                letter => "abfnrtv\\\"'?".find(letter).map(|index| b"\x07\x08\x0c\n\r\t\x0b\\\"'?"[index]),
            }
        } else {
            u8::from_str_radix(octal, 8).ok()
        };
        let escape = &start[..start.len() - self.0.len()];
        bytes.push(byte.ok_or_else(|| SyntaxError(format!("`\\{escape}` is not a C escape for one byte")))?);
        Ok(())
    }
}
