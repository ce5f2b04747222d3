//! The weights of the checks that are about declarations and source text.

use serde::Deserialize;

use crate::points::Points;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InterfaceWeights {
    pub name: u32,
    pub parameter: u32,
    pub r#return: u32,
    pub r#const: u32,
    pub default: u32,
    pub access: u32,
    pub r#type: u32,
    pub r#static: u32,
    pub value: u32,
    pub base: u32,
}

impl Default for InterfaceWeights {
    fn default() -> Self {
        Self {
            name: 2,
            parameter: 2,
            r#return: 2,
            r#const: 3,
            default: 3,
            access: 1,
            r#type: 1,
            r#static: 3,
            value: 3,
            base: 6,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DocumentationRubric {
    pub preambles: Points,
    pub declarations: Points,
    pub definitions: Points,
    pub inline_comments: Points,
    pub require_all_tags: bool,
    pub non_trivial_branches: usize,
}

impl DocumentationRubric {
    pub fn points(&self) -> Points {
        self.preambles + self.declarations + self.definitions + self.inline_comments
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StyleRubric {
    pub using_namespace: Points,
    pub included_source: Points,
    pub include_guards: Points,
    pub main: Points,
    pub warnings: Points,
    pub names: Points,
    pub function_length: Points,
    pub longest_function: usize,
    pub shortest_name: usize,
    pub vague_names: Vec<String>,
}

impl StyleRubric {
    pub fn points(&self) -> Points {
        let of_files = self.using_namespace + self.included_source + self.include_guards + self.main;
        of_files + self.warnings + self.names + self.function_length
    }
}
