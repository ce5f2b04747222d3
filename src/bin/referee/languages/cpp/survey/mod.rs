//! Reads a solution: which classes and functions students must write, and why the rest is not graded.

mod comments;
mod customs;
mod declared_types;
mod describe;
mod formats;
mod lengths;
mod literals;
mod load;
mod opaque;
mod plan;
mod project;
mod propose;
mod usage;

use super::assignment::{Access, Passing, Types, last_part};
use super::syntax::outline::{Alias, Body, Class, Function, Outline, Place, Variable};
use crate::model::Type;
use crate::source::lexer;
use declared_types::{DeclaredTypes, is_private_namespace};
pub use load::load;
use opaque::{Opaque, is_plain_data};
pub use plan::declaration;
pub use project::Project;
pub use propose::propose;

const EXCEPTION_NAMES: [&str; 4] = ["exception", "_error", "_argument", "_range"];
const SUBSCRIPTS: [&str; 3] = ["operator[]", "operator()", "at"];

pub struct Survey<'p> {
    pub project: &'p Project,
    pub outline: Outline,
    pub types: Types,
    pub aliases: Vec<Alias>,
    pub opaque: Vec<Opaque>,
    /// Bases first.
    pub classes: Vec<Class>,
    /// What is public and is left out of the assignment, each with the reason.
    pub left_out: Vec<String>,
}

/// Whether a template has parameters for which no argument can be guessed.
fn is_unusual_template(list: Option<&String>) -> bool {
    list.is_some_and(|list| list.contains("...") || list.contains("template") || list.trim().is_empty())
}

fn has_word(code: &str, word: &str) -> bool {
    lexer::words(code).contains(&word)
}

impl<'p> Survey<'p> {
    pub fn of(project: &'p Project) -> Self {
        let DeclaredTypes { types, aliases, opaque } = DeclaredTypes::of(project);
        let records: Vec<_> = types.records.iter().map(|record| last_part(&record.name)).collect();
        let outline = Outline::with_records(&project.sources, &records);
        let mut survey = Self { project, outline, types, aliases, opaque, classes: Vec::new(), left_out: Vec::new() };
        let mut waiting: Vec<Class> =
            survey.outline.classes.iter().filter(|it| survey.is_public(it)).cloned().collect();
        while !waiting.is_empty() {
            let is_ready = |class: &Class| waiting.iter().all(|other| !class.bases.contains(&other.name));
            let class = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            if let Some(reason) = survey.why_class_is_left_out(&class) {
                survey.left_out.push(format!("class {}: {reason}", class.name));
            } else {
                survey.types.classes.push(class.name.clone());
                survey.classes.push(class);
            }
        }
        survey.types.classes.extend(survey.opaque.iter().map(|it| it.name.clone()));
        survey.left_out.extend(survey.list_left_out());
        survey
    }

    /// Whether a class is part of the interface, and has functions of its own.
    fn is_public(&self, class: &Class) -> bool {
        let holds_it =
            |outer: &Class| outer.place.file == class.place.file && outer.body.contains(&class.place.span.start);
        let is_data_alone = is_plain_data(&self.outline, class)
            && self.outline.declared_in(class).all(|function| function.name == class.name);
        self.project.is_interface(&class.place.file)
            && !is_private_namespace(class.namespace())
            && !self.outline.classes.iter().any(holds_it)
            && !is_data_alone
    }

    fn is_exception(&self, class: &Class) -> bool {
        class.bases.iter().any(|base| match self.outline.class(base).filter(|own| own.place.span != class.place.span) {
            Some(own) => own.bases.iter().any(|it| EXCEPTION_NAMES.iter().any(|name| it.contains(name))),
            None => EXCEPTION_NAMES.iter().any(|name| base.contains(name)),
        })
    }

    fn why_class_is_left_out(&self, class: &Class) -> Option<&'static str> {
        if self.types.records.iter().any(|record| record.name == class.qualified_name()) {
            Some("it is compared by its public data, so its own functions are not called")
        } else if self.is_exception(class) {
            Some("it is an exception, which is compared by its name when thrown")
        } else if class.name.contains('<') || is_unusual_template(class.template.as_ref()) {
            Some("it is a specialisation, or a template of more than types and numbers")
        } else if self.types.classes.contains(&class.name) {
            Some("another class has the same name")
        } else {
            None
        }
    }

    pub fn with_std(&self, written: &str) -> String {
        declared_types::with_std(written, self.project, &self.outline)
    }

    /// As the assignment writes it. The extents of a grid are names of parameters, whatever else has those names.
    pub fn parameter_type(&self, function: &Function, place: usize) -> String {
        let written = &function.parameters[place].r#type;
        if function.has_variable_extent(place) { written.clone() } else { self.with_std(written) }
    }

    /// The error is why the parameter cannot be passed.
    pub fn passing(&self, function: &Function, place: usize, types: &Types) -> Result<Passing, String> {
        let written = self.parameter_type(function, place);
        if function.has_variable_extent(place) {
            return types.passing_of_grid(&written);
        }
        let name = function.parameters[place].name.as_deref().unwrap_or_default();
        let has_length = self.length_parameter(function, place).is_some();
        types.passing_of_parameter(&written, name, self.meaning(function, place), has_length)
    }

    /// What a function returns, as the assignment writes it. A conversion has that in its name.
    pub fn returned_type(&self, function: &Function) -> Option<String> {
        let written = function.name.strip_prefix("operator ").unwrap_or(&function.returns);
        Some(self.with_std(written)).filter(|written| !matches!(written.as_str(), "" | "void"))
    }

    /// The first of its bases that is graded. Any other is the student's own affair.
    pub fn base(&self, class: &Class) -> Option<&Class> {
        let earlier = self.classes.iter().take_while(|other| other.name != class.name);
        class.bases.iter().find_map(|name| earlier.clone().find(|base| base.name == *name))
    }

    pub fn lineage<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Class> {
        std::iter::successors(Some(class), |class| self.base(class))
    }

    pub fn public_data<'s>(&'s self, class: &'s Class) -> impl Iterator<Item = &'s Variable> {
        self.outline.variables.iter().filter(|it| it.class.as_ref() == Some(&class.name) && it.access == Access::Public)
    }

    pub fn is_override(&self, function: &Function) -> bool {
        let own = self.classes.iter().filter(|class| function.class.as_ref() == Some(&class.name));
        let mut inherited =
            own.flat_map(|class| self.lineage(class).skip(1)).flat_map(|base| self.outline.declared_in(base));
        let are_destructors = |other: &Function| other.name.starts_with('~') && function.name.starts_with('~');
        inherited.any(|other| other.is_virtual && (function.overrides(other) || are_destructors(other)))
    }

    fn is_pure(&self, function: &Function) -> bool {
        function.is_virtual && self.project.text(&function.place).replace(' ', "").ends_with("=0;")
    }

    pub fn is_abstract(&self, class: &Class) -> bool {
        let all: Vec<_> = self.lineage(class).flat_map(|class| self.outline.declared_in(class)).collect();
        all.iter().any(|function| {
            all.iter().find(|nearest| nearest.name == function.name).is_some_and(|nearest| self.is_pure(nearest))
        })
    }

    fn has_const_twin(&self, function: &Function) -> bool {
        let is_twin = |other: &Function| other.is_const && other.parameter_types() == function.parameter_types();
        !function.is_const && !function.is_static && self.outline.namesakes(function).any(is_twin)
    }

    /// Whether a member gives an element by its place, and it or its twin that is not const lets that be changed.
    /// A function of an opaque struct gives a pointer to the element instead.
    pub fn is_assignable(&self, function: &Function) -> bool {
        if function.class.is_none() && function.name.to_lowercase().ends_with("_at") {
            let gives_variable = function.returns.ends_with('*') && !function.returns.contains("const");
            let is_number = matches!(self.types.of(&function.returns), Ok(Type::Pointer(_)));
            return gives_variable && is_number && self.opaque.iter().any(|it| it.is_taken_by(function));
        }
        let is_writable = |it: &Function| {
            let gives_variable = it.returns.ends_with('&') && !it.returns.contains("const");
            gives_variable && it.parameter_types() == function.parameter_types()
        };
        let is_subscript = function.class.is_some() && SUBSCRIPTS.contains(&function.name.as_str());
        is_subscript && !function.is_static && self.outline.namesakes(function).any(is_writable)
    }

    /// Why a public function is left out of the assignment altogether, if it is.
    fn why_left_out(&self, function: &Function) -> Option<&'static str> {
        let list = self.project.sources[&function.place.file].get(function.parameter_list.clone()).unwrap_or("");
        let has_auto = |written: &str| has_word(written, "auto") || has_word(written, "decltype");
        let is_compilers = function.class.is_some() && function.body == Body::Defaulted;
        if function.class.is_some() && function.template.is_some() && !function.is_outside {
            Some("it is a template within a class")
        } else if is_unusual_template(function.template.as_ref()) {
            Some("it is a specialisation, or a template of more than types and numbers")
        } else if self.has_const_twin(function) {
            Some("its const overload is graded instead")
        } else if list.contains("...") {
            Some("it takes a variable number of arguments")
        } else if !self.has_plain_grids(function) {
            Some("its arrays of variable size must all have the same two parameters as their height and width")
        } else if has_auto(&function.returns) || function.parameter_types().into_iter().any(has_auto) {
            Some("its declaration leaves a type to the compiler")
        } else if self.definition(function).is_none() && !self.is_pure(function) && !is_compilers {
            Some("the solution does not define it")
        } else {
            None
        }
    }

    /// Each function once, though it may be both declared and defined in the interface.
    fn distinct<'s>(&self, functions: impl Iterator<Item = &'s Function>) -> Vec<&'s Function> {
        let mut found: Vec<&Function> = Vec::new();
        for function in functions.filter(|function| function.body != Body::Deleted) {
            let defined_at = |function: &Function| self.definition(function).map(|it| it.place.location());
            let is_again = |other: &&Function| {
                let may_repeat = function.is_outside || function.class.is_none();
                let is_same = other.overrides(function)
                    || other.parameters.len() == function.parameters.len()
                        && (other.body == Body::None || function.body == Body::None)
                        && defined_at(other) == defined_at(function);
                may_repeat && other.qualified_name() == function.qualified_name() && is_same
            };
            if !found.iter().any(is_again) {
                found.push(function);
            }
        }
        found
    }

    fn public_members<'s>(&'s self, class: &'s Class) -> Vec<&'s Function> {
        self.distinct(self.outline.declared_in(class).filter(|function| function.access == Some(Access::Public)))
    }

    fn public_functions(&self) -> Vec<&Function> {
        let is_public = |function: &&Function| {
            let is_private = function.is_static || function.is_main() || is_private_namespace(&function.namespace);
            function.class.is_none() && !is_private && self.project.is_interface(&function.place.file)
        };
        let mut functions: Vec<_> = self.outline.functions.iter().filter(is_public).collect();
        // A declaration has the defaults and the comment, though its definition may be in an earlier file.
        functions.sort_by_key(|it| it.body != Body::None && self.outline.namesakes(it).any(|it| it.body == Body::None));
        self.distinct(functions.into_iter())
    }

    /// The members of a class that students must write.
    pub fn members<'s>(&'s self, class: &'s Class) -> Vec<&'s Function> {
        self.public_members(class).into_iter().filter(|function| self.why_left_out(function).is_none()).collect()
    }

    /// The free functions that students must write.
    pub fn functions(&self) -> Vec<&Function> {
        self.public_functions().into_iter().filter(|function| self.why_left_out(function).is_none()).collect()
    }

    fn list_left_out(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for function in self.classes.iter().flat_map(|it| self.public_members(it)).chain(self.public_functions()) {
            // An assignment to the result of its const twin tries it.
            if self.has_const_twin(function) && self.is_assignable(function) {
                continue;
            }
            lines.extend(self.why_left_out(function).map(|reason| format!("{}: {reason}", function.qualified_name())));
        }
        for class in &self.classes {
            let public = self.public_data(class).filter(|found| !found.is_constant());
            lines.extend(public.map(|found| format!("{}::{}: it is a public data member", class.name, found.name)));
        }
        let unseen = "no test reads them, so only what its functions return and print is compared";
        lines.extend(self.opaque.iter().map(|opaque| format!("the fields of {}: {unseen}", opaque.name)));
        lines.dedup();
        lines
    }

    /// The function that holds the code of a declaration.
    pub fn definition<'s>(&'s self, declared: &Function) -> Option<&'s Function> {
        let is_named = |other: &&Function| {
            let is_in_scope = declared.class.is_some() || other.namespace == declared.namespace;
            (&other.class, &other.name) == (&declared.class, &declared.name) && is_in_scope
        };
        let defined = self.outline.functions.iter().filter(is_named).filter(|found| found.body != Body::None);
        let gap = |found: &&Function| declared.signature().distance(&found.parameter_types(), found.is_const);
        defined.filter(|found| found.parameters.len() == declared.parameters.len()).min_by_key(gap)
    }

    pub fn words_of<'s>(&'s self, function: &Function) -> Vec<&'s str> {
        lexer::code(function.code(&self.project.sources)).iter().map(|token| token.text).collect()
    }

    /// The comment on a declaration.
    pub fn comment_on(&self, place: &Place) -> Option<String> {
        comments::description(&self.project.sources[&place.file], &place.span)
    }

    /// It is empty if the function has no definition.
    pub fn code_of(&self, declared: &Function) -> &str {
        self.definition(declared).map_or("", |it| it.code(&self.project.sources))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::cpp::survey::project::tests::project;

    #[test]
    fn each_public_function_is_graded_once_or_listed_with_its_reason() {
        let header = "int twice(int n); inline int twice(int number) { return 2 * number; } int missing();
            static int helper() { return 0; } namespace detail { inline int hidden() { return 0; } }
            inline auto deduced() { return 1; }";
        let project = project(&[("a.h", header)], &[]);
        let survey = Survey::of(&project);
        assert_eq!(survey.functions().iter().map(|it| &it.name).collect::<Vec<_>>(), ["twice"]);
        assert_eq!(
            survey.left_out,
            ["missing: the solution does not define it", "deduced: its declaration leaves a type to the compiler"]
        );
    }

    #[test]
    fn a_length_may_stand_before_its_array_or_after_it() {
        let project =
            project(&[("a.h", "void f(int n, int a[], int* b, size_t count, int* out, const char* s, int len);")], &[]);
        let survey = Survey::of(&project);
        let function = &survey.outline.functions[0];
        assert_eq!([1, 2, 4, 5].map(|place| survey.length_parameter(function, place)), [Some(0), Some(3), None, None]);
    }
}
