//! Repairs for directives, guards, braces and the punctuation of a class.

use super::Repair;
use super::drop::without_code;
use super::error::Error;
use crate::languages::cpp::syntax::preprocessor::{self, Guard};
use crate::languages::cpp::syntax::{edit, lexer, salvage};
use crate::spelling;

fn stem(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().and_then(|name| name.split('.').next()).unwrap_or(path)
}

impl Error<'_> {
    /// Writes `"Own.hpp"` for `<Own.hpp>`, which the compiler looks for only among the system's headers.
    pub fn quote_own_header(&self) -> Option<Repair> {
        let here = preprocessor::includes(self.source()).into_iter().find(|include| include.line == self.line)?;
        if !here.is_angled || !self.binding.sources.contains_key(here.target) {
            return None;
        }
        let directive = format!("#include \"{}\"", here.target);
        let mut sources = self.binding.sources.clone();
        for source in sources.values_mut() {
            let same = preprocessor::includes(source).into_iter().filter(|include| include.target == here.target);
            let edits = same.map(|include| (include.span, directive.clone())).collect();
            edit::replace_all(source, edits);
        }
        Some(Repair::new(sources).hint(format!("write {directive}: angle brackets are for the system's headers")))
    }

    /// Points a wrong `#include` at the header that was meant, and closes an open `#if`.
    pub fn fix_directive(&self) -> Option<Repair> {
        if self.message.starts_with("unterminated #") || self.message.starts_with("unterminated conditional") {
            return Some(
                Repair::new(self.with(self.file, |source| source.push_str("#endif\n"))).hint("an #endif is missing"),
            );
        }
        let tokens = self.tokens_on_line();
        if let Some(first) =
            tokens.first().filter(|first| matches!(first.text, "include" | "ifndef" | "define" | "endif" | "pragma"))
        {
            return Some(
                Repair::new(self.with(self.file, |source| source.insert(first.start, '#'))).hint("a `#` is missing"),
            );
        }
        let classes = &self.binding.assignment.classes;
        let mut sources = self.binding.sources.clone();
        for (file, source) in &mut sources {
            let mut edits = Vec::new();
            for include in preprocessor::includes(source) {
                let is_unknown = file == self.file
                    && include.line == self.line
                    && !self.binding.sources.contains_key(include.target);
                let meant = spelling::nearest(stem(include.target), classes.iter().map(|class| stem(&class.header)));
                let class = classes
                    .iter()
                    .find(|class| class.source == include.target || (is_unknown && Some(stem(&class.header)) == meant));
                let directive =
                    |header: &String| if header == file { String::new() } else { format!("#include \"{header}\"") };
                edits.extend(class.map(|class| (include.span, directive(&class.header))));
            }
            edit::replace_all(source, edits);
        }
        (sources != self.binding.sources).then(|| Repair::new(sources))
    }

    /// Gives each header a guard of its own.
    pub fn fix_guards(&self) -> Option<Repair> {
        let mut sources = self.binding.sources.clone();
        let (mut seen, mut hint) = (Vec::new(), None);
        for header in self.binding.assignment.classes.iter().map(|class| &class.header) {
            let (Some(original), Some(source)) = (self.binding.sources.get(header), sources.get_mut(header)) else {
                continue;
            };
            match preprocessor::guard(original) {
                Some(Guard::Macro(name)) => {
                    if let Some((_, other)) = seen.iter().find(|(known, _)| *known == name) {
                        *source = source.replace(name, &format!("{name}_{}", seen.len()));
                        hint = Some(format!("{other} and {header} share the include guard {name}"));
                    }
                    seen.push((name, header));
                }
                None if self.message.starts_with("redefinition of") && self.file == header => {
                    edit::add_directive(source, "#pragma once");
                    hint = Some(format!("{header} has no include guard that works"));
                }
                _ => {}
            }
        }
        hint.map(|hint| Repair::new(sources).hint(hint))
    }

    /// Finds the file whose braces do not match, which need not be the one that the compiler names.
    pub fn fix_braces(&self) -> Option<Repair> {
        let included = preprocessor::reachable(&self.binding.sources, self.unit);
        let files =
            self.binding.assignment.files().into_iter().filter(|file| included.contains(file) || included.len() == 1);
        let (file, source) = files
            .filter_map(|file| self.binding.sources.get_key_value(file))
            .find(|(_, source)| salvage::open_braces(source) != 0)?;
        let is_short = salvage::open_braces(source) > 0;
        let what = if is_short { "a `}` is missing" } else { "a `{` is missing, or there is a `}` too many," };
        if let Some(extent) = salvage::unbalanced(source).first() {
            let sources = self.with(file, |source| edit::replace_all(source, vec![without_code(self, extent)]));
            let repair = Repair::new(sources).held_by(self.member_of(extent), self);
            return Some(Repair { is_removal: true, ..repair }.hint(format!("{what} in {}", extent.signature.name)));
        }
        let gap = salvage::class_gaps(source).into_iter().find(|(_, missing)| missing.contains(['{', '}']));
        let (span, new) = match gap {
            Some((at, missing)) => (at..at, missing),
            None if is_short => (source.len()..source.len(), "}"),
            None => (stray_brace(source)?, ""),
        };
        let repair = Repair::new(self.with(file, |source| edit::replace(source, span, new)));
        Some(Repair { is_removal: true, ..repair }.hint(format!("{what} in {file}")))
    }

    /// Rewrites the line that opens a header's class, or what follows its closing brace.
    pub fn fix_class_frame(&self) -> Option<Repair> {
        let classes = &self.binding.assignment.classes;
        let id = classes.position(|class| class.header == self.file)?;
        let tokens = lexer::code(self.source());
        let label = tokens.iter().position(|token| {
            token.text == "public" && tokens.iter().any(|brace| brace.text == "{" && brace.start < token.start)
        })?;
        let mut depth = 0;
        let open = (0..label).rfind(|&index| {
            depth += isize::from(tokens[index].text == "{") - isize::from(tokens[index].text == "}");
            depth > 0
        })?;
        let first =
            (0..open).rfind(|&index| matches!(tokens[index].text, ";" | "}" | "{")).map_or(0, |index| index + 1);
        let last = tokens.iter().rposition(|token| token.text == "}")?;
        let is_misnamed = self.binding.class(id).is_none_or(|class| class.name != classes[id].name)
            && self.message.contains(&classes[id].name);
        let (span, new) = if (tokens[first].line..=tokens[open].line).contains(&self.line) || is_misnamed {
            let base = classes[id].base.map(|base| format!(" : public {}", classes[base].name)).unwrap_or_default();
            let keyword = if tokens[first].text == "struct" { "struct" } else { "class" };
            // With the base's name alone unknown, there are better repairs that can say why.
            let head = format!("{keyword} {}{base} ", classes[id].name);
            (
                tokens[first].start..tokens[open].start,
                Some(head).filter(|_| !self.message.starts_with("expected class"))?,
            )
        } else {
            (tokens[last].end()..tokens.last()?.end(), Some(";".to_owned()).filter(|_| self.line >= tokens[last].line)?)
        };
        Some(Repair::new(self.with(self.file, |source| edit::replace(source, span, &new))))
    }

    /// Adds the first `;` or `:` that a class is missing.
    pub fn fix_class_punctuation(&self) -> Option<Repair> {
        let included = preprocessor::reachable(&self.binding.sources, self.unit);
        let headers = self
            .binding
            .assignment
            .classes
            .iter()
            .map(|class| &class.header)
            .filter(|header| included.contains(header.as_str()) || included.len() == 1);
        let first_gap = |header| Some((header, *salvage::class_gaps(self.binding.sources.get(header)?).first()?));
        let (header, (at, missing)) = headers.filter_map(first_gap).next()?;
        let sources = self.with(header, |source| source.insert_str(at, missing));
        let line = crate::text::line_of(&sources[header], at);
        let holder = self.member_at(&sources[header], at).filter(|_| !sources[header][..at].ends_with('}'));
        Some(
            Repair::new(sources)
                .held_by(holder, self)
                .hint(format!("a `{missing}` is missing on line {line} of {header}")),
        )
    }
}

/// A `}` outside every function that ends no class, or else the first that closes nothing.
fn stray_brace(source: &str) -> Option<crate::languages::cpp::syntax::Span> {
    let (tokens, functions) = (lexer::code(source), salvage::extents(source));
    let mut depth = 0;
    let unmatched = tokens.iter().position(|token| {
        depth += isize::from(token.text == "{") - isize::from(token.text == "}");
        depth < 0
    })?;
    let is_stray = |index: &usize| {
        let is_outside = functions.iter().all(|function| !function.span.contains(&tokens[*index].start));
        tokens[*index].text == "}" && is_outside && tokens.get(index + 1).is_none_or(|next| next.text != ";")
    };
    Some(tokens[(0..=unmatched).rfind(is_stray).unwrap_or(unmatched)].span())
}
