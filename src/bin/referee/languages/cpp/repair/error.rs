//! A compiler error, placed in the student's code.

use super::salvaged::BuildFault;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::CallableId;
use crate::languages::cpp::driver;
use crate::languages::cpp::syntax::outline::Class;
use crate::languages::cpp::syntax::salvage::{self, Extent};
use crate::languages::cpp::syntax::{Signature, templates};
use crate::languages::cpp::toolchain::ErrorKind;
use crate::languages::cpp::toolchain::diagnostics::{self, Diagnostic, LONGEST_MESSAGE};
use crate::record::Finding;
use crate::source::edit::{self, Edit};
use crate::source::lexer::{self, Kind, Token};
use crate::source::{Sources, Span};
use crate::{spelling, visible};

pub struct Error<'a> {
    pub binding: &'a Binding<'a>,
    pub unit: &'a str,
    /// The unit, and line 0, if the error is in none of the student's files.
    pub file: &'a str,
    pub line: usize,
    pub message: &'a str,
    pub kind: &'a ErrorKind,
    pub diagnostic: &'a Diagnostic,
}

impl<'a> Error<'a> {
    pub fn new(binding: &'a Binding<'a>, unit: &'a str, diagnostic: &'a Diagnostic) -> Self {
        let assignment = binding.assignment;
        let is_students = |file: &str| binding.sources.contains_key(file) && !assignment.is_provided(file);
        let place = diagnostic.location(is_students).or(diagnostic.location(|file| assignment.files().contains(&file)));
        let (file, line) = place.map_or((unit, 0), |place| (&place.file, place.line));
        Self { binding, unit, file, line, message: &diagnostic.message, kind: &diagnostic.kind, diagnostic }
    }

    pub fn fault(&self) -> BuildFault {
        let said = visible::clipped(&diagnostics::readable(self.message), LONGEST_MESSAGE);
        match self.line {
            0 => BuildFault::new(Finding::new(format!(
                "a program that includes all the headers does not compile: {said}"
            ))),
            line => BuildFault::at(self.file, line, format!("error: {said}")),
        }
    }

    pub fn source(&self) -> &'a str {
        self.binding.sources.get(self.file).map_or("", String::as_str)
    }

    pub fn line_span(&self) -> Span {
        edit::line_span(self.source(), self.line)
    }

    pub fn tokens_on_line(&self) -> Vec<Token<'a>> {
        lexer::tokens(self.source()).into_iter().filter(|token| token.line == self.line).collect()
    }

    pub fn is_directive(&self) -> bool {
        self.line == 0 || self.tokens_on_line().iter().any(|token| token.kind == Kind::Directive)
    }

    /// Whether the compiler's message has this name in it.
    pub fn is_about(&self, name: &str) -> bool {
        self.message.contains(name)
    }

    pub fn line_uses(&self, name: &str) -> bool {
        self.tokens_on_line().iter().any(|token| token.text == name)
    }

    /// The name that the error says is unknown.
    pub fn unknown_name(&self) -> Option<&'a str> {
        match self.kind {
            ErrorKind::UnknownName { name, .. } => Some(name),
            ErrorKind::UnknownBase => {
                self.tokens_on_line().into_iter().rfind(|token| token.kind == Kind::Word).map(|token| token.text)
            }
            _ => None,
        }
    }

    /// The sources with one file changed.
    pub fn with(&self, file: &str, change: impl FnOnce(&mut String)) -> Sources {
        let mut sources = self.binding.sources.clone();
        if let Some(source) = sources.get_mut(file) {
            change(source);
        }
        sources
    }

    /// The sources with `new` in place of a span of the error's file.
    pub fn with_edit(&self, span: Span, new: &str) -> Sources {
        self.with_edits(&[Edit::new(self.file, span, new)])
    }

    pub fn with_edits(&self, edits: &[Edit]) -> Sources {
        edit::applied(&self.binding.sources, edits)
    }

    /// The function that the error is in.
    pub fn extent(&self) -> Option<Extent> {
        let line = self.line_span();
        let mut extents = salvage::extents(self.source()).into_iter();
        extents.find(|extent| extent.span.start <= line.end && line.start < extent.span.end)
    }

    /// The graded member that a function is meant to be, which stands at `offset` of the error's file.
    pub fn member_meant(&self, signature: &Signature, offset: usize) -> Option<CallableId> {
        let binding = self.binding;
        let owner = self.owner_of(signature, offset);
        let is_graded = binding.assignment.members.iter().any(|member| member.name == signature.name);
        if signature.name.starts_with('~') && !is_graded
            || owner.is_some_and(|owner| binding.is_students_own(owner, signature))
        {
            return None;
        }
        members_called(binding, &signature.name).into_iter().min_by_key(|&id| {
            let class_id = binding.assignment.members[id].class;
            let class = &binding.assignment.classes[class_id];
            let is_owned = owner.zip(binding.class(class_id)).is_some_and(|(owner, own)| owner.name == own.name);
            let is_in_own_file = class.header == self.file || class.source == self.file;
            (
                !is_owned,
                owner.is_some() == binding.assignment.members[id].is_free,
                !is_in_own_file,
                binding.distance_from(signature, id),
            )
        })
    }

    fn owner_of(&self, signature: &Signature, offset: usize) -> Option<&'a Class> {
        let outline = &self.binding.outline;
        match &signature.qualifier {
            Some(qualifier) => outline.class(qualifier),
            None => outline.classes.iter().rfind(|class| class.place.file == self.file && class.body.contains(&offset)),
        }
    }

    pub fn is_in_template(&self) -> bool {
        self.unit == driver::UNIT && !self.kind.is_syntax() && templates::has_templates(self.source())
    }

    pub fn member_of(&self, extent: &Extent) -> Option<CallableId> {
        self.member_meant(&extent.signature, extent.span.start)
    }

    /// The member whose declaration or definition holds `offset` of `source`.
    pub fn member_at(&self, source: &str, offset: usize) -> Option<CallableId> {
        if let Some(extent) = salvage::extents(source).iter().find(|extent| extent.span.contains(&offset)) {
            return self.member_of(extent);
        }
        self.member_declared_by(source, statement_at(source, offset)?)
    }

    pub fn member_declared_by(&self, source: &str, declaration: Span) -> Option<CallableId> {
        self.member_meant(&Signature::first_in(&source[declaration.clone()])?, declaration.start)
    }
}

/// The members that have this name, or else the undefined ones whose name it misspells.
fn members_called(binding: &Binding<'_>, name: &str) -> Vec<CallableId> {
    let members = &binding.assignment.members;
    let exact: Vec<_> = members
        .indices()
        .filter(|&id| members[id].name == name || binding.member(id).is_some_and(|declared| declared.name == name))
        .collect();
    // A name that a class declares is a helper's, and no slip.
    if !exact.is_empty() || binding.outline.declares_member(name) {
        return exact;
    }
    let is_written =
        |id: CallableId| members[id].parameters.is_empty() && members[id].is_constructor || !members[id].is_implicit;
    let undefined = members.indices().filter(|&id| is_written(id) && binding.definition(id).is_none());
    let meant = spelling::nearest(name, undefined.map(|id| members[id].name.as_str()));
    members.indices().filter(|&id| Some(members[id].name.as_str()) == meant).collect()
}

/// The declaration or statement around `offset`, up to its `;`.
pub fn statement_at(source: &str, offset: usize) -> Option<Span> {
    let tokens = lexer::code(source);
    let at = tokens.iter().position(|token| token.end() >= offset)?;
    let first = (0..at).rfind(|&index| ends_statement(&tokens, index)).map_or(0, |index| index + 1);
    let last = (at..tokens.len()).find(|&index| ends_statement(&tokens, index))?;
    (tokens[last].text == ";").then(|| tokens[first].start..tokens[last].end())
}

fn ends_statement(tokens: &[Token<'_>], index: usize) -> bool {
    match tokens[index].text {
        ";" | "{" | "}" => true,
        ":" => matches!(lexer::beside(tokens, index, -1), "public" | "protected" | "private"),
        _ => false,
    }
}
