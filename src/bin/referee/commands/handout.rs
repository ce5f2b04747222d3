use std::io::Write;

use anyhow::Result;

use super::output::Output;
use super::replay;
use crate::assignment::Assignment;
use crate::assignment::comparison::Comparison;
use crate::assignment::scripts::Script;
use crate::exit::{Exit, bad_input};
use crate::languages::search_order;
use crate::points::Points;

const HANDOUT: &str = "handout.md";

/// Print all that a student needs for full marks
#[derive(clap::Args)]
#[command(after_help = "Example: referee handout battleships > handout.md")]
pub struct Handout {
    /// A built-in assignment, or a folder that holds assignment.toml
    #[arg(value_name = "A")]
    assignment: String,
}

fn rubric(assignment: &Assignment) -> String {
    let mut rows = assignment.calls().map(|calls| calls.interface.rubric()).unwrap_or_default();
    if let Some(game) = assignment.game() {
        let build = &game.setup.build;
        let title = if build.without_warnings { "Builds without `-Wall` warnings" } else { "Builds and starts" };
        rows.push((title.to_owned(), build.points));
        rows.extend(game.features.iter().map(|feature| (feature.title.clone(), feature.points)));
        let wording = format!("Exact wording (each distinct difference costs {})", game.wording.each_difference);
        rows.push((wording, game.wording.points));
    }
    if let Some(scripts) = assignment.scripts() {
        let title = |script: &Script| {
            if script.is_hidden { "A hidden script".to_owned() } else { format!("The script `{}`", script.name) }
        };
        rows.push(("Builds".to_owned(), scripts.setup.build.points));
        rows.extend(scripts.scripts.iter().map(|script| (title(script), script.points)));
    }
    let rows = rows
        .into_iter()
        .chain(assignment.manual.iter().map(|row| (format!("{} (marked by hand)", row.name), row.max_score)))
        .filter(|(_, points)| *points > Points::ZERO)
        .chain([("Total".to_owned(), assignment.max_score())]);
    rows.fold("| Part | Points |\n|---|---|\n".to_owned(), |table, (title, points)| {
        format!("{table}| {title} | {points} |\n")
    })
}

fn languages(assignment: &Assignment) -> String {
    let text = match assignment.build().and_then(|build| Some((&build.command, build.run.as_ref()?))) {
        Some((Some(command), run)) => format!("Your program is built with `{command}` and started with `{run}`."),
        Some((None, run)) => format!("Your program is started with `{run}`."),
        None => format!(
            "The grader uses the first of these that your folder holds: {}. There is no network, so use only your language's standard library.",
            search_order()
        ),
    };
    textwrap::fill(&text, 100) + "\n"
}

fn slips(comparison: &Comparison) -> String {
    let mut text = "Full marks are for output that is exactly as specified.".to_owned();
    if !comparison.slips.is_empty() {
        let names: Vec<_> = comparison.slips.iter().map(|slip| slip.name().replace('-', " ")).collect();
        let each = comparison.each_slip;
        let all = comparison.all_slips;
        let names = names.join(", ");
        text += &format!(
            " If your answers are right, each kind of slip ({names}) costs {each} points, and at most {all} in all."
        );
    }
    format!("\n{}\n", textwrap::fill(&text, 100))
}

/// For an assignment that has no handout of its own.
fn outline(assignment: &Assignment) -> String {
    let functions = assignment.calls().map(|calls| calls.interface.page());
    let slips = assignment.scripts().map_or(String::new(), |scripts| slips(&scripts.comparison));
    let program = assignment.build().map(|_| format!("{{{{languages}}}}\n{slips}"));
    let middle = functions.into_iter().chain(program).collect::<Vec<_>>().join("\n");
    format!("# {}\n\n{middle}\n{{{{rubric}}}}\n", assignment.name)
}

pub fn page(assignment: &Assignment) -> Result<String> {
    let folder = &assignment.folder;
    let mut page = String::new();
    let has_handout = folder.files()?.iter().any(|(name, _)| name == HANDOUT);
    let written = if has_handout { folder.read(HANDOUT)? } else { outline(assignment) };
    for (line, number) in written.lines().zip(1..) {
        let order = line.trim().strip_prefix("{{").and_then(|order| order.strip_suffix("}}"));
        page += &match order.map(|order| order.trim().split_once(' ').unwrap_or((order.trim(), ""))) {
            None => format!("{line}\n"),
            Some(("rubric", "")) => rubric(assignment),
            Some(("languages", "")) => languages(assignment),
            Some(("transcript", file)) => {
                format!(
                    "```text\n{}\n```\n",
                    replay::transcript(assignment, &folder.describe(file), folder.read(file)?)?.trim_end_matches('\n')
                )
            }
            Some(_) => {
                let known = "{{rubric}}, {{languages}} or {{transcript FILE}}";
                return Err(bad_input(format!("{}:{number}: expected {known}", folder.describe(HANDOUT))));
            }
        };
    }
    Ok(page)
}

impl Handout {
    pub fn run(self) -> Result<Exit> {
        let page = page(&Assignment::load(&self.assignment)?)?;
        let mut output = Output::new();
        output.write_all(page.as_bytes())?;
        Ok(output.flush().map(|()| Exit::Done)?)
    }
}
