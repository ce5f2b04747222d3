//! The questions that can be asked before there is a class, and what an answer changes in the assignment's files.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table};

use super::{Assignment, Grader};
use crate::exit::bad_input;
use crate::manifest::{FREE, Files, MANIFEST};
use crate::questions::{Answer, Part};
use crate::record::Finding;

impl Grader<'_> {
    /// A part for each open trait that has no answer yet.
    pub fn open_parts(&self) -> Result<Vec<Part>> {
        let judge = self.judge()?;
        let notation = self.backend.notation();
        let untested = self.assignment.untested();
        let mut parts: Vec<Part> = untested.iter().filter(|it| it.is_open).map(Part::untested).collect();
        for &id in &judge.suite.open {
            let known = &judge.suite.traits[id];
            let graded = &self.assignment.graded[known.callable];
            let is_open =
                self.assignment.entry(known.callable).is_some_and(|entry| entry.answer(&known.text).is_none());
            let Some((script, seen)) = judge.suite.example_of(id).filter(|_| is_open && known.kind.is_asked_about())
            else {
                continue;
            };
            let expected = judge.findings.answer(&script, seen);
            let finding = Finding {
                counterexample: Some(notation.script(&script)),
                expected,
                rule: graded.rule.clone(),
                ..Finding::default()
            };
            parts.push(Part::new(judge.findings.topic(id), &graded.subject, &finding, None));
        }
        Ok(parts)
    }

    /// The text of the calls that have these fingerprints.
    pub fn calls_with(&self, fingerprints: &[u32]) -> Result<String> {
        let scripts = self.suite()?.scripts_with(fingerprints);
        Ok(scripts.iter().map(|script| format!("\n{}", self.backend.notation().script(script))).collect())
    }
}

fn remove(table: &mut Table, list: &str, key: &str) {
    let Some(keys) = table.get_mut(list).and_then(Item::as_array_mut) else { return };
    keys.retain(|it| it.as_str() != Some(key));
    keys.fmt();
    if keys.is_empty() {
        table.remove(list);
    }
}

fn note(table: &mut Table, key: &str, answer: Answer) {
    for list in
        ["required", "free", "promised"].into_iter().filter(|list| *list != "promised" || answer == Answer::Free)
    {
        remove(table, list, key);
    }
    if let Some(keys) = table.entry(answer.name()).or_insert(toml_edit::value(Array::new())).as_array_mut() {
        keys.push(key);
    }
}

impl Assignment {
    /// The files that change with these answers. `calls_with` spells the calls that are freed one by one.
    pub fn answered(
        &self,
        answers: &[(&Part, Answer)],
        calls_with: &dyn Fn(&[u32]) -> Result<String>,
    ) -> Result<Files> {
        let folder = &self.calls.folder;
        let mut document: DocumentMut = folder.read(MANIFEST)?.parse()?;
        let mut freed = Vec::new();
        for &(part, answer) in answers {
            let stale = || {
                bad_input(format!("{} has no function {}; grade again", folder.describe(MANIFEST), part.topic.function))
            };
            let entries = self.entries_of(&part.topic);
            let tables = document["function"].as_array_of_tables_mut();
            let tables = tables.context("write each function as a [[function]] table")?.iter_mut();
            let is_its = |table: &&mut Table| {
                entries.iter().any(|it| table["declaration"].as_str() == Some(it.declaration.get_ref()))
            };
            let mut tables = tables.filter(is_its).peekable();
            tables.peek().ok_or_else(stale)?;
            let shared = part.only_with.as_ref().filter(|_| answer == Answer::Free);
            tables.for_each(|table| note(table, shared.unwrap_or(&part.topic.key), answer));
            freed.extend(part.calls.iter().filter(|_| answer == Answer::Free && shared.is_none()));
        }
        let mut files = Files::from([(MANIFEST.to_owned(), document.to_string().into_bytes())]);
        if !freed.is_empty() {
            let earlier = if folder.has(FREE) { folder.read(FREE)? } else { String::new() };
            files.insert(FREE.to_owned(), (earlier + &calls_with(&freed)?).trim_start().into());
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_replaces_an_earlier_one_and_keeps_the_comments() {
        let mut document: DocumentMut =
            "# Mine.\npoints = 5\npromised = [\"a\"]\nrequired = [\"a\", \"b\"]\n".parse().unwrap();
        note(&mut document, "a", Answer::Free);
        assert_eq!(document.to_string(), "# Mine.\npoints = 5\nrequired = [\"b\"]\nfree = [\"a\"]\n");
    }
}
