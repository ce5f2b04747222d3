//! Reads a PGN file one game at a time.

use std::mem;

use super::{Error, Game};
use crate::chess::moves::byte_set;

/// The bytes of moves and move numbers as programs write them.
const IS_PLAIN: [bool; 256] = byte_set(b"abcdefgh0123456789KQRBNOx+#=-.");
/// A tag that is still open after this many more lines is a mistake.
const MOST_CONTINUATIONS: usize = 8;

/// Takes the lines of a PGN file and gives its games as they end.
#[derive(Debug, Default)]
pub struct Reader {
    line: usize,
    after_blank_line: bool,
    games_begun: usize,
    current: Option<Reading>,
    ended: Vec<Result<Game, Error>>,
    /// The line on which an open `{` stands.
    comment: Option<usize>,
    /// The line of the outermost open `(`, and how many are open.
    variation: Option<(usize, usize)>,
    open_tag: Option<OpenTag>,
}

/// A tag that its first line does not close.
#[derive(Debug)]
struct OpenTag {
    /// What follows the `[` on that line.
    start: String,
    /// The later lines, which are held back until it is known whether they belong to the tag.
    continuations: Vec<String>,
}

/// A game that has not ended yet. After its first fault, the rest of it is only skipped.
#[derive(Debug)]
struct Reading {
    game: Result<Game, Error>,
    has_event: bool,
    has_moves: bool,
}

fn is_result(word: &str) -> bool {
    matches!(word, "1-0" | "0-1" | "1/2-1/2" | "*" | "½-½" | "1/2" | "1–0" | "0–1" | "1/2–1/2" | "½–½" | "0.5-0.5")
}

/// An evaluation such as `+-` or `!?`, or another mark that stands apart from its move.
fn is_remark(word: &str) -> bool {
    matches!(word, "e.p." | "ep" | "N") || (word != "--" && !word.chars().any(char::is_alphanumeric))
}

/// What follows `12`, `12.` or `12...` at the start of a word.
fn without_number(word: &str) -> &str {
    if word.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) {
        return word;
    }
    let after_digits = word.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let after_dots = after_digits.trim_start_matches(['.', '…']);
    if after_digits.is_empty() || after_dots.len() < after_digits.len() { after_dots } else { word }
}

fn ends_word(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, '{' | '}' | '(' | ')' | ';' | '$' | '[')
}

/// The name and the value of the tag that `text` begins, and what follows it.
fn split_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (name, quoted) = text.split_once(['"', '“'])?;
    let closes = |(at, quote): (usize, &str)| Some((at, quoted[at + quote.len()..].trim_start().strip_prefix(']')?));
    let mut quotes = quoted.match_indices(['"', '”']);
    let by_the_standard = quotes.clone().find(|(at, _)| !ends_in_escape(&quoted[..*at])).and_then(closes);
    // Real files leave quotes and backslashes unescaped, and then any quote before a bracket closes the value.
    let (end, rest) = by_the_standard.or_else(|| quotes.find_map(closes))?;
    Some((name.trim(), quoted[..end].trim(), rest))
}

fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

impl Reader {
    /// Reads the next line, and returns the games that end on it.
    pub fn read_line(&mut self, line: &str) -> Vec<Result<Game, Error>> {
        self.take_line(line);
        mem::take(&mut self.ended)
    }

    fn take_line(&mut self, line: &str) {
        match self.open_tag.take() {
            Some(tag) => self.continue_tag(tag, line),
            None => self.read_tokens(line),
        }
    }

    fn continue_tag(&mut self, mut tag: OpenTag, line: &str) {
        tag.continuations.push(line.to_owned());
        let joined = format!("[{} {}", tag.start, tag.continuations.join(" "));
        let is_closed = split_tag(&joined[1..]).is_some_and(|(name, ..)| !name.contains(' '));
        // Nothing that could end a game is held back, since `finish` gives only one.
        let may_end_game = line.trim().is_empty() || line.split(ends_word).any(is_result);
        if line.trim_start().starts_with('[') {
            self.abandon_tag(tag);
        } else if is_closed {
            self.line += tag.continuations.len() - 1;
            self.read_tokens(&joined);
        } else if may_end_game || tag.continuations.len() == MOST_CONTINUATIONS {
            self.abandon_tag(tag);
        } else {
            self.open_tag = Some(tag);
        }
    }

    /// Fails the tag's game, and reads the lines that turned out not to belong to the tag.
    fn abandon_tag(&mut self, tag: OpenTag) {
        self.fail(self.line, "a tag is written [Name \"value\"]");
        for line in &tag.continuations {
            self.take_line(line);
        }
    }

    fn read_tokens(&mut self, line: &str) {
        self.line += 1;
        let mut rest = line.trim_start_matches('\u{feff}').trim();
        let is_blank = rest.is_empty();
        // A comment that was never closed must not swallow the rest of the file.
        if self.comment.is_some() && self.after_blank_line && rest.starts_with("[Event \"") {
            self.end_game();
        }
        if self.comment.is_none() && rest.starts_with(['%', '#']) {
            rest = "";
        }
        while !rest.is_empty() {
            rest = self.plain_moves(rest).unwrap_or_else(|| self.token(rest)).trim_start();
            self.after_blank_line = false;
        }
        self.after_blank_line = is_blank;
    }

    /// The last game, if the file ended before its result.
    pub fn finish(mut self) -> Option<Result<Game, Error>> {
        while let Some(tag) = self.open_tag.take() {
            self.abandon_tag(tag);
        }
        self.end_game();
        self.ended.pop()
    }

    fn reading(&mut self) -> &mut Reading {
        self.games_begun += usize::from(self.current.is_none());
        self.current.get_or_insert_with(|| Reading { game: Ok(Game::default()), has_event: false, has_moves: false })
    }

    fn update(&mut self, line: usize, change: impl FnOnce(&mut Game) -> Result<(), String>) {
        if let Ok(Err(cause)) = self.reading().game.as_mut().map(change) {
            self.reading().game = Err(Error { game: self.games_begun, line, cause });
        }
    }

    fn fail(&mut self, line: usize, cause: &str) {
        self.update(line, |_| Err(cause.to_owned()));
    }

    fn end_game(&mut self) {
        if let Some(line) = self.comment.take() {
            self.fail(line, "this { is never closed");
        }
        if let Some((line, _)) = self.variation.take() {
            self.fail(line, "this ( is never closed");
        }
        self.ended.extend(self.current.take().map(|reading| reading.game));
    }

    /// Reads the moves and move numbers that `text` begins with, as `token` would but sooner, while they are written
    /// in the usual way and a game is under way. Returns what follows them, if there were any.
    fn plain_moves<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let is_main_line = self.comment.is_none() && self.variation.is_none() && !self.after_blank_line;
        let Some(Reading { game: Ok(game), has_moves, .. }) = self.current.as_mut().filter(|_| is_main_line) else {
            return None;
        };
        let mut rest = text;
        loop {
            let (word, after) = rest.split_at(rest.bytes().take_while(|&byte| IS_PLAIN[usize::from(byte)]).count());
            let Some(after) = after.strip_prefix(' ').or(after.is_empty().then_some("")) else { break };
            let made = without_number(word);
            if word.is_empty() || !made.is_empty() && !game.push_if_legal(made) {
                break;
            }
            *has_moves |= !made.is_empty();
            rest = after;
        }
        (rest.len() < text.len()).then_some(rest)
    }

    /// Reads one token from `text`, which is not empty, and returns what follows it.
    fn token<'a>(&mut self, text: &'a str) -> &'a str {
        if self.comment.is_some() {
            let Some((_, rest)) = text.split_once('}') else { return "" };
            self.comment = None;
            return rest;
        }
        match (text.as_bytes()[0], self.variation) {
            (b';', _) => return "",
            (b'[', _) => return self.tag(&text[1..]),
            (b'$', _) => return text[1..].trim_start_matches(|symbol: char| symbol.is_ascii_digit()),
            (b'{', _) => self.comment = Some(self.line),
            (b'(', open) => self.variation = Some(open.map_or((self.line, 1), |(line, depth)| (line, depth + 1))),
            (b')', Some((line, depth))) => self.variation = (depth > 1).then_some((line, depth - 1)),
            (b')', None) => self.fail(self.line, "this ) closes nothing"),
            (b'}', _) => self.fail(self.line, "this } closes nothing"),
            (_, open) => {
                let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
                if open.is_none() {
                    self.word(word);
                }
                return rest;
            }
        }
        &text[1..]
    }

    fn tag<'a>(&mut self, text: &'a str) -> &'a str {
        let Some((name, value, rest)) = split_tag(text) else {
            self.open_tag = Some(OpenTag { start: text.to_owned(), continuations: Vec::new() });
            // Tags come before moves, so this one belongs to the next game, whether or not it is ever closed.
            if self.after_blank_line && self.current.as_ref().is_some_and(|reading| reading.has_moves) {
                self.end_game();
            }
            return "";
        };
        if self.current.as_ref().is_some_and(|reading| reading.has_moves || (reading.has_event && name == "Event")) {
            self.end_game();
        }
        self.reading().has_event |= name == "Event";
        self.update(self.line, |game| game.tag(name, value));
        rest
    }

    fn word(&mut self, word: &str) {
        if is_result(word) {
            self.reading();
            return self.end_game();
        }
        let made = without_number(word);
        // Games with neither tags nor results are told apart by a blank line and a new first move.
        let restarts = self.after_blank_line && word.starts_with("1.") && !word.starts_with("1..");
        if restarts && self.current.as_ref().is_some_and(|reading| reading.has_moves) {
            self.end_game();
        }
        if !is_remark(made) {
            self.reading().has_moves = true;
            self.update(self.line, |game| game.push(made));
        }
    }
}
