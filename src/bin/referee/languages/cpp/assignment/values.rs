//! Values as `assignment.toml` writes them, and as C++ does.

use toml::Value as Literal;

use super::types::{Struct, StructField, Types};
use crate::model::{Type, Value, Width};

fn expected<T>(what: &str) -> Result<T, String> {
    Err(format!("expected {what}"))
}

impl Types {
    /// The types of a record's fields. What an object shows is known only to the whole assignment.
    pub fn parts(&self, r#type: &Type) -> Vec<Type> {
        if let Type::Record(record) = r#type { self.fields_of(*record) } else { Vec::new() }
    }

    /// The error is what was expected instead. An empty table stands for null, since TOML has none.
    pub fn value(&self, literal: &Literal, r#type: &Type) -> Result<Value, String> {
        match (r#type, literal) {
            (Type::Optional(_) | Type::Pointer(_), Literal::Table(table)) if table.is_empty() => Ok(Value::Null),
            (Type::Optional(inner) | Type::Pointer(inner), _) => self.value(literal, inner),
            (Type::Int(width), Literal::Integer(number)) if width.holds((*number).into()) => {
                Ok(Value::Int((*number).into()))
            }
            (Type::Int(Width::Int), _) => expected("an integer that fits an int"),
            (Type::Int(Width::Long), _) => expected("an integer"),
            (Type::Int(Width::Unsigned | Width::Byte), _) => expected("an integer that is not negative"),
            (Type::Bool, Literal::Boolean(flag)) => Ok(Value::Bool(*flag)),
            (Type::Bool, _) => expected("true or false"),
            (Type::Char, Literal::String(text)) if text.len() == 1 => Ok(Value::Char(text.as_bytes()[0])),
            (Type::Char, _) => expected("a string of one ASCII character"),
            (Type::Real, Literal::Float(number)) => Ok(Value::Real((*number).into())),
            (Type::Real, Literal::Integer(number)) => Ok(Value::Real((*number as f64).into())),
            (Type::Real, _) => expected("a number"),
            (Type::Text, Literal::String(text)) if !text.contains('\0') => Ok(Value::Text(text.as_bytes().to_vec())),
            (Type::Text, _) => expected("a string without a NUL"),
            (Type::Enum(id), _) => {
                let names = &self.enums[*id].values;
                let index = names.iter().position(|name| Some(name.as_str()) == literal.as_str());
                index.map_or_else(
                    || expected(&format!("one of {}", names.join(", "))),
                    |index| Ok(Value::Enumerator(index)),
                )
            }
            (Type::Object(_), _) => expected("no value, since objects are made by their constructors"),
            (Type::Array(_, length), Literal::Array(items)) if items.len() != *length => {
                expected(&format!("a list of {length}"))
            }
            (_, Literal::Array(items)) => {
                let Some(types) = r#type.item_types(items.len(), &|it| self.parts(it)) else {
                    return expected("a list with one item for each part");
                };
                let values = items.iter().zip(&types).map(|(item, r#type)| self.value(item, r#type));
                Ok(Value::List(values.collect::<Result<_, _>>()?))
            }
            _ => expected("a list"),
        }
    }

    /// The C++ that stands for a value. `object` spells one that is an object of a graded class.
    pub fn spell(&self, value: &Value, r#type: &Type, object: &dyn Fn(&Value, &Type) -> String) -> String {
        match (value, r#type) {
            (Value::Null, Type::Optional(_)) => "std::nullopt".to_owned(),
            (Value::Null, _) => "nullptr".to_owned(),
            (_, Type::Pointer(inner)) if matches!(**inner, Type::Record(_)) => {
                let Type::Record(record) = **inner else { return String::new() };
                let Struct { name, fields } = &self.records[record];
                if !self.holds_item(record) {
                    return format!("new {name}{}", self.spell(value, inner, object));
                }
                let field = |(item, it): (&Value, &StructField)| match self.is_void_pointer(it.r#type.get_ref()) {
                    true => self.spell_item(item),
                    false => self.spell(item, r#type, object),
                };
                format!("new {name}{{{}}}", value.items().iter().zip(fields).map(field).collect::<Vec<_>>().join(", "))
            }
            (_, Type::Optional(inner) | Type::Pointer(inner)) => self.spell(value, inner, object),
            (Value::Object(_), _) | (_, Type::Object(_)) => object(value, r#type),
            (Value::Int(number), _) => number.to_string(),
            (Value::Bool(flag), _) => flag.to_string(),
            (Value::Char(byte), _) => format!("'{}'", byte.escape_ascii()),
            (Value::Real(real), _) => format!("{:?}", f64::from(*real)),
            (Value::Text(bytes), _) => pieces::calls::Value::Text(bytes.clone()).to_string(),
            (Value::Enumerator(index), Type::Enum(id)) => {
                let known = &self.enums[*id];
                let name = known.values.get(*index).map(|name| format!("{}::{name}", known.name));
                name.unwrap_or_else(|| format!("a {} with no name", known.name))
            }
            (Value::Enumerator(index), _) => index.to_string(),
            (Value::List(items) | Value::Tagged(_, items), _) => {
                let types = r#type.item_types(items.len(), &|it| self.parts(it)).unwrap_or_default();
                let items: Vec<String> =
                    items.iter().zip(&types).map(|(item, it)| self.spell(item, it, object)).collect();
                format!("{{{}}}", items.join(", "))
            }
        }
    }

    /// What a `void*` holds as an item.
    pub fn spell_item(&self, value: &Value) -> String {
        if let Value::Int(number) = value { format!("new int{{{number}}}") } else { "nullptr".to_owned() }
    }

    /// The same for a value with no object in it.
    pub fn spell_data(&self, value: &Value, r#type: &Type) -> String {
        self.spell(value, r#type, &|_, _| String::new())
    }
}
