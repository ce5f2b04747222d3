//! Repairs for directives, guards, the frame of a class, and braces that have no one repair.

use std::collections::BTreeMap;

use super::Repair;
use super::drop::without_code;
use super::error::Error;
use crate::languages::cpp::assignment::{Class, ClassId, Form};
use crate::languages::cpp::syntax::preprocessor::{self, Guard, Include, include_of};
use crate::languages::cpp::syntax::{salvage, templates};
use crate::languages::cpp::toolchain::ErrorKind;
use crate::source::edit::{self, Edit};
use crate::source::lexer::{self, Token};
use crate::source::{Span, paths};
use crate::spelling;

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

impl<'a> Error<'a> {
    /// Every `#include` of the sources, with its file.
    fn all_includes(&self) -> impl Iterator<Item = (&'a String, Include<'a>)> {
        let files = self.binding.sources.iter();
        files.flat_map(|(file, source)| preprocessor::includes(source).into_iter().map(move |include| (file, include)))
    }

    /// Writes `"Own.hpp"` for `<Own.hpp>`, which the compiler looks for only among the system's headers.
    pub fn quote_own_header(&self) -> Option<Repair> {
        let here = preprocessor::includes(self.source()).into_iter().find(|include| include.line == self.line)?;
        if !here.is_angled || !self.binding.sources.contains_key(here.target) {
            return None;
        }
        let directive = format!("#include \"{}\"", here.target);
        let same = self.all_includes().filter(|(_, include)| include.target == here.target);
        let edits: Vec<_> = same.map(|(file, include)| Edit::new(file, include.span, &directive)).collect();
        let hint = format!("write {directive}: angle brackets are for the system's headers");
        Some(Repair::new(self.with_edits(&edits)).hint(hint))
    }

    /// Closes an open `#if`, adds a forgotten `#`, or points each wrong `#include` at the header that was meant.
    pub fn fix_directive(&self) -> Option<Repair> {
        if *self.kind == ErrorKind::OpenConditional {
            let sources = self.with(self.file, |source| source.push_str("#endif\n"));
            return Some(Repair::new(sources).hint("an #endif is missing"));
        }
        if let Some(first) = self.tokens_on_line().first()
            && matches!(first.text, "include" | "ifndef" | "define" | "endif" | "pragma")
        {
            return Some(Repair::new(self.with_edit(first.start..first.start, "#")).hint("a `#` is missing"));
        }
        let mut edits = Vec::new();
        for (file, include) in self.all_includes() {
            let Some(Class { header, .. }) = self.class_meant_by(file, &include) else { continue };
            let directive = if header == file { String::new() } else { include_of(file, header) };
            edits.push(Edit::new(file, include.span, directive));
        }
        let sources = self.with_edits(&edits);
        (sources != self.binding.sources).then(|| Repair::new(sources))
    }

    /// The class whose source is included, or whose header is misspelt on the error's line.
    fn class_meant_by(&self, file: &str, include: &Include<'_>) -> Option<&'a Class> {
        let classes = &self.binding.assignment.classes;
        let is_failing = file == self.file && include.line == self.line;
        let mut misspelt = None;
        let target = paths::joined(paths::folder(file), include.target).unwrap_or_default();
        if templates::is_included_source(&self.binding.sources, &target) || self.binding.assignment.is_test(file) {
            return None;
        }
        if is_failing && !self.binding.sources.contains_key(&target) {
            misspelt = spelling::nearest(stem(include.target), classes.iter().map(|class| stem(&class.header)));
        }
        let mut with_headers = classes.iter().filter(|class| class.header != class.source);
        with_headers.find(|class| {
            let is_its_source = class.source == target && class.template().is_none();
            is_its_source || Some(stem(&class.header)) == misspelt
        })
    }

    /// Gives each header a guard of its own.
    pub fn fix_guards(&self) -> Option<Repair> {
        let mut sources = self.binding.sources.clone();
        let mut owners = BTreeMap::new();
        let mut hint = None;
        for (index, Class { header, .. }) in self.binding.assignment.classes.iter().enumerate() {
            let Some(source) = sources.get_mut(header) else { continue };
            match preprocessor::guard(&self.binding.sources[header]) {
                Some(Guard::Macro(name)) => {
                    let owner = *owners.entry(name).or_insert(header);
                    if owner != header {
                        *source = source.replace(name, &format!("{name}_{index}"));
                        hint = Some(format!("{owner} and {header} share the include guard {name}"));
                    }
                }
                None if *self.kind == ErrorKind::Redefinition && self.file == header => {
                    edit::add_directive(source, "#pragma once");
                    hint = Some(format!("{header} has no include guard that works"));
                }
                _ => {}
            }
        }
        Some(Repair::new(sources).hint(hint?))
    }

    /// The student's files that the failing unit may include, each with its text.
    fn included_files(&self) -> Vec<(&'a str, &'a str)> {
        let sources = &self.binding.sources;
        let included = preprocessor::reachable(sources, self.unit);
        let mut files = self.binding.assignment.files();
        // What the driver includes cannot be read from the sources.
        if included.len() > 1 {
            files.retain(|file| included.contains(file));
        }
        files.into_iter().filter_map(|file| Some((file, sources.get(file)?.as_str()))).collect()
    }

    /// Finds the file whose braces do not match, which need not be the one that the compiler names.
    pub fn fix_braces(&self) -> Option<Repair> {
        let (file, source) = self.included_files().into_iter().find(|(_, source)| salvage::open_braces(source) != 0)?;
        let there = Error { file, ..*self };
        let is_short = salvage::open_braces(source) > 0;
        let what = if is_short { "a `}` is missing" } else { "a `{` is missing, or there is a `}` too many," };
        if let Some(extent) = salvage::unbalanced(source).first() {
            let sources = self.with_edits(&[without_code(&there, extent)]);
            let repair = Repair::removal(sources).held_by(there.member_of(extent), self);
            return Some(repair.hint(format!("{what} in {}", extent.signature.name)));
        }
        let gap = salvage::class_gaps(source).into_iter().find(|(_, missing)| missing.contains(['{', '}']));
        let (span, new) = match gap {
            Some((at, missing)) => (at..at, missing),
            None if is_short => (source.len()..source.len(), "}"),
            None => (stray_brace(source)?, ""),
        };
        Some(Repair::removal(there.with_edit(span, new)).hint(format!("{what} in {file}")))
    }

    /// Rewrites the line that opens a header's class, or what follows its closing brace.
    pub fn fix_class_frame(&self) -> Option<Repair> {
        let classes = &self.binding.assignment.classes;
        let is_plain = |class: &Class| matches!(class.form, Form::Class) && class.header != class.source;
        let id = classes.position(|class| class.header == self.file && is_plain(class))?;
        let tokens = lexer::code(self.source());
        let frame = Frame::find(&tokens)?;
        let name = &classes[id].name;
        let is_misnamed = self.binding.class(id).is_none_or(|class| class.name != *name) && self.is_about(name);
        if is_misnamed || (frame.keyword.line..=frame.open.line).contains(&self.line) {
            // With the base's name alone unknown, there are better repairs that can say why.
            if *self.kind == ErrorKind::UnknownBase {
                return None;
            }
            let head = self.class_head(id, frame.keyword.text);
            return Some(Repair::new(self.with_edit(frame.keyword.start..frame.open.start, &head)));
        }
        if self.line < frame.close.line {
            return None;
        }
        Some(Repair::new(self.with_edit(frame.close.end()..tokens.last()?.end(), ";")))
    }

    /// What the assignment has before the `{` of a class.
    fn class_head(&self, id: ClassId, written_keyword: &str) -> String {
        let classes = &self.binding.assignment.classes;
        let keyword = if written_keyword == "struct" { "struct" } else { "class" };
        match classes[id].base {
            Some(base) => format!("{keyword} {} : public {} ", classes[id].name, classes[base].name),
            None => format!("{keyword} {} ", classes[id].name),
        }
    }
}

/// The outside of the class that holds a header's first `public` label, however broken its head is.
struct Frame<'a> {
    keyword: Token<'a>,
    open: Token<'a>,
    close: Token<'a>,
}

impl<'a> Frame<'a> {
    fn find(tokens: &[Token<'a>]) -> Option<Self> {
        let first_brace = tokens.iter().position(|token| token.text == "{")?;
        let label = (first_brace..tokens.len()).find(|&index| tokens[index].text == "public")?;
        let open = lexer::still_open(&tokens[..label], "{", "}").pop()?;
        let before = (0..open).rfind(|&index| matches!(tokens[index].text, ";" | "}" | "{"));
        let close = *tokens.iter().rfind(|token| token.text == "}")?;
        Some(Self { keyword: tokens[before.map_or(0, |index| index + 1)], open: tokens[open], close })
    }
}

/// A `}` outside every function that ends no class, or else the first that closes nothing.
fn stray_brace(source: &str) -> Option<Span> {
    let tokens = lexer::code(source);
    let functions = salvage::extents(source);
    let mut depth = 0;
    let unmatched = tokens.iter().position(|token| {
        depth += lexer::excess(&[*token], "{", "}");
        depth < 0
    })?;
    let stray = (0..=unmatched).rfind(|&index| {
        let is_in_function = functions.iter().any(|function| function.span.contains(&tokens[index].start));
        let ends_a_class = lexer::beside(&tokens, index, 1) == ";";
        tokens[index].text == "}" && !is_in_function && !ends_a_class
    });
    Some(tokens[stray.unwrap_or(unmatched)].span())
}
