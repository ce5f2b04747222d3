//! Generates the cases on which every submission is tried.

use std::collections::BTreeMap;

use anyhow::Result;
use pieces::Random;

use super::combinations::cover;
use super::script::{Case, Passed, Slot, Step, value_in};
use crate::assignment::{CallableId, ClassAssignment, ClassId, Domain, FieldId, Member, Parameter, Value};

/// A member is tried about as often as it is worth.
const CASES_PER_POINT: f64 = 250.0;
const SEQUENCES: usize = 120;
const OBJECTS_PER_SEQUENCE: usize = 3;
const CALLS_PER_SEQUENCE: usize = 12;

type State = BTreeMap<FieldId, Value>;

struct Generator<'a> {
    assignment: &'a ClassAssignment,
    random: Random,
}

/// Each member's own cases, shuffled so that any run of them is a fair sample, then the sequences.
pub fn generate(assignment: &ClassAssignment) -> Result<Vec<Case>> {
    let mut generator = Generator { assignment, random: Random::new(assignment.seed) };
    let mut scripts = Vec::new();
    for member in assignment.members.indices() {
        scripts.extend(generator.scripts_for(member)?.into_iter().map(|steps| (steps, Some(member))));
    }
    generator.random.shuffle(&mut scripts);
    scripts.extend((0..SEQUENCES).map(|_| (generator.sequence(), None)));
    // The copy puts each case together in memory, in the order in which they are read.
    scripts.iter().map(|(steps, subject)| Case::new(assignment, steps.clone(), *subject)).collect()
}

fn object_parameters(member: &Member) -> impl Iterator<Item = ClassId> {
    member.parameters.iter().filter_map(|parameter| match parameter.domain {
        Domain::Objects(class) => Some(class),
        Domain::Values(..) => None,
    })
}

impl Generator<'_> {
    fn any<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.below(items.len())].clone()
    }

    fn scripts_for(&mut self, id: CallableId) -> Result<Vec<Vec<Step>>> {
        let assignment = self.assignment;
        let member = &assignment.members[id];
        let takes_objects = object_parameters(member).next().is_some();
        let (classes, fields) = match member.is_constructor {
            true => (vec![member.class], Vec::new()),
            false => (assignment.family(member.class), assignment.fields_of(member.class).collect()),
        };
        let states = fields.iter().map(|&field| assignment.fields[field].states.len());
        let arguments = member.parameters.iter().map(|parameter| parameter.values().len().max(1));
        let sizes: Vec<_> = states.chain(arguments).chain([classes.len()]).collect();
        // With an object to pass, each row becomes many cases.
        let budget =
            (f64::from(member.points).min(20.0) * CASES_PER_POINT) as usize / if takes_objects { 16 } else { 1 };
        let mut scripts = Vec::new();
        for row in cover(&sizes, budget, &mut self.random) {
            let class = classes[row[row.len() - 1]];
            let chosen = |(&field, &index): (&FieldId, &usize)| (field, assignment.fields[field].states[index].clone());
            let state: State = fields.iter().zip(&row).map(chosen).collect();
            let mut next_slot = 1..;
            let argument = |(parameter, &index): (&Parameter, &usize)| match parameter.values().get(index) {
                Some(value) => Passed::Value(value.clone()),
                None => Passed::Object(next_slot.next().unwrap_or_default()),
            };
            let arguments = member.parameters.iter().zip(&row[fields.len()..]).map(argument).collect();
            let call = Step { slot: 0, class, member: id, arguments };
            let setup = if member.is_constructor { Vec::new() } else { self.reach(0, class, &state)? };
            if takes_objects {
                scripts.extend(self.with_neighbours(&setup, &state, &call)?);
            } else {
                scripts.push([setup, vec![call]].concat());
            }
        }
        Ok(scripts)
    }

    /// A member that compares two objects has its boundaries where they are nearly alike. So it gets
    /// the receiver itself, every object that differs from it in one field, and a few that differ in two.
    fn with_neighbours(&mut self, setup: &[Step], state: &State, call: &Step) -> Result<Vec<Vec<Step>>> {
        let assignment = self.assignment;
        let wanted: Vec<_> = object_parameters(&assignment.members[call.member]).collect();
        let mut changes = Vec::new();
        for field in assignment.fields_of(wanted[0]) {
            let others = assignment.fields[field].states.iter().filter(|&value| state.get(&field) != Some(value));
            changes.extend(others.map(|value| (field, value.clone())));
        }
        let mut variations: Vec<Vec<_>> = changes.iter().map(|change| vec![change.clone()]).collect();
        variations.extend((0..changes.len().min(2)).map(|_| vec![self.any(&changes), self.any(&changes)]));
        variations.push(Vec::new());
        let mut scripts = Vec::new();
        for variation in variations {
            let other: State = state.clone().into_iter().chain(variation).collect();
            let mut steps = setup.to_vec();
            for (index, &ancestor) in wanted.iter().enumerate() {
                let class = self.any(&assignment.family(ancestor));
                steps.extend(self.reach(index + 1, class, &other)?);
            }
            scripts.push([steps, vec![call.clone()]].concat());
        }
        if wanted.iter().all(|&ancestor| assignment.is_a(call.class, ancestor)) {
            let itself =
                |passed: &Passed| if matches!(passed, Passed::Object(_)) { Passed::Object(0) } else { passed.clone() };
            let call = Step { arguments: call.arguments.iter().map(itself).collect(), ..call.clone() };
            scripts.push([setup, &[call]].concat());
        }
        Ok(scripts)
    }

    /// Public calls that leave an object in `state`, or as near to it as they can.
    fn reach(&mut self, slot: Slot, class: ClassId, state: &State) -> Result<Vec<Step>> {
        let assignment = self.assignment;
        let fullest = assignment.constructors_of(class).max_by_key(|&id| assignment.members[id].parameters.len());
        let Some(constructor) = fullest else { return Ok(Vec::new()) };
        let argument = |parameter: &Parameter| {
            let field = assignment.fields_of(class).find(|&field| assignment.fields[field].parameter == parameter.name);
            let choices = field.map_or(parameter.values(), |field| &assignment.fields[field].states);
            Passed::Value(field.and_then(|field| state.get(&field)).cloned().unwrap_or_else(|| self.any(choices)))
        };
        let arguments = assignment.members[constructor].parameters.iter().map(argument).collect();
        let construct = Step { slot: 0, class, member: constructor, arguments };
        let made = Case::new(assignment, vec![construct.clone()], None)?;
        let mut steps = vec![Step { slot, ..construct }];
        for (&field, value) in state {
            let differs = value_in(&made.expected[0].state, 0, field).is_some_and(|found| found != value);
            if let Some(member) = assignment.fields[field].setter.filter(|_| differs) {
                steps.push(Step { slot, class, member, arguments: vec![Passed::Value(value.clone())] });
            }
        }
        Ok(steps)
    }

    /// Random calls on a few objects, which show what one call or one object leaves behind for the next.
    fn sequence(&mut self) -> Vec<Step> {
        let assignment = self.assignment;
        let classes: Vec<_> =
            (0..OBJECTS_PER_SEQUENCE).map(|_| ClassId::new(self.random.below(assignment.classes.len()))).collect();
        let mut steps = Vec::new();
        for index in 0..OBJECTS_PER_SEQUENCE + CALLS_PER_SEQUENCE {
            let (slot, members): (_, Vec<_>) = match classes.get(index) {
                Some(&class) => (index, assignment.constructors_of(class).collect()),
                None => {
                    let slot = self.random.below(classes.len());
                    (slot, assignment.methods_of(classes[slot]).collect())
                }
            };
            let Some(&member) = self.random.pick(&members) else { continue };
            let argument = |parameter: &Parameter| match &parameter.domain {
                Domain::Values(_, values) => Some(Passed::Value(self.any(values))),
                Domain::Objects(ancestor) => {
                    let fitting: Vec<_> =
                        (0..classes.len()).filter(|&slot| assignment.is_a(classes[slot], *ancestor)).collect();
                    self.random.pick(&fitting).copied().map(Passed::Object)
                }
            };
            let arguments: Option<Vec<_>> = assignment.members[member].parameters.iter().map(argument).collect();
            steps.extend(arguments.map(|arguments| Step { slot, class: classes[slot], member, arguments }));
        }
        steps
    }
}
