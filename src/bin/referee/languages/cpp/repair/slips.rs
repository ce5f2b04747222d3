//! Repairs for a slip of the pen where dropping code would cost its neighbours or its callers.

use super::Repair;
use super::error::Error;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::languages::cpp::syntax::{near_miss, salvage};
use crate::languages::cpp::toolchain::ErrorKind;
use crate::source::edit::{self, Edit};
use crate::source::{Sources, lexer};

const MOST_NEAR_MISSES: usize = 3;

impl Error<'_> {
    pub fn slips(&self) -> Vec<Repair> {
        let start = self.tokens_on_line().first().map_or(0, |token| token.end());
        if self.line == 0 || self.member_at(self.source(), start).is_some() {
            return Vec::new();
        }
        [self.take_suggestion(), qualify_helper(self.binding)].into_iter().flatten().map(Repair::new).collect()
    }

    /// The likeliest changes of punctuation that make the line parse.
    pub fn near_misses(&self) -> impl Iterator<Item = Repair> {
        let body = self.extent().and_then(|extent| extent.body);
        let is_in_body = body.is_some_and(|body| body.start < self.line_span().start);
        let is_searched = self.line > 0 && !is_in_body && salvage::open_braces(self.source()) == 0;
        let edits = is_searched.then(|| near_miss::edits(self.source(), self.line));
        edits.into_iter().flatten().take(MOST_NEAR_MISSES).map(|(span, new)| {
            let sources = self.with_edit(span.clone(), new);
            let holder = self.member_at(&sources[self.file], span.start);
            Repair::new(sources).held_by(holder, self)
        })
    }

    fn take_suggestion(&self) -> Option<Sources> {
        let ErrorKind::UnknownName { name, suggestion: Some(meant) } = self.kind else { return None };
        let scope = self.extent().map_or(self.line_span(), |extent| extent.span);
        let uses = lexer::code(self.source()).into_iter().filter(|it| it.text == name && scope.contains(&it.start));
        let edits: Vec<_> = uses.map(|token| Edit::new(self.file, token.span(), meant)).collect();
        Some(self.with_edits(&edits))
    }

    /// Declares a helper that is defined with its class's name but missing from the class.
    pub fn declare_helper(&self) -> Option<Repair> {
        let binding = self.binding;
        let mut undeclared = binding.outline.functions.iter().filter(|helper| {
            self.is_about(&helper.name)
                && !binding.outline.declares_member(&helper.name)
                && self.member_meant(&helper.signature(), 0).is_none()
        });
        let (helper, class) =
            undeclared.find_map(|helper| Some((helper, binding.outline.class(helper.class.as_ref()?)?)))?;
        let after_name = &binding.sources[&helper.place.file][helper.parameter_list.start..helper.head_end];
        let after_name = lexer::join(&lexer::code(after_name));
        let sources = self.with_edits(&[class.adding(&format!("{} {}{after_name};", helper.returns, helper.name))]);
        Some(Repair::new(sources).hint(format!("{} is not declared in {}", helper.name, class.place.file)))
    }
}

/// The sources with `Class::` before the definition of a helper that lacks it, if one does.
pub fn qualify_helper(binding: &Binding<'_>) -> Option<Sources> {
    let mut definitions = binding.outline.functions.iter().filter(|function| function.body != Body::None);
    definitions.find_map(|function| qualified(binding, function))
}

/// The sources with `free` as the definition of the one member of its name, if that has none and is not graded.
fn qualified(binding: &Binding<'_>, free: &Function) -> Option<Sources> {
    if free.class.is_some() || binding.assignment.members.iter().any(|member| member.name == free.name) {
        return None;
    }
    let mut members = binding.outline.functions.iter().filter(|other| other.class.is_some() && other.name == free.name);
    let declared = members.next()?;
    if declared.body != Body::None || members.next().is_some() {
        return None;
    }
    let file = &free.place.file;
    let name_start = binding.sources[file][..free.parameter_list.start].rfind(&free.name)?;
    Some(edit::applied(&binding.sources, &[Edit::insert(file, name_start, format!("{}::", declared.class.as_ref()?))]))
}
