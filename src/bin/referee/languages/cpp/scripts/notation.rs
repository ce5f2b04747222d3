//! Spells scripts and values as C++ that can be pasted into `main`.

use std::collections::BTreeSet;

use crate::calls::{Contrast, Holder, Notation, Words};
use crate::languages::cpp::assignment::{
    Argument, ClassAssignment, ClassId, Handle, Member, Operation, Passing, Reading, Returns, Role, Storage,
    written_tests,
};
use crate::languages::cpp::driver::{ROOM, bracketed};
use crate::languages::cpp::run::{faults, poison};
use crate::languages::cpp::syntax::outline::qualified;
use crate::languages::cpp::syntax::parameters::split_extents;
use crate::model::{Fault, FieldId, OperationId, Slot, Step, Type, Value};
use crate::source::edit;

const LETTERS: usize = 26;
/// It begins a line that gives the standard input of the next call.
pub const INPUT: &str = "// input:";

pub struct Cpp<'a>(pub &'a ClassAssignment);

pub fn object_name(slot: Slot) -> String {
    let letter = char::from(b'a' + (slot.index() % LETTERS) as u8);
    if slot.index() < LETTERS { letter.to_string() } else { format!("{letter}{}", slot.index() / LETTERS) }
}

/// Writes the statements of one script.
struct Writer<'a> {
    assignment: &'a ClassAssignment,
    /// The objects that are deleted or given away, and are therefore made with `new`.
    pointers: BTreeSet<Slot>,
    variables: BTreeSet<String>,
    text: String,
}

impl Writer<'_> {
    fn object(&self, slot: Slot) -> String {
        if self.pointers.contains(&slot) { format!("*{}", object_name(slot)) } else { object_name(slot) }
    }

    fn passed_object(&self, slot: Slot, handle: Handle, written: &str) -> String {
        match handle {
            Handle::Plain => self.object(slot),
            Handle::Rvalue | Handle::Emptied => format!("std::move({})", self.object(slot)),
            Handle::Pointer if self.pointers.contains(&slot) => object_name(slot),
            Handle::Pointer => format!("&{}", object_name(slot)),
            Handle::Owner if written.contains('*') => object_name(slot),
            Handle::Owner => format!("{}({})", bare(written), object_name(slot)),
        }
    }

    /// Declares a variable on a line of its own, and gives its name.
    fn declare(&mut self, r#type: &str, wanted_name: &str, rest: &str) -> String {
        let is_taken = |name: &String| name.len() == 1 || self.variables.contains(name);
        let numbered = (1..).map(|number| format!("{wanted_name}{number}"));
        let name =
            [wanted_name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default();
        self.text += &format!("{type} {name}{rest};\n");
        self.variables.insert(name.clone());
        name
    }

    fn argument(&mut self, step: &Step, place: usize) -> String {
        let Operation { class, member: id, instance, .. } = self.assignment.operations[step.operation];
        let member = &self.assignment.members[id];
        let calling = self.assignment.calling(step.operation);
        let values = &step.arguments;
        let argument = &calling.arguments[place];
        let parameter = &member.parameters[place];
        let value = &values[place];
        let meanings = self.assignment.template_of(class, id).map(|it| it.meanings(instance)).unwrap_or_default();
        let written = edit::rename(&parameter.r#type.to_string(), |word| meanings.get(word).cloned());
        let width = |rows: &Value| rows.items().first().map_or(0, Value::length);
        if let Some(grid) = argument.width_of {
            return width(&values[grid]).to_string();
        }
        if let Some(array) = argument.length_of.filter(|_| *value == Value::Null) {
            return length(&calling.arguments[array], &values[array]).to_string();
        }
        let spelt = self.assignment.types.spell_data(value, &argument.data());
        if !calling.is_array(place) && self.assignment.types.is_void_pointer(&written) {
            return self.assignment.types.spell_item(value);
        }
        let is_array = calling.is_array(place);
        match (&argument.passing, value) {
            (Passing::Object(_, handle), Value::Object(slot)) => self.passed_object(*slot, *handle, &written),
            (Passing::Objects(_, handle), _) => {
                let item = |item: &Value| match item {
                    Value::Object(slot) => self.passed_object(*slot, *handle, &written),
                    _ => "nullptr".to_owned(),
                };
                format!("{{{}}}", value.items().iter().map(item).collect::<Vec<_>>().join(", "))
            }
            (Passing::Receiver(_, handle), _) => {
                step.receiver.or(step.result).map_or(spelt, |slot| self.passed_object(slot, *handle, &written))
            }
            (Passing::Callback(all), Value::Enumerator(index)) => {
                let callback = &all[*index];
                let rest = format!("({}) {{ {} }}", callback.parameters, callback.body);
                match self.assignment.is_in_c() {
                    true => self.declare(&callback.returns, callback.name, &rest),
                    false => self.declare("auto", callback.name, &format!(" = {}", callback.lambda())),
                }
            }
            _ if argument.storage == Storage::File => self.declare("int", &parameter.name, " = 2"),
            (Passing::OutStream, _) => self.declare("std::ostringstream", &parameter.name, ""),
            (Passing::InStream, _) => self.declare("std::istringstream", &parameter.name, &format!("({spelt})")),
            _ if argument.storage == Storage::Block => {
                self.declare("unsigned char", &parameter.name, &format!("[] = {spelt}"))
            }
            _ if argument.storage == Storage::Grid => {
                let rest = format!("[{}][{}] = {spelt}", value.length(), width(value));
                self.declare(split_extents(&written).0, &parameter.name, &rest)
            }
            (Passing::Value(Type::Text), _) => spelt,
            (Passing::Variable(Type::Text), _) if written.contains(['*', '[']) => {
                let size = if calling.needs_room(place) { ROOM.to_string() } else { String::new() };
                self.declare("char", &parameter.name, &format!("[{size}] = {spelt}"))
            }
            _ if written.contains("][") => {
                let (cell, extents) = split_extents(&written);
                self.declare(cell, &parameter.name, &format!("{extents} = {spelt}"))
            }
            (Passing::Value(Type::Pointer(inner)) | Passing::Variable(Type::Pointer(inner)), _)
                if matches!(**inner, Type::Pointer(_)) && written.ends_with('*') =>
            {
                format!(
                    "&{}",
                    self.declare(written[..written.len() - 1].trim_end(), &parameter.name, &format!(" = {spelt}"))
                )
            }
            _ if is_array => self.declare(&pointee(&written), &parameter.name, &format!("[] = {spelt}")),
            (Passing::Variable(_), _) if written.ends_with('&') => {
                self.declare(&bare(&written), &parameter.name, &format!(" = {spelt}"))
            }
            (Passing::Value(Type::Pointer(inner)) | Passing::Variable(Type::Pointer(inner)), _)
                if *value != Value::Null && written.contains(['*', '[']) && !matches!(**inner, Type::Record(_)) =>
            {
                format!("&{}", self.declare(&pointee(&written), &parameter.name, &format!(" = {spelt}")))
            }
            _ => spelt,
        }
    }

    /// Two blocks that overlap lie at the two ends of one array.
    fn aliased_arguments(&mut self, step: &Step) -> Vec<String> {
        let name = self.argument(step, 0);
        let Value::Int(shift) = step.arguments[1] else { return vec![name; 2] };
        let whole = step.arguments[0].length() as i128;
        let shift = shift.clamp(-whole, whole);
        let from = |offset: i128| if offset > 0 { format!("{name} + {offset}") } else { name.clone() };
        let mut arguments = vec![from(shift), from(-shift)];
        for (place, argument) in self.assignment.calling(step.operation).arguments.iter().enumerate().skip(2) {
            let is_length = argument.length_of.is_some() && step.arguments[place] == Value::Null;
            arguments.push(if is_length { (whole - shift.abs()).to_string() } else { self.argument(step, place) });
        }
        arguments
    }

    fn class(&self, id: ClassId, instance: usize) -> String {
        let class = &self.assignment.classes[id];
        qualified(&class.namespace, &class.name) + &bracketed(class.template().map_or(&[], |it| it.arguments(instance)))
    }

    /// The name by which a static member or a free function is called.
    fn function(&self, member: &Member, instance: usize) -> String {
        if !member.is_free {
            return format!("{}::{}", self.class(member.class, instance), member.name);
        }
        // An operator is found, and its template is instantiated, by its arguments.
        if member.name.starts_with("operator") {
            return member.name.clone();
        }
        member.subject.clone() + &bracketed(member.template.as_ref().map_or(&[], |it| it.arguments(instance)))
    }

    fn step(&mut self, step: &Step) {
        let assignment = self.assignment;
        let Operation { member, instance, is_assignment, is_aliased, .. } = assignment.operations[step.operation];
        let member = &assignment.members[member];
        let owner = &assignment.classes[member.class];
        if owner.is_test() {
            self.text +=
                &format!("// The instructor's test {}.\n", owner.source.trim_start_matches(written_tests::PREFIX));
            return;
        }
        let arguments: Vec<String> = match is_aliased {
            true => self.aliased_arguments(step),
            false => (0..member.parameters.len()).map(|place| self.argument(step, place)).collect(),
        };
        for (back, _) in assignment.types.records.indices().filter_map(|id| assignment.types.back_link(id)) {
            if step.arguments.iter().any(|value| value.items().iter().any(Value::is_container)) {
                self.text += &format!("// Each `{back}` is first set to the node before it.\n");
            }
        }
        let last = step.arguments.get(member.parameters.len());
        if let Some(input) = last.filter(|_| !is_assignment) {
            self.text += &format!("{INPUT} {}\n", assignment.types.spell_data(input, &Type::Text));
        }
        let list = arguments.join(", ");
        let mut expression = match (step.receiver.filter(|_| !member.is_free), member.infix()) {
            (Some(slot), _) if member.is_destructor() => format!("delete {}", object_name(slot)),
            (Some(slot), _)
                if ["operator++", "operator--"].contains(&member.name.as_str()) && !self.pointers.contains(&slot) =>
            {
                let symbol = member.name.trim_start_matches("operator");
                if list.is_empty() { format!("{symbol}{}", object_name(slot)) } else { object_name(slot) + symbol }
            }
            (None, _) if member.is_stream_operator() => {
                arguments.join(&format!(" {} ", member.name.trim_start_matches("operator")))
            }
            (Some(slot), Some(symbol)) => format!("{} {symbol} {list}", self.object(slot)),
            (Some(slot), None) if self.pointers.contains(&slot) => {
                format!("{}->{}({list})", object_name(slot), member.name)
            }
            (Some(slot), None) => format!("{}.{}({list})", object_name(slot), member.name),
            (None, _) if member.is_constructor => list,
            (None, _) => format!("{}({list})", self.function(member, instance)),
        };
        if let (true, Some(value), Returns::Value(r#type)) =
            (is_assignment, last, &assignment.calling(step.operation).returns)
        {
            let star = if matches!(r#type, Type::Pointer(_)) { "*" } else { "" };
            expression = format!("{star}{expression} = {}", assignment.types.spell_data(value, r#type));
        }
        let Some(slot) = step.result else {
            self.text += &format!("{expression};\n");
            return;
        };
        let class = self.class(member.created().unwrap_or(member.class), instance);
        let name = object_name(slot);
        self.text += &match (self.pointers.contains(&slot), member.is_constructor) {
            _ if member.role == Some(Role::Creates) => format!("{} {name} = {expression};\n", member.return_type),
            _ if member.role == Some(Role::Initialises) => {
                let pointer = member.opaque_receiver().map(|(place, _)| member.parameters[place].r#type.to_string());
                let r#type = pointer.filter(|it| it.ends_with('*')).map_or(class, |it| pointee(&it));
                format!("{type} {name};\n{expression};\n")
            }
            // With parentheses it would declare a function, or zero the fields.
            (false, true) if expression.is_empty() => format!("{class} {name};\n"),
            (true, true) if expression.is_empty() => format!("auto* {name} = new {class};\n"),
            (false, true) => format!("{class} {name}({expression});\n"),
            (false, false) => format!("{class} {name} = {expression};\n"),
            (true, _) => format!("auto* {name} = new {class}({expression});\n"),
        };
    }
}

/// A type without its reference and its leading `const`.
fn bare(written: &str) -> String {
    written.trim_end_matches(['&', ' ']).trim_start_matches("const ").to_owned()
}

fn pointee(written: &str) -> String {
    written.trim_end_matches(['*', '[', ']', ' ']).to_owned()
}

/// Where a `void*` that was returned points.
fn address(member: &Member, value: &Value) -> String {
    let name = |place: &i128| member.parameters.get(*place as usize).map_or("", |it| &it.name);
    match value.items() {
        _ if *value == Value::Null => "NULL".to_owned(),
        [Value::Int(place), Value::Int(0)] => name(place).to_owned(),
        [Value::Int(place), Value::Int(offset)] => format!("{} + {offset}", name(place)),
        _ => "a pointer into none of its arguments".to_owned(),
    }
}

/// What is passed as the length of an array.
fn length(array: &Argument, value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Text(bytes) => bytes.len() + usize::from(matches!(array.passing, Passing::Variable(_))),
        _ => 0,
    }
}

impl Cpp<'_> {
    fn member(&self, operation: OperationId) -> &Member {
        &self.0.members[self.0.operations[operation].member]
    }

    fn typed(&self, value: &Value, r#type: &Type, instance: usize) -> String {
        self.0.types.spell(value, r#type, &|object, r#type| match (object, r#type) {
            (Value::Object(slot), _) => format!("the object {}", object_name(*slot)),
            (Value::List(answers), Type::Object(class)) => {
                let mut shown = Vec::new();
                for ((id, answer), r#type) in
                    self.0.observers_of(*class).zip(answers).zip(self.0.parts(r#type, instance))
                {
                    shown.push(format!("{}(): {}", self.0.members[id].name, self.typed(answer, &r#type, instance)));
                }
                format!("{{{}}}", shown.join(", "))
            }
            _ => String::new(),
        })
    }

    fn result(&self, operation: OperationId, value: &Value) -> String {
        let member = self.member(operation);
        match &self.0.calling(operation).returns {
            Returns::Value(_) if member.reading == Some(Reading::Address) => address(member, value),
            Returns::Value(_) if member.reading == Some(Reading::Allocation) && poison::has_unset_byte(value) => {
                "memory that is not set".to_owned()
            }
            Returns::Value(_) if member.reading.is_some() && *value == Value::Null => "NULL".to_owned(),
            Returns::Value(_) if member.reading == Some(Reading::Sign) && *value != Value::Int(0) => {
                if *value == Value::Int(1) { "a positive number" } else { "a negative number" }.to_owned()
            }
            Returns::Value(_) if poison::lacks_terminator(value) => "a text with no '\\0' at its end".to_owned(),
            Returns::Value(r#type) => self.typed(value, r#type, self.0.operations[operation].instance),
            Returns::NewObject(_) => "NULL".to_owned(),
            Returns::Nothing => String::new(),
        }
    }

    /// The statements of each step.
    pub fn statements(&self, script: &[Step]) -> Vec<String> {
        let mut pointers = BTreeSet::new();
        for step in script {
            let member = self.member(step.operation);
            if member.is_destructor() {
                pointers.extend(step.receiver);
            } else if member.role == Some(Role::Creates) {
                pointers.extend(step.result);
            }
            for (argument, value) in member.arguments().iter().zip(&step.arguments) {
                if matches!(argument.passing, Passing::Object(_, Handle::Owner)) {
                    pointers.extend(value.slots());
                }
            }
        }
        let mut writer = Writer { assignment: self.0, pointers, variables: BTreeSet::new(), text: String::new() };
        let mut statements = Vec::new();
        for step in script {
            writer.step(step);
            statements.push(std::mem::take(&mut writer.text));
        }
        statements
    }
}

impl Notation for Cpp<'_> {
    fn script(&self, script: &[Step]) -> String {
        self.statements(script).concat()
    }

    fn value(&self, value: &Value, holder: Holder) -> String {
        match holder {
            Holder::Result(operation) => self.result(operation, value),
            Holder::Argument(operation, at) => self.typed(value, &self.0.calling(operation).arguments[at].data(), 0),
            Holder::Field(field) => self.typed(value, &self.0.fields[field].data, 0),
            Holder::File => self.0.types.spell_data(value, &Type::Text),
        }
    }

    fn parameter(&self, operation: OperationId, place: usize) -> String {
        self.member(operation).parameters[place].name.clone()
    }

    fn mishandled(&self, operation: OperationId, place: usize, expected: &Value, actual: &Value) -> Option<String> {
        let parameter = &self.member(operation).parameters[place];
        let name = &parameter.name;
        let written = parameter.r#type.to_string();
        // The callee cannot change such a pointer, so null stands for its being freed.
        let is_plain_pointer = written.matches('*').count() == 1 && !written.contains('&');
        let is_input = self.0.calling(operation).arguments[place].passing == Passing::InStream;
        Some(match (expected, actual) {
            (Value::Bool(true), _) if is_input => format!("did not set the failbit of {name}, though its input is bad"),
            (Value::Bool(false), _) if is_input => format!("set the failbit of {name}, though its input is good"),
            (Value::Null, _) if is_plain_pointer => format!("did not free what {name} points to"),
            (_, Value::Null) if is_plain_pointer => format!("should not have freed what {name} points to"),
            _ if poison::lacks_terminator(actual) => format!("did not end the text in {name} with '\\0'"),
            _ => return None,
        })
    }

    fn field(&self, field: FieldId) -> String {
        self.0.fields[field].name.clone()
    }

    fn fault(&self, fault: &Fault) -> String {
        faults::describe(fault, self.0)
    }

    fn contrast(&self, _: &Value, _: &Value) -> Option<Contrast> {
        None
    }

    fn words(&self) -> Words {
        let standard_output = if self.0.is_in_c() { "stdout" } else { "std::cout" };
        Words { standard_output, throws: "throws", threw: "threw", comment: "//" }
    }
}
