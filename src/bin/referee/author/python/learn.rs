//! Learns from the solution's answers what is to be compared of each call.

use std::collections::BTreeSet;

use super::survey::Member;
use crate::assignment::python::{Form, Gives};
use crate::engine::Suite;
use crate::languages::python::interface::Interface;
use crate::languages::python::literal;
use crate::model::{CallableId, Fault, Limit, Observation, Outcome, Step, Tag, Value};

/// How the values that can be looped over but not compared are written.
const ITERABLES: [&str; 9] =
    ["<generator", "<map", "<filter", "<zip", "<enumerate", "<reversed", "<chain", "range(", "dict_"];

fn is_iterable(value: &Value) -> bool {
    let text = literal::spell(value);
    matches!(value, Value::Tagged(Tag::Code, _))
        && (text.ends_with("iterator>") || ITERABLES.iter().any(|it| text.starts_with(it)))
}

struct Lesson<'a> {
    suite: &'a Suite,
    id: CallableId,
    calls: Vec<(&'a Step, &'a Observation)>,
}

impl Lesson<'_> {
    fn left_out(&self, is_it: impl Fn(&Fault) -> bool) -> usize {
        self.suite
            .left_out
            .iter()
            .filter(|((id, fault), _)| *id == self.id && is_it(fault))
            .map(|(_, it)| it.count)
            .sum()
    }

    fn returned(&self) -> Vec<&Value> {
        self.calls
            .iter()
            .filter_map(|(_, seen)| if let Outcome::Returned(value) = &seen.outcome { Some(value) } else { None })
            .collect()
    }

    fn result(&self, member: &Member) -> Gives {
        let is_endless = self.left_out(|it| matches!(it, Fault::Exceeded(Limit::Cpu | Limit::Memory | Limit::Output)))
            > self.returned().len();
        let text = member.definition.as_ref().map(|it| &it.code);
        let has_sets = text.is_some_and(|code| {
            code.names.contains_key("set") || ["set", "set_comprehension"].iter().any(|it| code.kinds.contains_key(it))
        });
        match member.result {
            Gives::Value if self.returned().into_iter().any(is_iterable) => Gives::Items,
            Gives::Items if is_endless => Gives::FirstItems,
            Gives::Value | Gives::Items if has_sets && self.left_out(|it| *it == Fault::Unrepeatable) > 0 => {
                Gives::ItemsInAnyOrder
            }
            result => result,
        }
    }

    /// The class whose new objects it always returns.
    fn creates(&self, member: &Member, interface: &Interface<'_>) -> Option<String> {
        if member.creates.is_some() {
            return member.creates.clone().filter(|_| self.left_out(|it| *it == Fault::NoReturn) == 0);
        }
        let returned = self.returned();
        let class = |value: &Value| match value {
            Value::Tagged(Tag::Instance, parts) => parts.first().map(|name| literal::spell(name).replace('"', "")),
            _ => None,
        };
        let first = class(returned.first()?).filter(|class| interface.object_type(class).is_some())?;
        let is_new = member.form != Form::Attribute && member.form != Form::Property && member.name() != "__next__";
        Some(first).filter(|first| is_new && returned.iter().all(|it| class(it).as_ref() == Some(first)))
    }
}

/// Corrects the kind of each result. Says whether anything changed.
pub fn results(members: &mut [Member], suite: &Suite, interface: &Interface<'_>) -> bool {
    let mut has_changed = false;
    for (id, member) in suite.api.callables.indices().zip(members) {
        let lesson = Lesson { suite, id, calls: suite.calls_of(id) };
        let new = (lesson.result(member), lesson.creates(member, interface));
        has_changed |= new != (member.result, member.creates.clone());
        (member.result, member.creates) = new;
    }
    has_changed
}

/// Keeps the comparison of what is printed, and of an argument, only where the solution means something by it.
pub fn effects(members: &mut [Member], suite: &Suite, interface: &Interface<'_>) {
    let unobserved = suite.unobserved();
    for (id, member) in suite.api.callables.indices().zip(members) {
        let lesson = Lesson { suite, id, calls: suite.calls_of(id) };
        member.is_unobserved = unobserved.contains(&id);
        for input in member.parameters.iter_mut().filter(|it| it.declared.name.starts_with('*')) {
            input.is_compared_after = false;
        }
        member.prints = lesson.calls.iter().any(|(_, seen)| !seen.printed.is_empty());
        let only_reports = lesson.returned().iter().all(|value| matches!(value, Value::Bool(_) | Value::Null));
        let is_the_point = only_reports && member.name() != "__init__" && member.creates.is_none();
        for (step, seen) in &lesson.calls {
            for (place, after) in &seen.outputs {
                if *after != literal::sorted(step.arguments[*place].clone()) && !is_the_point {
                    member.parameters[interface.usages[step.operation].passed[*place].0].is_compared_after = false;
                }
            }
        }
    }
}

/// Takes out the values with which the solution has no answer, which would only cost time.
pub fn drop_refused_values(members: &mut [Member], suite: &Suite, interface: &Interface<'_>) {
    for (id, member) in suite.api.callables.indices().zip(members) {
        let mut answered: BTreeSet<(usize, &Value)> = BTreeSet::new();
        for (step, _) in suite.calls_of(id) {
            answered.extend(interface.usages[step.operation].passed.iter().map(|(at, _)| *at).zip(&step.arguments));
        }
        let was_refused = suite.left_out.keys().any(|(other, _)| *other == id);
        for (at, input) in member.parameters.iter_mut().enumerate() {
            if was_refused && input.values.iter().any(|value| answered.contains(&(at, value))) {
                input.values.retain(|value| answered.contains(&(at, value)));
            }
        }
    }
}
