//! The keys of a draft that say which arguments a parameter is given.

use super::{Drafter, quoted, texts};
use crate::assignment::{Handle, Passing, Role, Types};
use crate::author::matrices::Matrix;
use crate::author::promises::{self, Quantity};
use crate::author::survey::length_parameter;
use crate::author::{formats, sorted};
use crate::languages::cpp::syntax::outline::Function;
use crate::model::Type;

const BAD_INPUTS: [&str; 2] = ["a\n", "\n"];

impl Drafter<'_> {
    /// The name of the list of values for a parameter that takes data.
    fn values(&mut self, function: &Function, place: usize, data: &Type) -> String {
        let survey = self.survey;
        let rule = self.rule(function).unwrap_or_default();
        let name = function.parameters[place].name.as_deref().unwrap_or_default().to_lowercase();
        if *data == Type::Text && survey.opens_files() && ["file", "path", "fname"].iter().any(|it| name.contains(it)) {
            return self.lists.of_file_names(survey.writes_a_file(function));
        }
        if let Type::List(row) = data
            && let Type::List(cell) = &**row
            && matches!(**cell, Type::Int(_) | Type::Real | Type::Char | Type::Bool)
            && let solution = survey.project.sources.values().cloned().collect::<String>()
            && let Some(matrix) = Matrix::expected(&solution, &rule, survey.code_of(function))
        {
            return self.lists.of_matrices(matrix, cell);
        }
        if sorted::is_expected(survey, function, &rule, data) {
            self.lists.of_sorted(data)
        } else {
            self.lists.of(data)
        }
    }

    /// A solution that only stores a pointer puts up with null by chance.
    fn never_null(&self, function: &Function, place: usize) -> &'static str {
        let definition = self.survey.definition(function).unwrap_or(function);
        let name = definition.parameters[place].name.as_deref().unwrap_or_default();
        let words = self.survey.words_of(definition);
        let tests_it = |three: &[&str]| match three {
            ["!", it, _] | ["if" | "while", "(", it] | [it, "?", _] | [it, "&", "&"] => *it == name,
            _ => three.contains(&"nullptr") || three.contains(&"NULL"),
        };
        let is_meant = words.windows(3).any(tests_it)
            || function.parameters[place].default.is_some()
            || self.rule(function).is_some_and(|rule| rule.to_lowercase().contains("null"));
        if is_meant { "" } else { ", never_null = true" }
    }

    /// Whether a member is taken to own the objects that it is handed, because its class deletes something.
    fn takes_over(&self, function: &Function) -> bool {
        let mut of_class = self.survey.outline.functions.iter().filter(|it| it.class == function.class);
        function.class.is_some()
            && !function.is_const
            && of_class.any(|it| self.survey.words_of(it).contains(&"delete"))
    }

    /// C++ leaves open what an object holds after a move, so students are held only to what their handout says.
    fn promises_to_empty(&self, function: &Function) -> bool {
        self.rule(function).is_some_and(|rule| rule.contains("empty"))
    }

    /// Whether a function sorts a list of structs or texts, with no promise of which of two equal ones comes first.
    fn sorts_unstably(&self, function: &Function, data: &Type) -> bool {
        let has_keys =
            matches!(data, Type::List(item) if matches!(**item, Type::Record(_) | Type::Tuple(_) | Type::Text));
        let name = function.name.to_lowercase();
        let only_asks = name.contains("sorted") && !function.returns.contains('<');
        let settles_ties = self.rule(function).is_some_and(|rule| sorted::settles_ties(&rule));
        has_keys && name.contains("sort") && !only_asks && !settles_ties
    }

    /// The name of the list of texts that a function reads from its stream.
    fn inputs(&mut self, function: &Function) -> String {
        let survey = self.survey;
        let [_, read] = &function.parameters[..] else { return self.lists.of_input() };
        let class = read.r#type.split(['<', '&', ' ']).next().unwrap_or_default();
        let code = |function: &Function| survey.code_of(function);
        let prints_it = |it: &&Function| {
            it.name == "operator<<" && it.parameters.last().is_some_and(|it| it.r#type.contains(class))
        };
        let printer = survey.outline.functions.iter().find(prints_it).filter(|_| function.name == "operator>>");
        let mut texts = formats::inputs(code(function), printer.map_or("", code));
        if texts.is_empty() {
            return self.lists.of_input();
        }
        texts.extend(BAD_INPUTS.map(str::to_owned));
        self.lists.of_texts(&class.replace("::", "_"), texts)
    }

    /// The keys for what the function's comment says of a parameter.
    pub(super) fn promised(&self, function: &Function, place: usize) -> String {
        let rule = self.rule(function).unwrap_or_default();
        let parameter = &function.parameters[place];
        let has_type = |word: &str| parameter.r#type.contains(word);
        let is_length = (0..function.parameters.len()).any(|array| length_parameter(function, array) == Some(place));
        let quantity = match self.survey.types.of(&parameter.r#type) {
            Ok(Type::Real) => Quantity::Real,
            Ok(Type::Int(_)) if !is_length => Quantity::Integer,
            _ => Quantity::Length,
        };
        let mut keys = String::new();
        if let Some(least) = parameter.name.as_ref().and_then(|name| promises::least(&rule, name, quantity)) {
            keys += &format!(", at_least = {least}");
        }
        let returns_a_count = ["int", "size_t"].iter().any(|word| function.returns.ends_with(word));
        let is_changed_array = length_parameter(function, place).is_some() && !has_type("const");
        if is_changed_array && returns_a_count && promises::returns_new_length(&function.name, &rule) {
            keys += ", shortened = true";
        }
        if has_type("istream") && function.name == "operator>>" && promises::speaks_of_failure(&rule) {
            keys += ", may_fail = true";
        }
        keys
    }

    /// The keys that say which arguments are tried.
    pub(super) fn arguments(&mut self, function: &Function, place: usize, instances: &[Types]) -> String {
        let written = self.survey.with_std(&function.parameters[place].r#type);
        let may_refuse = self.role(function) == Some(Role::Initialises) && function.returns != "void";
        let mut has_free_ties = false;
        let mut lists = Vec::new();
        for types in instances {
            match types.passing(&written, length_parameter(function, place).is_some()) {
                // Nothing says which status is a failure, and a struct is of no use after one.
                Ok(Passing::Value(Type::Int(_))) if may_refuse => lists.push(self.lists.of_sizes()),
                Ok(Passing::Value(data) | Passing::Variable(data)) => {
                    has_free_ties |= self.sorts_unstably(function, &data);
                    lists.push(self.values(function, place, &data));
                }
                Ok(Passing::InStream) => lists.push(self.inputs(function)),
                Ok(Passing::Object(_, Handle::Pointer)) if self.takes_over(function) => {
                    return format!(", taken_over = true{}", self.never_null(function, place));
                }
                Ok(Passing::Object(_, Handle::Pointer | Handle::Owner)) => {
                    return self.never_null(function, place).to_owned();
                }
                Ok(Passing::Object(_, Handle::Rvalue)) if self.promises_to_empty(function) => {
                    return ", left_empty = true".to_owned();
                }
                _ => return String::new(),
            }
        }
        let ties = if has_free_ties { ", free_ties = true" } else { "" };
        match lists.first() {
            Some(first) if lists.iter().all(|list| list == first) => format!(", values = {}{ties}", quoted(first)),
            _ => format!(", values_by_instance = {}{ties}", texts(lists)),
        }
    }
}
