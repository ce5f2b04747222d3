//! Writes calls in Python, both for a student to paste and for the driver to make.

use super::examples::TYPED;
use super::interface::Interface;
use super::literal::{self, chance, tables};
use super::operators;
use crate::calls::{Contrast, Holder, Notation, Words, variable_names};
use crate::languages::python::assignment::{FollowUp, Form, Gives, TYPED_LINES};
use crate::model::{Fault, FieldId, Limit, MemoryError, OperationId, Step, Value};

/// How many items of an endless iterator are compared.
pub const FIRST_ITEMS: usize = 20;

/// A line for each call, with a variable for each result that is called in turn.
fn with_follow_ups(call: &str, follow_ups: &[FollowUp]) -> String {
    let mut text = format!("f0 = {call}");
    for (place, FollowUp { callee, arguments }) in (1..).zip(follow_ups) {
        let is_called = follow_ups.iter().any(|it| it.callee == place);
        let variable = if is_called { format!("f{place} = ") } else { String::new() };
        text += &format!("\n{variable}f{callee}{arguments}");
    }
    text
}

impl Interface<'_> {
    fn argument_list(&self, operation: OperationId, texts: &[String]) -> Vec<String> {
        let parameters = &self.function(operation).parameters;
        let mut is_by_name = false;
        let mut list = Vec::new();
        for (place, ((at, _), text)) in self.usages[operation].passed.iter().zip(texts).enumerate() {
            let name = parameters[*at].name.get_ref();
            is_by_name |= parameters[*at].keyword || place != *at;
            list.push(match name.matches('*').count() {
                _ if name == TYPED_LINES => continue,
                1 if text == "[]" => continue,
                1 if text.starts_with('[') && text.ends_with(']') => text[1..text.len() - 1].to_owned(),
                0 if is_by_name => format!("{name}={text}"),
                stars => format!("{}{text}", "*".repeat(stars)),
            });
        }
        list
    }

    /// The texts of the arguments, with `make` applied to those from which an array or a frame is made.
    fn with_tables(&self, operation: OperationId, texts: &[String], make: fn(&str, &str) -> String) -> Vec<String> {
        let parameters = &self.function(operation).parameters;
        let makers = self.usages[operation].passed.iter().map(|(at, _)| parameters[*at].maker.as_deref());
        makers.zip(texts).map(|(maker, text)| maker.map_or(text.clone(), |maker| make(maker, text))).collect()
    }

    /// The text of the argument that holds what is typed, if there is one.
    fn typed<'t>(&self, operation: OperationId, texts: &'t [String]) -> Option<&'t String> {
        let (last, _) = self.usages[operation].passed.last()?;
        texts.last().filter(|_| self.function(operation).parameters[*last].name.get_ref() == TYPED_LINES)
    }

    /// The code of a call. `module` goes before the name of a function or a class.
    fn call(&self, operation: OperationId, module: &str, object: &str, texts: &[String]) -> String {
        let function = self.function(operation);
        let name = function.own_name();
        let arguments = self.argument_list(operation, texts);
        let list = arguments.join(", ");
        match (function.form, &self.usages[operation].class) {
            (_, None) => format!("{module}{name}({list})"),
            (_, Some(class)) if function.is_constructor() => format!("{module}{class}({list})"),
            (Form::Static, Some(class)) => format!("{module}{class}.{name}({list})"),
            (Form::Property | Form::Attribute, _) => format!("{object}.{name}"),
            (Form::Setter, _) => format!("{object}.{name} = {list}"),
            (Form::Call, _) => operators::spelt(name, object, &arguments).unwrap_or(format!("{object}.{name}({list})")),
        }
    }

    /// The code that takes what is compared from a result.
    fn compared(&self, operation: OperationId, call: String) -> String {
        match self.function(operation).result {
            Gives::Value | Gives::Nothing | Gives::Random | Gives::RandomWithArguments => call,
            Gives::Items => format!("list({call})"),
            Gives::FirstItems => format!("[item for _, item in zip(range({FIRST_ITEMS}), {call})]"),
            Gives::ItemsInAnyOrder => format!("sorted({call}, key=repr)"),
        }
    }

    /// A function that makes the call, and takes the receiver first, or else `None`.
    pub fn lambda(&self, operation: OperationId) -> String {
        let function = self.function(operation);
        let files = self.assignment.graded_files();
        let class = self.usages[operation].class.as_deref();
        let namesake = self.assignment.functions.iter().find(|other| class.is_some() && other.class() == class);
        let file = namesake.unwrap_or(function).file.get_ref();
        let module = format!("modules[{}].", files.iter().position(|other| other == file).unwrap_or(0));
        let texts: Vec<String> = (0..self.usages[operation].passed.len()).map(|place| format!("a{place}")).collect();
        let name = function.own_name();
        let list = texts.join(", ");
        let made = |maker: &str, data: &str| format!("ways.table({data}, {})", literal::spell(&Value::text(maker)));
        let passed = self.with_tables(operation, &texts, made);
        let mut body = match name {
            _ if function.form == Form::Setter => format!("setattr(it, '{name}', {})", passed.join(", ")),
            "__setitem__" | "__delitem__" => format!("it.{name}({})", passed.join(", ")),
            _ => self.call(operation, &module, "it", &passed),
        };
        let follow_ups = &self.usages[operation].follow_ups;
        if !follow_ups.is_empty() {
            let pair = |it: &FollowUp| Value::List(vec![Value::Int(it.callee as i128), Value::text(&it.arguments)]);
            body = format!(
                "ways.follow_up({body}, {})",
                literal::spell(&Value::List(follow_ups.iter().map(pair).collect()))
            );
        }
        body = self.compared(operation, body);
        if function.result.is_random() {
            let with_arguments = literal::spell(&Value::Bool(function.result == Gives::RandomWithArguments));
            body = format!("ways.draw(lambda it, {list}: {body}, it, [{list}], {with_arguments})");
        }
        if let Some(lines) = self.typed(operation, &texts) {
            body = format!("ways.with_input({lines}, lambda: {body})");
        }
        format!("lambda it, {list}: {body}")
    }

    /// The script, with a variable for one argument of its last call, so that the student can look at it afterwards.
    pub fn script_with_variable(&self, script: &[Step], kept: Option<usize>) -> String {
        let made = |step: &Step| step.result.zip(self.made_by(step.operation).map(|it| self.classes[it].as_str()));
        let names = variable_names(script.iter().filter_map(made));
        let spell = |value: &Value| match value {
            Value::Object(slot) => names.get(slot).cloned().unwrap_or_default(),
            _ => literal::spell(value),
        };
        let mut text = String::new();
        for (index, step) in script.iter().enumerate() {
            let texts: Vec<String> = step.arguments.iter().map(spell).collect();
            let mut texts = self.with_tables(step.operation, &texts, tables::put_together);
            if let Some(place) = kept.filter(|_| index + 1 == script.len()) {
                let name = self.parameter(step.operation, place).replace(['`', '*'], "");
                text += &format!("{name} = {}\n", std::mem::replace(&mut texts[place], name.clone()));
            }
            if let Some(slot) = step.result {
                text += &format!("{} = ", spell(&Value::Object(slot)));
            }
            let object = step.receiver.map(|slot| spell(&Value::Object(slot))).unwrap_or_default();
            let call = self.call(step.operation, "", &object, &texts);
            let mut lines = match &self.usages[step.operation].follow_ups[..] {
                [] => self.compared(step.operation, call),
                [only] => self.compared(step.operation, call + &only.arguments),
                several => with_follow_ups(&call, several),
            };
            if let Some(typed) = self.typed(step.operation, &texts) {
                let comment = format!("  {TYPED} {}", &typed[1..typed.len() - 1]);
                lines.insert_str(lines.find('\n').unwrap_or(lines.len()), comment.trim_end());
            }
            text += &(lines + "\n");
        }
        text
    }
}

impl Notation for Interface<'_> {
    fn script(&self, script: &[Step]) -> String {
        self.script_with_variable(script, None)
    }

    fn value(&self, value: &Value, _: Holder) -> String {
        literal::spell(value)
    }

    fn contrast(&self, expected: &Value, actual: &Value) -> Option<Contrast> {
        tables::contrast(expected, actual, self.assignment.tables.tolerance)
            .or_else(|| chance::contrast(expected, actual))
    }

    fn parameter(&self, operation: OperationId, place: usize) -> String {
        format!("`{}`", self.function(operation).parameters[self.usages[operation].passed[place].0].name)
    }

    fn field(&self, field: FieldId) -> String {
        format!("field {}", field.index())
    }

    fn fault(&self, fault: &Fault) -> String {
        match fault {
            Fault::Exceeded(Limit::Output) => {
                format!(
                    "returned too large a result, or what it printed went over {}",
                    self.assignment.tables.limits.describe(Limit::Output)
                )
            }
            Fault::Uncaught(what) => format!("raised {what}"),
            Fault::Exited => "ended the whole program by calling exit()".to_owned(),
            Fault::NoReturn => "reaches its end without a `return`".to_owned(),
            Fault::Memory(MemoryError::StackOverflow) => "calls itself without end (RecursionError)".to_owned(),
            Fault::Unavailable => "calls a function that has a syntax error; see the build's errors".to_owned(),
            _ => crate::calls::describe_fault(fault, &self.assignment.tables)
                .unwrap_or_else(|| "crashed the interpreter, or gave no result".to_owned()),
        }
    }

    fn words(&self) -> Words {
        Words { standard_output: "the screen", throws: "raises", threw: "raised", comment: "#" }
    }

    fn mishandled(&self, _: OperationId, _: usize, _: &Value, _: &Value) -> Option<String> {
        None
    }
}
