//! What the solution and a student's work share: how replies become observations.

use super::super::description::Expression;
use super::super::operations::Operations;
use super::super::syntax::{Kind, Outline, Type};
use crate::calls::Replies;
use crate::driver::Exception;
use crate::model::{CallableId, OperationId};
use crate::model::{Outcome, Step, Tag, Value};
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

impl Replies for Operations {
    fn callable(&self, operation: OperationId) -> CallableId {
        self.usages[operation].member
    }

    fn prints(&self, operation: OperationId) -> bool {
        self.member(operation).prints
    }

    fn reads_input(&self, operation: OperationId) -> bool {
        self.member(operation).is_typed_to
    }

    fn outcome(&self, step: &Step, value: Value) -> Outcome {
        let result = &self.usages[step.operation].way.result;
        let gives_nothing = result.name == "void" || self.member(step.operation).returns_this;
        if gives_nothing && step.result.is_none() { Outcome::Done } else { Outcome::Returned(conformed(value, result)) }
    }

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
}

impl Operations {
    /// Whether an output is what was given.
    pub fn is_unchanged(&self, step: &Step, place: usize, output: &Value) -> bool {
        *output == conformed(step.arguments[place].clone(), &self.usages[step.operation].way.inputs[place])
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
