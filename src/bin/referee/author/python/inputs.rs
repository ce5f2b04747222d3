//! Chooses the arguments of each function, or asks for an example of it.

use std::collections::BTreeMap;

use super::clues::{self, Clues};
use super::survey::{Input, Member};
use super::values::Maker;
use crate::assignment::python::{Form, Gives};
use crate::author::promises::{self, Quantity};
use crate::languages::python::examples::{Argument, Call};
use crate::languages::python::interface::Interface;
use crate::languages::python::outline::Outline;
use crate::model::{Script, Tag, Value};

/// How many values a parameter gets, by the number of parameters. Two are tried in every combination.
const VALUES: [usize; 4] = [0, 80, 16, 10];
/// The same for a member of a class, whose cases are mostly made by other means.
const VALUES_IN_A_CLASS: usize = 24;
const VARIATIONS_PER_ARGUMENT: usize = 12;
const MOST_NEAR_SCRIPTS: usize = 400;
const MOST_KEYS: usize = 2;
const SEED: u64 = 1;

pub struct Inputs<'a> {
    pub outline: &'a Outline,
    pub sources: &'a BTreeMap<String, String>,
    /// The examples. Their calls name members by their places.
    pub scripts: &'a [Vec<Call>],
}

/// Whether it is an empty text, or a list with nothing in it but such lists. That says nothing of what may be inside.
fn is_hollow(value: &Value) -> bool {
    match value {
        Value::Text(bytes) => bytes.is_empty(),
        Value::List(items) => items.iter().all(|item| matches!(item, Value::List(_)) && is_hollow(item)),
        _ => false,
    }
}

/// The plainest contents. If the solution cannot use them, they are taken out again.
fn filled(hollow: &Value) -> Value {
    match hollow {
        Value::List(items) if items.is_empty() => Value::List([3, 1, 2].map(Value::Int).into()),
        Value::List(items) => Value::List(items.iter().take(2).map(filled).collect()),
        _ => Value::Text("abca".into()),
    }
}

/// The keys of the dicts among `others`, if they are of the samples' kind, so that a key is sometimes there already.
fn keys_like(samples: &[Value], others: &[&Value]) -> Vec<Value> {
    let pairs = others.iter().filter(|it| matches!(it, Value::Tagged(Tag::Dict, _))).flat_map(|dict| dict.items());
    let is_alike = |key: &&Value| samples.iter().any(|it| std::mem::discriminant(it) == std::mem::discriminant(*key));
    pairs.filter_map(|pair| pair.items().first()).filter(is_alike).take(MOST_KEYS).cloned().collect()
}

impl Inputs<'_> {
    fn clues(&self, member: &Member) -> Clues {
        let Some(definition) = &member.definition else { return Clues::default() };
        let mut parts = self.outline.reach(definition, |_| true);
        parts.insert(0, definition);
        // What a constructor stores, the methods compare.
        if member.name() == "__init__" {
            parts.extend(self.outline.definitions.iter().filter(|other| other.class == definition.class));
        }
        let globals = self.outline.globals_of(&parts.iter().map(|it| &it.code).collect::<Vec<_>>());
        let codes = parts.iter().map(|it| (&it.file, &it.code)).chain(globals.iter().map(|it| (&it.file, &it.code)));
        clues::of(
            &codes.map(|(file, code)| format!("{}\n", &self.sources[file][code.span.clone()])).collect::<String>(),
        )
    }

    fn fill(&self, input: &mut Input, given: &[&Argument], others: &[&Value], member: &Member, clues: &Clues) {
        let hint = input.declared.hint.as_deref().unwrap_or_default().trim_matches(['"', '\'']);
        let mut samples: Vec<Value> = given.iter().filter(|it| it.class.is_none()).map(|it| it.value.clone()).collect();
        input.is_by_name =
            input.is_optional() && given.iter().any(|it| it.is_by_name) && !input.declared.name.starts_with('*');
        // A method that is shown with an object of a subclass takes those of its own class too.
        let own_class = member.definition.as_ref().and_then(|definition| definition.class.as_ref());
        input.object = given.iter().find_map(|it| it.class.as_ref()).map(|class| {
            let is_base = |own: &&String| self.outline.lineage(class).iter().any(|it| it.name == **own);
            own_class.filter(|own| is_base(own) && member.classes.contains(own)).unwrap_or(class).clone()
        });
        if given.is_empty() && !input.declared.name.starts_with('*') {
            let is_operand =
                member.name().starts_with("__") && member.parameters.len() == 1 && input.declared.name == "other";
            input.object = self.outline.class(hint).map(|class| class.name.clone());
            input.object = input.object.take().or(member
                .classes
                .first()
                .cloned()
                .filter(|_| is_operand && hint.is_empty() || hint == "Self" || is_operand && hint == "object"));
            samples = clues::samples_of(hint);
        }
        let default =
            input.declared.default.iter().filter(|it| !matches!(it, Value::Null | Value::Tagged(Tag::Code, _)));
        samples.extend(
            default
                .filter(|it| {
                    !samples.is_empty()
                        || it.size() > 1
                        || matches!(it, Value::Bool(_) | Value::Int(_) | Value::Real(_))
                })
                .cloned()
                .collect::<Vec<_>>(),
        );
        if let Some(first) = samples.first().filter(|_| samples.iter().all(is_hollow)) {
            let is_alike = |it: &&Value| std::mem::discriminant(*it) == std::mem::discriminant(first) && !is_hollow(it);
            let filled = others.iter().copied().find(is_alike).cloned().unwrap_or_else(|| filled(first));
            samples.push(filled);
        }
        let docstring = member.definition.as_ref().and_then(|it| it.docstring.as_deref()).unwrap_or_default();
        let quantity = match samples.first() {
            _ if samples.iter().any(|it| matches!(it, Value::Real(_))) => Quantity::Real,
            Some(Value::Int(_)) => Quantity::Integer,
            _ => Quantity::Length,
        };
        input.at_least = promises::least(docstring, &input.declared.name, quantity);
        if !samples.iter().any(|sample| clues.is_file_name(sample)) {
            samples.extend(keys_like(&samples, others));
        }
        if !samples.is_empty() {
            let count = VALUES[member.parameters.len().min(VALUES.len() - 1)];
            let count = if member.classes.is_empty() { count } else { count.min(VALUES_IN_A_CLASS) };
            input.values = Maker::new(clues, SEED + input.declared.name.len() as u64)
                .values(&samples.iter().collect::<Vec<_>>(), count);
        }
    }

    /// The members that can be called, with their arguments, and a request for an example of each of the others.
    pub fn choose(&self, members: &[Member]) -> (Vec<Member>, Vec<String>) {
        let mut graded = Vec::new();
        let mut remarks = Vec::new();
        for (place, member) in members.iter().enumerate() {
            let calls: Vec<&Call> = self.scripts.iter().flatten().filter(|call| call.function == place).collect();
            let clues = self.clues(member);
            let mut filled = member.clone();
            let all: Vec<&Value> = calls.iter().flat_map(|call| call.arguments.values()).map(|it| &it.value).collect();
            for (at, input) in filled.parameters.iter_mut().enumerate() {
                let given: Vec<_> = calls.iter().filter_map(|call| call.arguments.get(&at)).collect();
                self.fill(input, &given, &all, member, &clues);
            }
            let is_unknown = |input: &&Input| input.values.is_empty() && input.object.is_none() && !input.is_optional();
            let can_be_seen = |other: &Member| {
                other.classes == member.classes
                    && other.result != Gives::Nothing
                    && other.form != Form::Attribute
                    && other.name() != "__init__"
            };
            if let Some(input) = filled.parameters.iter().find(is_unknown) {
                remarks.push(format!(
                    "Not graded: {}, because nothing shows what `{}` holds. Please give an example of it with --examples FILE.",
                    member.subject, input.declared.name
                ));
            } else if member.form != Form::Attribute
                || member.is_promised
                || !calls.is_empty()
                || !members.iter().any(can_be_seen)
            {
                graded.push(filled);
            }
        }
        loop {
            let made: Vec<String> =
                graded.iter().filter(|it| it.name() == "__init__").flat_map(|it| it.classes.clone()).collect();
            let before = graded.len();
            graded.retain_mut(|member| {
                let is_member = !member.classes.is_empty();
                let is_static = member.form == Form::Static;
                member.classes.retain(|class| is_static || made.contains(class));
                member.creates.take_if(|class| !made.contains(class));
                for input in &mut member.parameters {
                    input.object.take_if(|class| !made.contains(class));
                }
                let can_be_given =
                    member.parameters.iter().all(|it| it.is_optional() || !it.values.is_empty() || it.object.is_some());
                let is_kept = can_be_given && is_member != member.classes.is_empty();
                if !is_kept && member.form != Form::Attribute {
                    remarks.push(format!(
                        "Not graded: {}, because it needs an object that cannot be made.",
                        member.subject
                    ));
                }
                is_kept
            });
            if graded.len() == before {
                return (graded, remarks);
            }
        }
    }

    /// Each example with one argument varied. Arguments often belong together, which the lists of values cannot say.
    pub fn near_examples(&self, interface: &Interface<'_>, graded: &[Member]) -> Vec<Script> {
        let mut scripts: Vec<Script> = Vec::new();
        let clues: Vec<Clues> = graded.iter().map(|member| self.clues(member)).collect();
        for round in 0..VARIATIONS_PER_ARGUMENT {
            for example in &interface.examples {
                for (index, step) in
                    example.iter().enumerate().filter(|(_, step)| step.arguments.len() > 1 || example.len() > 1)
                {
                    let mut maker = Maker::new(
                        &clues[interface.usages[step.operation].function.index()],
                        (scripts.len() + round) as u64,
                    );
                    for (place, argument) in step.arguments.iter().enumerate() {
                        let alike =
                            interface.examples.iter().flatten().filter(|other| other.operation == step.operation);
                        let samples: Vec<&Value> = alike.map(|other| &other.arguments[place]).collect();
                        // A script of calls on no object is only a list of examples.
                        let is_alone = step.result.is_none() && step.inputs().is_empty();
                        let (mut script, at) =
                            if is_alone { (vec![step.clone()], 0) } else { (example.clone(), index) };
                        script[at].arguments[place] = maker.variation(argument, &samples);
                        if script[at] != *step && scripts.len() < MOST_NEAR_SCRIPTS && !scripts.contains(&script) {
                            scripts.push(script);
                        }
                    }
                }
            }
        }
        scripts
    }
}
