//! What the comment on a function promises about its arguments and its result.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// A lower bound on one parameter.
struct Bound<'a> {
    name: &'a str,
    limit: i64,
    is_strict: bool,
}

/// Reads a condition that is nothing but a bound, such as `n >= 1`, `0 < n <= 9` or `n must be positive`.
fn bound(condition: &str) -> Option<Bound<'_>> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let name = r"(?:len\()?(?<name>\w+)(?:\)|\.size\(\)|\.length\(\))?";
        let is = "(?:must be|should be|will be|is)(?: always| an?)?";
        let kind = "(?: integer| number| list| array| vector| string)?";
        [
            format!(r"^{name} ?(?<how>>=?) ?(?<limit>-?\d+)$"),
            format!(r"^(?<limit>-?\d+) ?(?<how><=?) ?{name}(?: ?<=? ?\S+)?$"),
            format!(
                r"^{name} (?:{is} (?<how>at least|greater than) (?<limit>-?\d+)|{is} (?<word>positive|non-?negative|non-?empty){kind}|(?:must not be|is not|is never) (?<not>negative|empty))$"
            ),
        ]
        .map(|form| pattern(&form))
    });
    let found = FORMS.iter().find_map(|form| form.captures(condition))?;
    let name = found.name("name")?.as_str();
    Some(match found.name("word").or(found.name("not")) {
        Some(word) => Bound { name, limit: 0, is_strict: !word.as_str().ends_with("negative") },
        None => Bound {
            name,
            limit: found["limit"].parse().ok()?,
            is_strict: [">", "<", "greater than"].contains(&&found["how"]),
        },
    })
}

/// The bounds of each sentence that has nothing else. `Whether n > 0` promises nothing.
fn bounds(comment: &str) -> Vec<Bound<'_>> {
    static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\.(\s|$)|;| \(|\)\.?$|[@\\]pre\b:?|\bpre(conditions?)?:|\b(requires|assumes?)\b:?( that\b)?|\bwhere\b",
        )
    });
    static AND: LazyLock<Regex> = LazyLock::new(|| pattern(r",? and |,|&&"));
    let mut all = Vec::new();
    for sentence in SENTENCE_END.split(comment) {
        let conditions: Option<Vec<_>> = AND.split(sentence).map(|part| bound(part.trim())).collect();
        all.extend(conditions.into_iter().flatten());
    }
    all
}

/// A bound that a description gives in passing, as in `of two positive integers` or `for n, which is between 1 and 9`.
/// Its name is empty if it speaks of every number that the function takes.
fn bound_in_passing(comment: &str) -> Option<Bound<'_>> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let sign = "(?<word>positive|non-?negative) (?:whole )?(?:integer|number|int)";
        let range = r"(?:between|from) (?<limit>-?\d+) (?:and|to)\b";
        [
            format!(r"(?i)\b(?:(?:of|for|given|takes) (?:an?|two|three)|the) {sign}s?(?: (?<name>[a-z])\b)?"),
            format!(
                r"(?i)\b(?:of|for|given|takes|converts) (?:an?|the) (?:integer|number)(?: (?<name>[a-z]))? {range}"
            ),
            format!(r"\b(?<name>\w+)(?:, which is| must be) {range}"),
        ]
        .map(|form| pattern(&form))
    });
    let found = FORMS.iter().find_map(|form| form.captures(comment))?;
    let name = found.name("name").map_or("", |name| name.as_str());
    // `The positive numbers` are some of those in a list.
    if name.is_empty() && found[0].to_lowercase().starts_with("the") {
        return None;
    }
    Some(match found.name("word") {
        Some(word) => Bound { name, limit: 0, is_strict: word.as_str().eq_ignore_ascii_case("positive") },
        None => Bound { name, limit: found["limit"].parse().ok()?, is_strict: false },
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Integer,
    Real,
    /// Of a list or a text.
    Length,
}

/// The least that a comment allows for a parameter.
pub fn least(comment: &str, parameter: &str, quantity: Quantity) -> Option<i64> {
    static SAYS_WHAT_ELSE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(throw|raise|otherwise|else\b|if not\b|invalid|error)"));
    static NOT_EMPTY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bnon-?empty (?:list|array|vector|string|matrix) (\w+)"));
    let comment = comment.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ");
    if SAYS_WHAT_ELSE.is_match(&comment) {
        return None;
    }
    if NOT_EMPTY.captures_iter(&comment).any(|found| &found[1] == parameter) {
        return Some(1);
    }
    let is_own = |bound: &Bound<'_>| bound.name == parameter || bound.name.is_empty() && quantity != Quantity::Length;
    let own = bounds(&comment).into_iter().chain(bound_in_passing(&comment)).find(is_own)?;
    Some(own.limit.saturating_add((own.is_strict && quantity != Quantity::Real).into()))
}

/// What to tell the instructor, if a comment takes something for granted that the function's code does not check.
pub fn unchecked(function: &str, comment: &str, code: &str) -> Option<String> {
    static TAKES_FOR_GRANTED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(assum\w+|guaranteed|precondition|(are|be) (unique|distinct)|(of|given|takes|converts?|parses?) an? valid)\b",
        )
    });
    let said =
        TAKES_FOR_GRANTED.find(comment).filter(|_| !["assert", "throw", "raise"].iter().any(|it| code.contains(it)))?;
    Some(format!(
        "The comment on {function} says \"{}\", and the tests may not keep to that. An `assert` in the solution makes them.",
        said.as_str()
    ))
}

/// Whether some comment says that no two structs in a list have the same key.
pub fn has_unique_keys(source: &str) -> bool {
    static SAYS_SO: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(ids?|keys?|names?) (are|is|must be) unique\b|\bunique (ids?|keys?)\b"));
    SAYS_SO.is_match(source)
}

/// Whether a function that changes an array returns how many of its items are still in use.
pub fn returns_new_length(function: &str, comment: &str) -> bool {
    static SAYS_SO: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\bnew (length|size|count|number)\b|\b(number of|how many)( \w+){0,3} (left|remain\w*|kept)\b")
    });
    static SHORTENS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(remove|delete|erase|filter|dedup|compact)"));
    SAYS_SO.is_match(comment) || SHORTENS.is_match(function) && !comment.to_lowercase().contains("return")
}

/// Whether it says that a stream is made to fail.
pub fn speaks_of_failure(comment: &str) -> bool {
    comment.to_lowercase().contains("fail")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_that_stands_alone_is_a_precondition() {
        for (comment, wanted) in [
            ("The first largest of the n elements; n >= 1.", 1),
            ("Rotates in place. `n` >= 0.", 0),
            ("Sums them\n@pre k > 3 and n > 0", 1),
            ("Assume that 2 <= n <= 90.", 2),
            ("The factorial (n is a non-negative integer).", 0),
            ("The mean, where len(n) > 0", 1),
            ("Precondition: n must be at least 3", 3),
            ("n must not be empty.", 1),
            ("The greatest common divisor of two positive integers.", 1),
            ("Whether the positive integer n is perfect.", 1),
            ("Sums the digits of a non-negative number.", 0),
            ("The numeral for n, which is between 1 and 3999.", 1),
            ("The transpose of the non-empty matrix n.", 1),
        ] {
            assert_eq!(least(comment, "n", Quantity::Integer), Some(wanted), "{comment}");
        }
        assert_eq!(least("n must be positive", "n", Quantity::Real), Some(0));
        assert_eq!(least("The digits of a positive number.", "digits", Quantity::Length), None);
    }

    #[test]
    fn a_bound_in_a_description_is_none() {
        for comment in [
            "Returns true if\nn > 0.",
            "Whether it is full, and n > 0.",
            "Whether n is positive.",
            "n must be positive; otherwise the result is -1.",
            "n >= 0. Throws if it is not.",
            "k >= 0",
            "Whether n is a positive integer.",
            "Returns a number between 1 and n.",
            "Sums the positive numbers among the first n.",
            "Raises the positive integer k to the power n.",
            "Counts the non-empty words of n.",
        ] {
            assert_eq!(least(comment, "n", Quantity::Integer), None, "{comment}");
        }
    }

    #[test]
    fn a_new_length_is_told_from_another_count() {
        assert!(returns_new_length("squeeze", "Drops the zeros. Returns the new length."));
        assert!(returns_new_length("remove_all", ""));
        assert!(!returns_new_length("remove_all", "Returns how many were removed."));
        assert!(!returns_new_length("partition", "Returns the place of the pivot."));
    }

    #[test]
    fn a_promise_that_nothing_checks_is_pointed_out() {
        let comment = "The value of a valid numeral.";
        assert!(unchecked("value", comment, "{ return 1; }").unwrap().contains("of a valid"));
        assert_eq!(unchecked("value", comment, "{ assert(is_valid(text)); }"), None);
        assert_eq!(unchecked("is_valid", "Whether it is a valid numeral.", "{}"), None);
    }
}
