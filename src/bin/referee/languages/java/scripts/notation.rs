//! Writes calls in Java, for a student to paste, and puts faults into Java's words.

use super::super::assignment::JavaAssignment;
use super::super::description::Form;
use super::super::operations::Operations;
use super::super::syntax::Type;
use super::TYPED;
use super::spell::{Speller, shown};
use crate::calls::{Contrast, Holder, Notation, Words, describe_fault, variable_names};
use crate::model::{Fault, FieldId, MemoryError, OperationId, Step, Tag, Value};

/// What the driver says of an array or a collection that an object has kept, and not copied.
pub fn kept() -> Value {
    Value::Tagged(Tag::Code, vec![Value::text("kept")])
}

/// What a script shows beyond its calls.
#[derive(Default)]
pub struct Spelling {
    /// The last call's argument at this place gets a variable, so that the student can look at it afterwards.
    pub variable: Option<usize>,
    pub has_new_texts: bool,
}

/// The statement that makes a call, without its semicolon.
fn call(operations: &Operations, operation: OperationId, object: &str, arguments: &[String]) -> String {
    let (member, class) = (operations.member(operation), &operations.usages[operation].way.class);
    let (name, list) = (&member.name, arguments.join(", "));
    let call = match member.form {
        Form::Constructor => {
            format!("new {}{}({list})", class.name, if class.arguments.is_empty() { "" } else { "<>" })
        }
        Form::Static => format!("{}.{name}({list})", class.name),
        Form::OnConstant => format!("{}.{name}({})", arguments[0], arguments[1..].join(", ")),
        Form::Field => format!("System.out.println({object}.{name})"),
        Form::Method if member.is_hash() => {
            format!("System.out.println({object}.equals({list}) && {object}.hashCode() == {list}.hashCode())")
        }
        Form::Method => format!("{object}.{name}({list})"),
    };
    if member.is_comparison() { format!("Integer.signum({call})") } else { call }
}

impl Spelling {
    pub fn script(&self, operations: &Operations, script: &[Step]) -> String {
        let made = |step: &Step| step.result.zip(operations.made_by(step.operation).map(Type::simple_name));
        let names = &variable_names(script.iter().filter_map(made));
        let speller = Speller { names, has_new_texts: self.has_new_texts };
        let mut text = String::new();
        for (index, step) in script.iter().enumerate() {
            let (usage, member) = (&operations.usages[step.operation], operations.member(step.operation));
            let spell = |(value, r#type): (&Value, &Type)| match value {
                // Without its box, a number would go to an overload that takes an `int`.
                Value::Int(number) if r#type.name == "Integer" && operations.is_overloaded(usage.member) => {
                    format!("Integer.valueOf({number})")
                }
                _ => speller.code(value, r#type),
            };
            let mut arguments: Vec<String> = step.arguments.iter().zip(&usage.way.inputs).map(spell).collect();
            let typed = step.arguments.last().filter(|_| member.is_typed_to).map(shown);
            arguments.truncate(arguments.len() - usize::from(typed.is_some()));
            if let Some(place) = self.variable.filter(|place| index + 1 == script.len() && *place < arguments.len()) {
                let name = &member.inputs[place].name;
                let value = std::mem::replace(&mut arguments[place], name.clone());
                text += &format!("{} {name} = {value};\n", usage.way.inputs[place]);
            }
            if let Some((slot, made)) = step.result.zip(operations.made_by(step.operation)) {
                text += &format!("{made} {} = ", names[&slot]);
            }
            let object = step.receiver.and_then(|slot| names.get(&slot)).map_or("", String::as_str);
            text += &(call(operations, step.operation, object, &arguments) + ";");
            text.extend(typed.map(|list| format!("  {TYPED} {}", &list[1..list.len() - 1]).trim_end().to_owned()));
            text.push('\n');
        }
        text
    }
}

impl Notation for JavaAssignment {
    fn script(&self, script: &[Step]) -> String {
        Spelling::default().script(&self.operations, script)
    }

    fn value(&self, value: &Value, _: Holder) -> String {
        shown(value)
    }

    fn contrast(&self, _: &Value, _: &Value) -> Option<Contrast> {
        None
    }

    fn parameter(&self, operation: OperationId, place: usize) -> String {
        format!("`{}`", self.operations.member(operation).inputs[place].name)
    }

    fn mishandled(&self, operation: OperationId, place: usize, _: &Value, actual: &Value) -> Option<String> {
        let name = self.parameter(operation, place);
        let words = format!("keeps {name} itself, so whatever its caller does to that changes the object; keep a copy");
        (*actual == kept()).then_some(words)
    }

    fn field(&self, field: FieldId) -> String {
        format!("field {}", field.index())
    }

    fn fault(&self, fault: &Fault) -> String {
        match fault {
            Fault::Uncaught(what) => format!("threw {what}"),
            Fault::Exited => "ended the whole program by calling System.exit()".to_owned(),
            Fault::Memory(MemoryError::StackOverflow) => "calls itself without end (StackOverflowError)".to_owned(),
            Fault::Unavailable => "calls a method that does not compile; see the build's errors".to_owned(),
            _ => describe_fault(fault, &self.tables).unwrap_or("crashed the JVM, or gave no result".to_owned()),
        }
    }

    fn words(&self) -> Words {
        Words { standard_output: "System.out", throws: "throws", threw: "threw", comment: "//" }
    }
}
