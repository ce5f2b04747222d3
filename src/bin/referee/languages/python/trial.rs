//! What an author asks of the solution: a transcript, and which of its code a call reaches.

use std::collections::BTreeSet;

use anyhow::Result;
use tree_sitter::Node;

use super::assignment::is_module;
use super::grader::Grader;
use super::interface::Interface;
use super::reference::{Reference, without_tests};
use super::{literal, syntax};
use crate::calls::{Notation, Replayed, Sources, Traced};
use crate::model::{Outcome, Script, Value};
use crate::record::Location;

/// How driver.py packs a file and a line into one number.
const FILE_SHIFT: u32 = 28;
const LINE_MASK: u32 = 0x3fff;

/// Whether a node is tested for its truth.
fn is_decision(node: Node<'_>) -> bool {
    let Some(parent) = node.parent().filter(|_| node.is_named() && node.kind() != "comment") else { return false };
    let is_tested = match parent.kind() {
        "if_statement" | "elif_clause" | "while_statement" => syntax::is_field(node, "condition"),
        "conditional_expression" => node.prev_sibling().is_some_and(|before| before.kind() == "if"),
        "if_clause" => true,
        "boolean_operator" => syntax::is_field(node, "left") || is_decision(parent),
        "parenthesized_expression" | "not_operator" => is_decision(parent),
        _ => false,
    };
    is_tested && syntax::ancestors(node).any(|outer| outer.kind() == "function_definition")
}

/// The source with each decision passed through the driver's `__decided__`, on the same lines. They are numbered on from `count`.
fn with_decisions(source: &str, count: &mut u32) -> String {
    let Some(tree) = syntax::parse(source) else { return source.to_owned() };
    let mut insertions = Vec::new();
    for node in syntax::descendants(tree.root_node()).into_iter().filter(|node| is_decision(*node)) {
        *count += 1;
        insertions
            .extend([(node.start_byte(), format!(" __decided__({count}, (")), (node.end_byte(), "))".to_owned())]);
    }
    insertions.sort_by_key(|(at, _)| *at);
    let mut marked = source.to_owned();
    for (at, text) in insertions.into_iter().rev() {
        marked.insert_str(at, &text);
    }
    marked
}

impl Grader<'_> {
    pub(super) fn with_marks(&self, sources: &Sources) -> Result<Traced<'_>> {
        let assignment = self.interface.assignment;
        let sources = without_tests(sources, assignment);
        let mut count = 0;
        let marked = sources.iter().map(|(file, source)| (file.clone(), with_decisions(source, &mut count))).collect();
        let mut traced = Reference::new(self, &marked).or_else(|_| Reference::new(self, &sources))?;
        traced.reports_lines = true;
        // A decision has no line. A line is one branch, from whichever other it is reached.
        let branch = |code: u32| {
            Some(if code & LINE_MASK == 0 { code } else { code >> FILE_SHIFT << FILE_SHIFT | code & LINE_MASK })
        };
        let provided = assignment.provided.keys().filter(|file| is_module(file));
        let files: BTreeSet<String> = sources.keys().chain(provided).cloned().collect();
        let line = move |code: u32| {
            let file = files.iter().nth((code >> FILE_SHIFT) as usize).filter(|_| code & LINE_MASK != 0)?;
            Some(Location::new(file, (code & LINE_MASK) as usize))
        };
        Ok(Traced { subject: Box::new(traced), branch: Box::new(branch), line: Box::new(line) })
    }

    /// With `echo`, each line is shown before what it printed, and what it returned after that.
    pub(super) fn transcript(&self, lines: &[(usize, String)], echo: bool) -> Result<Replayed> {
        let assignment = self.interface.assignment;
        let text: String = lines.iter().map(|(_, line)| format!("{line}\n")).collect();
        let read = self.interface.read(&text);
        let mut interface = Interface::new(assignment, &read.scripts)?;
        interface.imports.extend(read.imports);
        let grader = Grader::new(interface, self.host, self.repair)?;
        let reference = Reference::new(&grader, &grader.solution)?;
        let mut replayed = Replayed { error: read.errors.first().cloned(), ..Replayed::default() };
        let last_line = replayed.error.as_ref().map_or(usize::MAX, |(line, _)| *line);
        let mut shown_lines = 0;
        for calls in &read.scripts {
            let script: Script = calls.iter().map_while(|call| grader.interface.step(call)).collect();
            let trace = reference.replay(&script)?;
            for (index, call) in calls.iter().enumerate().take_while(|(_, call)| call.line < last_line) {
                let new_lines = lines[shown_lines..call.line].iter().filter(|(_, line)| !line.trim().is_empty());
                let mut said: String = new_lines.map(|(_, line)| format!("> {line}\n")).filter(|_| echo).collect();
                shown_lines = call.line;
                let cause = match trace.get(index).map(|seen| (seen, &seen.outcome)) {
                    None => Some("there is no object to go on with".to_owned()),
                    Some((_, Outcome::Failed(fault))) => {
                        Some(format!("the solution {}", grader.interface.fault(fault)))
                    }
                    Some((seen, outcome)) => {
                        said += &String::from_utf8_lossy(&seen.printed);
                        match outcome {
                            Outcome::Returned(value) if echo => said += &format!("= {}\n", literal::spell(value)),
                            Outcome::Threw(name) if echo => said += &format!("raises {name}\n"),
                            _ => {}
                        }
                        for (place, value) in seen.outputs.iter().filter(|_| echo) {
                            if *value != literal::sorted(script[index].arguments[*place].clone()) {
                                let name = grader.interface.parameter(script[index].operation, *place);
                                said += &format!("{name} = {}\n", literal::spell(value));
                            }
                        }
                        for (name, content) in seen.written.iter().filter(|_| echo) {
                            said += &format!("{name} holds {}\n", literal::spell(&Value::Text(content.clone())));
                        }
                        None
                    }
                };
                replayed.transcript.extend(said.bytes());
                if let Some(cause) = cause {
                    return Ok(Replayed { error: Some((call.line, cause)), ..replayed });
                }
            }
        }
        Ok(replayed)
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_decision_is_marked_and_no_line_moves() {
        let marked = with_decisions("def f(a, b):\n    return 1 if a or b else a and b\n", &mut 0);
        assert_eq!(marked.matches("__decided__").count(), 4, "{marked}");
        assert_eq!((marked.lines().count(), syntax::first_error(&marked)), (2, None));
    }
}
