//! The special methods, and the syntax that calls each.

const ARITHMETIC: [(&str, &str); 11] = [
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("truediv", "/"),
    ("floordiv", "//"),
    ("mod", "%"),
    ("pow", "**"),
    ("matmul", "@"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
];
const COMPARISONS: [(&str, &str); 6] =
    [("eq", "=="), ("ne", "!="), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
/// Each is called by the built-in function of its name.
const FUNCTIONS: [&str; 9] = ["len", "str", "repr", "bool", "abs", "int", "float", "next", "reversed"];

/// The methods that a built-in function may call on its argument.
pub fn behind_function(name: &str) -> impl Iterator<Item = &'static str> {
    let methods: &[&str] = match name {
        "len" => &["__len__"],
        "str" | "print" => &["__str__", "__repr__"],
        "repr" => &["__repr__"],
        "bool" => &["__bool__", "__len__"],
        "abs" => &["__abs__"],
        "int" => &["__int__"],
        "float" => &["__float__"],
        "next" => &["__next__"],
        "reversed" => &["__reversed__"],
        "list" | "tuple" | "iter" | "sorted" | "set" => &["__iter__"],
        _ => &[],
    };
    methods.iter().copied()
}

/// The methods that an operator may call, each with whether it is called on the right operand.
pub fn behind_symbol(symbol: &str) -> Vec<(String, bool)> {
    let named =
        |table: &[(&'static str, &str)]| table.iter().find(|(_, other)| *other == symbol).map(|(name, _)| *name);
    match (symbol, named(&ARITHMETIC), named(&COMPARISONS)) {
        ("in" | "not in", ..) => vec![("__contains__".to_owned(), true)],
        ("[", ..) => vec![("__getitem__".to_owned(), false)],
        (_, Some(name), _) => vec![(format!("__{name}__"), false), (format!("__r{name}__"), true)],
        (_, _, Some("ne")) => vec![("__ne__".to_owned(), false), ("__eq__".to_owned(), false)],
        (_, _, Some(name)) => vec![(format!("__{name}__"), false)],
        _ => Vec::new(),
    }
}

/// The usual way to call a special method, if it is one that is graded.
pub fn spelt(method: &str, object: &str, arguments: &[String]) -> Option<String> {
    let name = method.strip_prefix("__")?.strip_suffix("__")?;
    let symbol = |name: &str| ARITHMETIC.iter().chain(&COMPARISONS).find(|(other, _)| *other == name).map(|it| it.1);
    Some(match (name, arguments) {
        ("call", _) => format!("{object}({})", arguments.join(", ")),
        ("iter", []) => object.to_owned(),
        ("neg", []) => format!("-{object}"),
        (_, []) if FUNCTIONS.contains(&name) => format!("{name}({object})"),
        ("getitem", [key]) => format!("{object}[{key}]"),
        ("delitem", [key]) => format!("del {object}[{key}]"),
        ("setitem", [key, value]) => format!("{object}[{key}] = {value}"),
        ("contains", [item]) => format!("{item} in {object}"),
        (_, [other]) => {
            let other = if other.starts_with('-') { format!("({other})") } else { other.clone() };
            match symbol(name) {
                Some(symbol) => format!("{object} {symbol} {other}"),
                None => format!("{other} {} {object}", symbol(name.strip_prefix('r')?)?),
            }
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::spelt;

    #[test]
    fn a_special_method_is_called_by_its_syntax() {
        let spell = |method, argument: &str| spelt(method, "a", &[argument.to_owned()]);
        assert_eq!(spell("__rpow__", "-2").unwrap(), "(-2) ** a");
        assert_eq!(spell("__contains__", "1").unwrap(), "1 in a");
        assert_eq!(spell("__getattr__", "1"), None);
    }
}
