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

/// How far one name is from another, if it may be a slip of the fingers for it. `n1` for `n2`, or `i` for `j`, is a
/// different name.
fn typo_distance(written: &str, meant: &str) -> Option<usize> {
    let letters = |name: &str| name.replace(|symbol: char| symbol.is_ascii_digit(), "");
    let (one, other) = (plain(written), plain(meant));
    let shorter = one.len().min(other.len());
    let is_cut_short = shorter >= 3 && (one.contains(&other) || other.contains(&one));
    let allowed = if shorter >= 6 || is_cut_short { 2 } else { usize::from(written.len().max(meant.len()) >= 3) };
    let distance = strsim::damerau_levenshtein(&one, &other);
    (letters(written) != letters(meant) && distance <= allowed).then_some(distance)
}

/// The names that a repair may put in place of `written`. The rule is stricter than `nearest`, since code is changed.
/// One that differs only in case comes before all others, and one letter comes before two.
pub fn near<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let rank = |meant: &str| Some((!meant.eq_ignore_ascii_case(written), typo_distance(written, meant)? > 1));
    let ranked: Vec<_> = known.into_iter().filter_map(|meant| Some((rank(meant)?, meant))).collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, meant)| meant).collect()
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
    use super::{nearest, only_near};

    #[test]
    fn a_repair_takes_the_one_closest_name_and_never_a_numbered_or_a_far_one() {
        assert_eq!(only_near("enque", ["enqueue", "dequeue"]), Some("enqueue"));
        assert_eq!(only_near("count", ["counts", "counter"]), Some("counts"));
        assert_eq!(only_near("Row", ["row", "row_"]), Some("row"));
        assert_eq!(only_near("rwo", ["row", "row_"]), None);
        assert_eq!(only_near("num2", ["num1"]), None);
        assert_eq!(only_near("getCol", ["getColumn"]), None);
    }

    #[test]
    fn slips_are_matched_and_other_names_are_not() {
        assert_eq!(nearest("display", ["print", "Display"]), Some("Display"));
        assert_eq!(nearest("getColumn", ["getCol", "helper"]), Some("getCol"));
        assert_eq!(nearest("movingUp_", ["m_moving_up"]), Some("m_moving_up"));
        assert_eq!(nearest("getRow", ["isValid", "toUpper"]), None);
    }
}
