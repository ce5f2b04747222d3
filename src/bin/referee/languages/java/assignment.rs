//! Assignments of Java methods and classes.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use index_vec::IndexVec;
use serde::Deserialize;

use super::description::{Description, Member, simple_name};
use super::matcher::Matcher;
use super::operations::Operations;
use super::split::Split;
use super::syntax::{Outline, constants};
use super::{scripts, survey};
use crate::calls::is_identifier;
use crate::exit::bad_input;
use crate::manifest::Files;
use crate::manifest::MANIFEST;
use crate::manifest::calls::Calls;
use crate::manifest::checked::Checked;
use crate::manifest::constraint::{self, Constraint, Construct};
use crate::manifest::kit::{Kit, RECORDED};
use crate::manifest::tables::Tables;
use crate::model::{Api, CallableId, Script, Step};
use crate::points::Points;

pub struct JavaAssignment {
    pub tables: Tables,
    /// With a kit, its own sources are only the starter files.
    pub solution: Split,
    /// Of the solution with the provided sources.
    pub outline: Outline,
    pub other_solutions: Vec<Files>,
    pub operations: Operations,
    pub points: IndexVec<CallableId, Points>,
    pub constraints: Vec<Constraint>,
    /// The instructor's own scripts, and all of their calls.
    pub examples: Vec<Script>,
    pub given: HashSet<Step>,
    pub kit: Option<Arc<Kit>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Documentation {
    javadoc: Points,
}

fn constraints(tables: &Tables, members: &[Member]) -> Checked<Vec<Constraint>> {
    let parts: Vec<String> = members.iter().flat_map(|it| [it.subject(), simple_name(&it.class).to_owned()]).collect();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    constraint::read(&tables.constraints, &parts, |written| match written.split('.').all(is_identifier) {
        true => Ok(Construct::Name(written.to_owned())),
        false => Err("expected a name such as ArrayList or Arrays.sort, loop, recursion or global"),
    })
}

/// The members that an assignment lists, in its order.
fn listed(calls: &Calls, description: &Description) -> Checked<IndexVec<CallableId, Member>> {
    let declarations: Vec<String> = description.members.iter().map(Member::declaration).collect();
    let mut members = IndexVec::new();
    for entry in &calls.functions {
        let member = description.members[entry.find_in(&declarations)?].clone();
        let rule = entry.rule.clone().or(member.rule.clone());
        members.push(Member { rule, prints: entry.prints, is_wanted: true, ..member });
    }
    Ok(members)
}

impl JavaAssignment {
    pub fn load(calls: &Calls) -> Result<Self> {
        let tables = calls.folder.parse(MANIFEST, |text| Tables::read(text, calls, |it: Documentation| it.javadoc))?;
        let solution = Split::of(&calls.solutions[0], &Vec::from_iter(tables.provided.keys().cloned()))?;
        let outline = Outline::of(&solution.all());
        let description = match &calls.kit {
            Some(kit) => {
                serde_json::from_str(&kit.description).map_err(|error| bad_input(format!("{RECORDED}:1: {error}")))?
            }
            None => survey::describe(&solution, &outline, &calls.examples),
        };
        let members = calls.folder.parse(MANIFEST, |_| listed(calls, &description))?;
        let constraints = match calls.is_checker {
            true => Vec::new(),
            false => calls.folder.parse(MANIFEST, |_| constraints(&tables, &members.raw))?,
        };
        let mut assignment = Self {
            tables,
            solution,
            outline,
            other_solutions: calls.solutions[1..].to_vec(),
            operations: Operations::new(description, members, calls.is_checker),
            points: calls.functions.iter().map(|function| function.points).collect(),
            constraints,
            examples: Vec::new(),
            given: HashSet::new(),
            kit: calls.kit.clone(),
        };
        assignment.examples = scripts::read(&assignment.operations, &calls.examples).calls();
        assignment.given = assignment.examples.iter().flatten().cloned().collect();

        Ok(assignment)
    }

    /// Whether a step may take as long as one of an example. Those recur in many generated scripts, where a slow one
    /// would cost too much.
    pub fn is_example(&self, script: &[Step], step: &Step) -> bool {
        self.given.contains(step) && (script.len() == 1 || self.examples.iter().any(|it| script.starts_with(it)))
    }

    /// Finds the members in the solution itself.
    pub fn matcher(&self) -> Matcher<'_> {
        Matcher::new(&self.operations.description, &self.outline)
    }

    pub fn api(&self) -> Api {
        let Tables { seed, tolerance, partial_credit, .. } = self.tables;
        let mut api = Api { seed, tolerance, partial_credit, ..self.operations.api() };
        let (sources, matcher) = (self.solution.all(), self.matcher());
        for (id, callable) in api.callables.iter_mut_enumerated() {
            let definition = matcher.definition(&self.operations.members[id]);
            callable.points = self.points[id].into();
            callable.constants =
                definition.map(|it| constants::of(it, &self.outline, &sources)).unwrap_or_default().into();
        }
        api
    }
}
