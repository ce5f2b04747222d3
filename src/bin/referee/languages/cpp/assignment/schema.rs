//! `assignment.toml` as it is written. Names keep their positions, for error messages.
//!
//! A file of format 1 describes its classes itself. For format 2 the same description is made from the solution.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::model::{Access, DocumentationRubric, InterfaceWeights, Meaning, Reading, Role, StyleRubric};
use super::types::{Enumeration, Struct};
use crate::manifest::checked::{AllLimits, Amount, Name};
use crate::manifest::constraint::WrittenConstraint;
use crate::points::Points;

pub type Literal = Spanned<toml::Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub reference: Option<Name>,
    #[serde(default)]
    pub seed: u64,
    pub total: Option<Spanned<Points>>,
    pub build: Build,
    pub interface: Interface,
    pub behaviour: Behaviour,
    pub documentation: Option<DocumentationRubric>,
    pub style: Option<StyleRubric>,
    #[serde(default)]
    pub limits: AllLimits,
    #[serde(default)]
    pub values: BTreeMap<String, Vec<Literal>>,
    #[serde(default)]
    pub r#enum: Vec<Spanned<Enumeration>>,
    #[serde(default)]
    pub r#struct: Vec<Struct>,
    #[serde(default)]
    pub aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub class: Vec<Class>,
    #[serde(default)]
    pub module: Vec<Module>,
    #[serde(default)]
    pub test: Vec<Test>,
    #[serde(default)]
    pub constraint: Vec<Spanned<WrittenConstraint>>,
    #[serde(default)]
    pub ruling: Vec<Ruling>,
}

/// What a solution declares, in the tables of format 1. A kit stores it.
#[derive(Default, Serialize, Deserialize)]
pub struct Description {
    pub other_files: Vec<Name>,
    pub provided: Vec<Name>,
    pub longest_run: u64,
    pub values: BTreeMap<String, Vec<Literal>>,
    pub r#enum: Vec<Spanned<Enumeration>>,
    pub r#struct: Vec<Struct>,
    pub aliases: BTreeMap<String, String>,
    pub class: Vec<Class>,
    pub module: Vec<Module>,
}

impl File {
    pub fn add(&mut self, description: Description) {
        self.build.other_files = description.other_files;
        self.build.provided = description.provided;
        self.behaviour.longest_run.get_or_insert(Spanned::new(0..0, description.longest_run));
        self.values = description.values;
        self.r#enum = description.r#enum;
        self.r#struct = description.r#struct;
        self.aliases = description.aliases;
        self.class = description.class;
        self.module = description.module;
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    pub flags: Vec<String>,
    #[serde(default)]
    pub other_files: Vec<Name>,
    #[serde(default)]
    pub provided: Vec<Name>,
    pub points: Points,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interface {
    pub points: Points,
    #[serde(default)]
    pub weights: InterfaceWeights,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    pub partial_credit: Spanned<f64>,
    pub tolerance: Option<Spanned<f64>>,
    pub longest_run: Amount,
    #[serde(default)]
    pub memory: bool,
    #[serde(default)]
    pub files: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: Name,
    pub namespace: Option<Name>,
    pub template: Option<Name>,
    #[serde(default)]
    pub instances: Vec<Vec<String>>,
    pub base: Option<Name>,
    #[serde(default)]
    pub rule: String,
    pub header: Name,
    pub source: Option<Name>,
    #[serde(default)]
    pub constant: Vec<Constant>,
    #[serde(default)]
    pub field: Vec<Field>,
    #[serde(default)]
    pub alias: Vec<Alias>,
    #[serde(default)]
    pub member: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Module {
    pub namespace: Option<Name>,
    pub header: Name,
    pub source: Option<Name>,
    #[serde(default)]
    pub opaque: Vec<Name>,
    #[serde(default)]
    pub alias: Vec<Alias>,
    #[serde(default)]
    pub function: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alias {
    pub name: Name,
    pub r#type: Name,
    #[serde(default)]
    pub nested: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub file: Name,
    pub points: Points,
    #[serde(default)]
    pub rule: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constant {
    pub name: Name,
    pub r#type: Name,
    pub access: Access,
    pub value: Literal,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: Name,
    pub r#type: Name,
    pub access: Option<Access>,
    pub getter: Name,
    pub setter: Option<Name>,
    pub parameter: Name,
    pub states: Vec<Literal>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub name: Name,
    /// That of its `[[function]]`, in format 2.
    #[serde(default)]
    pub declaration: String,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    pub returns: Option<Name>,
    pub input: Option<Name>,
    #[serde(default)]
    pub assigned: Vec<Name>,
    /// Values that are made for its type are assigned to its result.
    #[serde(default)]
    pub assignable: bool,
    pub role: Option<Spanned<Role>>,
    pub reading: Option<Reading>,
    pub template: Option<Name>,
    #[serde(default)]
    pub instances: Vec<Vec<String>>,
    #[serde(default)]
    pub r#const: bool,
    #[serde(default)]
    pub r#static: bool,
    #[serde(default)]
    pub r#virtual: bool,
    #[serde(default)]
    pub implicit: bool,
    pub driven: Option<Spanned<bool>>,
    pub points: Points,
    #[serde(default)]
    pub rule: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub name: Name,
    pub r#type: Name,
    pub values: Option<Name>,
    #[serde(default)]
    pub values_by_instance: Vec<Name>,
    pub length_of: Option<Name>,
    pub as_long_as: Option<Name>,
    pub meaning: Option<Meaning>,
    #[serde(default)]
    pub taken_over: bool,
    #[serde(default)]
    pub left_empty: bool,
    #[serde(default)]
    pub free_ties: bool,
    #[serde(default)]
    pub shortened: bool,
    #[serde(default)]
    pub may_fail: bool,
    #[serde(default)]
    pub never_null: bool,
    pub at_least: Option<i64>,
    pub default: Option<Literal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    /// For the people who read the file.
    #[serde(rename = "text")]
    pub _text: String,
    pub allow: Allowance,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub enum Allowance {
    Output {
        member: Name,
        replace: String,
        with: String,
    },
    AnyResultForValue {
        values: Name,
        matching: Name,
    },
    AnyResultInState {
        member: Name,
        #[serde(default)]
        is: BTreeMap<String, Literal>,
        #[serde(default)]
        is_not: BTreeMap<String, Literal>,
    },
    ReturnType {
        member: Name,
        r#type: String,
    },
    ParameterType {
        member: Name,
        parameter: Name,
        r#type: String,
    },
    Constexpr {
        constant: Name,
    },
    ByValue,
}
