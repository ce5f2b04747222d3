//! The functions that are passed where a parameter is a function: one or two plain ones for each signature.

use super::types::{Callback, Types};
use crate::languages::cpp::syntax::parameters;
use crate::model::Type;
use crate::source::edit;

const ALIASES_FOLLOWED: usize = 4;
/// A signature does not tell these from other functions, so the name of the parameter must.
const COMPARERS: [&str; 3] = ["cmp", "compar", "order"];
const EQUALITIES: [&str; 3] = ["eq", "same", "match"];
const PREDICATES: [&str; 6] = ["pred", "test", "cond", "keep", "filter", "match"];
const DELETERS: [&str; 5] = ["del", "free", "destr", "release", "dispose"];

/// One parameter of a callback.
struct Operand {
    name: char,
    r#type: Type,
    /// An expression for a number that it holds or leads to.
    number: String,
    is_writable: bool,
    is_string: bool,
}

/// The names and bodies of the functions that compare two operands.
fn comparisons(a: &Operand, b: &Operand, is_three_way: bool) -> Vec<(&'static str, String)> {
    let body = |a: &Operand, b: &Operand| {
        let [a, b] = [a, b].map(|it| if it.r#type == Type::Text { it.name.to_string() } else { it.number.clone() });
        if is_three_way { format!("return ({a} > {b}) - ({a} < {b});") } else { format!("return {a} < {b};") }
    };
    let of_texts = |a: char, b: char| format!("return strcmp({a}, {b}){};", if is_three_way { "" } else { " < 0" });
    match a.r#type == Type::Text && !a.is_string {
        true => vec![("ascending", of_texts(a.name, b.name)), ("descending", of_texts(b.name, a.name))],
        false => vec![("ascending", body(a, b)), ("descending", body(b, a))],
    }
}

/// The names and bodies of the functions for a parameter that is called `name`. A `void` has no `result`.
fn family(name: &str, result: Option<&Type>, operands: &[Operand]) -> Vec<(&'static str, String)> {
    let is_named = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
    let numbers: Vec<&str> = operands.iter().map(|it| it.number.as_str()).collect();
    let sum = if numbers.is_empty() { "2".to_owned() } else { numbers.join(" + ") };
    let is_int = matches!(result, Some(Type::Int(_)));
    let is_test = result == Some(&Type::Bool) || is_int && is_named(&PREDICATES);
    match (result, operands) {
        (_, [a, b]) if (is_test || is_int) && a.r#type == b.r#type && is_named(&EQUALITIES) => {
            vec![("alike", format!("return {} == {};", a.number, b.number))]
        }
        (_, [a, b]) if a.r#type == b.r#type && (is_test || is_int && is_named(&COMPARERS)) => {
            comparisons(a, b, !is_test)
        }
        _ if is_test => {
            vec![("is_even", format!("return (int)({sum}) % 2 == 0;")), ("is_large", format!("return {sum} > 3;"))]
        }
        // What it prints shows how often it was called, and not in which order.
        (None, [Operand { r#type: Type::Pointer(_), is_writable: true, .. }]) if is_named(&DELETERS) => {
            vec![("release", "puts(\"released\"); free(a);".to_owned())]
        }
        (None, _) => {
            let show = |it: &Operand| match it.is_string {
                true => format!("printf(\"%s \", {}.c_str());", it.name),
                false => format!("printf(\"%g \", (double){});", it.number),
            };
            let shown: String = operands.iter().map(|it| show(it) + " ").collect();
            let written = operands.iter().rfind(|it| it.is_writable);
            let change = written.map(|it| ("increase", format!("{} = {sum} + 1;", it.number)));
            change.into_iter().chain([("show", shown + "puts(\"\");")]).collect()
        }
        (Some(Type::Pointer(_)), _) => {
            vec![("one_more", format!("int* made = (int*)malloc(sizeof(int)); *made = {sum} + 1; return made;"))]
        }
        (Some(Type::Text), _) => {
            let parts: String = operands.iter().filter(|it| it.is_string).map(|it| format!("{} + ", it.name)).collect();
            vec![("extended", format!("return {parts}std::string(\"x\");"))]
        }
        (Some(result), _) => {
            let other = match (result, &numbers[..]) {
                (Type::Char, _) => format!("'a' + (unsigned)({sum}) % 26"),
                (Type::Real, [only]) => format!("{only} * {only} - 2"),
                (_, [first, second]) => format!("2 * {first} - {second}"),
                _ => format!("2 * ({sum})"),
            };
            vec![("one_more", format!("return {sum} + 1;")), ("mixed", format!("return {other};"))]
        }
    }
}

fn is_number(r#type: &Type) -> bool {
    matches!(r#type, Type::Int(_) | Type::Real | Type::Char | Type::Bool)
}

impl Types {
    /// What a pointer to a function or a `std::function` returns, and the types of its parameters, without aliases.
    fn signature(&self, written: &str) -> Option<(String, Vec<String>)> {
        let mut written = written.to_owned();
        for _ in 0..ALIASES_FOLLOWED {
            written = edit::rename(&written, |word| self.aliases.get(word).cloned());
        }
        let inner = written.split_once("std::function<").filter(|(before, _)| !before.contains('<'));
        let plain = inner.and_then(|(_, rest)| rest.rsplit_once('>')).map_or(written.as_str(), |(inner, _)| inner);
        let returns = plain.split('(').next()?.trim();
        let list = plain.trim_end().strip_suffix(')')?.rsplit_once('(')?.1;
        Some((returns.to_owned(), parameters::parse(list).into_iter().map(|it| it.r#type).collect()))
    }

    fn operand(&self, written: &str, name: char) -> Option<Operand> {
        let r#type = self.of(written).ok()?;
        let is_string = r#type == Type::Text && !written.contains('*');
        let number = match &r#type {
            _ if self.is_void_pointer(written) => format!("*(int*){name}"),
            Type::Text if is_string => format!("(int){name}.size()"),
            Type::Text => format!("*{name}"),
            Type::Pointer(inner) if is_number(inner) => format!("*{name}"),
            other => is_number(other).then(|| name.to_string())?,
        };
        let is_writable = written.contains(['*', '&']) && !self.is_const(written) && !is_string;
        Some(Operand { name, r#type, number, is_writable, is_string })
    }

    /// The functions to pass for a parameter, if it is a function. The error is why none can be made.
    pub fn callbacks(&self, written: &str, name: &str) -> Option<Result<Vec<Callback>, String>> {
        let (returns, types) = self.signature(written)?;
        let operands: Option<Vec<_>> = types.iter().zip('a'..='z').map(|(it, name)| self.operand(it, name)).collect();
        let result = self.of(&returns).ok();
        let is_plain =
            !returns.contains(['*', '&']) && result.as_ref().is_some_and(|it| is_number(it) || *it == Type::Text);
        let Some(operands) = operands.filter(|_| is_plain || returns == "void" || self.is_void_pointer(&returns))
        else {
            return Some(Err(format!("`{name}` is a function of more than numbers and texts")));
        };
        let named: Vec<String> =
            types.iter().zip(&operands).map(|(r#type, it)| format!("{type} {}", it.name)).collect();
        let callback = |(name, body)| Callback { name, returns: returns.clone(), parameters: named.join(", "), body };
        Some(Ok(family(name, result.as_ref(), &operands).into_iter().map(callback).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_and_the_name_choose_the_functions() {
        let types =
            Types { aliases: [("Order".to_owned(), "int (*)(int, int)".to_owned())].into(), ..Types::default() };
        for (written, name, first) in [
            ("Order", "cmp", "[](int a, int b) -> int { return (a > b) - (a < b); }"),
            ("Order", "combine", "[](int a, int b) -> int { return a + b + 1; }"),
            ("const std::function<bool(int)>&", "f", "[](int a) -> bool { return (int)(a) % 2 == 0; }"),
            ("void (*)(unsigned, char*)", "f", "[](unsigned a, char* b) -> void { *b = a + *b + 1; }"),
            ("void (*)(void*)", "del", "[](void* a) -> void { puts(\"released\"); free(a); }"),
        ] {
            assert_eq!(types.callbacks(written, name).unwrap().unwrap()[0].lambda(), first);
        }
        assert!(types.callbacks("void (*)(FILE*)", "f").unwrap().is_err());
        assert_eq!(types.callbacks("std::vector<std::function<int(int)>>", "all"), None);
    }
}
