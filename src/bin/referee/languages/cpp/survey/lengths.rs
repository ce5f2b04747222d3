//! Finds the parameter that gives the length of an array.

use super::Survey;
use crate::languages::cpp::syntax::outline::Function;
use crate::languages::cpp::syntax::parameters::height_and_width;
use crate::model::Type;
use crate::source::lexer;

/// An integer beside a pointer is its length if its name is one of these, or begins or ends with one.
const LENGTH_NAMES: [&str; 10] = ["n", "nmemb", "size", "len", "length", "count", "capacity", "num", "items", "bytes"];

fn is_integer(function: &Function, place: usize) -> bool {
    let written = function.parameters.get(place).map_or("", |parameter| &parameter.r#type);
    ["int", "size_t", "unsigned", "long"].iter().any(|word| written.contains(word))
        && !written.contains(['*', '&', '[', '<'])
}

fn is_named_as_a_length(function: &Function, place: usize, array: usize) -> bool {
    let name = function.parameters[place].name.as_deref().unwrap_or("n").to_lowercase();
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
    let fits = |known: &&str| name == *known || known.len() > 1 && (name.ends_with(known) || name.starts_with(known));
    LENGTH_NAMES.iter().any(fits) || name.ends_with("rows") && function.parameters[array].r#type.contains('[')
}

/// The words that stand first between the brackets after `array`.
fn indexes<'w>(words: &[&'w str], array: &str) -> Vec<&'w str> {
    words.windows(3).filter(|three| three[..2] == [array, "["]).map(|three| three[2]).collect()
}

/// Whether a loop runs `index` up to `bound`, or down from it.
fn is_bounded(words: &[&str], index: &str, bound: &str) -> bool {
    words.windows(4).any(|four| match four {
        [it, "<", end, _] | [it, "!", "=", end] | [it, "=", end, "-"] => (*it, *end) == (index, bound),
        _ => false,
    })
}

impl Survey<'_> {
    /// Whether the solution looks for the end of a `char*`, and neither writes to it nor hands it on.
    fn only_reads_as_text(&self, declared: &Function, place: usize) -> bool {
        let Some(function) = self.definition(declared) else { return false };
        let words = self.words_of(function);
        let name = function.parameters[place].name.as_deref().unwrap_or_default();
        let mut looks_for_the_end = false;
        for at in (1..words.len() - 1).filter(|&at| words[at] == name) {
            let end = if words[at + 1] == "[" {
                words[at..].iter().position(|word| *word == "]").map_or(at, |end| at + end)
            } else {
                at
            };
            let after: Vec<&str> = words[end + 1..].iter().copied().skip_while(|word| *word == "+").take(3).collect();
            let is_item = end > at || words[at - 1] == "*";
            match after[..] {
                ["=", next, _] if next != "=" && is_item => return false,
                ["," | ")", ..] if !is_item => return false,
                ["!" | "=", "=", "'\\0'" | "0"] | ["&", "&", _] | [")" | ";", ..] => looks_for_the_end |= is_item,
                _ => {}
            }
        }
        looks_for_the_end
    }

    /// Whether a parameter is written as `a[]`, which its type does not show.
    pub fn has_brackets(&self, function: &Function, place: usize) -> bool {
        let list = lexer::code(
            self.project.sources[&function.place.file].get(function.parameter_list.clone()).unwrap_or_default(),
        );
        list.windows(3).any(|three| {
            Some(three[0].text) == function.parameters[place].name.as_deref()
                && (three[1].text, three[2].text) == ("[", "]")
        })
    }

    fn may_be_array(&self, function: &Function, place: usize) -> bool {
        let Some(parameter) = function.parameters.get(place) else { return false };
        let written = &parameter.r#type;
        let is_read = written.contains("const") || self.only_reads_as_text(function, place);
        let is_text = is_read && written.contains("char") && written.matches(['*', '[']).count() == 1;
        let points_to_one = match self.types.of(&self.with_std(written)) {
            Ok(Type::Pointer(pointee)) => match *pointee {
                Type::Record(record) => self.types.is_node(record),
                Type::Pointer(inner) => matches!(*inner, Type::Record(record) if self.types.is_node(record)),
                other => matches!(other, Type::Object(_)),
            },
            _ => false,
        };
        // A text that is appended to needs room beyond its end, which a length would not leave it.
        let is_appended_to = written.contains("char") && ["cat", "append"].iter().any(|it| function.name.ends_with(it));
        written.contains(['*', '['])
            && !written.contains('(')
            && !is_text
            && !is_appended_to
            && (!points_to_one || self.has_brackets(function, place))
    }

    /// The parameter that bounds the solution's loops over an array.
    fn bound_of(&self, declared: &Function, place: usize) -> Option<usize> {
        let function = self.definition(declared)?;
        let words = self.words_of(function);
        let name = |at: usize| function.parameters[at].name.as_deref().unwrap_or_default();
        let indexes = indexes(&words, name(place));
        let bounds =
            |at: &usize| is_integer(function, *at) && indexes.iter().any(|index| is_bounded(&words, index, name(*at)));
        (0..function.parameters.len()).filter(bounds).min_by_key(|at| at.abs_diff(place + 1))
    }

    pub fn is_size(&self, declared: &Function, place: usize) -> bool {
        let function = self.definition(declared).unwrap_or(declared);
        is_integer(function, place) && is_named_as_a_length(function, place, place)
    }

    /// The one integer that is named as a size. With two, as `qsort` has, the size of a block is neither.
    fn size_of_block(&self, function: &Function) -> Option<usize> {
        let sizes: Vec<usize> = (0..function.parameters.len()).filter(|&at| self.is_size(function, at)).collect();
        sizes.first().copied().filter(|_| sizes.len() == 1 && !self.handles_items(function))
    }

    /// The places of the parameters that give the height and the width of an array such as `int a[rows][columns]`.
    fn sides_of_grid(&self, function: &Function, place: usize) -> Option<(usize, usize)> {
        let named = |extent: &str| function.parameter_names().position(|name| name == extent && !name.is_empty());
        let (height, width) = height_and_width(&function.parameters[place].r#type)?;
        let width = named(width)?;
        let height = if height.is_empty() { self.bound_of(function, place) } else { named(height) };
        Some((height?, width))
    }

    /// Whether its arrays of variable size, if it has any, are grids of one height and width.
    pub fn has_plain_grids(&self, function: &Function) -> bool {
        let (grids, others): (Vec<_>, Vec<_>) =
            (0..function.parameters.len()).partition(|&place| function.has_variable_extent(place));
        let Some(&first) = grids.first() else { return true };
        let Some(sides) = self.sides_of_grid(function, first) else { return false };
        let shares_a_side =
            |&place: &usize| self.length_parameter(function, place).is_some_and(|it| it == sides.0 || it == sides.1);
        grids.iter().all(|&place| self.sides_of_grid(function, place) == Some(sides))
            && !others.iter().any(shares_a_side)
    }

    /// The place of the parameter that gives the length of the array at `place`.
    pub fn length_parameter(&self, function: &Function, place: usize) -> Option<usize> {
        if function.has_variable_extent(place) {
            return self.sides_of_grid(function, place).map(|(height, _)| height);
        }
        if self.types.is_void_pointer(&function.parameters[place].r#type) {
            return self.size_of_block(function);
        }
        if !self.may_be_array(function, place) {
            return None;
        }
        let written = &function.parameters[place].r#type;
        let before = place.checked_sub(1).filter(|&at| at == 0 || !self.may_be_array(function, at - 1));
        let mut beside = [Some(place + 1), before].into_iter().flatten().filter(|&at| is_integer(function, at));
        let named = beside.find(|&at| is_named_as_a_length(function, at, place));
        // A text has its end in itself, and a table with both extents has its size in its type.
        let has_own_size = written.matches(['*', '[']).count() == 1 && written.contains("char")
            || !written.contains("[]") && written.contains("][");
        if named.is_some() || has_own_size {
            return named;
        }
        let by_brackets = || match is_integer(function, place + 1) {
            true => Some(place + 1),
            false => function.parameters.get(place + 1).and_then(|_| self.length_parameter(function, place + 1)),
        };
        self.bound_of(function, place).or_else(|| self.has_brackets(function, place).then(by_brackets).flatten())
    }

    /// Whether a function gives the new length of the array at `place`, so that the items after those do not count.
    pub fn returns_new_length(&self, declared: &Function, place: usize) -> bool {
        let Some((function, length)) = self.definition(declared).zip(self.length_parameter(declared, place)) else {
            return false;
        };
        let words = self.words_of(function);
        let name = |at: usize| function.parameters[at].name.as_deref().unwrap_or_default();
        let is_written_at = |index: &str| {
            let starts = (0..words.len()).filter(|&at| words[at..].starts_with(&[name(place), "["]));
            starts.into_iter().any(|at| {
                let Some(end) = words[at..].iter().position(|word| *word == "]").map(|end| at + end) else {
                    return false;
                };
                words[at..end].contains(&index) && words.get(end + 1) == Some(&"=") && words.get(end + 2) != Some(&"=")
            })
        };
        let is_lowered =
            |word: &str| words.windows(3).any(|three| three == [word, "-", "-"] || three == ["-", "-", word]);
        words.windows(3).any(|three| match three {
            ["return", word, after] if *word == name(length) => *after == "-" || is_lowered(word),
            ["return", word, ";" | "+"] => {
                (0..function.parameters.len()).all(|at| name(at) != *word)
                    && is_written_at(word)
                    && word.parse::<i64>().is_err()
            }
            _ => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::project::tests::project;
    use super::*;

    fn with_function<T>(code: &str, work: impl Fn(&Survey<'_>, &Function) -> T) -> T {
        let project = project(&[("a.cpp", &format!("struct Node {{ int value; Node* next; }};\n{code}"))], &[]);
        let survey = Survey::of(&project);
        work(&survey, survey.functions()[0])
    }

    #[test]
    fn an_array_goes_with_the_integer_that_is_named_for_it_or_bounds_its_loops() {
        for (code, expected) in [
            ("int f(const int a1[], int n1, const int a2[], int n2) {}", vec![Some(1), None, Some(3), None]),
            (
                "int f(int* a, int wanted, int m) { for (int i = 0; i < m; i++) a[i] = wanted; }",
                vec![Some(2), None, None],
            ),
            ("int f(const int a[], const int b[], int howMany) {}", vec![Some(2), Some(2), None]),
            (
                "void f(char* to, char* from, int n) { for (int i = 0; i < n && from[i] != 0; i++) to[i] = from[i]; }",
                vec![None, None, None],
            ),
            ("void f(void* to, const void* from, int c, size_t n) {}", vec![Some(3), Some(3), None, None]),
            ("void f(void* items, size_t count, size_t size) {}", vec![None, None, None]),
            ("void f(int w, int h, int a[h][w]) {}", vec![None, None, Some(1)]),
            ("int f(Node* head, int n) {}", vec![None, None]),
            ("void f(int* out, int value) { *out = value; }", vec![None, None]),
            ("int f(const char* text, int n) {}", vec![None, None]),
        ] {
            let found: Vec<_> =
                with_function(code, |survey, f| (0..expected.len()).map(|at| survey.length_parameter(f, at)).collect());
            assert_eq!(found, expected, "{code}");
        }
    }

    #[test]
    fn a_result_is_a_new_length_if_it_counted_the_items_that_were_kept() {
        for (body, expected) in [
            ("int k = 0; for (int i = 0; i < n; i++) if (a[i]) a[k++] = a[i]; return k;", true),
            ("for (int i = at; i < n - 1; i++) a[i] = a[i + 1]; return n - 1;", true),
            ("int x = a[at]; a[at] = a[n - 1]; a[n - 1] = x; return at;", false),
            ("int k = 0; for (int i = 0; i < n; i++) if (a[i] < 0) { a[i] = 0; k++; } return k;", false),
        ] {
            let code = format!("int f(int a[], int n, int at) {{ {body} }}");
            assert_eq!(with_function(&code, |survey, f| survey.returns_new_length(f, 0)), expected, "{body}");
        }
    }
}
