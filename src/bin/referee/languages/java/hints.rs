//! Plain words for the mistakes that beginners make most.

use super::description::Member;
use super::syntax::{Definition, Kind, Outline, Sign};
use crate::driver::{Answer, Reply};
use crate::engine::Symptom;
use crate::model::{Outcome, Value};
use crate::record::Location;

/// A member that failed, and what the last call of its script did.
pub struct Evidence<'a> {
    pub member: &'a Member,
    /// Its definition, and then its helpers.
    pub parts: &'a [&'a Definition],
    pub outline: &'a Outline,
    pub symptom: &'a Symptom,
    pub reply: &'a Reply,
}

pub struct Hint {
    pub words: String,
    /// What in the code it is about, and where that is.
    pub sign: Option<Sign>,
    pub place: Option<Location>,
}

impl Evidence<'_> {
    fn thrown(&self) -> &str {
        if let Answer::Threw(thrown) = &self.reply.answer { thrown.class() } else { "" }
    }

    /// Words for a sign in one definition, if it would explain what went wrong.
    fn on_sign(&self, sign: &Sign, within: &Definition) -> Option<String> {
        let expects_a_fraction = match self.symptom {
            Symptom::Outcome { expected: Outcome::Returned(Value::Real(_)), actual: Outcome::Returned(_) } => true,
            _ => within.code.locals.iter().any(|(it, _)| it.r#type.kind() == Kind::Real) && self.thrown().is_empty(),
        };
        let is_only_set = |name: &str| within.is_constructor || within.result.kind() == Kind::Void && name != "i";
        Some(match sign {
            Sign::ChangesInItsLoop(name) => format!(
                "It changes `{name}` while a for-each loop runs over it; use `removeIf`, or an iterator's own `remove`"
            ),
            Sign::AssignsToItself(name) => format!("`{name} = {name}` does nothing; write `this.{name} = {name}`"),
            Sign::HidesField(name) if is_only_set(name) => {
                format!(
                    "With a type before it, `{name}` is a new local variable, and the field of that name is not set"
                )
            }
            Sign::Aliases(name) if matches!(self.symptom, Symptom::Output { .. }) => {
                format!("`=` gives `{name}` a second name and makes no copy, so a change shows through both names")
            }
            Sign::ComparesByIdentity => {
                "`==` asks whether two strings are the same object; use `equals` to compare what they hold".to_owned()
            }
            Sign::DividesWholeNumbers if expects_a_fraction => {
                "Dividing one whole number by another drops the fraction; make one of them a `double` first".to_owned()
            }
            _ => return None,
        })
    }

    fn without_a_sign(&self) -> Option<&'static str> {
        let own = self.parts[0];
        Some(match self.thrown() {
            "ConcurrentModificationException" => "A collection must not be changed while a loop runs over it",
            "NoSuchElementException" if self.member.is_typed_to => "It reads more than was typed",
            "ClassCastException" if self.member.is_equals() => {
                "`equals` may be given any object; test it with `instanceof`"
            }
            "" if own.result.kind() == Kind::Void && self.member.result.kind() != Kind::Void => {
                "It is declared `void`, but must return its answer"
            }
            _ => return None,
        })
    }

    pub fn hint(&self) -> Option<Hint> {
        let mut signs = self.parts.iter().flat_map(|part| part.code.signs.iter().map(move |sign| (part, sign)));
        let by_sign = signs.find_map(|(part, (sign, line))| {
            let place = Some(Location::new(&self.outline.class_of(part).file, *line));
            Some(Hint { words: self.on_sign(sign, part)?, sign: Some(sign.clone()), place })
        });
        by_sign.or_else(|| Some(Hint { words: self.without_a_sign()?.to_owned(), sign: None, place: None }))
    }
}
