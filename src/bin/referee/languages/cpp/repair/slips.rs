//! Repairs for a slip of the pen where dropping code would cost its neighbours or its callers.

use super::Repair;
use super::error::Error;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::languages::cpp::syntax::{Sources, Span, edit, lexer, near_miss, salvage};

const MOST_NEAR_MISSES: usize = 3;
const KEYWORDS: [&str; 10] =
    ["class", "struct", "public", "protected", "private", "const", "static", "void", "bool", "int"];

impl Error<'_> {
    fn with_edit(&self, span: Span, new: &str) -> Repair {
        Repair::new(self.with(self.file, |source| edit::replace(source, span, new)))
    }

    pub fn slips(&self) -> Vec<Repair> {
        let start = self.tokens_on_line().first().map_or(0, |token| token.end());
        if self.line == 0 || self.member_at(self.source(), start).is_some() {
            return Vec::new();
        }
        let of_line = [self.lower_keyword(), self.take_suggestion(), qualify_helper(self.binding).map(Repair::new)];
        of_line.into_iter().flatten().chain(self.add_semicolon()).collect()
    }

    /// The likeliest changes of punctuation that make the line parse.
    pub fn near_misses(&self) -> impl Iterator<Item = Repair> {
        let is_in_body =
            self.extent().and_then(|extent| extent.body).is_some_and(|body| body.start < self.line_span().start);
        let is_searched = self.line > 0 && !is_in_body && salvage::open_braces(self.source()) == 0;
        let edits = is_searched.then(|| near_miss::edits(self.source(), self.line)).into_iter().flatten();
        edits.take(MOST_NEAR_MISSES).map(|(span, new)| {
            let repair = self.with_edit(span.clone(), new);
            let holder = self.member_at(&repair.sources[self.file], span.start);
            repair.held_by(holder, self)
        })
    }

    fn lower_keyword(&self) -> Option<Repair> {
        let is_shouted = |text: &str| !KEYWORDS.contains(&text) && KEYWORDS.contains(&text.to_lowercase().as_str());
        let token = self.tokens_on_line().into_iter().find(|token| is_shouted(token.text))?;
        Some(self.with_edit(token.span(), &token.text.to_lowercase()))
    }

    fn take_suggestion(&self) -> Option<Repair> {
        let (name, meant) = (self.unknown_name()?, self.message.split_once("did you mean '")?.1.split('\'').next()?);
        let scope = self.extent().map_or(self.line_span(), |extent| extent.span);
        let uses =
            lexer::code(self.source()).into_iter().filter(|token| token.text == name && scope.contains(&token.start));
        let edits = uses.map(|token| (token.span(), meant.to_owned())).collect();
        Some(Repair::new(self.with(self.file, |source| edit::replace_all(source, edits))))
    }

    /// The compiler points at the line that lacks the `;`, or at the next.
    fn add_semicolon(&self) -> Vec<Repair> {
        let tokens = lexer::code(self.source());
        let on_line = tokens.iter().enumerate().filter(|(_, token)| token.line == self.line);
        let before_brace =
            on_line.clone().filter(|(index, token)| token.text == "}" && *index > 0).map(|(index, _)| index - 1);
        let line_ends =
            [self.line + 1, self.line].map(|line| tokens.partition_point(|token| token.line < line).checked_sub(1));
        let places = before_brace.take(2).chain(line_ends.into_iter().flatten()).map(|index| tokens[index]);
        let wanted = places.filter(|token| self.message.contains("';'") && !matches!(token.text, ";" | "{"));
        wanted.map(|token| self.with_edit(token.end()..token.end(), ";")).collect()
    }

    /// Declares a helper that is defined with its class's name but missing from the class.
    pub fn declare_helper(&self) -> Option<Repair> {
        let (binding, functions) = (self.binding, &self.binding.outline.functions);
        let is_undeclared = |helper: &&Function| {
            let is_declared = functions.iter().any(|other| other.access.is_some() && other.name == helper.name);
            !is_declared && self.message.contains(&helper.name) && self.member_meant(&helper.signature(), 0).is_none()
        };
        let (helper, class) = functions
            .iter()
            .filter(is_undeclared)
            .find_map(|helper| Some((helper, binding.outline.class(helper.class.as_ref()?)?)))?;
        let signature = lexer::join(&lexer::code(
            &binding.sources[&helper.place.file][helper.parameter_list.start..helper.head_end],
        ));
        let declaration = format!("public: {} {}{signature};", helper.returns, helper.name);
        let end = class.body.end - 1;
        let sources = self.with(&class.place.file, |source| edit::replace(source, end..end, &declaration));
        Some(Repair::new(sources).hint(format!("{} is not declared in {}", helper.name, class.place.file)))
    }
}

/// The sources with `Class::` before the definition of a helper that lacks it, if one does.
pub fn qualify_helper(binding: &Binding<'_>) -> Option<Sources> {
    let functions = &binding.outline.functions;
    let is_graded = |name: &String| binding.assignment.members.iter().any(|member| member.name == *name);
    functions.iter().filter(|free| free.class.is_none() && free.body != Body::None && !is_graded(&free.name)).find_map(
        |free| {
            let mut members = functions.iter().filter(|other| other.class.is_some() && other.name == free.name);
            let class = members
                .next()
                .filter(|declared| declared.body == Body::None && members.next().is_none())?
                .class
                .as_ref()?;
            let mut sources = binding.sources.clone();
            let source = sources.get_mut(&free.place.file)?;
            source.insert_str(source[..free.parameter_list.start].rfind(&free.name)?, &format!("{class}::"));
            Some(sources)
        },
    )
}
