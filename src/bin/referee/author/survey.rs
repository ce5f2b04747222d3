//! Reads a solution's headers: what can be graded, and why the rest cannot.

use std::sync::LazyLock;

use regex::Regex;

use crate::assignment::{Access, Enumeration, Record, Types};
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

/// A public function that students must write.
pub struct Member<'s> {
    pub function: &'s Function,
    /// Why it cannot be driven, if it cannot.
    pub obstacle: Option<String>,
}

#[rustfmt::skip]
const IN_STD: [&str; 27] = [
    "string", "string_view", "vector", "size_t", "list", "deque", "forward_list", "initializer_list", "stack", "queue",
    "set", "multiset", "unordered_set", "priority_queue", "map", "multimap", "unordered_map", "optional", "unique_ptr",
    "shared_ptr", "array", "pair", "tuple", "ostream", "istream", "ostringstream", "istringstream",
];
/// An integer after a pointer is its length if its name is one of these, or ends in one.
const LENGTH_NAMES: [&str; 8] = ["n", "size", "len", "length", "count", "capacity", "num", "items"];

/// The place of the parameter that gives the length of the array at `place`.
pub fn length_parameter(function: &Function, place: usize) -> Option<usize> {
    let (array, next) = (function.parameters.get(place)?, function.parameters.get(place + 1)?);
    let is_integer = ["int", "size_t", "unsigned", "long"].iter().any(|word| next.r#type.contains(word));
    let name = next.name.as_deref().unwrap_or("n").to_lowercase();
    let is_length = LENGTH_NAMES
        .iter()
        .any(|known| name == *known || known.len() > 1 && (name.ends_with(known) || name.starts_with(known)));
    let is_text = array.r#type.contains("const") && array.r#type.contains("char");
    (array.r#type.contains(['*', '[']) && !is_text && is_integer && !next.r#type.contains(['*', '&']) && is_length)
        .then_some(place + 1)
}

/// A type with the `std::` that the solution may have left to a `using`.
pub fn qualified(written: &str) -> String {
    let in_std = |word: &str| IN_STD.contains(&word).then(|| format!("std::{word}"));
    edit::rename(written, in_std).replace("std::std::", "std::")
}

/// What a function returns, as the assignment writes it. A conversion has that in its name.
pub fn returned_type(function: &Function) -> Option<String> {
    let written = function.name.strip_prefix("operator ").unwrap_or(&function.returns);
    Some(qualified(written)).filter(|written| !matches!(written.as_str(), "" | "void"))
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
            enums: headers().flat_map(|text| enums(text)).collect(),
            aliases: headers().flat_map(|text| aliases(text)).collect(),
            ..Types::default()
        };
        let mut survey =
            Self { outline: Outline::of(&sources), sources, types, classes: Vec::new(), ungraded: Vec::new() };
        let mut waiting: Vec<_> =
            survey.outline.classes.iter().filter(|class| is_header(&class.place.file)).cloned().collect();
        survey.find_records(&mut waiting);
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

    /// Takes from `classes` those that are plain data: all their fields are public, and they have no methods.
    fn find_records(&mut self, classes: &mut Vec<Class>) {
        for class in std::mem::take(classes) {
            let fields: Vec<_> =
                self.outline.variables.iter().filter(|it| it.class.as_ref() == Some(&class.name)).collect();
            let is_open = !fields.is_empty() && fields.iter().all(|it| it.access == Access::Public && !it.is_static);
            let is_derived_from = self.outline.classes.iter().any(|other| other.bases.contains(&class.name));
            if !is_open || is_derived_from || !class.bases.is_empty() || self.declared_in(&class).next().is_some() {
                classes.push(class);
                continue;
            }
            let fields = fields.iter().map(|field| (field.name.clone(), qualified(&field.r#type))).collect();
            self.types.records.push(Record { name: class.qualified_name().to_owned(), fields });
        }
        // Only those that a public declaration leads to are the students' concern.
        let public = self.outline.functions.iter().filter(|it| it.access.is_none_or(|access| access == Access::Public));
        let mut mentioned = String::new();
        for function in public.filter(|it| is_header(&it.place.file) && (it.access.is_some() || it.class.is_none())) {
            mentioned += &format!(" {} {}", function.returns, function.parameter_types().join(" "));
        }
        mentioned.extend(self.types.aliases.values().map(|meaning| format!(" {meaning}")));
        let mut unused: Vec<Record> = std::mem::take(&mut self.types.records).into_iter().collect();
        let is_mentioned = |record: &Record, text: &str| {
            lexer::code(text).iter().any(|it| Some(it.text) == record.name.rsplit("::").next())
        };
        while let Some(place) = unused.iter().position(|record| is_mentioned(record, &mentioned)) {
            let record = unused.remove(place);
            mentioned.extend(record.fields.iter().map(|(_, r#type)| format!(" {type}")));
            self.types.records.push(record);
        }
        while let Some(id) =
            self.types.records.position(|it| it.fields.iter().any(|(_, r#type)| self.types.of(r#type).is_err()))
        {
            self.types.records.remove(id);
        }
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

    /// Why a public function is left out of the assignment altogether, if it is.
    fn why_left_out(&self, class: &Class, function: &Function) -> Option<&'static str> {
        let is_twin =
            |other: &Function| other.name == function.name && other.parameter_types() == function.parameter_types();
        let has_const_twin = self.declared_in(class).any(|other| other.is_const && is_twin(other));
        let list = self.sources[&function.place.file].get(function.parameter_list.clone()).unwrap_or("");
        if self.text(&function.place).starts_with("template") {
            Some("it is a template")
        } else if !function.is_const && !function.is_static && has_const_twin {
            Some("its const overload is graded instead")
        } else if list.contains("...") || list.contains("(*") {
            Some("it takes a function or a variable number of arguments")
        } else {
            None
        }
    }

    /// Why a public function cannot be driven, if it cannot.
    fn obstacle(&self, class: &Class, function: &Function) -> Option<String> {
        if function.name == class.name && self.is_abstract(class) {
            return Some("its class is abstract, so it is tried through the derived classes".to_owned());
        }
        for (place, parameter) in function.parameters.iter().enumerate() {
            if let Err(cause) =
                self.types.passing(&qualified(&parameter.r#type), length_parameter(function, place).is_some())
            {
                return Some(cause);
            }
        }
        returned_type(function).and_then(|written| self.types.returns(&written).err())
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

    pub fn members<'s>(&'s self, class: &'s Class) -> Vec<Member<'s>> {
        let mut functions = self.public_functions(class);
        functions.retain(|function| self.why_left_out(class, function).is_none());
        // The compiler would supply the same.
        functions.retain(|function| !(function.name.starts_with('~') && function.body == Body::Defaulted));
        functions.into_iter().map(|function| Member { function, obstacle: self.obstacle(class, function) }).collect()
    }

    /// Whether objects of the class hold anything that a constructor could get wrong.
    pub fn has_fields(&self, class: &Class) -> bool {
        self.outline.variables.iter().any(|it| it.class.as_ref() == Some(&class.name) && !it.is_static)
    }

    fn list_ungraded(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for class in &self.classes {
            for function in self.public_functions(class) {
                let left_out = self.why_left_out(class, function).map(str::to_owned);
                let undriven = self
                    .obstacle(class, function)
                    .map(|cause| format!("{cause}; it must only be declared and defined"));
                lines
                    .extend(left_out.or(undriven).map(|reason| format!("{}::{}: {reason}", class.name, function.name)));
            }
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
