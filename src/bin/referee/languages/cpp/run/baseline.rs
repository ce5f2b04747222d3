//! The version of a submission whose behaviour is judged.

use std::cmp::Ordering;

use anyhow::Result;

use super::program::Program;
use crate::engine::{self, Suite};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::last_part;
use crate::languages::cpp::driver::Probe;
use crate::languages::cpp::interface::Facts;
use crate::languages::cpp::syntax::outline::{Body, Function, Place};
use crate::languages::cpp::syntax::preprocessor;
use crate::model::{CallableId, Callables, FieldId, RunOptions, Step, Subject, Value};
use crate::source::lexer::{self, Kind, Token};
use crate::source::{Sources, Span, edit};

/// An unset local may pass by luck with either of these, and rarely does with both.
const UNLUCKY_VALUES: [i8; 2] = [0, -91];
/// Trying one takes a build.
const MOST_LOCALS_TRIED: usize = 3;

/// Puts a wrong alias, constant or field type right, since the interface is charged for that, and gives the unluckiest
/// value to any local variable that has none. Gives the destructors that it had to make virtual, since the members that
/// delete through a base would otherwise pay.
pub fn correct(best: &mut Program<'_>, suite: &Suite, reference: &dyn Subject, facts: &Facts) -> Result<Callables> {
    let assignment = best.binding.assignment;
    let failing = |program: &Program<'_>| engine::count_failing(suite, reference, program);
    // Another version takes the program's place if it fails fewer cases, or more where that is wanted.
    let take = |best: &mut Program<'_>, sources, wanted: Ordering| -> Result<bool> {
        let Some(other) = best.variant(sources)? else { return Ok(false) };
        let is_taken = failing(&other)?.cmp(&failing(best)?) == wanted;
        if is_taken {
            *best = other;
        }
        Ok(is_taken)
    };
    let is_wrong = |probe| facts.values.get(&probe) == Some(&Value::Bool(false));
    for id in (0..assignment.aliases.len()).filter(|&id| is_wrong(Probe::AliasType(id))) {
        if let Some(corrected) = best.variant(best.binding.with_alias(id))? {
            *best = corrected;
        }
    }
    for (id, constant) in assignment.constants.iter().enumerate() {
        let reported = facts.values.get(&Probe::ConstantValue(id));
        let value = reported.and_then(|value| assignment.conformed(value.clone(), &constant.value.r#type));
        if value.is_some_and(|value| value != constant.value.value) {
            take(best, best.binding.with_constant(id), Ordering::Less)?;
        }
    }
    for id in assignment.fields.indices().filter(|&id| is_wrong(Probe::FieldType(id))) {
        take(best, best.binding.with_field_type(id), Ordering::Less)?;
    }
    for sources in UNLUCKY_VALUES.map(|value| best.binding.with_locals_set(|_| value)) {
        take(best, sources, Ordering::Greater)?;
    }
    let mut not_virtual = Callables::new();
    for (id, _) in assignment.members.iter_enumerated().filter(|(_, it)| it.is_destructor() && it.is_virtual) {
        if take(best, best.binding.with_virtual_destructor(id), Ordering::Less)? {
            not_virtual.insert(id);
        }
    }
    Ok(not_virtual)
}

/// A local variable of a member that is read before it is set, since its first value changes what `script` does.
pub fn unset_local_in<'b>(
    program: &Program<'_>,
    binding: &'b Binding<'_>,
    id: CallableId,
    script: &[Step],
) -> Result<Option<&'b str>> {
    let traces = |sources| -> Result<_> {
        let Some(program) = program.variant(sources)? else { return Ok(None) };
        let run = program.run(&[script], &RunOptions::default())?;
        Ok(run.stopped_by.is_none().then_some(run.traces))
    };
    let [usual, other] = UNLUCKY_VALUES;
    let locals = binding.definition(id).map(|function| binding.unset_locals(function)).unwrap_or_default();
    for (name, _) in locals.into_iter().take(MOST_LOCALS_TRIED) {
        let one = traces(binding.with_locals_set(|_| usual))?;
        let another = traces(binding.with_locals_set(|local| if local == name { other } else { usual }))?;
        if one.zip(another).is_some_and(|(one, another)| one != another) {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Whether the first use of a variable, in the code after its declaration, is meant to give it a value.
fn is_set_at_once(name: &str, after: &[Token<'_>]) -> bool {
    let words: Vec<&str> = after.iter().map(|token| token.text).collect();
    let (before, from_use) = words.split_at(words.iter().position(|word| *word == name).unwrap_or(words.len()));
    let count = |brace: &str| before.iter().filter(|word| **word == brace).count();
    let always_runs = count("{") == count("}") && matches!(before, [.., ";" | "}"] | [.., ";" | "}", "for", "("]);
    if matches!(before, [.., ">", ">"] | [.., "(" | ",", "&"]) && !from_use.is_empty() {
        return true;
    }
    let [_, "=", value @ ..] = from_use else { return false };
    always_runs && value.iter().take_while(|word| **word != ";").all(|word| *word != name)
}

impl Binding<'_> {
    fn with_edit(&self, file: &str, span: Span, new: &str) -> Option<Sources> {
        let mut sources = self.sources.clone();
        edit::replace(sources.get_mut(file)?, span, new);
        Some(sources)
    }

    /// There are none if it is virtual already.
    fn with_virtual_destructor(&self, id: CallableId) -> Option<Sources> {
        let class = self.class(self.assignment.members[id].class)?;
        let (at, text) = match self.member(id) {
            Some(declared) if declared.is_virtual => return None,
            Some(declared) => (declared.place.span.start, "virtual ".to_owned()),
            None => (class.body.end - 1, format!(" public: virtual ~{}() = default; ", class.name)),
        };
        self.with_edit(&class.place.file, at..at, &text)
    }

    /// The sources with the assignment's meaning of an alias, and the headers that the solution has for that.
    fn with_alias(&self, id: usize) -> Option<Sources> {
        let found = self.alias(id)?;
        let wanted = &self.assignment.aliases[id];
        let typedef = format!("typedef {} {};", wanted.meaning, wanted.name);
        let mut sources = self.with_edit(&found.place.file, found.place.span.clone(), &typedef)?;
        let model = &self.assignment.solution[&self.assignment.classes[wanted.class].header];
        for include in preprocessor::includes(model).into_iter().filter(|include| include.is_angled) {
            edit::add_directive(sources.get_mut(&found.place.file)?, &model[include.span]);
        }
        Some(sources)
    }

    /// The sources with the assignment's value for a constant.
    fn with_constant(&self, id: usize) -> Option<Sources> {
        let name = &self.constant(id)?.name;
        let mut namesakes = self.outline.variables.iter().filter(|variable| last_part(&variable.name) == name);
        let (file, span) = namesakes.find_map(|found| Some((&found.place.file, found.initialiser.clone()?)))?;
        self.with_edit(file, span, &format!("{{{}}}", self.assignment.constants[id].value))
    }

    /// The sources with the assignment's type for a field that is declared on its own.
    fn with_field_type(&self, id: FieldId) -> Option<Sources> {
        let found = self.field(id)?;
        let Place { file, span, .. } = &found.place;
        let name = lexer::code(&self.sources[file][span.clone()]).iter().find(|token| token.text == found.name)?.start;
        self.with_edit(file, span.start..span.start + name, &format!("{} ", self.assignment.fields[id].r#type))
    }

    /// The local numbers and flags of a function that are declared without a value, each with where its name ends.
    fn unset_locals(&self, function: &Function) -> Vec<(&str, usize)> {
        let Body::Block(body) = &function.body else { return Vec::new() };
        let tokens = lexer::code(&self.sources[&function.place.file][body.clone()]);
        let mut found = Vec::new();
        let mut declaring = None;
        let mut depth = 0;
        for (index, token) in tokens.iter().enumerate() {
            let text = |offset: isize| tokens.get(index.wrapping_add_signed(offset)).map_or("", |token| token.text);
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                ";" => declaring = None,
                "bool" | "int" | "char" | "long" | "short" | "unsigned" | "size_t" if text(-1) != "static" => {
                    // The same words stand in casts, which declare nothing.
                    let before = if text(-1) == "::" { -3 } else { -1 };
                    let is_statement = matches!(text(before), ";" | "{" | "}") || text(before - 1) == "for";
                    declaring = declaring.or(is_statement.then_some(depth));
                }
                _ if token.kind == Kind::Word && declaring == Some(depth) && matches!(text(1), ";" | ",") => {
                    let is_declarator =
                        matches!(text(-1), "," | "bool" | "int" | "char" | "long" | "short" | "unsigned" | "size_t");
                    if is_declarator && !is_set_at_once(token.text, &tokens[index + 1..]) {
                        found.push((token.text, body.start + token.end()));
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The sources with a value in every such local, which is chosen by its name, unless there is none.
    fn with_locals_set(&self, value: impl Fn(&str) -> i8) -> Option<Sources> {
        let mut sources = self.sources.clone();
        for (file, source) in &mut sources {
            let own = self.outline.functions.iter().filter(|function| function.place.file == *file);
            let locals = own.flat_map(|function| self.unset_locals(function));
            edit::replace_all(source, locals.map(|(name, end)| (end..end, format!(" = {}", value(name)))).collect());
        }
        (sources != self.sources).then_some(sources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_assignment_that_always_runs_sets_a_variable() {
        let is_set = |code| is_set_at_once("n", &lexer::code(code));
        assert!(["; n = 0;", ", m; for (n = 0; n < 3; n++) {}", "; if (a) { b(); } n = a;"].into_iter().all(is_set));
        assert!(["; if (in >> n) {}", "; scanf(format, &n);"].into_iter().all(is_set));
        let others = ["; n = n + 1;", "; if (a) n = 1;", "; if (a) { b(); n = 1; }", "; n += 1;", "; return n;", ";"];
        assert!(!others.into_iter().any(is_set));
    }
}
