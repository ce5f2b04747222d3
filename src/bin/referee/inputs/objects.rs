//! The traits of an object, which are those of the values that were put into it.

use std::collections::BTreeMap;

use super::Inputs;
use super::call::Call;
use super::part::{Form, Learner};
use crate::model::{Action, Domain, Operation, OperationId, Passing, Slot, Step, TraitId, TraitKind, Traits, Value};

#[derive(Default)]
pub struct ObjectTraits {
    /// It puts in a value that the same method has put there before.
    repeats: Option<TraitId>,
    /// By the place of an object among its arguments.
    null: Vec<(usize, TraitId)>,
    /// By the place of a list of objects.
    empty: Vec<(usize, TraitId)>,
    same: Option<TraitId>,
    /// Every call of the operation has this one.
    alias: Option<TraitId>,
    /// By the place of an object that it moves from. Each later call on that object has the trait.
    moved: Vec<(usize, TraitId)>,
    /// It needs nothing of what its receiver holds.
    is_fresh_start: bool,
}

impl ObjectTraits {
    pub fn new(learner: &mut Learner<'_>, operation: &Operation, call: &Call) -> Self {
        let mut traits =
            Self { is_fresh_start: matches!(operation.action, Action::Assign | Action::Destroy), ..Self::default() };
        if operation.receiver.is_some() && operation.action == Action::Call {
            let put = call.put.and_then(|place| Some((place, call.parts[place].as_ref()?)));
            if let Some((place, part)) = put.filter(|(_, part)| part.vocabulary.is_none())
                && matches!(part.form, Form::Number(_) | Form::Text(_) | Form::Record { .. })
            {
                let text = format!("{} repeats an earlier one", operation.parameters[place].name);
                traits.repeats = Some(learner.id(TraitKind::Repeats, text));
            }
        }
        let mut borrowed = usize::from(operation.receiver.is_some());
        for (place, parameter) in operation.parameters.iter().enumerate() {
            if let Domain::ObjectList { may_hold_null, .. } = parameter.domain {
                let name = &parameter.name;
                traits.empty.push((place, learner.id(TraitKind::Empty, format!("{name} is empty"))));
                if may_hold_null {
                    traits.null.push((place, learner.id(TraitKind::Null, format!("an item of {name} is null"))));
                }
                // It may hold one object twice.
                borrowed += 2;
            }
            let Domain::Objects { passing, may_be_null, .. } = &parameter.domain else { continue };
            if *may_be_null {
                traits.null.push((place, learner.id(TraitKind::Null, format!("{} is null", parameter.name))));
            }
            if *passing == Passing::Emptied {
                let text = format!("{} is used after it was moved from", parameter.name);
                traits.moved.push((place, learner.id(TraitKind::MovedFrom, text)));
            }
            borrowed += usize::from(*passing == Passing::Borrowed);
        }
        // Every assignment must put up with being given its own object.
        if borrowed > 1 && operation.action != Action::Assign {
            traits.same = Some(learner.id(TraitKind::SameObject, "one object is passed twice".to_owned()));
        }
        if operation.parameters.iter().any(|parameter| parameter.is_alias) {
            traits.alias = Some(learner.id(TraitKind::SameObject, "one variable is passed twice".to_owned()));
        }
        traits
    }
}

impl Inputs {
    /// The traits of each step of a script, but for those that take its answers to tell.
    pub fn traits_of_script(&self, script: &[Step], changes: &dyn Fn(OperationId) -> bool) -> Vec<Traits> {
        let mut contents: BTreeMap<Slot, Vec<(OperationId, &Value)>> = BTreeMap::new();
        let mut moved: BTreeMap<Slot, TraitId> = BTreeMap::new();
        let mut all = Vec::with_capacity(script.len());
        for step in script {
            let own = &self.objects[step.operation];
            let mut traits = self.traits(step.operation, &step.arguments);
            let has_null = |value: &Value| *value == Value::Null || value.items().contains(&Value::Null);
            traits.extend(own.null.iter().filter(|(place, _)| has_null(&step.arguments[*place])).map(|(_, id)| *id));
            traits
                .extend(own.empty.iter().filter(|(place, _)| step.arguments[*place].length() == 0).map(|(_, id)| *id));
            let passed = step.receiver.iter().count() + step.arguments.iter().flat_map(Value::slots).count();
            traits.extend(own.same.filter(|_| passed > step.inputs().len()));
            traits.extend(own.alias);
            // A copy, or an object that takes in another, holds what was put into that.
            if let Some(taker) = step.own_object().filter(|_| changes(step.operation)) {
                let given = step.arguments.iter().flat_map(Value::slots).filter(|slot| *slot != taker);
                let taken: Vec<_> = given.flat_map(|slot| contents.get(&slot).cloned().unwrap_or_default()).collect();
                contents.entry(taker).or_default().extend(taken);
            }
            if let Some((slot, place)) =
                step.receiver.zip(self.calls[step.operation].put).filter(|_| changes(step.operation))
            {
                let (held, put) = (contents.entry(slot).or_default(), (step.operation, &step.arguments[place]));
                traits.extend(own.repeats.filter(|_| held.contains(&put)));
                held.push(put);
            }
            if let Some(slot) = step.receiver.filter(|_| own.is_fresh_start) {
                moved.remove(&slot);
            }
            traits.extend(step.inputs().iter().filter_map(|slot| moved.get(slot)));
            for (place, id) in &own.moved {
                moved.extend(step.arguments[*place].slots().into_iter().map(|slot| (slot, *id)));
            }
            all.push(traits);
        }
        all
    }

    /// Makes what a method puts in differ from all that it has put in before, where only that has a trait.
    pub fn avoid_repeat(&self, step: &mut Step, earlier: &[Step], allows: super::Allows<'_>) {
        let Some(place) =
            self.calls[step.operation].put.filter(|_| !self.objects[step.operation].repeats.is_none_or(allows))
        else {
            return;
        };
        let alike = earlier.iter().filter(|it| it.operation == step.operation && it.receiver == step.receiver);
        let used: Vec<&Value> = alike.map(|it| &it.arguments[place]).collect();
        let fresh = (1..=used.len() + 1).filter_map(|count| match &step.arguments[place] {
            Value::Int(_) => Some(Value::Int(count as i128)),
            Value::Real(_) => Some(Value::Real((count as f64 / 4.0).into())),
            Value::Text(_) => Some(Value::Text(count.to_string().bytes().map(|digit| digit - b'0' + b'a').collect())),
            _ => None,
        });
        if let Some(new) =
            fresh.into_iter().find(|new| !used.contains(&new)).filter(|_| used.contains(&&step.arguments[place]))
        {
            step.arguments[place] = new;
        }
    }
}
