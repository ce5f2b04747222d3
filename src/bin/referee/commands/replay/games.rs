//! Transcripts of the console games, from typed lines or from PGN.

use std::cell::Cell;
use std::io::{self, Write};

use anyhow::Result;
use pieces::chess::{Position, pgn};
use pieces::console::{AT_END_OF_INPUT, MemoryStore};

use super::Shown;
use super::scripts::{Line, Script};
use crate::exit::{self, Exit};
use crate::games::Game;

fn write_final(position: &Position, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{position}\t{}", position.state())
}

/// What a line of a script types, if anything.
fn typed(line: &str) -> Option<&str> {
    match line.trim() {
        "\\" => Some(""),
        line => Some(line).filter(|line| !line.is_empty() && !line.starts_with('#')),
    }
}

pub fn play_typed(
    script: &Script,
    lines: impl Iterator<Item = Line>,
    mut game: Game,
    shown: Shown,
    out: &mut dyn Write,
) -> Result<Exit> {
    let console = game.console();
    let mut files = MemoryStore::default();
    let mut print = |text: &str| if shown == Shown::Final { Ok(()) } else { out.write_all(text.as_bytes()) };
    print(&console.opening())?;
    let mut too_late = None;
    for line in lines {
        let (number, line) = line?;
        let Some(line) = typed(&line) else { continue };
        let Some(prompt) = console.prompt() else {
            too_late = Some(number);
            break;
        };
        print(&if shown == Shown::Echoed { format!("{prompt}{line}\n") } else { prompt.to_owned() })?;
        print(&console.enter(line, &mut files))?;
    }
    if let Some(prompt) = console.prompt() {
        print(&format!("{prompt}{AT_END_OF_INPUT}"))?;
    }
    if let Some(position) = game.position().filter(|_| shown == Shown::Final) {
        write_final(position, out)?;
    }
    if let Some(number) = too_late {
        out.flush()?;
        exit::say(format_args!(
            "warning: {}",
            script.error(number, "the game has ended, so this line and any after it are ignored")
        ));
    }
    Ok(Exit::Done)
}

pub fn play_pgn(script: &Script, lines: impl Iterator<Item = Line>, shown: Shown, out: &mut dyn Write) -> Result<Exit> {
    let mut worst = None;
    // The reader counts from the first line that it is given.
    let skipped = Cell::new(0);
    let mut show = |game: Result<pgn::Game, pgn::Error>| -> io::Result<()> {
        match &game {
            Ok(game) if shown == Shown::Final => write_final(game.last_position(), out)?,
            Ok(game) => out.write_all(game.transcript(shown == Shown::Echoed).as_bytes())?,
            Err(_) => out.flush()?,
        }
        worst = worst.max(Some(
            game.map_or_else(|error| exit::report(&script.error(error.line() + skipped.get(), error)), |_| Exit::Done),
        ));
        Ok(())
    };
    let mut reader = pgn::Reader::default();
    for (line, given) in lines.zip(1..) {
        let (number, line) = line?;
        skipped.set(number - given);
        reader.read_line(&line).into_iter().try_for_each(&mut show)?;
    }
    reader.finish().map_or(Ok(()), show)?;
    Ok(worst.unwrap_or_else(|| {
        exit::say(format_args!("warning: {} holds no game", script.name));
        Exit::Done
    }))
}

/// Whether lines that came without an extension are PGN: they begin with a tag, a comment or a move number.
pub fn looks_like_pgn(line: &str) -> Option<bool> {
    let line = typed(line)?;
    let after_number = line.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    Some(line.starts_with(['[', '{', '%', ';']) || (after_number.len() < line.len() && after_number.starts_with('.')))
}
