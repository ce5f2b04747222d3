//! The `[values]` of a draft: one named list of arguments for each type that is asked for.

use std::collections::BTreeMap;

use toml::Value as Literal;

use super::literals::Literals;
use super::matrices::Matrix;
use super::sorted;
use crate::assignment::Types;
use crate::model::{Type, Width};

const INPUT: &str = "input";
const SIZES: &str = "sizes";

pub struct ValueLists<'a> {
    types: &'a Types,
    literals: &'a Literals,
    pub lists: BTreeMap<String, Vec<Literal>>,
}

impl<'a> ValueLists<'a> {
    pub fn new(types: &'a Types, literals: &'a Literals) -> Self {
        Self { types, literals, lists: BTreeMap::new() }
    }

    /// A name for the list of a type's values, such as `int` or `text_list`.
    fn list_name(&self, r#type: &Type) -> String {
        let types = self.types;
        match r#type {
            Type::Int(Width::Int) => "int".to_owned(),
            Type::Int(Width::Long) => "long".to_owned(),
            Type::Int(Width::Unsigned) => "unsigned".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Char => "char".to_owned(),
            Type::Real => "real".to_owned(),
            Type::Text => "text".to_owned(),
            Type::Enum(id) => types.enums[*id].name.replace("::", "_"),
            Type::Record(id) => types.records[*id].name.replace("::", "_"),
            Type::Object(id) => types.classes[*id].clone(),
            Type::List(item) => format!("{}_list", self.list_name(item)),
            Type::Array(item, length) => format!("{}_{length}", self.list_name(item)),
            Type::Set(item) => format!("{}_set", self.list_name(item)),
            Type::Map(key, value) => format!("{}_to_{}", self.list_name(key), self.list_name(value)),
            Type::Tuple(parts) => parts.iter().map(|part| self.list_name(part)).collect::<Vec<_>>().join("_and_"),
            Type::Optional(inner) => format!("optional_{}", self.list_name(inner)),
            Type::Pointer(inner) => format!("{}_pointer", self.list_name(inner)),
        }
    }

    /// The name of the list for a type.
    pub fn of(&mut self, r#type: &Type) -> String {
        let name = self.list_name(r#type);
        self.lists.entry(name.clone()).or_insert_with(|| self.literals.values(r#type, self.types));
        name
    }

    /// The same for a function that takes order for granted.
    pub fn of_sorted(&mut self, r#type: &Type) -> String {
        let name = format!("sorted_{}", self.list_name(r#type));
        self.lists.entry(name.clone()).or_insert_with(|| sorted::values(r#type, self.types, self.literals));
        name
    }

    /// The same for rows of one length, with cells of this type.
    pub fn of_matrices(&mut self, matrix: Matrix, cell: &Type) -> String {
        let name = matrix.name(&self.list_name(cell));
        let games = self.literals.games().filter(|_| *cell == Type::Char);
        let values = || games.unwrap_or_else(|| matrix.values(&self.literals.cells(cell, self.types)));
        self.lists.entry(name.clone()).or_insert_with(values);
        name
    }

    pub fn of_file_names(&mut self, is_written: bool) -> String {
        let name = if is_written { "file_to_write" } else { "file_to_read" }.to_owned();
        self.lists
            .insert(name.clone(), self.literals.file_names(is_written).into_iter().map(Literal::String).collect());
        name
    }

    /// The name of a list of sizes that any container can have.
    pub fn of_sizes(&mut self) -> String {
        self.lists.entry(SIZES.to_owned()).or_insert_with(|| [1, 2, 3, 4, 7, 10].map(Literal::Integer).into());
        SIZES.to_owned()
    }

    /// The name of a list of texts that one class reads.
    pub fn of_texts(&mut self, class: &str, texts: Vec<String>) -> String {
        let name = format!("{class}_{INPUT}");
        self.lists.insert(name.clone(), texts.into_iter().map(Literal::String).collect());
        name
    }

    /// The name of the list of what is read from a stream.
    pub fn of_input(&mut self) -> String {
        self.lists.entry(INPUT.to_owned()).or_insert_with(|| self.literals.inputs());
        INPUT.to_owned()
    }
}
