//! The version of a submission whose behaviour is judged.

use std::collections::BTreeMap;

use anyhow::Result;

use super::hearing::Hearing;
use super::program::Program;
use crate::assignment::{FieldId, Value};
use crate::languages::cpp::SubmissionRun;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::outline::{Body, Function, Variable};
use crate::languages::cpp::syntax::{Sources, edit};

impl<'a> SubmissionRun<'a> {
    /// With a wrong constant or field type put right, since the interface is charged for that,
    /// and with the unluckiest value in any local variable that has none.
    pub fn baseline(
        &'a self,
        sources: Sources,
        program: Program<'a>,
        facts: &BTreeMap<Probe, Value>,
    ) -> Result<(Binding<'a>, Hearing<'a>)> {
        let mut best = (Binding::new(self.assignment, sources), Hearing::of(program)?);
        let constants = self
            .assignment
            .constants
            .iter()
            .enumerate()
            .map(|(id, constant)| (Probe::ConstantValue(id), constant.value.clone()));
        let fields = self.assignment.fields.indices().map(|id| (Probe::FieldType(id), Value::Bool(true)));
        for (probe, wanted) in constants.chain(fields) {
            let corrected = match probe {
                _ if facts.get(&probe).is_none_or(|value| *value == wanted) || best.1.failing().is_empty() => None,
                Probe::ConstantValue(id) => best.0.with_constant(id),
                Probe::FieldType(id) => best.0.with_field_type(id),
                _ => None,
            };
            if let Some((hearing, sources)) = self.hear(corrected.as_ref())?.zip(corrected)
                && hearing.failing().len() < best.1.failing().len()
            {
                best = (Binding::new(self.assignment, sources), hearing);
            }
        }
        for variant in [0, -91].map(|value| best.0.with_locals_set(value)) {
            if let Some((hearing, sources)) = self.hear(variant.as_ref())?.zip(variant)
                && hearing.failing().len() > best.1.failing().len()
            {
                best = (Binding::new(self.assignment, sources), hearing);
            }
        }
        Ok(best)
    }
}

impl Binding<'_> {
    /// The sources with the assignment's value for a constant.
    fn with_constant(&self, id: usize) -> Option<Sources> {
        let name = &self.constant(id)?.name;
        let is_named = |variable: &&Variable| variable.name.rsplit("::").next() == Some(name);
        let (file, span) = self
            .outline
            .variables
            .iter()
            .filter(is_named)
            .find_map(|found| Some((&found.place.file, found.initialiser.clone()?)))?;
        let mut sources = self.sources.clone();
        edit::replace(sources.get_mut(file)?, span, &format!("{{{}}}", self.assignment.constants[id].value));
        Some(sources)
    }

    /// The sources with the assignment's type for a field that is declared on its own.
    fn with_field_type(&self, id: FieldId) -> Option<Sources> {
        let (found, mut sources) = (self.field(id)?, self.sources.clone());
        let (start, source) = (found.place.span.start, sources.get_mut(&found.place.file)?);
        let name =
            lexer::code(&source[found.place.span.clone()]).into_iter().find(|token| token.text == found.name)?.start;
        edit::replace(source, start..start + name, &format!("{} ", self.assignment.fields[id].r#type));
        Some(sources)
    }

    /// The local numbers and flags of a function that are declared without a value, each with where its name ends.
    pub fn unset_locals(&self, function: &Function) -> Vec<(&str, usize)> {
        let Body::Block(body) = &function.body else { return Vec::new() };
        let tokens = lexer::code(&self.sources[&function.place.file][body.clone()]);
        let (mut found, mut declaring, mut depth) = (Vec::new(), None, 0);
        for (index, token) in tokens.iter().enumerate() {
            let text = |offset: isize| tokens.get(index.wrapping_add_signed(offset)).map_or("", |token| token.text);
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                ";" => declaring = None,
                "bool" | "int" | "char" | "long" | "short" | "unsigned" | "size_t" if text(-1) != "static" => {
                    let is_statement = matches!(text(-1), ";" | "{" | "}" | "::" | "unsigned") || text(-2) == "for";
                    declaring = declaring.or(is_statement.then_some(depth));
                }
                _ if token.kind == Kind::Word && declaring == Some(depth) && matches!(text(1), ";" | ",") => {
                    let is_declarator =
                        matches!(text(-1), "," | "bool" | "int" | "char" | "long" | "short" | "unsigned" | "size_t");
                    found.extend(is_declarator.then_some((token.text, body.start + token.end())));
                }
                _ => {}
            }
        }
        found
    }

    /// The sources with `value` in every such local, unless there is none.
    fn with_locals_set(&self, value: i8) -> Option<Sources> {
        let mut sources = self.sources.clone();
        for (file, source) in &mut sources {
            let locals = self
                .outline
                .functions
                .iter()
                .filter(|function| function.place.file == *file)
                .flat_map(|function| self.unset_locals(function));
            edit::replace_all(source, locals.map(|(_, end)| (end..end, format!(" = {value}"))).collect());
        }
        (sources != self.sources).then_some(sources)
    }
}
