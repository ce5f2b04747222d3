//! Transcripts of `.calls` scripts.

use std::io::Write;

use anyhow::Result;
use pieces::calls::{Session, parse_line};

use super::Solution;
use super::scripts::{Line, Script};

pub fn play(
    script: &Script,
    lines: impl Iterator<Item = Line>,
    solution: Solution<'_>,
    echo: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let Some(solution) = solution else { return play_on_library(script, lines, echo, out) };
    let replayed = solution.replay(&lines.collect::<Result<Vec<_>>>()?, echo)?;
    out.write_all(&replayed.transcript)?;
    match replayed.error {
        Some((number, cause)) => Err(script.error(number, cause)),
        None => Ok(()),
    }
}

fn play_on_library(script: &Script, lines: impl Iterator<Item = Line>, echo: bool, out: &mut dyn Write) -> Result<()> {
    let mut session = Session::default();
    for line in lines {
        let (number, line) = line?;
        let Some(statement) = parse_line(&line).map_err(|cause| script.error(number, cause))? else { continue };
        let outcome = session.run(&statement).map_err(|cause| script.error(number, cause))?;
        if echo {
            writeln!(out, "> {statement}")?;
        }
        out.write_all(outcome.printed.as_bytes())?;
        if let Some(value) = outcome.returned.filter(|_| echo) {
            writeln!(out, "= {value}")?;
        }
    }
    Ok(())
}
