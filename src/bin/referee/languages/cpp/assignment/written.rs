//! Reads the names, types and values in an assignment's file, and places a mistake in one.

use std::collections::BTreeMap;

use super::model::{Literal, Spelling, Template};
use super::schema;
use super::types::Types;
use crate::languages::cpp::syntax::templates;
use crate::manifest::checked::{Checked, Name, find, mistake};
use crate::model::{Type, Value};

pub type ValueSets = BTreeMap<String, Vec<schema::Literal>>;

pub fn identifier(name: &Name) -> Checked<String> {
    let mut symbols = name.get_ref().chars();
    let valid = symbols.next().is_some_and(|first| first.is_ascii_alphabetic() || first == '_')
        && symbols.all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_');
    if valid { Ok(name.to_string()) } else { Err(mistake(name, format!("`{name}` is not a C++ name"))) }
}

pub fn template(parameters: Option<&Name>, instances: &[Vec<String>]) -> Checked<Option<Template>> {
    let Some(parameters) = parameters else { return Ok(None) };
    let count = templates::parameters(parameters.get_ref()).len();
    if instances.is_empty() || instances.iter().any(|arguments| arguments.len() != count) {
        return Err(mistake(
            parameters,
            "a template needs `instances`, each a list with an argument for each parameter",
        ));
    }
    Ok(Some(Template { parameters: parameters.to_string(), instances: instances.to_vec() }))
}

pub fn data_type(types: &Types, written: &Name) -> Checked<Type> {
    types.of(written.get_ref()).map_err(|cause| mistake(written, cause))
}

pub fn value(types: &Types, literal: &schema::Literal, r#type: &Type) -> Checked<Value> {
    types.value(literal.get_ref(), r#type).map_err(|cause| mistake(literal, cause))
}

pub fn literal(types: &Types, written: &schema::Literal, r#type: &Name) -> Checked<Literal> {
    let r#type = data_type(types, r#type)?;
    let value = value(types, written, &r#type)?;
    Ok(Literal { spelt: types.spell_data(&value, &r#type), value, r#type })
}

pub fn values(types: &Types, owner: &Name, literals: &[schema::Literal], r#type: &Type) -> Checked<Vec<Value>> {
    if literals.is_empty() {
        return Err(mistake(owner, format!("`{owner}` has no value to try")));
    }
    literals.iter().map(|literal| value(types, literal, r#type)).collect()
}

pub fn value_set<'a>(sets: &'a ValueSets, name: &Name) -> Checked<&'a [schema::Literal]> {
    find("list in [values] named", name, sets.keys().map(String::as_str).enumerate()).map(|_| &sets[name.get_ref()][..])
}

pub fn only(written: &Name) -> Spelling {
    Spelling { accepted: vec![written.to_string()] }
}
