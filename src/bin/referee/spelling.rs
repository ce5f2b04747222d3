//! Finds the name that somebody probably meant.

use std::collections::BTreeSet;

/// Lower case, without underscores or a leading `m_`.
fn plain(name: &str) -> String {
    name.strip_prefix("m_").unwrap_or(name).replace('_', "").to_lowercase()
}

/// The candidate that is closest to `wanted`, if any is close enough to be a slip for it.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = plain(wanted);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let other = plain(candidate);
        let distance = strsim::damerau_levenshtein(&wanted, &other);
        let shorter = wanted.len().min(other.len());
        let abbreviated = shorter >= 3 && (wanted.contains(&other) || other.contains(&wanted));
        (distance <= (shorter / 3).max(1) || abbreviated).then_some((distance, candidate))
    });
    scored.min().map(|(_, candidate)| candidate)
}

/// Whether one name may be a slip of the fingers for another. `n1` for `n2`, or `i` for `j`, is a different name.
fn is_typo(written: &str, meant: &str) -> bool {
    let letters = |name: &str| name.replace(|symbol: char| symbol.is_ascii_digit(), "");
    let allowed =
        if written.len().min(meant.len()) >= 7 { 2 } else { usize::from(written.len().max(meant.len()) >= 3) };
    letters(written) != letters(meant) && strsim::damerau_levenshtein(&plain(written), &plain(meant)) <= allowed
}

/// The names that a repair may put in place of `written`. The rule is stricter than `nearest`, since code is changed.
pub fn near<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let near: BTreeSet<_> = known.into_iter().filter(|meant| is_typo(written, meant)).collect();
    let in_case: BTreeSet<_> = near.iter().copied().filter(|meant| meant.eq_ignore_ascii_case(written)).collect();
    if in_case.is_empty() { near } else { in_case }
}

pub fn only_near<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = near(written, known);
    near.first().copied().filter(|_| near.len() == 1)
}

/// `; did you mean ...?`, or nothing.
pub fn suggestion<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(wanted, candidates).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// A TOML error's message. For a misspelt key or word, it ends with the one that was probably meant.
pub fn explained(error: &toml::de::Error) -> String {
    let message = error.message().trim();
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted
        .next()
        .filter(|_| message.starts_with("unknown "))
        .map(|written| (written, suggestion(written, quoted)))
    {
        Some((written, hint)) if !hint.is_empty() => {
            format!("{}`{written}`{hint}", message.split('`').next().unwrap_or(""))
        }
        _ => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn slips_are_matched_and_other_names_are_not() {
        assert_eq!(nearest("display", ["print", "Display"]), Some("Display"));
        assert_eq!(nearest("getColumn", ["getCol", "helper"]), Some("getCol"));
        assert_eq!(nearest("movingUp_", ["m_moving_up"]), Some("m_moving_up"));
        assert_eq!(nearest("getRow", ["isValid", "toUpper"]), None);
    }
}
