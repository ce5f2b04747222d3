//! The tokens by which Java is compared.

use std::sync::LazyLock;

use crate::source::lexer;
use crate::source::tokens::{Keywords, Token};

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    Keywords::new(
        "abstract assert boolean break byte case catch char class continue default do double else enum extends false \
         final finally float for if implements instanceof int interface long native new null private protected public \
         return short static super switch synchronized this throw throws transient true try void volatile while",
    )
});

/// An editor writes the imports and the package, so they are left out.
pub fn of(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut is_import = false;
    for token in lexer::tokens(source) {
        is_import |= matches!(token.text, "import" | "package");
        if !is_import {
            tokens.extend(KEYWORDS.token(&token));
        }
        is_import &= token.text != ";";
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tokens::spelt;

    #[test]
    fn comments_imports_and_the_package_are_left_out() {
        let source = "package a.b;\nimport static c.D.*;\n/** Why. */ class E { char f = 'g'; }";
        assert_eq!(spelt(&of(source)), "class <E> { char <f> = 'g' ; }");
    }
}
