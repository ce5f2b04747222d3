//! What `verify` found, in words.

use std::fmt::Write;

use anyhow::Result;

use crate::assignment::MANIFEST;
use crate::author::verify::{Found, Subjects, SuggestedCalls, Summary};
use crate::intake::file_name;
use crate::manifest::EXAMPLES;

const UPPER_BOUND: &str = "Mutants keep the solution's data structure, so these figures are an upper bound for \
                           students' work.";

pub fn survivor(found: &Found) -> String {
    format!("Survived ({}):\n{}\n", <&str>::from(found.kind), found.diff)
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({}%)", 100 * part / whole.max(1))
}

fn place(found: &Found) -> String {
    format!("{}:{} `{}`", found.change.file, found.line, found.change.to)
}

fn payers(charged: &Subjects) -> String {
    if charged.is_empty() {
        return "nobody".to_owned();
    }
    charged.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}

fn write_blame(text: &mut String, summary: &Summary) -> Result<()> {
    let Summary { renamed, pairs, .. } = summary;
    writeln!(text, "Blamed on the right member alone: {}", share(summary.blamed_rightly, summary.caught))?;
    for found in &summary.misblamed {
        writeln!(text, "  {} was charged to {}", place(found), payers(&found.charged))?;
    }
    if renamed.tried == 0 {
        writeln!(text, "Marked the same with other private names: not tried")?;
    } else {
        let same = share(renamed.same_checks, renamed.tried);
        writeln!(text, "Marked the same with other private names: {same}, on a seeded third of the mutants")?;
    }
    for difference in &renamed.different {
        writeln!(text, "  {} differs in {}", place(&difference.mutant), difference.checks.join(", "))?;
    }
    let right = if pairs.tried == 0 { "not tried".to_owned() } else { share(pairs.blamed_rightly, pairs.tried) };
    writeln!(text, "Pairs of mutants blamed on both members and no other: {right}")?;
    for pair in &pairs.misblamed {
        let [first, second] = &pair.mutants;
        writeln!(text, "  {} with {} was charged to {}", place(first), place(second), payers(&pair.charged))?;
    }
    Ok(())
}

fn write_suggested(text: &mut String, summary: &Summary) -> Result<()> {
    let Some(first) = summary.suggested.first() else { return Ok(()) };
    writeln!(
        text,
        "\nThese inputs catch survivors. They are in the assignment's folder, and no student meets them yet:"
    )?;
    for script in &summary.suggested {
        writeln!(text, "{}", script.line())?;
        script.catches.iter().try_for_each(|found| writeln!(text, "    catches {}", place(found)))?;
    }
    writeln!(text, "If one is a fair input for your task, move it to scripts/ and add it to {MANIFEST}:\n")?;
    writeln!(text, "[[script]]\nfile = \"{}\"\npoints = 5", file_name(&first.file))?;
    if !first.writes.is_empty() {
        writeln!(text, "writes = {}", toml::Value::from(first.writes.clone()))?;
    }
    Ok(())
}

/// The survivors are not in it, because each was printed when it was found.
pub fn summary(summary: &Summary, has_members: bool) -> Result<String> {
    if !summary.solution_faults.is_empty() {
        let faults = summary.solution_faults.join("\n");
        return Ok(format!("The solution does not earn full correctness marks, so no mutant was tried:\n{faults}\n"));
    }
    let mut text = "The solution earns full correctness marks.\n".to_owned();
    writeln!(text, "Mutants caught: {}", share(summary.caught, summary.mutants))?;
    if has_members {
        write_blame(&mut text, summary)?;
    }
    writeln!(
        text,
        "Not counted: {} that do not compile, {} dismissed as equivalent, {} in code that nothing grades, {} that show only in open calls",
        summary.not_compiled, summary.dismissed, summary.not_graded, summary.open
    )?;
    writeln!(text, "{UPPER_BOUND}")?;
    for note in &summary.notes {
        writeln!(text, "Note: {note}")?;
    }
    write_suggested(&mut text, summary)?;
    if !summary.suggested_calls.is_empty() {
        writeln!(text, "\nThese calls catch survivors. If they are fair, add them to {EXAMPLES}:")?;
    }
    for SuggestedCalls { calls, catches } in &summary.suggested_calls {
        write!(text, "\n{calls}  catches {}\n", place(catches))?;
    }
    let caught = || {
        let by_calls = summary.suggested_calls.iter().map(|it| &it.catches);
        summary.suggested.iter().flat_map(|it| &it.catches).chain(by_calls)
    };
    let is_uncaught = |found: &&Found| !caught().any(|it| it.diff == found.diff);
    if let Some(first) = summary.survivors.iter().find(is_uncaught) {
        writeln!(text, "\nTry more values to catch the survivors. If one changes nothing, say so in {MANIFEST}:\n")?;
        writeln!(text, "[[equivalent]]\n{}reason = \"…\"", toml::to_string(&first.change)?)?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::author::verify::{Pair, Pairs, Renamed, RenamedMutant};
    use crate::source::mutants::{Change, Kind};

    fn found(line: usize, to: &str, charged: &[&str]) -> Found {
        let change = Change { file: "A.cpp".into(), function: String::new(), from: String::new(), to: to.into() };
        let charged = charged.iter().map(|&subject| subject.to_owned()).collect();
        Found { change, line, kind: Kind::Constant, diff: String::new(), charged }
    }

    #[test]
    fn each_figure_stands_apart_with_its_misses() {
        let one = found(3, "n = 1;", &["A::get", "A::size"]);
        let other = found(9, "n--;", &["A::pop"]);
        let different = vec![RenamedMutant { mutant: other.clone(), checks: vec!["behaviour/A::pop".into()] }];
        let misblamed = vec![Pair { mutants: [one.clone(), other], charged: Subjects::new() }];
        let found = Summary {
            mutants: 9,
            caught: 9,
            blamed_rightly: 8,
            not_graded: 5,
            misblamed: vec![one],
            renamed: Renamed { tried: 3, same_checks: 2, different, ..Renamed::default() },
            pairs: Pairs { tried: 2, blamed_rightly: 1, misblamed },
            ..Summary::default()
        };
        let wanted = "The solution earns full correctness marks.
Mutants caught: 9 of 9 (100%)
Blamed on the right member alone: 8 of 9 (88%)
  A.cpp:3 `n = 1;` was charged to A::get, A::size
Marked the same with other private names: 2 of 3 (66%), on a seeded third of the mutants
  A.cpp:9 `n--;` differs in behaviour/A::pop
Pairs of mutants blamed on both members and no other: 1 of 2 (50%)
  A.cpp:3 `n = 1;` with A.cpp:9 `n--;` was charged to nobody
Not counted: 0 that do not compile, 0 dismissed as equivalent, 5 in code that nothing grades, 0 that show only in open calls
Mutants keep the solution's data structure, so these figures are an upper bound for students' work.
";
        assert_eq!(summary(&found, true).unwrap(), wanted);
    }

    #[test]
    fn what_was_not_tried_has_no_figure() {
        assert_eq!(summary(&Summary::default(), true).unwrap().matches(": not tried\n").count(), 2);
        assert!(!summary(&Summary::default(), false).unwrap().contains("member"));
    }
}
