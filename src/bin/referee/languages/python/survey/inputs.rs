//! Works out what each parameter takes, or asks for an example of it.

use std::sync::LazyLock;

use regex::Regex;

use super::types;
use crate::inputs;
use crate::languages::python::assignment::{Form, Function, Gives, Parameter, TYPED_LINES};
use crate::languages::python::constants::reached_code;
use crate::languages::python::examples::{Argument, Call, TYPED};
use crate::languages::python::execute::{Sources, uses_files};
use crate::languages::python::literal::{self, tables};
use crate::languages::python::outline::{Code, Outline};
use crate::model::{Shape, Tag, Value};
use crate::text::pattern;

const COMPARISONS: [&str; 6] = ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"];

pub struct Inputs<'a> {
    pub outline: &'a Outline,
    pub sources: &'a Sources,
    /// All that the solution offers.
    pub members: &'a [Function],
    /// The examples. They name members by their places.
    pub calls: Vec<Call>,
}

fn is_file_name(value: &Value) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w/-]+\.[a-zA-Z]{1,4}$"));
    value.characters().is_some_and(|text| NAME.is_match(&text))
}

/// What is typed to code that turns every line into a number at once.
fn typed_numbers(code: &str) -> Option<Shape> {
    let [all, whole, real] = ["input(", "int(input(", "float(input("].map(|call| code.matches(call).count());
    let number = if whole > 0 { Shape::Int { is_signed: true } } else { Shape::Real };
    (all == whole + real).then(|| Shape::list_of(number))
}

/// Whether some code tells several whole numbers apart in a variable, as in `level == 1` and `level == 2`.
fn picks_by_number(code: &str, name: &str) -> bool {
    let test = pattern(&format!(r"[^\w.]{} *== *\d+[^\w.]", regex::escape(name)));
    test.find_iter(code).count() > 1
}

impl Inputs<'_> {
    /// What the examples give a parameter of this name, in the members for which `is_wanted` holds.
    fn given(&self, name: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<&Argument> {
        let calls = self.calls.iter().filter(|call| is_wanted(call.function));
        let arguments = calls
            .flat_map(|call| call.arguments.iter().map(|(at, it)| (&self.members[call.function].parameters[*at], it)));
        arguments.filter(|(input, _)| input.name.get_ref() == name).map(|(_, argument)| argument).collect()
    }

    /// A method with no example of its own takes what a namesake in its class was given.
    fn given_beside(&self, member: &Function, name: &str) -> Vec<&Argument> {
        let is_method = |it: &Function| !it.classes.is_empty() && !it.is_constructor();
        self.given(name, |other| {
            let other = &self.members[other];
            is_method(member) && is_method(other) && member.classes.iter().all(|it| other.classes.contains(it))
        })
    }

    fn shape(&self, place: usize, input: &Parameter, samples: &[&Value]) -> Option<Shape> {
        let member = &self.members[place];
        let hinted = input.hint.as_deref().and_then(types::shape_of).filter(|_| !input.name.get_ref().starts_with('*'));
        let code = || reached_code(member, self.outline, self.sources);
        let opens_files = || uses_files(&code());
        let name = input.name.get_ref();
        if name == TYPED_LINES && samples.is_empty() {
            return typed_numbers(&code());
        }
        let checks_type =
            || [format!("isinstance({name}, int)"), format!("type({name})")].iter().any(|it| code().contains(it));
        let are_whole = samples.iter().copied().chain(&input.default).all(|it| matches!(it, Value::Int(_)));
        if are_whole && (!samples.is_empty() || input.default.is_some()) && checks_type() {
            let others = Shape::OtherType(vec![Value::Real(1.5.into()), Value::text("a")]);
            return Some(Shape::Either(vec![Shape::Int { is_signed: true }, others]));
        }
        if samples.iter().any(|sample| !sample.is_container() || sample.length() > 0) {
            return Some(match hinted {
                _ if samples.iter().all(|it| is_file_name(it)) && opens_files() => Shape::OneOf(
                    samples
                        .iter()
                        .copied()
                        .cloned()
                        .chain([Value::text(&format!("other_{}", samples[0].characters()?.replace('/', "_")))])
                        .collect(),
                ),
                Some(Shape::Real) if samples.iter().all(|it| it.number().is_some()) => Shape::Real,
                _ => Shape::Unknown,
            });
        }
        let is_shown = !samples.is_empty() || self.given_beside(member, name).iter().any(|it| it.class.is_none());
        let default = input.default.as_ref().filter(|it| !matches!(it, Value::Null | Value::Tagged(Tag::Code, _)));
        let by_default = default.filter(|it| !it.is_container() || it.length() > 0).map(|it| inputs::shape_of(&[it]));
        let own = self.outline.definition_of(member).map_or("", |it| it.text(self.sources));
        let by_use = picks_by_number(own, name).then_some(Shape::Int { is_signed: true });
        hinted.or(is_shown.then_some(Shape::Unknown)).or(by_default).or(by_use)
    }

    fn filled(&self, place: usize, input: &Parameter) -> Parameter {
        let member = &self.members[place];
        let name = input.name.get_ref();
        let given = self.given(name, |other| other == place);
        // A method that is shown with an object of a subclass takes those of its own class too.
        let own_class = self.outline.definition_of(member).and_then(|definition| definition.class.as_ref());
        let mut object = given.iter().find_map(|it| it.class.as_ref()).map(|class| {
            let is_base = |own: &&String| self.outline.lineage(class).iter().any(|it| it.name == **own);
            own_class.filter(|own| is_base(own) && member.classes.contains(own)).unwrap_or(class).clone()
        });
        if given.is_empty() && !name.starts_with('*') {
            let hint = input.hint.as_deref().unwrap_or_default().trim_matches(['"', '\'']);
            let is_operand = member.own_name().starts_with("__")
                && member.parameters.len() == 1
                && (name == "other" || COMPARISONS.contains(&member.own_name()));
            let takes_its_like = hint == "Self" || is_operand && matches!(hint, "" | "object");
            object = self.outline.class(hint).map(|class| class.name.clone()).or(member
                .classes
                .first()
                .cloned()
                .filter(|_| takes_its_like));
        }
        let samples: Vec<&Value> = given.iter().filter(|it| it.class.is_none()).map(|it| &it.value).collect();
        let shown = if given.is_empty() { self.given_beside(member, name) } else { given.clone() };
        let makers: Vec<_> = shown.iter().map(|it| tables::taken_apart(&it.value).map(|(maker, _)| maker)).collect();
        let shape = self.shape(place, input, &samples).filter(|_| object.is_none() || !samples.is_empty());
        Parameter {
            maker: makers.first().filter(|first| makers.iter().all(|it| it == *first)).cloned().flatten(),
            made: shape.is_some(),
            keyword: input.keyword || input.default.is_some() && given.iter().any(|it| it.is_by_name),
            shape,
            object,
            ..input.clone()
        }
    }

    /// The modules' variables that the examples pass to a member, and those from which they are made.
    fn globals(&self, place: usize) -> Vec<String> {
        let mut code = Code::default();
        for call in self.calls.iter().filter(|call| call.function == place) {
            let values = call.arguments.values().map(|it| &it.value).filter(|it| literal::has_code(it));
            for text in values.map(literal::spell).chain(call.follow_ups.iter().map(|it| it.arguments.clone())) {
                let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
                code.names.extend(words.map(|word| (word.to_owned(), 0)));
            }
        }
        let statements = self.outline.globals_of(&[&code]).into_iter().filter(|it| !it.is_import);
        statements.flat_map(|it| it.binds.iter().cloned()).collect()
    }

    /// A member with all that is known of its parameters.
    pub fn member(&self, place: usize) -> Function {
        let member = &self.members[place];
        let mut follow_ups = Vec::new();
        for call in self.calls.iter().filter(|call| call.function == place && !call.follow_ups.is_empty()) {
            if !follow_ups.contains(&call.follow_ups) {
                follow_ups.push(call.follow_ups.clone());
            }
        }
        Function {
            follow_ups,
            globals: self.globals(place),
            parameters: member.parameters.iter().map(|input| self.filled(place, input)).collect(),
            ..member.clone()
        }
    }

    /// The members that can be called, and why each of the others cannot.
    pub fn choose(&self) -> (Vec<Function>, Vec<(Function, String)>) {
        let mut graded = Vec::new();
        let mut left_out = Vec::new();
        for place in 0..self.members.len() {
            let member = self.member(place);
            let shows_the_object = |other: &Function| {
                other.classes == member.classes
                    && other.result != Gives::Nothing
                    && other.form != Form::Attribute
                    && !other.is_constructor()
            };
            let has_example = self.calls.iter().any(|call| call.function == place);
            let fields = self.outline.record_fields(member.class().unwrap_or_default());
            if let Some(input) = member.parameters.iter().find(|it| it.is_unknown()) {
                let reason = match input.name.get_ref().as_str() {
                    TYPED_LINES => {
                        format!("it calls input(), and no example ends in a comment such as {TYPED} \"yes\", 3")
                    }
                    name => format!("no example shows what `{name}` holds"),
                };
                left_out.push((member, reason));
            } else if member.form != Form::Attribute
                || fields.iter().any(|field| field.name == member.own_name())
                || has_example
                || !self.members.iter().any(shows_the_object)
            {
                graded.push(member);
            }
        }
        let unmade = keep_what_can_be_made(&mut graded).into_iter().filter(|member| member.form != Form::Attribute);
        left_out.extend(unmade.map(|member| (member, "it needs an object that cannot be made".to_owned())));
        (graded, left_out)
    }
}

/// Takes out the members that need an object of a class with no constructor among the others, and gives them.
fn keep_what_can_be_made(graded: &mut Vec<Function>) -> Vec<Function> {
    let mut removed = Vec::new();
    loop {
        let made: Vec<String> =
            graded.iter().filter(|it| it.is_constructor()).flat_map(|it| it.classes.clone()).collect();
        let before = removed.len();
        removed.extend(graded.extract_if(.., |member| {
            let is_made = |class: &String| made.contains(class);
            member.creates.take_if(|class| !is_made(class));
            let has_receiver =
                member.classes.is_empty() || member.form == Form::Static || member.classes.iter().any(is_made);
            let can_be_given =
                |it: &Parameter| it.optional || it.shape.is_some() || it.object.as_ref().is_some_and(is_made);
            !has_receiver || !member.parameters.iter().all(can_be_given)
        }));
        if removed.len() == before {
            return removed;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_variable_that_is_itself_compared_with_several_whole_numbers_is_one() {
        assert!(picks_by_number("if n == 1: pass\nelif n==20: pass", "n"));
        for code in ["if n == 0: pass", "if n == 1.5 or n == 2.5: pass", "if it.n == 1 or len(n) == 2 or an == 3: pass"]
        {
            assert!(!picks_by_number(code, "n"), "{code}");
        }
    }
}
