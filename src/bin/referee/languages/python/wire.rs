//! Reads what the driver says. A worker runs a student's code, so nothing here trusts it to be well formed.

use std::collections::BTreeMap;

use super::literal;
use crate::model::{Tag, Value};

const DEEPEST: usize = 100;

/// A line of a file that was running.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    /// It is no statement of a module or of a class's body.
    pub is_in_function: bool,
}

/// An exception, or the limit at which a call was stopped.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Raised {
    /// Its class, and then the bases of that.
    pub classes: Vec<String>,
    pub text: String,
    /// The outermost comes first.
    pub frames: Vec<Frame>,
    /// A `raise` or an `assert` gave it, and it is no error in working out what to raise.
    pub is_raised: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Answer {
    /// It gave the script an object.
    Created,
    Returned(Value),
    Raised(Raised),
    Stopped(Raised),
    #[default]
    Garbled,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub answer: Answer,
    pub printed: Vec<u8>,
    /// The arguments that were changed, by their places. The receiver has one too.
    pub changed: Vec<(usize, Value)>,
    /// What each file that was written to holds, by its name.
    pub written: BTreeMap<String, Vec<u8>>,
    /// It returned a list whose rows are all one list.
    pub has_twin_rows: bool,
    pub reached: Vec<u32>,
}

pub fn string(value: &Value) -> String {
    if let Value::Text(bytes) = value { String::from_utf8_lossy(bytes).into_owned() } else { String::new() }
}

pub fn number(value: &Value) -> usize {
    if let Value::Int(number) = value { usize::try_from(*number).unwrap_or(0) } else { 0 }
}

impl Raised {
    pub fn limit(name: &str) -> Self {
        Self { classes: vec![name.to_owned()], ..Self::default() }
    }

    pub fn class(&self) -> &str {
        self.classes.first().map_or("", String::as_str)
    }

    fn of(value: &Value) -> Option<Self> {
        let [classes, text, frames, is_raised] = value.items() else { return None };
        let frame = |frame: &Value| match frame.items() {
            [file, line, inside] => {
                Some(Frame { file: string(file), line: number(line), is_in_function: *inside == Value::Bool(true) })
            }
            _ => None,
        };
        let frames = frames.items().iter().map(frame).collect::<Option<_>>()?;
        Some(Self {
            classes: classes.items().iter().map(string).collect(),
            text: string(text),
            frames,
            is_raised: *is_raised == Value::Bool(true),
        })
    }
}

fn quoted(rest: &mut &str, quote: char) -> Option<Value> {
    let mut is_escaped = false;
    let length = rest[1..].find(|character| {
        let ends = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        ends
    })?;
    let text = literal::unescaped(&rest[1..=length])?;
    *rest = &rest[length + 2..];
    Some(Value::Text(text.into_bytes()))
}

fn scalar(word: &str) -> Option<Value> {
    Some(match word {
        "None" => Value::Null,
        "True" | "False" => Value::Bool(word == "True"),
        _ if word.contains(['.', 'e', 'n']) => Value::Real(word.parse::<f64>().ok()?.into()),
        _ => word.parse().ok().map(Value::Int).or_else(|| literal::large_integer(word))?,
    })
}

fn next_value(rest: &mut &str, depth: usize) -> Option<Value> {
    *rest = rest.trim_start_matches([',', ' ']);
    if let Some(quote) = rest.chars().next().filter(|first| ['\'', '"'].contains(first)) {
        return quoted(rest, quote);
    }
    let (word, after) = rest.split_at(rest.find(['[', ']', ',']).unwrap_or(rest.len()));
    let Some(inside) = after.strip_prefix('[').filter(|_| depth < DEEPEST) else {
        *rest = after;
        return scalar(word).filter(|_| !word.is_empty());
    };
    *rest = inside;
    let mut items = Vec::new();
    while !rest.starts_with(']') {
        items.push(next_value(rest, depth + 1)?);
    }
    *rest = &rest[1..];
    if word.is_empty() {
        return Some(Value::List(items));
    }
    let tags = [
        ("tuple", Tag::Tuple),
        ("set", Tag::Set),
        ("dict", Tag::Dict),
        ("code", Tag::Code),
        ("object", Tag::Instance),
        ("number", Tag::Number),
    ];
    Some(Value::Tagged(tags.into_iter().find(|(name, _)| *name == word)?.1, items))
}

pub fn value(mut text: &str) -> Option<Value> {
    next_value(&mut text, 0)
}

fn read_reply(line: &str) -> Option<Reply> {
    let mut reply = Reply::default();
    for part in line.split('\t') {
        let (kind, rest) = part.split_at_checked(1)?;
        if kind == "T" {
            reply.has_twin_rows = true;
            continue;
        }
        if kind == "D" {
            reply.answer = Answer::Created;
            continue;
        }
        match (kind, literal::sorted(value(rest)?)) {
            ("R", returned) => reply.answer = Answer::Returned(returned),
            ("E", raised) => reply.answer = Answer::Raised(Raised::of(&raised)?),
            ("S", raised) => reply.answer = Answer::Stopped(Raised::of(&raised)?),
            ("P", Value::Text(printed)) => reply.printed = printed,
            ("A", Value::List(mut pair)) => reply.changed.push((number(pair.first()?), pair.pop()?)),
            ("F", Value::List(pair)) => _ = reply.written.insert(string(pair.first()?), string(pair.last()?).into()),
            ("L", lines) => reply.reached = lines.items().iter().map(|code| number(code) as u32).collect(),
            _ => return None,
        }
    }
    Some(reply)
}

pub fn reply(line: &str) -> Reply {
    read_reply(line).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_has_its_value_its_output_and_its_changed_arguments() {
        let reply = reply("Rdict[['b',tuple[1e-07,None]],[\"it's\\xe9\\\\\",-2]]\tP'hi\\n'\tA[1,[]]");
        let Answer::Returned(value) = reply.answer else { panic!("{reply:?}") };
        assert_eq!(literal::spell(&value), r#"{"b": (1e-7, None), "it'sé\\": -2}"#);
        assert_eq!((reply.printed, reply.changed), (b"hi\n".to_vec(), vec![(1, Value::List(Vec::new()))]));
    }

    #[test]
    fn a_line_that_is_cut_anywhere_is_read_without_a_panic() {
        let line = "E[['KeyError', 'Exception'], \"'é'\", [['a.py', 3, True]], True]";
        assert!(matches!(reply(line).answer, Answer::Raised(raised) if raised.frames[0].line == 3));
        for (end, _) in line.char_indices() {
            assert_eq!(reply(&line[..end]).answer, Answer::Garbled);
        }
    }
}
