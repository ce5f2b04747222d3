//! A compiler error, placed in the student's code.

use super::Repair;
use crate::assignment::CallableId;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::lexer::{self, Kind, Token};
use crate::languages::cpp::syntax::outline::Class;
use crate::languages::cpp::syntax::salvage::{self, Extent};
use crate::languages::cpp::syntax::{Signature, Sources, Span, edit};
use crate::languages::cpp::toolchain::diagnostics::{self, Diagnostic};
use crate::record::{Finding, Location};
use crate::{spelling, visible};

pub struct Error<'a> {
    pub binding: &'a Binding<'a>,
    pub unit: &'a str,
    /// The unit, and line 0, if the error is in none of the student's files.
    pub file: &'a str,
    pub line: usize,
    pub message: &'a str,
    pub noted_header: Option<&'a str>,
}

impl<'a> Error<'a> {
    pub fn new(binding: &'a Binding<'a>, unit: &'a str, diagnostic: &'a Diagnostic) -> Self {
        let files = binding.assignment.files();
        let place = diagnostic.location(|file| files.contains(&file));
        let (file, line) = place.map_or((unit, 0), |place| (&place.file, place.line));
        Self {
            binding,
            unit,
            file,
            line,
            message: &diagnostic.message,
            noted_header: diagnostic.noted_header.as_deref(),
        }
    }

    pub fn finding(&self) -> Finding {
        let said = visible::clipped(&diagnostics::readable(self.message), 300);
        match self.line {
            0 => Finding::new(format!("a program that includes all the headers does not compile: {said}")),
            line => Finding::new(format!("{}:{line}: error: {said}", self.file)).at([Location::new(self.file, line)]),
        }
    }

    /// The repairs to the shape of the student's files and to their declarations, likeliest first.
    pub fn structural_repairs(&self) -> Vec<Repair> {
        let repairs = [
            self.quote_own_header(),
            self.fix_directive(),
            self.fix_guards(),
            self.fix_braces(),
            self.fix_class_punctuation(),
            self.fix_class_frame(),
            self.conform(),
            self.declare_helper(),
            self.include_own_header(),
        ];
        repairs.into_iter().flatten().collect()
    }

    /// The repairs that guess at what was meant, likeliest first.
    pub fn guessed_repairs(&self) -> Vec<Repair> {
        let by_name = [self.respell(), self.blame_callee()];
        by_name.into_iter().flatten().chain(self.slips()).chain(self.drop_unfinished()).collect()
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

    /// The sources with one file changed.
    pub fn with(&self, file: &str, change: impl FnOnce(&mut String)) -> Sources {
        let mut sources = self.binding.sources.clone();
        sources.get_mut(file).map(change);
        sources
    }

    /// The function that the error is in.
    pub fn extent(&self) -> Option<Extent> {
        let line = self.line_span();
        salvage::extents(self.source())
            .into_iter()
            .find(|extent| extent.span.start <= line.end && line.start < extent.span.end)
    }

    /// The graded member that a function is meant to be, which stands at `offset` of the error's file.
    pub fn member_meant(&self, signature: &Signature, offset: usize) -> Option<CallableId> {
        let (binding, members, name) = (self.binding, &self.binding.assignment.members, signature.name.as_str());
        let encloses = |class: &&Class| class.place.file == self.file && class.body.contains(&offset);
        let owner = match &signature.qualifier {
            Some(qualifier) => binding.outline.class(qualifier),
            None => binding.outline.classes.iter().rfind(encloses),
        };
        if name.starts_with('~') || owner.is_some_and(|owner| binding.is_students_own(owner, signature)) {
            return None;
        }
        let declared = |id: &CallableId| binding.member(*id).map_or(&members[*id].name, |function| &function.name);
        let is_helper =
            binding.outline.functions.iter().any(|function| function.name == name && function.access.is_some());
        let undefined = members.indices().filter(|&id| !is_helper && binding.definition(id).is_none());
        let meant = spelling::nearest(name, undefined.map(|id| members[id].name.as_str()));
        let exact: Vec<_> = members.indices().filter(|id| declared(id) == name || members[*id].name == name).collect();
        let candidates = if exact.is_empty() {
            members.indices().filter(|&id| Some(&*members[id].name) == meant).collect()
        } else {
            exact
        };
        candidates.into_iter().min_by_key(|&id| {
            let class = &binding.assignment.classes[members[id].class];
            let is_owned = owner.zip(binding.class(members[id].class)).is_some_and(|(a, b)| a.name == b.name);
            let is_in_own_file = class.header == self.file || class.source == self.file;
            (!is_owned, !is_in_own_file, binding.distance_from(signature, id))
        })
    }

    pub fn member_of(&self, extent: &Extent) -> Option<CallableId> {
        self.member_meant(&extent.signature, extent.span.start)
    }

    /// The declaration or statement around `offset`, up to its `;`.
    pub fn statement_at(&self, source: &str, offset: usize) -> Option<Span> {
        let tokens = lexer::code(source);
        let at = tokens.iter().position(|token| token.end() >= offset)?;
        let is_label = |index: usize| {
            tokens[index].text == ":"
                && index > 0
                && matches!(tokens[index - 1].text, "public" | "protected" | "private")
        };
        let is_boundary = |index: &usize| matches!(tokens[*index].text, ";" | "{" | "}") || is_label(*index);
        let first = (0..at).rfind(is_boundary).map_or(0, |index| index + 1);
        let last = (at..tokens.len()).find(is_boundary).filter(|&index| tokens[index].text == ";")?;
        Some(tokens[first].start..tokens[last].end())
    }

    /// The member whose declaration or definition holds `offset` of `source`.
    pub fn member_at(&self, source: &str, offset: usize) -> Option<CallableId> {
        if let Some(extent) = salvage::extents(source).iter().find(|extent| extent.span.contains(&offset)) {
            return self.member_of(extent);
        }
        self.member_declared_by(source, self.statement_at(source, offset)?)
    }

    pub fn member_declared_by(&self, source: &str, declaration: Span) -> Option<CallableId> {
        self.member_meant(&Signature::first_in(&source[declaration.clone()])?, declaration.start)
    }
}
