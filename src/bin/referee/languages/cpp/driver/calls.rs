//! The driver's code for one call.

use super::scope::{Scope, bracketed};
use super::{Code, ROOM, SELF, c_view};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{Calling, Handle, Operation, Passing, Reading, Returns, Role, Storage};
use crate::languages::cpp::syntax::outline::{Function, Parameter};
use crate::languages::cpp::syntax::templates;
use crate::model::{OperationId, Type};
use crate::source::edit;

const FRESH: &str = "::new (::referee::Fresh{})";
/// What callbacks use of the C library. The compiler has these without a header, whatever names the student took.
const BUILT_INS: [&str; 5] = ["printf", "puts", "malloc", "free", "strcmp"];

/// The arguments of a call, as the driver handles them.
#[derive(Default)]
struct Arguments {
    declarations: String,
    list: String,
    /// The statements that answer with what the arguments hold afterwards.
    reports: String,
}

impl Binding<'_> {
    /// The arguments of the operation's template, which are none unless it has one.
    fn template_arguments(&self, Operation { class, member, instance, .. }: Operation) -> &[String] {
        self.assignment.template_of(class, member).map_or(&[], |template| template.arguments(instance))
    }

    /// The scope in which a declaration's types mean what they do for the student, and statements that complete that.
    pub(super) fn scope_of<'s>(&'s self, function: &'s Function, operation: Operation) -> Option<(Scope<'s>, String)> {
        let owner = function.class.as_ref().and_then(|name| self.outline.class(name));
        // A friend that is defined in a template has the template's parameters.
        let around =
            self.outline.classes.iter().find(|class| {
                class.place.file == function.place.file && class.body.contains(&function.place.span.start)
            });
        let template = function.template.as_ref().or(owner.or(around).and_then(|class| class.template.as_ref()));
        let bindings = templates::bindings(template.map_or("", String::as_str), self.template_arguments(operation));
        if self.assignment.members[operation.member].is_free {
            return Some((Scope::Namespace(&function.namespace), bindings));
        }
        Some((self.declaring(&function.class, operation.class, operation.instance)?, bindings))
    }

    /// A call of a member or a free function, or a use of an operator that is declared outside its class.
    pub(super) fn invocation(&self, function: &Function, operation: Operation, receiver: &str, list: &str) -> String {
        let member = &self.assignment.members[operation.member];
        let name = &function.name;
        let is_friend =
            self.sources[&function.place.file][function.place.span.start..function.head_end].contains("friend ");
        let is_test = self.assignment.classes[member.class].is_test();
        match name.strip_prefix("operator") {
            Some(symbol) if function.is_outside => format!("({receiver} {symbol} {list})"),
            _ if !member.is_free => format!("{receiver}.{name}({list})"),
            _ if self.assignment.is_in_c() && !is_test && !c_view::is_inline(function) => {
                format!("::{}({list})", c_view::name(function))
            }
            // Only its arguments lead to a friend.
            symbol if symbol.is_some() || is_friend => format!("{name}({list})"),
            _ => {
                let arguments = if function.template.is_some() { self.template_arguments(operation) } else { &[] };
                format!("{}::{name}{}({list})", Scope::Namespace(&function.namespace).path(), bracketed(arguments))
            }
        }
    }

    /// The type that holds the argument at `place`, for a parameter that the student declared as `declared`.
    fn holder(&self, calling: &Calling, place: usize, declared: &str) -> String {
        match &calling.arguments[place].passing {
            Passing::Receiver(..) => format!("Opaque<{declared}>"),
            Passing::Object(class, _) if self.assignment.classes[*class].is_opaque() => format!("Opaque<{declared}>"),
            passing @ (Passing::Object(..) | Passing::Objects(..)) => {
                let holder = if matches!(passing, Passing::Object(..)) { "Object" } else { "ObjectList" };
                let instances = self.assignment.object_types.iter().map(|it| self.instance(it.class, it.index));
                let classes: Vec<String> =
                    instances.map(|it| it.map_or("void".to_owned(), |it| it.as_type())).collect();
                format!("{holder}<{declared}, {}>", classes.join(", "))
            }
            Passing::OutStream if calling.arguments[place].storage == Storage::File => "Descriptor".to_owned(),
            Passing::OutStream => "StreamArgument<::std::ostringstream>".to_owned(),
            Passing::InStream => "StreamArgument<::std::istringstream>".to_owned(),
            _ if calling.arguments[place].storage == Storage::Block => format!("Block<{declared}>"),
            _ if calling.arguments[place].storage == Storage::Grid => format!("Grid<{declared}>"),
            _ if calling.is_array(place) || declared.contains("][") => format!("Array<{declared}>"),
            Passing::Variable(Type::Text) if declared.contains(['*', '[']) => {
                let room = if calling.needs_room(place) { ROOM } else { 0 };
                format!("Array<{declared}, {room}>")
            }
            _ => format!("Argument<{declared}>"),
        }
    }

    /// A function that lacks parameters gets the arguments that it has room for, so that it can still set up others.
    fn arguments(&self, id: OperationId, parameters: &[Parameter]) -> Option<Arguments> {
        let Operation { member, is_aliased, .. } = self.assignment.operations[id];
        let (calling, role) = (self.assignment.calling(id), self.assignment.members[member].role);
        let spare = parameters.get(calling.arguments.len()..).unwrap_or_default();
        if spare.iter().any(|parameter| parameter.default.is_none()) {
            return None;
        }
        let mut arguments = Arguments::default();
        let mut list = Vec::new();
        for (place, (argument, declared)) in calling.arguments.iter().zip(parameters).enumerate() {
            if let Some(grid) = argument.width_of {
                list.push(format!("static_cast<::referee::Bare<{}>>(referee_{grid}.width)", declared.r#type));
                continue;
            }
            if let Some(array) = argument.length_of {
                // The NUL belongs to a buffer, and not to a text that is only read.
                let is_read_text = calling.arguments[array].passing == Passing::Value(Type::Text);
                let length =
                    format!("::referee::lengthOr({place}, referee_{array}.size - {})", usize::from(is_read_text));
                list.push(format!("static_cast<::referee::Bare<{}>>({length})", declared.r#type));
                continue;
            }
            if is_aliased && place == 1 {
                let is_block = argument.storage == Storage::Block;
                arguments.declarations += if is_block { "referee_0.overlap(1); " } else { "" };
                list.push(format!("referee_0.get({})", if is_block { "referee_0.second" } else { "" }));
                continue;
            }
            if let Passing::Callback(all) = &argument.passing {
                let built_in = |word: &str| BUILT_INS.contains(&word).then(|| format!("__builtin_{word}"));
                let lambdas: Vec<String> = all.iter().map(|it| edit::rename(&it.lambda(), built_in)).collect();
                arguments.declarations +=
                    &format!("::std::decay_t<{}> referee_{place}[] = {{{}}}; ", declared.r#type, lambdas.join(", "));
                list.push(format!("referee_{place}[::referee::takeArgument<int>({place})]"));
                continue;
            }
            let holder = self.holder(calling, place, &declared.r#type);
            let source = match argument.passing {
                Passing::Receiver(..) if role == Some(Role::Initialises) => "::referee::Fresh{}".to_owned(),
                Passing::Receiver(..) => "::referee::self()".to_owned(),
                _ => place.to_string(),
            };
            arguments.declarations += &format!("::referee::{holder} referee_{place}({source}); ");
            list.push(format!("referee_{place}.get()"));
            if matches!(argument.passing, Passing::Variable(_) | Passing::OutStream) {
                arguments.reports += &format!(" referee_{place}.report({place});");
            } else if argument.passing == Passing::InStream {
                arguments.reports += &format!(" referee_{place}.reportFailure({place});");
            } else if matches!(argument.passing, Passing::Object(_, Handle::Owner)) {
                arguments.declarations += &format!("::referee::forgetObject({place}); ");
            }
        }
        if calling.input.is_some() {
            arguments.declarations += &format!("::referee::feed({}); ", calling.arguments.len());
        }
        if role == Some(Role::Destroys) {
            arguments.reports += " ::referee::dropSelf();";
        }
        arguments.list = list.join(", ");
        Some(arguments)
    }

    pub(super) fn call(&self, id: OperationId) -> Option<Code<'_>> {
        let operation = self.assignment.operations[id];
        let calling = self.assignment.calling(id);
        let member = &self.assignment.members[operation.member];
        let found = self.method(operation.class, operation.member);
        let own = self.instance(operation.class, operation.instance);
        if member.is_destructor() {
            // Through the base, where the assignment makes that safe.
            let is_safe = member.is_virtual && found.is_some_and(|found| found.is_virtual);
            let scope = if is_safe { self.instance(member.class, operation.instance)? } else { own? };
            return Some(Code { scope, statements: format!("::referee::forgetSelf(); delete {SELF};") });
        }
        let is_copy = matches!(calling.arguments.first(), Some(first) if matches!(first.passing, Passing::Object(..)));
        if member.is_implicit && is_copy {
            return self.implicit_copy(id, own?, member.is_constructor);
        }
        // Without parentheses, which would zero the fields that the student left unset.
        if member.is_constructor && found.is_none_or(|found| found.parameters.is_empty()) {
            let scope = own.filter(|_| !is_copy)?;
            let input = self.arguments(id, &[])?.declarations;
            return Some(Code { statements: format!("{input}{FRESH} {};", scope.as_type()), scope });
        }
        let function = found?;
        let Arguments { declarations, list, reports } = self.arguments(id, &function.parameters_in_cpp())?;
        let (scope, bindings) = self.scope_of(function, operation)?;
        // Otherwise the call would reach an overload that is not const.
        let is_read = member.is_const && function.is_const && !operation.is_assignment;
        let receiver = if is_read { format!("::std::as_const(*{SELF})") } else { format!("(*{SELF})") };
        let call = self.invocation(function, operation, &receiver, &list);
        let statement = if member.is_constructor {
            format!("{FRESH} {}({list});", own?.as_type())
        } else if operation.is_assignment {
            format!("::referee::assign({call}, {});", calling.arguments.len())
        } else if member.role == Some(Role::Creates) {
            format!("::referee::adopt({call});")
        } else if member.reading == Some(Reading::Texts) {
            format!("::referee::answerTexts({call});")
        } else if member.reading == Some(Reading::Allocation) {
            let sizes: Vec<_> =
                (0..calling.arguments.len()).map(|at| format!("::referee::Cursor({at}).integer()")).collect();
            format!("::referee::answerAllocation({call}, {});", sizes.join(" * "))
        } else if member.reading == Some(Reading::Address) {
            let is_passed =
                |place: &usize| *place < function.parameters.len() && (*place == 0 || !operation.is_aliased);
            let spans: Vec<_> = calling
                .blocks()
                .filter(is_passed)
                .map(|at| format!("{{{at}, referee_{at}.bytes, referee_{at}.whole}}"))
                .collect();
            format!("::referee::answerAddress({call}, {{{}}});", spans.join(", "))
        } else {
            self.answer(&calling.returns, operation.instance, &call)?
        };
        Some(Code { scope, statements: format!("{bindings}{declarations}{statement}{reports}") })
    }

    /// A copy or an assignment, by whatever the student's class has for that.
    fn implicit_copy<'s>(&self, id: OperationId, scope: Scope<'s>, is_constructor: bool) -> Option<Code<'s>> {
        let other = Parameter { r#type: format!("const {}&", scope.as_type()), name: None, default: None };
        let Arguments { declarations, list, .. } = self.arguments(id, &[other])?;
        let statement = if is_constructor {
            format!("{FRESH} {}({list});", scope.as_type())
        } else {
            // Nobody asked for its declaration, so what it returns is the student's own affair.
            format!("*{SELF} = {list}; ::referee::answerIfObject({SELF});")
        };
        Some(Code { scope, statements: declarations + &statement })
    }

    fn answer(&self, returns: &Returns, instance: usize, call: &str) -> Option<String> {
        Some(match returns {
            Returns::Nothing => format!("(void)({call});"),
            Returns::NewObject(class) if self.assignment.classes[*class].is_opaque() => {
                format!("{FRESH} auto({call});")
            }
            Returns::NewObject(class) => format!("{FRESH} {}({call});", self.instance(*class, instance)?.as_type()),
            Returns::Value(Type::Object(_)) => format!("(::referee::ObjectAnswer(), {call});"),
            Returns::Value(Type::Pointer(pointee)) if matches!(**pointee, Type::Object(_)) => {
                format!("(::referee::ObjectAnswer(), {call});")
            }
            Returns::Value(_) => format!("(::referee::Answer(), {call});"),
        })
    }
}
