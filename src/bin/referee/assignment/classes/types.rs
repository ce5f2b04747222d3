//! Reads C++ types as an assignment writes them, and the values that go with them.

use std::collections::BTreeMap;

use super::model::{ClassId, Enumeration};
use super::value::{Scalar, Shape, Value};

const DEEPEST_ALIAS: usize = 8;

/// The names that an assignment adds to C++'s own.
#[derive(Clone, Default)]
pub struct Types {
    pub classes: Vec<String>,
    pub enums: Vec<Enumeration>,
    pub aliases: BTreeMap<String, String>,
}

fn built_in(name: &str) -> Option<Scalar> {
    let words: Vec<_> = name.split(' ').collect();
    let is_integer = words.iter().all(|word| ["signed", "unsigned", "short", "long", "int"].contains(word));
    Some(match name.trim_start_matches("std::") {
        "int" | "short" | "short int" | "int8_t" | "int16_t" | "int32_t" => Scalar::Int,
        "size_t" | "uint8_t" | "uint16_t" | "uint32_t" | "uint64_t" => Scalar::Unsigned,
        "ptrdiff_t" | "int64_t" => Scalar::Long,
        "bool" => Scalar::Bool,
        "char" | "signed char" | "unsigned char" => Scalar::Char,
        "float" | "double" | "long double" => Scalar::Real,
        "string" => Scalar::Text,
        _ if is_integer && words.contains(&"unsigned") => Scalar::Unsigned,
        _ if is_integer => Scalar::Long,
        _ => return None,
    })
}

fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

impl Types {
    /// The error is why the type cannot be driven.
    pub fn shape(&self, written: &str) -> Result<Shape, String> {
        self.shape_within(written, DEEPEST_ALIAS).ok_or_else(|| match () {
            () if written.contains(['*', '[']) => format!("`{written}` is a raw pointer or an array"),
            () if written.contains("&&") => format!("`{written}` is an rvalue reference"),
            () => format!("`{written}` cannot be graded; use a number, bool, char, std::string, an enum, a std::vector of those, or a graded class"),
        })
    }

    fn shape_within(&self, written: &str, depth: usize) -> Option<Shape> {
        let spaced =
            Some(written).filter(|written| !written.contains(['*', '[']) && !written.contains("&&"))?.replace('&', " ");
        let core = spaced.split_whitespace().filter(|word| *word != "const").collect::<Vec<_>>().join(" ");
        if let Some(element) = core
            .trim_start_matches("std::")
            .strip_prefix("vector")
            .and_then(|rest| rest.trim().strip_prefix('<')?.strip_suffix('>'))
        {
            let element = self
                .shape_within(element, depth)
                .filter(|shape| !shape.is_list && !matches!(shape.scalar, Scalar::Object(_)))?;
            return Some(Shape { is_list: true, ..element });
        }
        let name = last_part(&core);
        if let Some(meaning) = self.aliases.get(name) {
            return self.shape_within(meaning, depth.checked_sub(1)?);
        }
        let class = self.classes.iter().position(|class| class == name).map(ClassId::new).map(Scalar::Object);
        let enumeration = self.enums.iter().position(|known| last_part(&known.name) == name).map(Scalar::Enum);
        Some(Shape { scalar: class.or(enumeration).or_else(|| built_in(&core))?, is_list: false })
    }

    /// The error is what was expected instead.
    pub fn value(&self, literal: &toml::Value, shape: Shape) -> Result<Value, String> {
        use toml::Value::{Array, Boolean, Float, Integer, String as Text};
        let expected = |what: &str| Err(format!("expected {what}"));
        match (literal, shape.scalar) {
            (Array(items), _) if shape.is_list => items
                .iter()
                .map(|item| self.value(item, Shape { is_list: false, ..shape }))
                .collect::<Result<_, _>>()
                .map(Value::List),
            _ if shape.is_list => expected("a list"),
            (Integer(number), Scalar::Int) if i32::try_from(*number).is_ok() => Ok(Value::Int((*number).into())),
            (Integer(number), Scalar::Long) | (Integer(number @ 0..), Scalar::Unsigned) => {
                Ok(Value::Int((*number).into()))
            }
            (Boolean(flag), Scalar::Bool) => Ok(Value::Bool(*flag)),
            (Text(text), Scalar::Char) if text.len() == 1 => Ok(Value::Char(text.as_bytes()[0])),
            (Float(number), Scalar::Real) => Ok(Value::Real((*number).into())),
            (Integer(number), Scalar::Real) => Ok(Value::Real((*number as f64).into())),
            (Text(text), Scalar::Text) if !text.contains('\0') => Ok(Value::Text(text.as_bytes().to_vec())),
            (_, Scalar::Enum(id)) => {
                let known = &self.enums[id];
                let index = known.values.iter().position(|name| Some(name.as_str()) == literal.as_str());
                index.map_or_else(
                    || expected(&format!("one of {}", known.values.join(", "))),
                    |index| Ok(known.value(index)),
                )
            }
            (_, Scalar::Int) => expected("an integer that fits an int"),
            (_, Scalar::Long) => expected("an integer"),
            (_, Scalar::Unsigned) => expected("an integer that is not negative"),
            (_, Scalar::Bool) => expected("true or false"),
            (_, Scalar::Char) => expected("a string of one ASCII character"),
            (_, Scalar::Real) => expected("a number"),
            (_, Scalar::Text) => expected("a string without a NUL"),
            (_, Scalar::Object(_)) => expected("no value, since objects are made by their constructors"),
        }
    }
}
