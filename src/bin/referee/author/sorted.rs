//! Arguments for a function that takes order for granted: sorted lists and chains, and search trees.
//!
//! On any other, two right versions may give different answers.

use std::sync::LazyLock;

use regex::Regex;
use toml::Value as Literal;

use super::literals::{self, Literals};
use super::survey::Survey;
use crate::assignment::{Links, Types};
use crate::languages::cpp::syntax::outline::Function;
use crate::model::{RecordId, Type};
use crate::text::pattern;

/// The ranks of the keys, in the order in which they are inserted.
const INSERTIONS: [&[usize]; 13] = [
    &[],
    &[1],
    &[1, 0],
    &[1, 2],
    &[1, 0, 2],
    &[0, 1, 2, 3],
    &[3, 2, 1, 0],
    &[3, 0, 2, 1],
    &[4, 0, 7, 2],
    &[1, 0, 4, 2, 3, 5],
    &[4, 5, 1, 0, 3, 2],
    &[3, 1, 5, 0, 2, 4, 6],
    &[2, 0, 1, 6, 7, 4, 3, 5],
];
const MOST_KEYS: usize = 8;

fn node_of(r#type: &Type) -> Option<RecordId> {
    match r#type {
        Type::Pointer(inner) => node_of(inner),
        Type::Record(record) => Some(*record),
        _ => None,
    }
}

/// Whether some function compares a value that it is given with a node's key.
fn searches_by_key(survey: &Survey<'_>, key: &str) -> bool {
    let key = regex::escape(key);
    survey.outline.functions.iter().any(|function| {
        let code = function.code(&survey.project.sources);
        function.parameters.iter().filter_map(|parameter| parameter.name.as_deref()).any(|name| {
            pattern(&format!(r"[^>]\b{name}\s*[<>]=?\s*[(*\w)]+->{key}\b|->{key}\s*[<>]=?\s*{name}\b[^-]"))
                .is_match(code)
        })
    })
}

/// By the function's name and `rule`, or for a tree by how the solution walks it.
pub fn is_expected(survey: &Survey<'_>, function: &Function, rule: &str, r#type: &Type) -> bool {
    static SAYS_SO: LazyLock<Regex> = LazyLock::new(|| pattern(r"binary_?search|bsearch|(^|[^n])sorted"));
    static PRECONDITION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)binary search|\b((must be|is|are|already) sorted|(in|into|of|two) (a |the )?sorted)\b")
    });
    static ASKS_OR_SORTS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(is|check|valid)|sort($|[^e])|^(get_?)?sorted"));
    let name = function.name.to_lowercase();
    let may_expect = !ASKS_OR_SORTS.is_match(&name);
    let says_so = SAYS_SO.is_match(&name) || PRECONDITION.is_match(rule);
    match node_of(r#type).map(|record| (record, survey.types.links(record))) {
        Some((record, Some(Links { key, left: Some(_), .. }))) => {
            may_expect && searches_by_key(survey, &survey.types.records[record].fields[key].0)
        }
        Some((_, links)) => may_expect && says_so && links.is_some(),
        None => may_expect && says_so && matches!(r#type, Type::List(item) if item.is_key()),
    }
}

/// Whether a comment says in which order a sort leaves equal items.
pub fn settles_ties(rule: &str) -> bool {
    static SPEAKS_OF_TIES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(stabl[ey]|stability|tie[sd]?|tie-?break\w*|equal|equally)\b"));
    static LEAVES_THEM_OPEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)(\bnot|n't|\bno)( \w+){0,3} stab(le|ility)\b|\b(any|either) order\b|\b(unspecified|arbitrar)")
    });
    SPEAKS_OF_TIES.is_match(rule) && !LEAVES_THEM_OPEN.is_match(rule)
}

/// The tree or the chain with one more key, which in a chain must be the largest.
fn with_key(node: &Literal, rank: usize, keys: &[Literal], links: &Links) -> Literal {
    let Some(mut fields) = node.as_array().cloned() else {
        let mut leaf = vec![literals::null(); 2 + usize::from(links.left.is_some())];
        leaf[links.key] = keys[rank].clone();
        return Literal::Array(leaf);
    };
    let is_less = keys[rank..].contains(&fields[links.key]);
    let side = links.left.filter(|_| is_less).unwrap_or(links.right);
    fields[side] = with_key(&fields[side], rank, keys, links);
    Literal::Array(fields)
}

/// The plainest first.
pub fn values(r#type: &Type, types: &Types, literals: &Literals) -> Vec<Literal> {
    let links = node_of(r#type).and_then(|record| Some((types.links(record)?, types.fields_of(record))));
    let key_type = match (&links, r#type) {
        (Some((links, fields)), _) => &fields[links.key],
        (None, Type::List(item)) => item,
        _ => return Vec::new(),
    };
    let mut keys = literals.values(key_type, types);
    keys.truncate(MOST_KEYS);
    let size = |key: &Literal| key.as_float().or(key.as_integer().map(|whole| whole as f64)).unwrap_or_default();
    keys.sort_by(|one, other| size(one).total_cmp(&size(other)).then(one.as_str().cmp(&other.as_str())));
    let mut values = Vec::new();
    for insertions in INSERTIONS {
        let mut ranks: Vec<usize> = insertions.iter().copied().filter(|&rank| rank < keys.len()).collect();
        if links.as_ref().is_none_or(|(links, _)| links.left.is_none()) {
            ranks.sort_unstable();
        }
        values.push(match &links {
            Some((links, _)) => {
                ranks.into_iter().fold(literals::null(), |root, rank| with_key(&root, rank, &keys, links))
            }
            None => Literal::Array(ranks.into_iter().map(|rank| keys[rank].clone()).collect()),
        });
    }
    literals::distinct(values)
}

#[cfg(test)]
mod tests {
    use super::settles_ties;

    #[test]
    fn only_a_promise_about_ties_makes_their_order_count() {
        for rule in ["A stable sort by age.", "Ties keep their order.", "Equal scores go by name.", "Tie-breaks by id."]
        {
            assert!(settles_ties(rule), "{rule}");
        }
        for rule in [
            "Sorts by quantities.",
            "Sorts the properties of each patient.",
            "The sort need not be stable.",
            "It is unstable.",
            "Equal items may come in any order.",
        ] {
            assert!(!settles_ties(rule), "{rule}");
        }
    }
}
