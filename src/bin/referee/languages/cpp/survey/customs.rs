//! What C's types leave unsaid and its customs tell: what an `int` or a `void*` stands for, and how a result is read.

use super::Survey;
use crate::languages::cpp::assignment::{Meaning, Reading};
use crate::languages::cpp::syntax::outline::Function;
use crate::model::{Type, Width};

const CHARACTER_NAMES: [&str; 5] = ["c", "ch", "chr", "character", "byte"];
const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "realloc", "new"];

impl Survey<'_> {
    fn is_int(&self, written: &str) -> bool {
        self.types.of(written) == Ok(Type::Int(Width::Int)) && !written.contains('&')
    }

    /// Whether a function takes an opaque struct that has a height.
    fn takes_table(&self, function: &Function) -> bool {
        let heights = self.outline.functions.iter().filter(|it| it.name.to_lowercase().ends_with("height"));
        self.opaque.iter().any(|own| own.is_taken_by(function) && heights.clone().any(|it| own.is_taken_by(it)))
    }

    pub fn meaning(&self, function: &Function, place: usize) -> Option<Meaning> {
        let is_of_ints =
            self.types.of(&function.parameters[place].r#type) == Ok(Type::Pointer(Type::Int(Width::Int).into()));
        if is_of_ints && self.has_brackets(function, place) && self.length_parameter(function, place).is_none() {
            return self.takes_table(function).then_some(Meaning::Path);
        }
        let parameter = Some(&function.parameters[place]).filter(|it| self.is_int(&it.r#type))?;
        let name = parameter.name.as_deref()?;
        let words = self.words_reached(function);
        let only_writes = (words.contains("write") || words.contains("dprintf")) && !words.contains("read");
        // Beside another `int` it is rather a coefficient or a column.
        let is_only_int = function.parameter_types().into_iter().filter(|it| self.is_int(it)).count() == 1;
        if name.ends_with("fd") && only_writes {
            Some(Meaning::Descriptor)
        } else {
            (self.project.is_in_c() && is_only_int && CHARACTER_NAMES.contains(&name)).then_some(Meaning::Character)
        }
    }

    /// Whether a function works on nodes that hold a `void*`. Each `void*` in its declaration is then such an item.
    pub fn handles_items(&self, function: &Function) -> bool {
        let holds_items = |written: &str| {
            let mut r#type = self.types.of(written);
            while let Ok(Type::Pointer(inner)) = r#type {
                r#type = Ok(*inner);
            }
            matches!(r#type, Ok(Type::Record(record)) if self.types.holds_item(record))
        };
        holds_items(&function.returns) || function.parameter_types().into_iter().any(holds_items)
    }

    /// How the result of a function is compared, if not by its type alone.
    pub fn reading(&self, function: &Function) -> Option<Reading> {
        let types = function.parameter_types();
        let name = function.name.to_lowercase();
        let count = |is_it: &dyn Fn(&str) -> bool| types.iter().filter(|written| is_it(written)).count();
        let blocks = count(&|it| self.types.is_void_pointer(it));
        let pointers = count(&|it| it.contains('*'));
        let allocates = || ALLOCATORS.iter().any(|name| self.words_reached(function).contains(name));
        if self.types.is_void_pointer(&function.returns) && function.class.is_none() {
            let are_sizes = (0..types.len()).all(|place| self.is_size(function, place));
            return match allocates() {
                true => (!types.is_empty() && are_sizes).then_some(Reading::Allocation),
                false => (blocks > 0 && blocks == pointers).then_some(Reading::Address),
            };
        }
        let texts = count(&|it| it.contains('*') && self.types.of(it) == Ok(Type::Text));
        let compares =
            blocks == 2 && (name.contains("cmp") || name.contains("compare")) || texts == 2 && name.ends_with("cmp");
        if compares && self.is_int(&function.returns) {
            return Some(Reading::Sign);
        }
        // A further pointer is most likely for the number of the texts.
        let gives_texts = self.types.of(&function.returns) == Ok(Type::Pointer(Type::Text.into()));
        (gives_texts
            && function.returns.matches('*').count() == 2
            && pointers == texts
            && count(&|it| it.contains('&')) == 0
            && allocates())
        .then_some(Reading::Texts)
    }
}

#[cfg(test)]
mod tests {
    use super::super::project::tests::project;
    use super::*;

    #[test]
    fn a_result_is_read_by_what_the_function_takes_and_does() {
        for (code, reading) in [
            ("void* f(size_t count, size_t size) { return calloc(count, size); }", Some(Reading::Allocation)),
            ("void* f(const void* p, size_t size) { return malloc(size); }", None),
            ("void* f(void* p, size_t size) { return p; }", Some(Reading::Address)),
            ("int my_strcmp(const char* a, const char* b) { return 0; }", Some(Reading::Sign)),
            ("char** f(const char* text) { return malloc(8); }", Some(Reading::Texts)),
            ("char** f(const char* text, int* count) { return malloc(8); }", None),
        ] {
            let project = project(&[("a.c", code)], &[]);
            let survey = Survey::of(&project);
            assert_eq!(survey.reading(survey.functions()[0]), reading, "{code}");
        }
    }
}
