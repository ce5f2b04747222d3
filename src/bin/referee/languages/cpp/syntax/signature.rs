//! What tokens alone tell of a function's signature, in code that does not compile or in a linker's message.

use super::parameters::{self, Parameter};
use crate::source::lexer::{self, Kind, Token};

#[derive(Clone, Debug)]
pub struct Signature {
    /// The class that is written before the name.
    pub qualifier: Option<String>,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub is_const: bool,
}

/// Where the name begins that ends before the `(` at `open`.
pub fn name_start(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    let last = open.checked_sub(1)?;
    let is_operator = |&start: &usize| tokens[start].text == "operator";
    // No operator has more than three symbols.
    (last.saturating_sub(3)..last).rfind(is_operator).or((tokens[last].kind == Kind::Word).then_some(last))
}

/// The first `(` that can open a parameter list, which the one in `operator()` cannot.
fn list_start(tokens: &[Token<'_>]) -> Option<usize> {
    (1..tokens.len()).find(|&index| tokens[index].text == "(" && tokens[index - 1].text != "operator")
}

/// The scope with which `tokens` end, without its template arguments.
fn qualifier(tokens: &[Token<'_>]) -> Option<String> {
    let (_, before) = tokens.split_last().filter(|(last, _)| last.text == "::")?;
    let mut depth = 0;
    let name = before.iter().rfind(|token| {
        depth += i32::from(token.text == ">") - i32::from(token.text == "<");
        depth == 0 && token.text != "<"
    });
    name.map(|token| token.text.to_owned())
}

impl Signature {
    /// Of the first function in `text`.
    pub fn first_in(text: &str) -> Option<Self> {
        let tokens = lexer::code(text);
        Self::at(&tokens, list_start(&tokens)?)
    }

    /// Of the function whose parameter list opens at `open`, even where the `)` is missing.
    pub fn at(tokens: &[Token<'_>], open: usize) -> Option<Self> {
        let start = name_start(tokens, open)?;
        let text = |index: usize| tokens.get(index).map_or("", |it| it.text);
        let is_destructor = lexer::beside(tokens, start, -1) == "~";
        let mut depth = 0;
        let is_inside = |index: &usize| {
            depth += isize::from(text(*index) == "(") - isize::from(text(*index) == ")");
            depth > 0 && !matches!(text(*index), ";" | ":") && (text(*index) != "{" || text(index - 1) == "=")
        };
        let close = open + (open..tokens.len()).take_while(is_inside).count();
        let list = tokens.get(open + 1..close).filter(|_| text(open + 1).starts_with(char::is_alphabetic));
        let name: String = tokens[start..open].iter().map(|token| token.text).collect();
        Some(Self {
            qualifier: qualifier(&tokens[..start - usize::from(is_destructor)]),
            name: if is_destructor { format!("~{name}") } else { name },
            parameters: parameters::parse(&lexer::join(list.unwrap_or_default())),
            is_const: text(close + 1) == "const",
        })
    }

    /// How far this is from a function with these parameter types, however each is spelt. The least is the nearest.
    pub fn distance(&self, types: &[impl AsRef<str>], is_const: bool) -> (bool, usize, usize) {
        let bare = |written: &str| {
            let written = written.split(", std::allocator<").next().unwrap_or(written);
            let is_kept = |word: &&str| !matches!(*word, "const" | "std" | "::" | "&" | ">");
            lexer::code(written).iter().map(|token| token.text).filter(is_kept).collect::<String>()
        };
        let pairs = self.parameters.iter().zip(types);
        let letters = pairs.map(|(own, other)| strsim::levenshtein(&bare(&own.r#type), &bare(other.as_ref())));
        (
            self.parameters.is_empty() != types.is_empty(),
            self.parameters.len().abs_diff(types.len()),
            letters.sum::<usize>() + usize::from(self.is_const != is_const),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Signature;

    #[test]
    fn a_signature_is_read_from_code_and_from_a_symbol() {
        for (text, qualifier, name, types, is_const) in [
            ("int A::size() const {", Some("A"), "size", &[][..], true),
            ("bool operator<=(const A& other = {}) const;", None, "operator<=", &["A"], true),
            ("void A::set(int row, bool up { x(); }", Some("A"), "set", &["int", "bool"], false),
            ("A::A( : x(1) {}", Some("A"), "A", &[], false),
            ("V A<K, B<V>>::at(K key) {", Some("A"), "at", &["K"], false),
            ("virtual ~A(void);", None, "~A", &[], false),
            ("n::A::operator()(std::string const&)", Some("A"), "operator()", &["const string &"], false),
            ("A::add(std::vector<int, std::allocator<int> >)", Some("A"), "add", &["vector<int>"], false),
        ] {
            let found = Signature::first_in(text).unwrap();
            assert_eq!((found.qualifier.as_deref(), found.name.as_str()), (qualifier, name), "{text}");
            assert_eq!(found.distance(types, is_const), (false, 0, 0), "{text}");
        }
    }
}
