//! The tokens by which C and C++ are compared.

use std::sync::LazyLock;

use crate::source::lexer::{self, Kind};
use crate::source::tokens::{Keywords, Token};

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    Keywords::new(
        "and auto bool break case catch char class const const_cast constexpr continue decltype default delete do \
         double dynamic_cast else enum explicit extern false float for friend goto if inline int long mutable \
         namespace new noexcept not nullptr operator or override private protected public register reinterpret_cast \
         return short signed sizeof static static_cast struct switch template this throw true try typedef typename \
         union unsigned using virtual void volatile while",
    )
});

/// Of the directives only a macro's definition is kept. So that `using namespace std` changes nothing, `std::` is not.
pub fn of(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    for token in lexer::tokens(source) {
        if token.kind == Kind::Directive && lexer::parts(&token).is_some_and(|(name, _)| name == "define") {
            let inside = lexer::tokens(&token.text[1..]).into_iter().skip(1);
            let placed = inside.map(|it| lexer::Token { start: token.start + 1 + it.start, ..it });
            tokens.extend(placed.filter(|it| it.text != "\\").filter_map(|it| KEYWORDS.token(&it)));
        } else if token.text == "::" && tokens.last().is_some_and(|last| last.text == "std") {
            tokens.pop();
        } else {
            tokens.extend(KEYWORDS.token(&token));
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tokens::spelt;

    #[test]
    fn comments_includes_and_the_standard_namespace_are_left_out() {
        let source = "#include <map>\n#define TWICE(x) \\\n 2*x // why\nstd::string s = \"a\"; /* b */ return;";
        let tokens = of(source);
        assert_eq!(spelt(&tokens), "<TWICE> ( <x> ) 2 * <x> <string> <s> = \"a\" ; return ;");
        assert!(tokens.iter().all(|token| source[token.span.clone()] == *token.text));
    }
}
