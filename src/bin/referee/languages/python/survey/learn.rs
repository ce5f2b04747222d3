//! Learns from the solution's answers what is to be compared of each result.

use crate::engine::Suite;
use crate::languages::python::assignment::{Form, Function, Gives};
use crate::languages::python::literal;
use crate::languages::python::outline::Definition;
use crate::model::{CallableId, Fault, Limit, Outcome, Tag, Value};

/// How the values that can be looped over but not compared are written.
const ITERABLES: [&str; 9] =
    ["<generator", "<map", "<filter", "<zip", "<enumerate", "<reversed", "<chain", "range(", "dict_"];

/// Parts of the names in `random`.
const SOURCES_OF_CHANCE: [&str; 7] = ["random", "randint(", "randrange(", "choice", "shuffle(", "sample(", "uniform("];

fn is_iterable(value: &Value) -> bool {
    let text = literal::spell(value);
    matches!(value, Value::Tagged(Tag::Code, _))
        && (text.ends_with("iterator>") || ITERABLES.iter().any(|it| text.starts_with(it)))
}

/// What the solution did in the calls of one function.
pub struct Answers<'a> {
    pub suite: &'a Suite,
    pub id: CallableId,
    pub definition: Option<&'a Definition>,
    /// All the code that it may run, and that the other methods of its object may.
    pub with_its_class: String,
}

impl Answers<'_> {
    fn left_out(&self, is_it: impl Fn(&Fault) -> bool) -> usize {
        self.suite
            .left_out
            .iter()
            .filter(|((id, fault), _)| *id == self.id && is_it(fault))
            .map(|(_, it)| it.count)
            .sum()
    }

    fn returned(&self) -> Vec<&Value> {
        let outcomes = self.suite.calls_of(self.id).into_iter().map(|(_, seen)| &seen.outcome);
        outcomes.filter_map(|outcome| if let Outcome::Returned(value) = outcome { Some(value) } else { None }).collect()
    }

    /// Any function would pass for these.
    pub fn are_all_functions(&self) -> bool {
        let returned = self.returned();
        !returned.is_empty() && returned.iter().all(|it| **it == literal::code("<function>")) && !self.prints()
    }

    pub fn prints(&self) -> bool {
        self.suite.calls_of(self.id).iter().any(|(_, seen)| !seen.printed.is_empty())
    }

    fn changes_an_argument(&self) -> bool {
        self.suite.calls_of(self.id).iter().any(|(step, seen)| {
            seen.outputs.iter().any(|(place, after)| *after != literal::sorted(step.arguments[*place].clone()))
        })
    }

    /// Whether chance has left it with no test, and calling it again and again would show what it does.
    fn is_random(&self, member: &Function, code: &str) -> bool {
        // What a method without a result does to its object shows in the draws of the other methods.
        let is_method = !member.classes.is_empty() && member.form != Form::Static;
        let shows_nothing = member.result == Gives::Nothing && (is_method || code.contains("print("));
        self.left_out(|it| *it == Fault::Unrepeatable) > 0
            && self.suite.calls_of(self.id).is_empty()
            && member.creates.is_none()
            && !member.is_constructor()
            && member.parameters.iter().all(|it| it.object.is_none())
            && SOURCES_OF_CHANCE.iter().any(|name| self.with_its_class.contains(name))
            && !shows_nothing
            && !code.contains("input(")
            && !code.contains(".write")
    }

    /// `code` is all that the member may run.
    pub fn result(&self, member: &Function, code: &str) -> Gives {
        let is_endless = self.left_out(|it| matches!(it, Fault::Exceeded(Limit::Cpu | Limit::Memory | Limit::Output)))
            > self.returned().len();
        let has_sets = self.definition.is_some_and(|it| {
            it.code.names.contains_key("set")
                || ["set", "set_comprehension"].iter().any(|kind| it.code.kinds.contains_key(kind))
        });
        match member.result {
            Gives::Value if self.is_random(member, code) => Gives::Random,
            Gives::Nothing if self.is_random(member, code) => Gives::RandomWithArguments,
            Gives::Random if self.changes_an_argument() => Gives::RandomWithArguments,
            Gives::Value if self.returned().into_iter().any(is_iterable) => Gives::Items,
            Gives::Items if is_endless => Gives::FirstItems,
            Gives::Value | Gives::Items if has_sets && self.left_out(|it| *it == Fault::Unrepeatable) > 0 => {
                Gives::ItemsInAnyOrder
            }
            result => result,
        }
    }

    /// The class whose new objects it always returns, if that is among those that are `made`.
    pub fn creates(&self, member: &Function, made: &[String]) -> Option<String> {
        if member.creates.is_some() {
            return member.creates.clone().filter(|_| self.left_out(|it| *it == Fault::NoReturn) == 0);
        }
        let returned = self.returned();
        let class = |value: &Value| match value {
            Value::Tagged(Tag::Instance, parts) => parts.first()?.characters(),
            _ => None,
        };
        let first = class(returned.first()?).filter(|class| made.contains(class))?;
        let is_new = member.form != Form::Attribute && member.form != Form::Property && member.own_name() != "__next__";
        Some(first).filter(|first| is_new && returned.iter().all(|it| class(it).as_ref() == Some(first)))
    }
}
