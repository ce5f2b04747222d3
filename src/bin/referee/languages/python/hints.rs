//! Plain words for the mistakes that beginners make most.

use std::sync::LazyLock;

use regex::Regex;

use super::literal;
use super::outline::{Definition, Outline};
use crate::driver::{Answer, Exception, Reply};
use crate::model::{Fault, Value};
use crate::text::pattern;

const MODULES: &str = "math sys os re random string time itertools collections functools json csv datetime \
    statistics heapq bisect copy operator";

/// A function that failed, and what its last call did.
pub struct Evidence<'a> {
    pub outline: &'a Outline,
    pub definition: &'a Definition,
    pub text: &'a str,
    pub reply: &'a Reply,
    /// The last call was its own, and should have returned something.
    pub owes_a_value: bool,
    pub takes_several_calls: bool,
    pub is_typed_to: bool,
}

/// A list, set or dict in the body of a class that its methods use as if each object had its own.
pub fn shared_variable<'o>(outline: &'o Outline, class: &str) -> Option<&'o str> {
    let lineage = outline.lineage(class);
    let variables = lineage.iter().flat_map(|it| &it.variables);
    let is_field = |name: &String| outline.definitions.iter().any(|it| it.fields.contains(name));
    let is_empty = |value: &Value| literal::is_mutable(value) && value.items().is_empty();
    let mut shared = variables.filter(|it| it.default.as_ref().is_some_and(is_empty) && is_field(&it.name));
    shared.next().map(|variable| variable.name.as_str())
}

impl Evidence<'_> {
    fn members(&self) -> impl Iterator<Item = &Definition> {
        self.outline.definitions.iter().filter(|other| other.class.is_some() && other.class == self.definition.class)
    }

    fn on_exception(&self, raised: &Exception) -> Option<String> {
        let lacks_self = self.definition.class.is_some()
            && self.definition.decorators.is_empty()
            && self.definition.parameters.first().is_none_or(|first| first.name != "self");
        let quoted: Vec<&str> = raised.text.split('\'').skip(1).step_by(2).collect();
        let is_member = |name: &str| self.members().any(|it| it.name == name || it.fields.contains(name));
        Some(match (raised.class(), &quoted[..]) {
            ("TypeError" | "NameError", _) if lacks_self => "A method needs `self` as its first parameter".to_owned(),
            ("NameError" | "UnboundLocalError", [name, ..]) if is_member(name) => {
                format!("Did you mean `self.{name}`?")
            }
            ("NameError", [name, ..]) if MODULES.split_whitespace().any(|module| module == *name) => {
                format!("`import {name}` is missing")
            }
            ("NameError", [name @ ("Counter" | "defaultdict" | "deque"), ..]) => {
                format!("`from collections import {name}` is missing")
            }
            ("AttributeError", [class, name]) if Some(*class) == self.definition.class.as_deref() => {
                format!("Nothing has set `self.{name}`; without `self.`, a variable is gone when its method ends")
            }
            ("EOFError", _) if self.is_typed_to => "It reads more lines than were typed".to_owned(),
            ("EOFError", _) => "It calls input(), but must use its parameters".to_owned(),
            _ => return None,
        })
    }

    fn on_missing_value(&self) -> Option<String> {
        let gave_none = match &self.reply.answer {
            Answer::Threw(raised) => raised.fault == Fault::NoReturn,
            answer => *answer == Answer::Value(Value::Null),
        };
        if !self.owes_a_value || !gave_none {
            return None;
        }
        let hint = match (self.reply.printed.is_empty(), self.definition.returns_a_value) {
            (false, _) => "It prints instead of returning: use `return`, so that the caller gets the value",
            (true, false) => "It has no `return` with a value",
            (true, true) if self.text.contains("return None") => return None,
            (true, true) => "A function gives None when it ends without a `return`",
        };
        Some(hint.to_owned())
    }

    fn on_shared_state(&self) -> Option<String> {
        let is_mutable = |it: &&super::outline::Parameter| it.default.as_ref().is_some_and(literal::is_mutable);
        if let Some(parameter) = self.definition.parameters.iter().find(is_mutable) {
            let name = &parameter.name;
            return Some(format!(
                "The default of `{name}` is made only once, so every call shares it; use `{name}=None`"
            ));
        }
        let name = shared_variable(self.outline, self.definition.class.as_ref()?)?;
        Some(format!("`{name}` is made in the class's body, so all objects share it; set `self.{name}` in `__init__`"))
    }

    pub fn hint(&self) -> Option<String> {
        let on_exception =
            if let Answer::Threw(raised) = &self.reply.answer { self.on_exception(raised) } else { None };
        let on_loop = || {
            changed_in_its_loop(self.text).map(|name| {
                format!("It changes `{name}` while it loops over it, which can skip items; loop over a copy")
            })
        };
        on_exception
            .or_else(|| self.on_missing_value())
            .or_else(|| self.on_shared_state().filter(|_| self.takes_several_calls))
            .or_else(on_loop)
    }
}

/// The list that a `for` both runs over and adds to or takes from.
fn changed_in_its_loop(code: &str) -> Option<&str> {
    static LOOP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([ \t]*)for .* in (?:enumerate\()?([\w.]+)\)?:.*$"));
    LOOP.captures_iter(code).find_map(|found| {
        let margin = found.get(1)?.len();
        let name = found.get(2)?.as_str();
        let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > margin;
        let body: Vec<&str> = code[found.get(0)?.end()..].lines().take_while(is_inside).map(str::trim).collect();
        let edits = [".remove(", ".pop(", ".append(", ".insert("].map(|method| format!("{name}{method}"));
        let changes =
            |line: &&str| line.starts_with(&format!("del {name}[")) || edits.iter().any(|it| line.starts_with(it));
        let leaves = |line: &&str| line.starts_with("return") || line.starts_with("break");
        (body.iter().any(changes) && !body.iter().any(leaves)).then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::changed_in_its_loop;

    #[test]
    fn a_change_counts_only_inside_a_loop_that_goes_on() {
        let code = |over: &str, rest: &str| format!("def f(a):\n    for x in {over}:\n        if x:\n{rest}\n");
        assert_eq!(changed_in_its_loop(&code("a", "            a.remove(x)")), Some("a"));
        assert_eq!(changed_in_its_loop(&code("a[:]", "            a.remove(x)")), None);
        assert_eq!(changed_in_its_loop(&code("a", "            a.remove(x)\n            break")), None);
        assert_eq!(changed_in_its_loop(&code("a", "            pass\n    a.remove(x)")), None);
    }
}
