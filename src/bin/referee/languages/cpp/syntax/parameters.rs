//! Reads a parameter list from its tokens, which also works where the grammar gives up, as on `= {}`.

use crate::source::lexer::{self, Kind, Token};

#[derive(Clone, Debug)]
pub struct Parameter {
    pub r#type: String,
    pub name: Option<String>,
    pub default: Option<String>,
}

const BUILT_IN_TYPES: [&str; 11] =
    ["int", "bool", "char", "long", "short", "signed", "unsigned", "float", "double", "void", "auto"];
const QUALIFIERS: [&str; 5] = ["const", "volatile", "struct", "class", "typename"];

/// Parts a type such as `int[3][4]` where the name of a variable would stand.
pub fn split_extents(r#type: &str) -> (&str, &str) {
    r#type.split_at(r#type.find('[').unwrap_or(r#type.len()))
}

/// The declaration of a variable, whose name may stand within its type.
pub fn declaration(r#type: &str, name: &str) -> String {
    if let Some((returns, list)) = r#type.split_once("(*)").filter(|_| r#type.ends_with(')')) {
        return format!("{returns}(*{name}){list}");
    }
    let (r#type, extents) = split_extents(r#type);
    format!("{type} {name}{extents}").trim_end().to_owned()
}

/// The height and the width in a type such as `int[rows][columns]`, if that has two extents.
pub fn height_and_width(r#type: &str) -> Option<(&str, &str)> {
    let extents = split_extents(r#type).1.strip_prefix('[')?.strip_suffix(']')?;
    extents.split_once("][").filter(|(_, width)| !width.contains('['))
}

/// Whether an extent of a type depends on one of the parameters with these names.
pub fn has_variable_extent<'n>(r#type: &str, mut names: impl Iterator<Item = &'n str>) -> bool {
    let extents = split_extents(r#type).1;
    let words = lexer::words(extents);
    extents.contains("[*]") || names.any(|name| words.contains(&name))
}

/// C++ has no array of variable width, so the driver takes one for a pointer to rows of one cell.
pub fn with_fixed_extents<'n>(r#type: &str, names: impl Iterator<Item = &'n str>) -> String {
    if has_variable_extent(r#type, names) { format!("{}[][1]", split_extents(r#type).0) } else { r#type.to_owned() }
}

/// The type and the name in `int (*f)(int)`, or in `int f(int)`, which means the same.
fn function_pointer(declared: &[Token<'_>]) -> Option<(String, Option<String>)> {
    let [before @ .., Token { text: ")", .. }] = declared else { return None };
    let open = before.iter().rposition(|token| token.text == "(")?;
    let (returns, name) = match &before[..open] {
        [returns @ .., Token { text: "(", .. }, Token { text: "*", .. }, Token { text: ")", .. }] => (returns, None),
        [returns @ .., Token { text: "(", .. }, Token { text: "*", .. }, name, Token { text: ")", .. }]
        | [returns @ .., name @ Token { kind: Kind::Word, .. }] => (returns, Some(name.text.to_owned())),
        _ => return None,
    };
    let types: Vec<String> = parse(&lexer::join(&before[open + 1..])).into_iter().map(|it| it.r#type).collect();
    (!returns.is_empty()).then(|| (format!("{} (*)({})", lexer::join(returns), types.join(", ")), name))
}

fn parameter(tokens: &[Token<'_>]) -> Parameter {
    let equals = tokens.iter().position(|token| token.text == "=");
    let declared = &tokens[..equals.unwrap_or(tokens.len())];
    let default = equals.map(|at| lexer::join(&tokens[at + 1..]));
    if let Some((r#type, name)) = function_pointer(declared) {
        return Parameter { r#type, name, default };
    }
    // An array is passed as a pointer, whatever length is written. One of several dimensions keeps them.
    let bracket =
        declared.iter().position(|token| token.text == "[").filter(|_| declared[declared.len() - 1].text == "]");
    let (declared, brackets) = declared.split_at(bracket.unwrap_or(declared.len()));
    // A pointer to rows, as in `int (*cells)[4]`, is the same as `int cells[][4]`.
    if let ([cell @ .., open, star, name, close], [_, ..]) = (declared, brackets)
        && [open.text, star.text, close.text] == ["(", "*", ")"]
    {
        let extents: String = brackets.iter().map(|token| token.text).collect();
        return Parameter {
            r#type: format!("{}[]{extents}", lexer::join(cell)),
            name: Some(name.text.into()),
            default,
        };
    }
    let suffix = match brackets.iter().filter(|token| token.text == "[").count() {
        0 => String::new(),
        1 => "*".to_owned(),
        _ => brackets.iter().map(|token| token.text).collect(),
    };
    let is_type_word = |token: &Token<'_>| token.kind == Kind::Word && !QUALIFIERS.contains(&token.text);
    let r#type = match declared.split_last() {
        Some((last, before))
            if is_type_word(last)
                && !BUILT_IN_TYPES.contains(&last.text)
                && before.iter().any(is_type_word)
                && before.last().is_some_and(|token| token.text != "::") =>
        {
            before
        }
        _ => declared,
    };
    let name = declared.get(r#type.len()).map(|token| token.text.to_owned());
    let r#type = lexer::join(r#type) + &suffix;
    Parameter { r#type, name, default }
}

/// Some tokens without their attributes, such as `[[nodiscard]]`.
pub fn without_attributes(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    while let Some(open) = tokens.windows(2).position(|pair| pair[0].text == "[" && pair[1].text == "[") {
        tokens.drain(open..=lexer::closing(&tokens, open, "]").unwrap_or(tokens.len() - 1));
    }
    tokens
}

/// Whether a comma after a default's `=` parts template arguments, as in `map<int, int>()`. A `<` that compares has no
/// `>` before the next parameter's `=`.
fn parts_arguments(tokens: &[Token<'_>], comma: &Token<'_>) -> bool {
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.start < comma.start));
    let before = before.rsplit(|token| token.text == "=").next().unwrap_or_default();
    let after = after.split(|token| token.text == "=").next().unwrap_or_default();
    lexer::excess(before, "<", ">") > 0 && lexer::excess(after, "<", ">") < 0
}

/// `list` is what stands between the parentheses.
pub fn parse(list: &str) -> Vec<Parameter> {
    let tokens = without_attributes(lexer::code(list));
    if tokens.iter().all(|token| token.text == "void") {
        return Vec::new();
    }
    let mut depth = 0;
    let mut in_default = false;
    let ends_parameter = |token: &Token<'_>| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if !in_default => depth += 1,
            ">" if !in_default => depth -= 1,
            "," if in_default && depth == 0 && parts_arguments(&tokens, token) => return false,
            "=" | "," if depth == 0 => in_default = token.text == "=",
            _ => {}
        }
        token.text == "," && depth == 0
    };
    tokens.split(ends_parameter).map(parameter).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn types_names_and_defaults_are_told_apart() {
        let parsed = super::parse(
            "const std::string&, int const& row = f(1, 2), map<int, int> m, const Piece, bool = {}, int m[][N + 1], int (*p)[n], int(*f)(int a, char)",
        );
        let parts: Vec<_> = parsed.iter().map(|p| (p.r#type.as_str(), p.default.as_deref())).collect();
        let expected = [
            ("const std::string&", None),
            ("int const&", Some("f(1, 2)")),
            ("map<int, int>", None),
            ("const Piece", None),
            ("bool", Some("{}")),
            ("int[][N+1]", None),
            ("int[][n]", None),
            ("int (*)(int, char)", None),
        ];
        assert_eq!(parts, expected);
    }

    #[test]
    fn a_default_may_have_template_arguments_or_a_comparison() {
        let parsed = super::parse("M m = map<int, pair<A, B>>(), bool b = x < y, set<int> s = {}, bool c = y > x");
        let defaults: Vec<_> = parsed.iter().map(|it| it.default.as_deref().unwrap()).collect();
        assert_eq!(defaults, ["map<int, pair<A, B>>()", "x < y", "{}", "y > x"]);
    }
}
