//! The last resort for an error: take away the function, the declaration or the line that holds it.

use std::collections::BTreeSet;

use super::error::{Error, statement_at};
use super::{Repair, RunChecks};
use crate::languages::cpp::assignment::{CallableId, Class, ClassAssignment};
use crate::languages::cpp::interface::{Aspects, Declaration, Misdeclared};
use crate::languages::cpp::syntax::Signature;
use crate::languages::cpp::syntax::salvage::{self, Extent};
use crate::languages::cpp::toolchain::ErrorKind;
use crate::source::edit::{self, Edit};
use crate::source::{Span, kinds, lexer};
use crate::text::line_of;

const MOST_DROPPED_AT_ONCE: usize = 20;

/// A body that tells the driver that the function cannot run. The label names the runtime's function
/// from inside any class or namespace.
pub const UNAVAILABLE: &str =
    r#" { extern void referee_gone() __asm__("referee_unavailable") __attribute__((noreturn)); referee_gone(); }"#;

/// The edit that keeps a function's signature and takes its code away.
pub fn without_code(error: &Error<'_>, extent: &Extent) -> Edit {
    let outline = &error.binding.outline;
    let is_constructor = outline.class(&extent.signature.name).is_some();
    if !is_constructor {
        return Edit::new(error.file, extent.code.clone(), UNAVAILABLE);
    }
    // An empty constructor may not compile, so the linker is told what to do without one.
    let is_inside_class = error.binding.is_header(error.file)
        && outline.functions.iter().any(|function| {
            let place = &function.place;
            function.access.is_some() && place.file == error.file && place.span.start == extent.span.start
        });
    let (span, new) = if is_inside_class { (&extent.code, ";") } else { (&extent.span, "") };
    Edit::new(error.file, span.clone(), new)
}

/// `errors` is never empty. `words` are those of the standard headers.
pub fn removal_for(errors: &[Error<'_>], words: &BTreeSet<String>, checks: &dyn RunChecks) -> Option<Repair> {
    let error = errors.first().filter(|error| error.line > 0)?;
    let line = error.line_span();
    if error.is_directive() {
        return Some(error.remove(line));
    }
    if let Some(repair) = drop_bodies(errors, words) {
        return Some(repair);
    }
    let start = error.tokens_on_line().iter().find(|token| token.is_code()).map_or(line.start, |token| token.end());
    let extent = error.extent();
    if error.is_in_class(start) {
        let function = extent.as_ref().map(|extent| extent.span.clone());
        if let Some(span) = function.or_else(|| error.declaration_at(start)) {
            return Some(error.redeclare(span, checks));
        }
    }
    if let Some(extent) = extent {
        Some(error.remove(extent.span.clone()).held_by(error.member_of(&extent), error))
    } else if !error.source()[line.clone()].contains(['{', '}', '(']) {
        Some(error.remove(line))
    } else if kinds::is_header(error.file) {
        None
    } else {
        error.drop_gap(start)
    }
}

/// Drops the code of the function with the first error, and of each later one whose error has no better repair.
fn drop_bodies(errors: &[Error<'_>], words: &BTreeSet<String>) -> Option<Repair> {
    let first = &errors[0];
    let mut edits = Vec::new();
    let mut holders = Vec::new();
    for error in errors.iter().take(MOST_DROPPED_AT_ONCE).take_while(|error| error.file == first.file) {
        let Some(extent) = error.extent().filter(|extent| error.has_code_to_drop(extent)) else { break };
        let edit = without_code(error, &extent);
        if edits.contains(&edit) {
            continue;
        }
        let line = error.line_span();
        let is_in_head = line.start < extent.code.start && line.end + 1 < extent.span.end;
        // After a syntax error, later errors may be its echo.
        let is_doubtful = !edits.is_empty() && (first.kind.is_syntax() || error.may_have_a_better_repair(words));
        if is_in_head || is_doubtful {
            break;
        }
        edits.push(edit);
        if let Some(member) = error.member_of(&extent) {
            holders.push((member, error.fault()));
        }
    }
    if edits.is_empty() {
        return None;
    }
    Some(Repair { holders, ..Repair::removal(first.with_edits(&edits)) })
}

/// The assignment's own text for each thing that `written` declares.
fn prescribed_forms(
    assignment: &ClassAssignment,
    written: &str,
    member: Option<CallableId>,
    checks: &dyn RunChecks,
) -> Vec<(Declaration, String)> {
    if let Some(id) = member {
        let template = assignment.members[id].template.iter().map(|it| format!("template <{}> ", it.parameters));
        return vec![(
            Declaration::Member(id),
            template.collect::<String>() + &assignment.members[id].signature() + ";",
        )];
    }
    let is_a_function = written.contains(") {");
    if is_a_function {
        return Vec::new();
    }
    let words = lexer::words(written);
    let mut forms = Vec::new();
    for (id, field) in assignment.fields.iter_enumerated().filter(|(_, field)| words.contains(&field.name.as_str())) {
        // A field that had an initialiser gets a new object's value.
        let text = match checks.initial_value(id) {
            Some(value) if written.contains(['=', '{']) => format!("{} = {value};", field.declaration()),
            _ => field.declaration() + ";",
        };
        forms.push((Declaration::Field(id), text));
    }
    for (id, constant) in assignment.constants.iter().enumerate() {
        if words.contains(&constant.name.as_str()) {
            forms.push((Declaration::Constant(id), constant.declaration() + ";"));
        }
    }
    forms
}

/// Whether a function has no body, or a parenthesis that is never closed.
fn is_unfinished(source: &str, extent: &Extent) -> bool {
    let tokens = lexer::code(&source[extent.span.clone()]);
    lexer::excess(&tokens, "(", ")") != 0 || (extent.body.is_none() && tokens.iter().all(|token| token.text != "="))
}

impl Error<'_> {
    fn remove(&self, span: Span) -> Repair {
        Repair::removal(self.with_edit(span, ""))
    }

    fn has_code_to_drop(&self, extent: &Extent) -> bool {
        extent.body.is_some() && !self.source()[extent.code.clone()].contains(UNAVAILABLE.trim())
    }

    fn may_have_a_better_repair(&self, words: &BTreeSet<String>) -> bool {
        let lists = [Self::directive_repairs, Self::structural_repairs, Self::guessed_repairs];
        self.may_be_a_typo(words) || lists.iter().any(|repairs| !repairs(self).is_empty())
    }

    fn is_in_class(&self, offset: usize) -> bool {
        let before = self.source().get(..offset).unwrap_or("");
        // A header's free functions are declared anew just as a class's members are.
        let is_module = |class: &Class| !class.has_objects() && class.header == self.file && class.source != self.file;
        if self.binding.assignment.classes.iter().any(is_module) && self.extent().is_none() && self.line_uses("(") {
            return true;
        }
        let has_class = self.binding.assignment.classes.iter().any(|it| it.has_objects() && it.header == self.file);
        if !has_class || salvage::open_braces(before) <= 0 || before.ends_with('{') {
            return false;
        }
        // A class that is too broken to be read may be anywhere.
        let classes = self.binding.outline.classes.iter().filter(|class| class.place.file == self.file);
        classes.map(|class| class.place.span.end).max().is_none_or(|last_end| offset < last_end)
    }

    /// The declaration in a class that holds `offset`.
    fn declaration_at(&self, offset: usize) -> Option<Span> {
        let statement = statement_at(self.source(), offset);
        let Some(lines) = salvage::declaration_on(self.source(), self.line) else { return statement };
        // A statement that runs on past its own lines has lost its `;`, and one beside a brace is only a part.
        let has_brace = self.source()[lines.clone()].contains('{');
        match statement {
            Some(statement) if lines.start <= statement.start && statement.end <= lines.end && !has_brace => {
                Some(statement)
            }
            _ => Some(lines),
        }
    }

    /// Replaces a declaration that does not compile with the assignment's own.
    fn redeclare(&self, span: Span, checks: &dyn RunChecks) -> Repair {
        let written = &self.source()[span.clone()];
        let holder = self.member_declared_by(self.source(), span.clone());
        let forms = prescribed_forms(self.binding.assignment, written, holder, checks);
        let is_repeat = *self.kind == ErrorKind::Redeclaration || forms.iter().any(|(_, text)| text == written);
        if is_repeat {
            return self.remove(span).held_by(holder, self);
        }
        let texts: Vec<_> = forms.iter().map(|(_, text)| text.as_str()).collect();
        let mut repair = Repair::removal(self.with_edit(span, &texts.join(" "))).held_by(holder, self);
        for (declaration, _) in forms {
            repair.hides.push(Misdeclared { declaration, aspects: Aspects::All, finding: self.fault().finding });
        }
        repair
    }

    /// Blanks what stands between two sound functions, which is a function whose head is beyond recognition.
    fn drop_gap(&self, offset: usize) -> Option<Repair> {
        let source = self.source();
        let extents = salvage::extents(source);
        let earlier_ends = extents.iter().map(|extent| extent.span.end).filter(|&end| end < offset);
        let start = earlier_ends.max().unwrap_or(self.line_span().start);
        let end = extents.iter().map(|extent| extent.span.start).find(|&start| start >= offset).unwrap_or(source.len());
        let gap = source.get(start..end).filter(|gap| salvage::open_braces(gap) == 0)?;
        let tokens = lexer::code(gap);
        let open = (1..tokens.len()).find(|&index| tokens[index].text == "(" && start + tokens[index].end() >= offset);
        let holder = open.and_then(|open| self.member_meant(&Signature::at(&tokens, open)?, offset));
        let sources = self.with(self.file, |source| edit::erase(source, start..end, |token| token.is_code()));
        Some(Repair::removal(sources).held_by(holder, self))
    }

    /// Drops an earlier function that is unfinished, which the compiler notices only later.
    pub fn drop_unfinished(&self) -> Option<Repair> {
        let source = self.source();
        let line = self.line_span();
        let mut earlier = salvage::extents(source).into_iter().filter(|extent| extent.span.end < line.start);
        let extent = earlier.find(|extent| is_unfinished(source, extent))?;
        let hint = format!("{} on line {} is unfinished", extent.signature.name, line_of(source, extent.span.start));
        let repair = Repair::new(self.with_edits(&[without_code(self, &extent)]));
        Some(repair.held_by(self.member_of(&extent), self).hint(hint))
    }
}
