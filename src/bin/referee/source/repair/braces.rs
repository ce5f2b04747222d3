//! Repairs a brace that is missing or left over. The indentation says where.

use super::{Error, Repair};
use crate::source::lexer::{self, Token};

/// Each place that is tried reads the whole file again.
const MOST_TOKENS: usize = 20_000;

#[derive(Clone, Copy)]
struct Item<'a> {
    text: &'a str,
    /// That of its line.
    indent: usize,
    starts_line: bool,
}

fn items<'a>(source: &str, tokens: &[Token<'a>]) -> Vec<Item<'a>> {
    let indents: Vec<usize> = source.split('\n').map(lexer::indent).collect();
    let item = |(index, token): (usize, &Token<'a>)| Item {
        text: token.text,
        indent: indents[token.line - 1],
        starts_line: index == 0 || tokens[index - 1].line < token.line,
    };
    tokens.iter().enumerate().map(item).collect()
}

/// How many lines are not indented as the braces would have them. Absent unless the braces match.
fn misindented(items: &[Item<'_>]) -> Option<usize> {
    // Each open block has the indentation of its head, and that of its first statement.
    let mut open: Vec<(usize, Option<usize>)> = Vec::new();
    let mut count = 0;
    let is_flat = items.iter().all(|item| item.indent == 0);
    for (at, item) in items.iter().enumerate() {
        let is_label = matches!(item.text, "case" | "default" | "public" | "private" | "protected");
        let fits = match (item.text, open.last_mut()) {
            _ if !item.starts_line => true,
            ("}", around) => around.is_some_and(|(head, _)| *head == item.indent),
            (_, Some((head, _))) if is_label || is_flat => item.indent >= *head,
            (_, Some((head, first))) => {
                let is_deeper =
                    item.indent > *first.get_or_insert(item.indent) && matches!(items[at - 1].text, ";" | "}");
                item.indent > *head && !is_deeper
            }
            (_, None) => item.indent == 0,
        };
        count += usize::from(!fits);
        match item.text {
            "{" => open.push((item.indent, None)),
            "}" => drop(open.pop()?),
            _ => {}
        }
    }
    open.is_empty().then_some(count)
}

/// A brace to put after a token, or else the removal of that token.
#[derive(Clone, Copy)]
struct Change {
    at: usize,
    inserted: Option<&'static str>,
}

impl Change {
    fn applied<'a>(self, items: &[Item<'a>]) -> Vec<Item<'a>> {
        let mut items = items.to_vec();
        match self.inserted {
            Some(text) => items.insert(self.at + 1, Item { text, starts_line: false, ..items[self.at] }),
            None => drop(items.remove(self.at)),
        }
        items
    }
}

/// A group for each file, since a header's brace shows in whichever file includes it. The error's own is the first.
pub fn in_any_file(error: &Error<'_>, is_read: fn(&str) -> bool) -> Vec<Vec<Repair>> {
    let others = error.sources.iter().filter(|(file, _)| is_read(file) && *file != error.file);
    let others = others.map(|(file, source)| Error { file, source, ..*error });
    [*error].into_iter().chain(others).map(|error| unbalanced(&error)).collect()
}

pub fn unbalanced(error: &Error<'_>) -> Vec<Repair> {
    let tokens = lexer::code(error.source);
    let items = items(error.source, &tokens);
    let excess = lexer::excess(&tokens, "{", "}");
    let (lacks_closing, lacks_opening) = (excess == 1, excess == -1);
    let mut changes = Vec::new();
    for (at, item) in items.iter().enumerate().filter(|_| tokens.len() <= MOST_TOKENS) {
        let ends_line = items.get(at + 1).is_none_or(|next| next.starts_line);
        match item.text {
            ";" | "}" if lacks_closing && ends_line => changes.push(Change { at, inserted: Some("}") }),
            ")" | "else" | "do" | "const" if lacks_opening && ends_line => {
                changes.push(Change { at, inserted: Some("{") })
            }
            "}" if lacks_opening => changes.push(Change { at, inserted: None }),
            _ => {}
        }
    }
    let scored: Vec<_> = changes.into_iter().filter_map(|it| Some((misindented(&it.applied(&items))?, it))).collect();
    let fewest = scored.iter().map(|(misindented, _)| *misindented).min();
    let mut best: Vec<_> =
        scored.into_iter().filter(|(misindented, _)| Some(*misindented) == fewest).map(|(_, it)| it).collect();
    // A closing brace that is indented as it should be was meant, so its partner is what is missing.
    if best.iter().any(|change| change.inserted.is_some()) {
        best.retain(|change| change.inserted.is_some());
    }
    // Of braces that stand side by side, it does not matter which one is meant.
    best.dedup_by_key(|change| change.applied(&items).iter().map(|item| item.text).collect::<Vec<_>>());
    let repair = |Change { at, inserted }| match inserted {
        Some(brace) => error.replacing(
            tokens[at].end()..tokens[at].end(),
            brace,
            format!("a `{brace}` is missing after this line"),
        ),
        None => error.replacing(tokens[at].span(), "", "there is a `}` too many"),
    };
    best.into_iter().map(repair).collect()
}
