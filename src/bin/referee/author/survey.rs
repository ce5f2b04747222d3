//! Reads a solution's headers: what can be graded, and why the rest cannot.

use std::sync::LazyLock;

use regex::Regex;

use crate::assignment::{Access, Enumeration, Scalar, Types};
use crate::languages::cpp::syntax::kinds::is_header;
use crate::languages::cpp::syntax::lexer::{self, Kind};
use crate::languages::cpp::syntax::outline::{Body, Class, Function, Outline, Place};
use crate::languages::cpp::syntax::{Sources, edit};
use crate::text::pattern;

pub struct Survey {
    pub sources: Sources,
    pub outline: Outline,
    pub types: Types,
    /// Bases first.
    pub classes: Vec<Class>,
    /// What is public and cannot be driven, each with the reason.
    pub ungraded: Vec<String>,
}

/// A type with the `std::` that the solution may have left to a `using`.
pub fn qualified(written: &str) -> String {
    let in_std = |word: &str| matches!(word, "string" | "vector" | "size_t").then(|| format!("std::{word}"));
    edit::rename(written, in_std).replace("std::std::", "std::")
}

/// Each enum, by its whole name.
fn enums(source: &str) -> Vec<Enumeration> {
    let (tokens, mut scopes, mut found) = (lexer::code(source), Vec::new(), Vec::new());
    let mut head = 0;
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "{" {
            let words: Vec<_> = tokens[head..index].iter().map(|token| token.text).collect();
            let keyword = words.iter().rposition(|word| matches!(*word, "namespace" | "class" | "struct" | "enum"));
            let name = keyword.map(|at| {
                words[at + 1..].iter().take_while(|word| !matches!(**word, ":" | "final")).copied().collect::<String>()
            });
            scopes.push(name.unwrap_or_default());
            if words.contains(&"enum") && !scopes.contains(&String::new()) {
                let body: Vec<_> = tokens[index..].iter().take_while(|token| token.text != "}").collect();
                let names =
                    body.windows(2).filter(|pair| matches!(pair[0].text, "{" | ",") && pair[1].kind == Kind::Word);
                found.push(Enumeration {
                    name: scopes.join("::"),
                    values: names.map(|pair| pair[1].text.to_owned()).collect(),
                });
            }
        }
        scopes.truncate(scopes.len().saturating_sub(usize::from(token.text == "}")));
        head = if matches!(token.text, "{" | "}" | ";") { index + 1 } else { head };
    }
    found.retain(|known| !known.values.is_empty());
    found
}

fn aliases(source: &str) -> Vec<(String, String)> {
    static ALIAS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\busing (\w+) ?= ?([^;]+);|\btypedef ([^;{]+?) ?\b(\w+) ?;"));
    let alias = |found: regex::Captures<'_>| {
        Some((found.get(1).or(found.get(4))?.as_str().to_owned(), qualified(found.get(2).or(found.get(3))?.as_str())))
    };
    ALIAS.captures_iter(&lexer::join(&lexer::code(source))).filter_map(alias).collect()
}

impl Survey {
    pub fn of(sources: Sources) -> Self {
        let headers = || sources.iter().filter(|(file, _)| is_header(file)).map(|(_, text)| text);
        let types = Types {
            classes: Vec::new(),
            enums: headers().flat_map(|text| enums(text)).collect(),
            aliases: headers().flat_map(|text| aliases(text)).collect(),
        };
        let mut survey =
            Self { outline: Outline::of(&sources), sources, types, classes: Vec::new(), ungraded: Vec::new() };
        let mut waiting: Vec<_> =
            survey.outline.classes.iter().filter(|class| is_header(&class.place.file)).cloned().collect();
        let is_nested = |class: &Class, all: &[Class]| {
            all.iter().any(|outer| outer.place.file == class.place.file && outer.body.contains(&class.place.span.start))
        };
        waiting.retain(|class| !is_nested(class, &survey.outline.classes));
        while !waiting.is_empty() {
            let is_ready = |class: &Class| waiting.iter().all(|other| !class.bases.contains(&other.name));
            let class = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            let reason = match &class.bases[..] {
                _ if survey.text(&class.place).starts_with("template") => "it is a template",
                [base] if survey.types.classes.contains(base) => "",
                [] => "",
                [base]
                    if base.contains("exception")
                        || base.contains("_error")
                        || base.contains("_argument")
                        || base.contains("_range") =>
                {
                    "it is an exception, which is compared by its name when thrown"
                }
                _ => "it has a base that is not graded, or more than one",
            };
            if reason.is_empty() {
                survey.types.classes.push(class.name.clone());
                survey.classes.push(class);
            } else {
                survey.ungraded.push(format!("class {}: {reason}", class.name));
            }
        }
        survey.ungraded.extend(survey.list_ungraded());
        survey
    }

    pub fn text(&self, place: &Place) -> &str {
        &self.sources[&place.file][place.span.clone()]
    }

    fn is_pure(&self, function: &Function) -> bool {
        function.is_virtual && self.text(&function.place).replace(' ', "").ends_with("=0;")
    }

    fn lineage<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Class> {
        std::iter::successors(Some(class), |class| self.classes.iter().find(|base| class.bases.contains(&base.name)))
    }

    fn declared_in<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Function> {
        self.outline
            .functions
            .iter()
            .filter(|function| function.access.is_some() && function.class.as_ref() == Some(&class.name))
    }

    pub fn is_override(&self, function: &Function) -> bool {
        let own = self.classes.iter().filter(|class| function.class.as_ref() == Some(&class.name));
        let mut inherited = own.flat_map(|class| self.lineage(class).skip(1)).flat_map(|base| self.declared_in(base));
        inherited.any(|other| other.is_virtual && function.overrides(other))
    }

    pub fn has_implicit_constructor(&self, class: &Class) -> bool {
        !self.is_abstract(class) && self.declared_in(class).all(|function| function.name != class.name)
    }

    fn is_abstract(&self, class: &Class) -> bool {
        let all: Vec<_> = self.lineage(class).flat_map(|class| self.declared_in(class)).collect();
        all.iter().any(|function| {
            all.iter().find(|nearest| nearest.name == function.name).is_some_and(|nearest| self.is_pure(nearest))
        })
    }

    /// Why a public function cannot be driven, if it cannot.
    fn obstacle(&self, class: &Class, function: &Function) -> Option<String> {
        let has_const_twin = || {
            let is_twin =
                |other: &Function| other.name == function.name && other.parameter_types() == function.parameter_types();
            self.declared_in(class).any(|other| other.is_const && is_twin(other))
        };
        let list = self.sources[&function.place.file].get(function.parameter_list.clone()).unwrap_or("");
        let reason = match () {
            () if self.text(&function.place).starts_with("template") => "it is a template",
            () if function.name.starts_with('~') => "objects are never destroyed",
            () if function.returns.is_empty() && function.name != class.name => "it is a conversion",
            () if function.name == class.name && self.is_abstract(class) => {
                "its class is abstract, so it is tried through the derived classes"
            }
            () if !function.is_const && !function.is_static && has_const_twin() => {
                "its const overload is graded instead"
            }
            () if list.contains("...") || list.contains('[') => "it takes an array or a variable number of arguments",
            () => "",
        };
        let of_parameter = |written: &String| match self.types.shape(&qualified(written)) {
            Ok(shape)
                if written.ends_with('&')
                    && !written.contains("const")
                    && !matches!(shape.scalar, Scalar::Object(_)) =>
            {
                Some(format!("`{written}` is an output parameter"))
            }
            shape => shape.err(),
        };
        let of_result = || {
            (!matches!(function.returns.as_str(), "" | "void"))
                .then(|| self.types.shape(&qualified(&function.returns)).err())
                .flatten()
        };
        (!reason.is_empty())
            .then(|| reason.to_owned())
            .or_else(|| function.parameters.iter().find_map(|parameter| of_parameter(&parameter.r#type)))
            .or_else(of_result)
    }

    /// Each function once, though an operator outside its class may be both declared and defined in the header.
    fn public_functions<'s>(&'s self, class: &'s Class) -> Vec<&'s Function> {
        let mut found: Vec<&Function> = Vec::new();
        for function in self
            .declared_in(class)
            .filter(|function| function.access == Some(Access::Public) && function.body != Body::Deleted)
        {
            let is_again = |other: &&Function| {
                other.is_outside
                    && other.name == function.name
                    && other.parameters[0].r#type == function.parameters[0].r#type
            };
            found.extend((!function.is_outside || !found.iter().any(is_again)).then_some(function));
        }
        found
    }

    pub fn members<'s>(&'s self, class: &'s Class) -> Vec<&'s Function> {
        self.public_functions(class).into_iter().filter(|function| self.obstacle(class, function).is_none()).collect()
    }

    fn list_ungraded(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for class in &self.classes {
            let functions = self
                .public_functions(class)
                .into_iter()
                .filter(|function| !(function.name.starts_with('~') && function.body == Body::Defaulted));
            lines.extend(functions.filter_map(|function| {
                Some(format!("{}::{}: {}", class.name, function.name, self.obstacle(class, function)?))
            }));
            let fields = self
                .outline
                .variables
                .iter()
                .filter(|found| found.class.as_ref() == Some(&class.name) && found.access == Access::Public);
            lines.extend(
                fields
                    .filter(|found| !(found.is_const && found.is_static))
                    .map(|found| format!("{}::{}: it is a public data member", class.name, found.name)),
            );
        }
        let is_free = |function: &&Function| {
            is_header(&function.place.file)
                && function.class.as_ref().is_none_or(|name| self.outline.class(name).is_none())
        };
        lines.extend(
            self.outline
                .functions
                .iter()
                .filter(is_free)
                .map(|function| format!("{}: it is not a member of a class", function.name)),
        );
        lines.dedup();
        lines
    }

    /// The function that holds a member's code.
    pub fn definition<'s>(&'s self, declared: &'s Function) -> Option<&'s Function> {
        let is_named = |other: &&Function| (&other.class, &other.name) == (&declared.class, &declared.name);
        let defined = self.outline.functions.iter().filter(is_named).filter(|found| found.body != Body::None);
        let gap = |found: &&Function| declared.signature().distance(&found.parameter_types(), found.is_const);
        defined.filter(|found| found.parameters.len() == declared.parameters.len()).min_by_key(gap)
    }

    /// The description in the comment just above a declaration.
    pub fn comment(&self, function: &Function) -> Option<String> {
        let before = lexer::tokens(&self.sources[&function.place.file][..function.place.span.start]);
        let start = before.iter().rposition(|token| token.kind != Kind::Comment);
        let own = before[start.map_or(0, |at| at + 1)..]
            .iter()
            .filter(|comment| start.is_none_or(|at| before[at].line < comment.line));
        let lines = own
            .flat_map(|comment| comment.text.lines())
            .map(|line| line.trim().trim_matches(['/', '*', '!']).trim().trim_start_matches("@brief").trim());
        let text = lines.filter(|line| !line.is_empty() && !line.starts_with("@param")).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then_some(text)
    }
}
