//! What a method of the solution reads and prints, as far as its text tells.

use super::super::syntax::{Definition, Kind, Outline, Type};
use crate::source::Sources;

pub struct Streams {
    /// It reads standard input.
    pub is_typed_to: bool,
    /// The type of the numbers that it reads, if it reads nothing else.
    pub reads: Option<Type>,
    pub prints: bool,
}

fn numbers_read(code: &str) -> Option<Type> {
    let count = |calls: &[&str]| calls.iter().map(|call| code.matches(call).count()).sum::<usize>();
    let parsed_whole = count(&["Integer.parseInt(", "Integer.valueOf("]);
    let parsed_real = count(&["Double.parseDouble(", "Double.valueOf("]);
    let whole = parsed_whole + count(&[".nextInt(", ".nextLong("]);
    let real = parsed_real + count(&[".nextDouble("]);
    let are_all_parsed = count(&[".nextLine(", ".next(", ".readLine("]) <= parsed_whole + parsed_real;
    (whole + real > 0 && are_all_parsed).then(|| Type::named(if whole > 0 { "int" } else { "double" }))
}

impl Streams {
    /// `reach` is a definition, and then all that it may call.
    pub fn of(reach: &[&Definition], outline: &Outline, sources: &Sources) -> Self {
        let file = |it: &Definition| &sources[&outline.class_of(it).file];
        let code: String = reach.iter().map(|it| &file(it)[it.code.span.clone()]).collect();
        let calls = |start: &str| reach.iter().flat_map(|it| &it.code.calls).any(|call| call.name.starts_with(start));
        let has_a_scanner_field = |it: &&Definition| {
            let mut fields = outline.fields_used(it).into_iter();
            fields.any(|field| field.r#type.kind() == Kind::Scanner) && file(it).contains("Scanner(System.in")
        };
        let is_given_one = |it: &Definition| it.parameters.iter().any(|it| it.r#type.kind() == Kind::Scanner);
        let mut constructors = outline.definitions_in(outline.class_of(reach[0])).filter(|it| it.is_constructor);
        let has_own_scanner = reach.iter().any(has_a_scanner_field) && !constructors.any(is_given_one);
        let is_typed_to = (calls("next") || calls("read")) && (code.contains("System.in") || has_own_scanner);
        // An unfinished line before a read is only a prompt.
        let ends_a_line = calls("println") || code.contains("\\n") || code.contains("%n");
        let on_a_stream =
            calls("printf") || calls("println") || code.contains("System.out") || code.contains(".print(");
        Self { is_typed_to, reads: numbers_read(&code), prints: on_a_stream && (ends_a_line || !is_typed_to) }
    }
}
