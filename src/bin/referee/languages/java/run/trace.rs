//! What the solution and a student's work share: how scripts are sent, and how replies become observations.

use std::mem;

use super::super::description::Expression;
use super::super::operations::Operations;
use super::super::syntax::{Kind, Outline, Type};
use crate::driver::{Answer, Call, Exception, Reply};
use crate::model::{Fault, Outcome, Step, Tag, Trace, Value};
use crate::source::paths::file_name;

/// Whether an exception was made by a `throw` in the outlined code, and not by the JVM or the library.
pub fn is_deliberate(thrown: &Exception, outline: &Outline) -> bool {
    outline.throws.iter().any(|throw| {
        let is_there =
            thrown.frames.last().is_some_and(|it| file_name(&throw.file) == it.file && throw.lines.contains(&it.line));
        is_there && throw.class.as_ref().is_none_or(|class| class == thrown.class())
    })
}

/// The form in which values are compared. The order of a set or a map does not count, unless a list is declared.
fn conformed(value: Value, declared: &Type) -> Value {
    let all = |items: Vec<Value>, item: Type| items.into_iter().map(|it| conformed(it, &item)).collect::<Vec<_>>();
    match value {
        Value::List(items) if declared.kind() == Kind::Map => {
            Value::List(items.into_iter().enumerate().map(|(at, it)| conformed(it, &declared.argument(at))).collect())
        }
        Value::List(items) => Value::List(all(items, declared.argument(0))),
        Value::Tagged(Tag::Code | Tag::Number, _) => value,
        Value::Tagged(tag, items) => {
            let mut items = all(items, if tag == Tag::Dict { declared.clone() } else { declared.argument(0) });
            if tag == Tag::Set || tag == Tag::Dict {
                items.sort();
            }
            Value::holding(Some(tag).filter(|_| tag != Tag::Set || declared.kind() != Kind::List), items)
        }
        plain => plain,
    }
}

impl Operations {
    pub fn calls<'s>(&self, script: &'s [Step], is_example: impl Fn(&Step) -> bool) -> Vec<Call<'s>> {
        script.iter().map(|step| Call::of(step, self.usages[step.operation].member, is_example(step))).collect()
    }

    /// What each argument that the callee could change holds afterwards. The driver sends only those that `changed`.
    fn outputs(&self, step: &Step, mut changed: Vec<(usize, Value)>) -> Vec<(usize, Value)> {
        let has_code = |value: &Value| !Expression::all_in(value).is_empty();
        let mut outputs = Vec::new();
        for (place, (r#type, given)) in self.usages[step.operation].way.inputs.iter().zip(&step.arguments).enumerate() {
            if r#type.is_mutable() && *given != Value::Null && !has_code(given) {
                let new = changed.iter().position(|(other, _)| *other == place).map(|at| changed.swap_remove(at).1);
                outputs.push((place, conformed(new.unwrap_or_else(|| given.clone()), r#type)));
            }
        }
        outputs
    }

    /// Whether an output is what was given.
    pub fn is_unchanged(&self, step: &Step, place: usize, output: &Value) -> bool {
        *output == conformed(step.arguments[place].clone(), &self.usages[step.operation].way.inputs[place])
    }

    /// It ends at the first step that failed.
    pub fn trace(
        &self,
        script: &[Step],
        replies: Vec<Reply>,
        on_exception: impl Fn(&Step, &Exception) -> Outcome,
    ) -> Trace {
        let mut trace = Trace::with_capacity(script.len());
        // The code that is graded shares a process with the log, so a call that has no reply fails.
        for (step, mut reply) in script.iter().zip(replies.into_iter().chain([Reply::default()])) {
            let (member, result) = (self.member(step.operation), &self.usages[step.operation].way.result);
            let outcome = match &mut reply.answer {
                Answer::Value(Value::Object(_)) if step.result.is_some() => Outcome::Done,
                Answer::Value(_) if step.result.is_none() && (result.name == "void" || member.returns_this) => {
                    Outcome::Done
                }
                Answer::Value(value) => Outcome::Returned(conformed(mem::replace(value, Value::Null), result)),
                Answer::Threw(thrown) => on_exception(step, thrown),
                Answer::Failed(fault) => Outcome::Failed(fault.clone()),
                _ => Outcome::Failed(Fault::Unanswered),
            };
            let is_last = outcome.has_failed() || step.result.is_some() && outcome != Outcome::Done;
            let changed = mem::take(&mut reply.outputs);
            if !matches!(outcome, Outcome::Threw(_)) {
                reply.outputs = self.outputs(step, changed);
            }
            if !member.prints {
                reply.printed.clear();
            }
            trace.push(reply.observation(outcome));
            if is_last {
                break;
            }
        }
        trace
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_that_is_declared_as_a_collection_is_a_list_in_order() {
        let numbers = |list: [i128; 2]| list.map(Value::Int).to_vec();
        let set = Value::Tagged(Tag::Set, numbers([2, 1]));
        assert_eq!(conformed(set.clone(), &Type::named("Set")), Value::Tagged(Tag::Set, numbers([1, 2])));
        assert_eq!(conformed(set, &Type::named("Collection")), Value::List(numbers([1, 2])));
        assert_eq!(conformed(Value::List(numbers([2, 1])), &Type::named("List")), Value::List(numbers([2, 1])));
    }
}
