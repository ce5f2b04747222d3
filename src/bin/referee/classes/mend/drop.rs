//! The last resort for an error: take away the function, the declaration or the line that holds it.

use super::Mend;
use super::error::Error;
use crate::cpp::salvage::Extent;
use crate::cpp::{Span, edit, lexer};

/// A body that tells the driver that the function cannot run. The label names the runtime's function
/// from inside any class or namespace.
pub const UNAVAILABLE: &str =
    r#" { extern void referee_gone() __asm__("referee_unavailable") __attribute__((noreturn)); referee_gone(); }"#;

/// The edit that keeps a function's signature and takes its code away.
pub fn without_code(error: &Error<'_>, extent: &Extent) -> (Span, String) {
    let is_constructor = error.binding.outline.class(&extent.name).is_some();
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

fn removal(error: &Error<'_>, edits: Vec<(Span, String)>) -> Mend {
    Mend { is_removal: true, ..Mend::new(error.with(error.file, |source| edit::replace_all(source, edits))) }
}

/// Drops the code of the function with the first error, and of each later one whose error has no better mend.
fn drop_bodies(errors: &[Error<'_>]) -> Option<Mend> {
    let first = &errors[0];
    let (mut edits, mut holders) = (Vec::<(Span, String)>::new(), Vec::new());
    for error in errors.iter().take(50).take_while(|error| error.file == first.file) {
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
        if is_in_head || (!edits.is_empty() && !error.repairs().is_empty()) {
            break;
        }
        edits.push(edit);
        holders.extend(error.member_of(&extent).map(|member| (member, error.finding())));
    }
    (!edits.is_empty()).then(|| Mend { holders, ..removal(first, edits) })
}

/// Replaces a declaration that does not compile with the assignment's own.
fn redeclare(error: &Error<'_>, span: Span) -> Mend {
    let assignment = error.binding.assignment;
    let words = lexer::code(&error.source()[span.clone()]);
    let names =
        |name: &str| words.iter().any(|token| token.text == name) && words.iter().all(|token| token.text != "(");
    let subject = |class: usize, name: &str| format!("{}::{name}", assignment.classes[class].name);
    let holder = error.member_at(error.source(), span.start + 1);
    let is_repeat = error.message.contains("overloaded") || error.message.contains("redeclar");
    let member = holder.map(|id| &assignment.members[id]).map(|member| (member.id.clone(), member.signature()));
    let field = assignment
        .fields
        .iter()
        .find(|field| names(&field.name))
        .map(|field| (subject(field.class, &field.name), field.declaration()));
    let constant = assignment.constants.iter().find(|constant| names(&constant.name));
    let constant = constant.map(|constant| (subject(constant.class, &constant.name), constant.declaration()));
    match member
        .or(field)
        .or(constant)
        .filter(|(_, text)| !is_repeat && !error.source()[span.clone()].starts_with(text))
    {
        Some((id, text)) => {
            let mend = removal(error, vec![(span, format!("{text};"))]).held_by(holder, error);
            Mend { hides: Some((format!("{id}/"), error.finding())), ..mend }
        }
        None => removal(error, vec![(span, String::new())]).held_by(holder, error),
    }
}

/// `errors` is never empty.
pub fn removals(errors: &[Error<'_>]) -> Option<Mend> {
    let error = errors.first().filter(|error| error.line > 0)?;
    let line = error.line_span();
    if error.is_directive() {
        return Some(removal(error, vec![(line, String::new())]));
    }
    let start = error.tokens_on_line().iter().find(|token| token.is_code()).map_or(line.start, |token| token.end());
    let is_in_class =
        error.binding.outline.classes.iter().any(|class| class.place.file == error.file && class.body.contains(&start));
    drop_bodies(errors).or_else(|| match (error.extent(), error.statement_at(error.source(), start)) {
        (Some(Extent { span, .. }), _) | (None, Some(span)) if is_in_class => Some(redeclare(error, span)),
        (Some(extent), _) => {
            Some(removal(error, vec![(extent.span.clone(), String::new())]).held_by(error.member_of(&extent), error))
        }
        // Blanking a line with a brace on it would only make more errors.
        _ => (!error.source()[line.clone()].contains(['{', '}'])).then(|| removal(error, vec![(line, String::new())])),
    })
}
