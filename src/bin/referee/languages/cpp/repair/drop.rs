//! The last resort for an error: take away the function, the declaration or the line that holds it.

use std::collections::BTreeSet;

use super::error::Error;
use super::{Repair, RunChecks};
use crate::assignment::{ClassAssignment, FieldId};
use crate::languages::cpp::syntax::outline::Class;
use crate::languages::cpp::syntax::salvage::{self, Extent};
use crate::languages::cpp::syntax::{Signature, Span, edit, lexer};

const MOST_DROPPED_AT_ONCE: usize = 20;

/// A body that tells the driver that the function cannot run. The label names the runtime's function
/// from inside any class or namespace.
pub const UNAVAILABLE: &str =
    r#" { extern void referee_gone() __asm__("referee_unavailable") __attribute__((noreturn)); referee_gone(); }"#;

/// The edit that keeps a function's signature and takes its code away.
pub fn without_code(error: &Error<'_>, extent: &Extent) -> (Span, String) {
    let is_constructor = error.binding.outline.class(&extent.signature.name).is_some();
    let is_inside_class = error.binding.is_header(error.file)
        && error.binding.outline.functions.iter().any(|function| {
            function.access.is_some()
                && function.place.file == error.file
                && function.place.span.start == extent.span.start
        });
    match (is_constructor, is_inside_class) {
        // An empty constructor may not compile; the linker is told what to do without one.
        (true, true) => (extent.code.clone(), ";".to_owned()),
        (true, false) => (extent.span.clone(), String::new()),
        (false, _) => (extent.code.clone(), UNAVAILABLE.to_owned()),
    }
}

fn removal(error: &Error<'_>, edits: Vec<(Span, String)>) -> Repair {
    Repair { is_removal: true, ..Repair::new(error.with(error.file, |source| edit::replace_all(source, edits))) }
}

/// Drops the code of the function with the first error, and of each later one whose error has no better repair.
fn drop_bodies(errors: &[Error<'_>], words: &BTreeSet<String>) -> Option<Repair> {
    let first = &errors[0];
    let (mut edits, mut holders) = (Vec::<(Span, String)>::new(), Vec::new());
    for error in errors.iter().take(MOST_DROPPED_AT_ONCE).take_while(|error| error.file == first.file) {
        let extent = error.extent().filter(|extent| extent.body.is_some());
        let Some(extent) = extent.filter(|extent| !error.source()[extent.code.clone()].contains(UNAVAILABLE.trim()))
        else {
            break;
        };
        let edit = without_code(error, &extent);
        if edits.contains(&edit) {
            continue;
        }
        let is_in_head = error.line_span().start < extent.code.start && error.line_span().end + 1 < extent.span.end;
        // After a syntax error, later errors may be its echo.
        let is_doubtful = first.message.starts_with("expected")
            || error.may_lack_a_header(words)
            || !error.structural_repairs().is_empty()
            || !error.guessed_repairs().is_empty();
        if is_in_head || (!edits.is_empty() && is_doubtful) {
            break;
        }
        edits.push(edit);
        holders.extend(error.member_of(&extent).map(|member| (member, error.finding())));
    }
    (!edits.is_empty()).then(|| Repair { holders, ..removal(first, edits) })
}

/// The assignment's declaration of a field. One that had an initialiser gets a new object's value.
fn field_declaration(
    assignment: &ClassAssignment,
    id: FieldId,
    is_initialised: bool,
    checks: &dyn RunChecks,
) -> String {
    let declaration = assignment.fields[id].declaration();
    match checks.initial_value(id) {
        Some(value) if is_initialised => format!("{declaration} = {value}"),
        _ => declaration,
    }
}

/// Replaces a declaration that does not compile with the assignment's own.
fn redeclare(error: &Error<'_>, span: Span, checks: &dyn RunChecks) -> Repair {
    let (assignment, written) = (error.binding.assignment, &error.source()[span.clone()]);
    let holder = error.member_declared_by(error.source(), span.clone());
    let words = lexer::code(written);
    let names = |name: &str| holder.is_none() && words.iter().any(|token| token.text == name);
    let member = holder.map(|id| &assignment.members[id]).map(|member| (member.id.clone(), member.signature()));
    let fields =
        assignment.fields.iter_enumerated().filter(|(_, field)| names(&field.name) && !written.contains(") {"));
    let fields = fields.map(|(id, field)| {
        (
            assignment.subject(field.class, &field.name),
            field_declaration(assignment, id, written.contains(['=', '{']), checks),
        )
    });
    let constants = assignment.constants.iter().filter(|constant| names(&constant.name) && !written.contains(") {"));
    let constants =
        constants.map(|constant| (assignment.subject(constant.class, &constant.name), constant.declaration()));
    let (ids, texts): (Vec<_>, Vec<_>) =
        member.into_iter().chain(fields).chain(constants).map(|(id, text)| (id, text + ";")).unzip();
    let is_repeat = error.message.contains("overloaded")
        || error.message.contains("redeclar")
        || texts.iter().any(|text| text == written);
    if is_repeat {
        return removal(error, vec![(span, String::new())]).held_by(holder, error);
    }
    let hides = ids.into_iter().map(|id| (format!("{id}/"), error.finding())).collect();
    Repair { hides, ..removal(error, vec![(span, texts.join(" "))]).held_by(holder, error) }
}

/// Blanks what stands between two sound functions, which is a function whose head is beyond recognition.
fn drop_gap(error: &Error<'_>, offset: usize) -> Option<Repair> {
    let (source, extents) = (error.source(), salvage::extents(error.source()));
    let start = extents
        .iter()
        .map(|extent| extent.span.end)
        .filter(|&end| end < offset)
        .max()
        .unwrap_or(error.line_span().start);
    let end = extents.iter().map(|extent| extent.span.start).find(|&start| start >= offset).unwrap_or(source.len());
    let tokens = lexer::code(source.get(start..end).filter(|gap| salvage::open_braces(gap) == 0)?);
    let open = (1..tokens.len()).find(|&index| tokens[index].text == "(" && start + tokens[index].end() >= offset);
    let holder = open.and_then(|open| error.member_meant(&Signature::at(&tokens, open)?, offset));
    let sources = error.with(error.file, |source| edit::erase(source, start..end, |token| token.is_code()));
    Some(Repair { is_removal: true, ..Repair::new(sources) }.held_by(holder, error))
}

impl Error<'_> {
    /// Drops an earlier function that has no body or an open parenthesis, which the compiler notices only later.
    pub fn drop_unfinished(&self) -> Option<Repair> {
        let is_unfinished = |extent: &Extent| {
            let tokens = lexer::code(&self.source()[extent.span.clone()]);
            let count = |text: &str| tokens.iter().filter(|token| token.text == text).count();
            extent.span.end < self.line_span().start
                && (count("(") != count(")") || (extent.body.is_none() && count("=") == 0))
        };
        let extent = salvage::extents(self.source()).into_iter().find(is_unfinished)?;
        let sources = self.with(self.file, |source| edit::replace_all(source, vec![without_code(self, &extent)]));
        let line = crate::text::line_of(self.source(), extent.span.start);
        Some(
            Repair::new(sources)
                .held_by(self.member_of(&extent), self)
                .hint(format!("{} on line {line} is unfinished", extent.signature.name)),
        )
    }
}

/// `errors` is never empty. `words` are those of the standard headers.
pub fn removals(errors: &[Error<'_>], words: &BTreeSet<String>, checks: &dyn RunChecks) -> Option<Repair> {
    let error = errors.first().filter(|error| error.line > 0)?;
    let line = error.line_span();
    if error.is_directive() {
        return Some(removal(error, vec![(line, String::new())]));
    }
    let start = error.tokens_on_line().iter().find(|token| token.is_code()).map_or(line.start, |token| token.end());
    let before = error.source().get(..start).unwrap_or("");
    let is_in_class =
        error.binding.is_header(error.file) && salvage::open_braces(before) > 0 && !before.ends_with('{') && {
            let follows_classes = |class: &Class| class.place.file != error.file || class.place.span.end <= start;
            error.binding.outline.classes.iter().all(|class| class.place.file != error.file)
                || !error.binding.outline.classes.iter().all(follows_classes)
        };
    // A statement that runs on past its own lines has lost its `;`, and one beside a brace is only a part.
    let laid_out = salvage::declaration_on(error.source(), error.line).filter(|_| is_in_class);
    let is_inside = |statement: &Span| {
        laid_out.as_ref().is_none_or(|lines| {
            lines.start <= statement.start && statement.end <= lines.end && !error.source()[lines.clone()].contains('{')
        })
    };
    let statement = error.statement_at(error.source(), start).filter(is_inside).or(laid_out.clone());
    drop_bodies(errors, words).or_else(|| match (error.extent(), statement) {
        (Some(Extent { span, .. }), _) | (None, Some(span)) if is_in_class => Some(redeclare(error, span, checks)),
        (Some(extent), _) => {
            Some(removal(error, vec![(extent.span.clone(), String::new())]).held_by(error.member_of(&extent), error))
        }
        _ if !error.source()[line.clone()].contains(['{', '}', '(']) => {
            Some(removal(error, vec![(line, String::new())]))
        }
        _ => drop_gap(error, start).filter(|_| !error.binding.is_header(error.file)),
    })
}
