//! Generates scripts for classes that are known only by their public members.
//!
//! Each script makes an object, walks it to some state, calls its subject, and then looks at every object.

use pieces::Random;

use super::script::{Passed, Slot, Step};
use crate::assignment::{CallableId, ClassAssignment, ClassId, Domain, Value};

const SCRIPTS_PER_MEMBER: usize = 160;
const MOST_OBJECTS: usize = 12;
const MOST_LOOKS: usize = 10;
const MOST_REPEATS: i128 = 130;
const DEEPEST_ARGUMENT: usize = 3;

struct Walker<'a> {
    assignment: &'a ClassAssignment,
    avoided: &'a [CallableId],
    random: Random,
    /// How often a member is called in a row: the numbers that the assignment tries, since one may be a capacity.
    repeats: Vec<usize>,
    steps: Vec<Step>,
    classes: Vec<ClassId>,
}

/// Each script with the member that it is there to try. None calls an `avoided` member.
pub fn generate(assignment: &ClassAssignment, avoided: &[CallableId]) -> Vec<(CallableId, Vec<Step>)> {
    let values =
        assignment.members.iter().flat_map(|member| &member.parameters).flat_map(|parameter| parameter.values());
    let numbers = values.filter_map(|value| {
        if let Value::Int(number @ 9..=MOST_REPEATS) = value { Some(*number as usize) } else { None }
    });
    let mut repeats: Vec<_> =
        numbers.chain([assignment.longest_run.saturating_sub(1), assignment.longest_run]).collect();
    repeats.sort_unstable();
    repeats.dedup();
    let mut walker = Walker {
        assignment,
        avoided,
        random: Random::new(assignment.seed),
        repeats,
        steps: Vec::new(),
        classes: Vec::new(),
    };
    let mut scripts = Vec::new();
    for subject in assignment.members.indices().filter(|id| !avoided.contains(id)) {
        let has_it = |&class: &ClassId| {
            walker.constructors(class).contains(&subject)
                || !walker.constructors(class).is_empty() && walker.methods(class).contains(&subject)
        };
        let classes: Vec<_> = assignment.classes.indices().filter(has_it).collect();
        for (_, &class) in (0..SCRIPTS_PER_MEMBER).zip(classes.iter().cycle()) {
            walker.classes.clear();
            let is_whole = walker.script(class, subject).is_some();
            let steps = std::mem::take(&mut walker.steps);
            scripts.extend(is_whole.then_some((subject, steps)));
        }
    }
    walker.random.shuffle(&mut scripts);
    scripts
}

impl Walker<'_> {
    fn constructors(&self, class: ClassId) -> Vec<CallableId> {
        self.assignment.constructors_of(class).filter(|id| !self.avoided.contains(id)).collect()
    }

    fn methods(&self, class: ClassId) -> Vec<CallableId> {
        self.assignment.final_methods_of(class).filter(|id| !self.avoided.contains(id)).collect()
    }

    fn mutators(&self, slot: Slot) -> Vec<CallableId> {
        self.methods(self.classes[slot])
            .into_iter()
            .filter(|&id| self.assignment.members[id].may_change_state())
            .collect()
    }

    /// Often one that the script has already used, so that searches find things; otherwise mostly a plain one.
    fn value(&mut self, values: &[Value]) -> Value {
        let used = self
            .steps
            .iter()
            .flat_map(|step| &step.arguments)
            .filter_map(|passed| if let Passed::Value(value) = passed { Some(value) } else { None });
        let used: Vec<_> = used.filter(|value| values.contains(value)).collect();
        let any = self.random.below(values.len());
        match (self.random.below(4), self.random.pick(&used)) {
            (0, Some(&value)) => value.clone(),
            (1, _) => values[any].clone(),
            _ => values[any.min(self.random.below(values.len()))].clone(),
        }
    }

    /// A copy of an object, made by repeating what was done to it, perhaps with one argument changed.
    fn twin(&mut self, original: Slot) -> Slot {
        let slot = self.classes.len();
        let mut steps: Vec<_> =
            self.steps.iter().filter(|step| step.slot == original).map(|step| Step { slot, ..step.clone() }).collect();
        let changed = self.random.below(2 * steps.len());
        if let Some(step) = steps.get_mut(changed).filter(|step| !step.arguments.is_empty()) {
            let position = self.random.below(step.arguments.len());
            let values = self.assignment.members[step.member].parameters[position].values();
            if !values.is_empty() {
                step.arguments[position] = Passed::Value(self.value(values));
            }
        }
        self.classes.push(self.classes[original]);
        self.steps.extend(steps);
        slot
    }

    fn object(&mut self, ancestor: ClassId, receiver: Option<Slot>, depth: usize) -> Option<Slot> {
        let fits = |slot: &Slot| self.assignment.is_a(self.classes[*slot], ancestor);
        let (made, receiver): (Vec<_>, _) = ((0..self.classes.len()).filter(fits).collect(), receiver.filter(fits));
        let is_crowded = self.classes.len() >= MOST_OBJECTS || depth == DEEPEST_ARGUMENT;
        match (self.random.below(6), receiver) {
            (0, _) if !made.is_empty() => self.random.pick(&made).copied(),
            _ if is_crowded => self.random.pick(&made).copied(),
            (1..=3, Some(receiver)) => {
                let twin = self.twin(receiver);
                let more = self.random.below(3) / 2;
                self.stroll(twin, more, DEEPEST_ARGUMENT);
                Some(twin)
            }
            _ => {
                let makers: Vec<_> =
                    self.assignment.family(ancestor).into_iter().flat_map(|class| self.constructors(class)).collect();
                let maker = *self.random.pick(&makers)?;
                let (slot, length) = (self.call(maker, None, depth + 1)?, self.random.below(3));
                self.stroll(slot, length, DEEPEST_ARGUMENT);
                Some(slot)
            }
        }
    }

    /// Calls a method on `receiver`, or else a constructor. Gives the object's slot.
    fn call(&mut self, member: CallableId, receiver: Option<Slot>, depth: usize) -> Option<Slot> {
        let assignment = self.assignment;
        let argument = |parameter: &crate::assignment::Parameter| match &parameter.domain {
            Domain::Values(_, values) => Some(Passed::Value(self.value(values))),
            Domain::Objects(class) => self.object(*class, receiver, depth).map(Passed::Object),
        };
        let arguments = assignment.members[member].parameters.iter().map(argument).collect::<Option<_>>()?;
        let slot = receiver.unwrap_or(self.classes.len());
        self.classes.extend(receiver.is_none().then_some(assignment.members[member].class));
        self.steps.push(Step { slot, class: self.classes[slot], member, arguments });
        Some(slot)
    }

    fn stroll(&mut self, slot: Slot, length: usize, depth: usize) {
        let mutators = self.mutators(slot);
        for _ in 0..length {
            // One that cannot be given its objects is passed over.
            self.random.pick(&mutators).copied().and_then(|member| self.call(member, Some(slot), depth));
        }
    }

    fn run_of(&mut self, member: CallableId, slot: Slot, count: usize) {
        (0..count).for_each(|_| _ = self.call(member, Some(slot), DEEPEST_ARGUMENT));
    }

    /// Runs of one member, long enough to fill a container, to empty it, and to fill it again.
    fn fill_and_empty(&mut self, slot: Slot) -> Option<()> {
        let mutators = self.mutators(slot);
        let adders: Vec<_> =
            mutators.iter().copied().filter(|&id| !self.assignment.members[id].parameters.is_empty()).collect();
        let (filler, emptier) =
            (*self.random.pick(if adders.is_empty() { &mutators } else { &adders })?, *self.random.pick(&mutators)?);
        let count =
            if self.random.below(5) == 0 { *self.random.pick(&self.repeats)? } else { 1 + self.random.below(8) };
        let counts = [
            count,
            [count, count + 1, self.random.below(count + 1)][self.random.below(3)],
            1 + self.random.below(count.max(1)),
        ];
        for (member, count) in [filler, emptier, filler].into_iter().zip(counts).take(1 + self.random.below(3)) {
            self.run_of(member, slot, count);
        }
        Some(())
    }

    fn look_at(&mut self, slot: Slot) {
        let members = &self.assignment.members;
        let shows = |&id: &CallableId| {
            !members[id].may_change_state()
                && members[id].parameters.iter().all(|parameter| !parameter.values().is_empty())
        };
        let mut observers: Vec<_> = self.methods(self.classes[slot]).into_iter().filter(shows).collect();
        self.random.shuffle(&mut observers);
        observers.into_iter().take(MOST_LOOKS).for_each(|member| self.run_of(member, slot, 1));
    }

    fn script(&mut self, class: ClassId, subject: CallableId) -> Option<()> {
        let member = &self.assignment.members[subject];
        let constructors = self.constructors(class);
        let maker = if member.is_constructor { subject } else { *self.random.pick(&constructors)? };
        let slot = self.call(maker, None, 0)?;
        let length = self.random.below(5);
        match self.random.below(5) {
            0 => {}
            1 | 2 => self.stroll(slot, length, 1),
            _ => _ = self.fill_and_empty(slot),
        }
        if !member.is_constructor {
            self.call(subject, Some(slot), 0)?;
        }
        if member.may_change_state() {
            let passed = self
                .steps
                .last()?
                .arguments
                .iter()
                .filter_map(|passed| if let Passed::Object(other) = passed { Some(*other) } else { None });
            passed.chain([slot]).collect::<Vec<_>>().into_iter().for_each(|slot| self.look_at(slot));
            // Some state shows only in what later changes do.
            if self.random.below(2) == 0 {
                self.stroll(slot, 1 + length, 1);
                self.look_at(slot);
            }
        }
        (self.classes.len() < 16).then_some(())
    }
}
