//! The driver's code for one call.

use super::{Code, SELF};
use crate::assignment::{Calling, Operation, Passing, Returns};
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::outline::Function;
use crate::model::Type;

const FRESH: &str = "::new (::referee::Fresh{})";
/// A `char*` with no length is given this much room, where another argument may be copied into it.
const ROOM: usize = 512;

/// The arguments of a call, as the driver handles them.
#[derive(Default)]
struct Arguments {
    declarations: String,
    list: String,
    /// The statements that answer with what the arguments hold afterwards.
    reports: String,
}

/// A call of a member function, or a use of an operator that is declared outside its class.
pub fn invocation(function: &Function, receiver: &str, list: &str) -> String {
    match function.name.strip_prefix("operator").filter(|_| function.is_outside) {
        Some(symbol) => format!("({receiver} {symbol} {list})"),
        None => format!("{receiver}.{}({list})", function.name),
    }
}

impl Binding<'_> {
    /// The type that holds the argument at `place`, for a parameter that the student declared as `declared`.
    fn holder(&self, calling: &Calling, place: usize, declared: &str) -> String {
        let is_text = |other: usize| other != place && calling.arguments[other].data() == Type::Text;
        match &calling.arguments[place].passing {
            Passing::Object(..) => {
                let path = |class| self.class(class).map_or("void", |class| &class.path);
                let classes: Vec<&str> = self.assignment.classes.indices().map(path).collect();
                format!("Object<{declared}, {}>", classes.join(", "))
            }
            Passing::OutStream => "StreamArgument<::std::ostringstream>".to_owned(),
            Passing::InStream => "StreamArgument<::std::istringstream>".to_owned(),
            _ if calling.is_array(place) => format!("Array<{declared}>"),
            Passing::Variable(Type::Text) if declared.contains(['*', '[']) => {
                let room = if (0..calling.arguments.len()).any(is_text) { ROOM } else { 0 };
                format!("Array<{declared}, {room}>")
            }
            _ => format!("Argument<{declared}>"),
        }
    }

    /// A function that lacks parameters gets the arguments that it has room for, so that it can still set up others.
    fn arguments(&self, calling: &Calling, function: &Function) -> Option<Arguments> {
        let spare = function.parameters.get(calling.arguments.len()..).unwrap_or_default();
        if spare.iter().any(|parameter| parameter.default.is_none()) {
            return None;
        }
        let mut arguments = Arguments::default();
        let mut list = Vec::new();
        for (place, (argument, declared)) in calling.arguments.iter().zip(&function.parameters).enumerate() {
            if let Some(array) = argument.length_of {
                // The NUL belongs to a buffer, and not to a text that is only read.
                let is_read_text = calling.arguments[array].passing == Passing::Value(Type::Text);
                let length = format!("referee_{array}.size - {}", usize::from(is_read_text));
                list.push(format!("static_cast<::referee::Bare<{}>>({length})", declared.r#type));
                continue;
            }
            let holder = self.holder(calling, place, &declared.r#type);
            arguments.declarations += &format!("::referee::{holder} referee_{place}({place}); ");
            list.push(format!("referee_{place}.get()"));
            if matches!(argument.passing, Passing::Variable(_) | Passing::OutStream) {
                arguments.reports += &format!(" referee_{place}.report({place});");
            }
        }
        arguments.list = list.join(", ");
        Some(arguments)
    }

    pub(super) fn call(&self, Operation { class, member: id }: Operation) -> Option<Code<'_>> {
        let member = &self.assignment.members[id];
        let (calling, own) = (member.calling.as_ref()?, self.class(class)?);
        if member.is_destructor() {
            // Through the base, where the assignment makes that safe.
            let scope = if member.is_virtual { self.class(member.class)? } else { own };
            return Some(Code { scope, statements: format!("::referee::forgetSelf(); delete {SELF};") });
        }
        // Without parentheses, which would zero the fields that the student left unset.
        if member.is_constructor && self.method(class, id).is_none_or(|found| found.parameters.is_empty()) {
            let is_copy =
                matches!(calling.arguments.first(), Some(first) if matches!(first.passing, Passing::Object(..)));
            return Some(Code { scope: own, statements: format!("{FRESH} {};", own.path) }).filter(|_| !is_copy);
        }
        let function = self.method(class, id)?;
        let Arguments { declarations, list, reports } = self.arguments(calling, function)?;
        if member.is_constructor {
            return Some(Code {
                scope: own,
                statements: format!("{declarations}{FRESH} {}({list});{reports}", own.path),
            });
        }
        let call = invocation(function, &format!("(*{SELF})"), &list);
        let statement = self.answer(&calling.returns, &call)?;
        Some(Code { scope: self.scope(&function.class)?, statements: format!("{declarations}{statement}{reports}") })
    }

    fn answer(&self, returns: &Returns, call: &str) -> Option<String> {
        Some(match returns {
            Returns::Nothing => format!("(void)({call});"),
            Returns::NewObject(class) => format!("{FRESH} {}({call});", self.class(*class)?.path),
            Returns::Value(Type::Object(_)) => format!("(::referee::ObjectAnswer(), {call});"),
            Returns::Value(Type::Pointer(pointee)) if matches!(**pointee, Type::Object(_)) => {
                format!("(::referee::ObjectAnswer(), {call});")
            }
            Returns::Value(_) => format!("(::referee::Answer(), {call});"),
        })
    }
}
