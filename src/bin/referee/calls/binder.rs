//! Turns the calls that a language has read from a script into steps. The language only says which operations fit.

use std::collections::BTreeMap;

use crate::model::script::{self, Objects};
use crate::model::{Api, ObjectType, OperationId, Script, Slot, Step, Value};

/// The scripts of a file, as far as each can be read.
pub struct Scripts<Call = Step> {
    /// Each call with its line.
    pub scripts: Vec<Vec<(usize, Call)>>,
    pub imports: Vec<String>,
    /// Each line that could not be read, with the cause. The rest of its script is left out.
    pub errors: Vec<(usize, String)>,
}

impl<Call: Clone> Scripts<Call> {
    pub fn new() -> Self {
        Self { scripts: Vec::new(), imports: Vec::new(), errors: Vec::new() }
    }

    /// The same, unless a line could not be read.
    pub fn whole(self) -> Result<Self, (usize, String)> {
        self.errors.first().cloned().map_or(Ok(self), Err)
    }

    /// Those that have any calls, without their lines.
    pub fn calls(&self) -> Vec<Vec<Call>> {
        let scripts = self.scripts.iter().filter(|script| !script.is_empty());
        scripts.map(|script| script.iter().map(|(_, call)| call.clone()).collect()).collect()
    }
}

/// A script as far as it has been read, with the names of its objects.
#[derive(Clone)]
pub struct Binder<'a> {
    pub api: &'a Api,
    pub script: Script,
    /// The line that is being read, and that of each step so far.
    pub line: usize,
    lines: Vec<usize>,
    names: BTreeMap<String, Slot>,
}

impl<'a> Binder<'a> {
    pub fn new(api: &'a Api) -> Self {
        Self { api, script: Script::new(), line: 0, lines: Vec::new(), names: BTreeMap::new() }
    }

    pub fn is_object(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn object(&self, name: &str) -> Result<Slot, String> {
        self.names.get(name).copied().ok_or_else(|| format!("there is no object `{name}`"))
    }

    /// Gives an object another name.
    pub fn name(&mut self, name: &str, object: Slot) {
        self.names.insert(name.to_owned(), object);
    }

    /// There is none once the object is gone.
    pub fn type_of(&self, object: Slot) -> Option<ObjectType> {
        Objects::after(self.api, &self.script).all().find(|(slot, _)| *slot == object).map(|(_, r#type)| r#type)
    }

    /// Appends a call, and gives `name` to the object that it creates. Says whether the objects allow the call.
    pub fn add(&mut self, operation: OperationId, on: Option<Slot>, arguments: Vec<Value>, name: Option<&str>) -> bool {
        let result = self.api.operations[operation].creates().map(|_| script::free_slot(&self.script));
        let step = Step { operation, receiver: on, arguments, result };
        if !Objects::after(self.api, &self.script).allow(self.api, &step) {
            return false;
        }
        self.names.extend(name.map(str::to_owned).zip(result));
        self.script.push(step);
        self.lines.push(self.line);
        true
    }

    /// Each step with its line.
    pub fn finish(self) -> Vec<(usize, Step)> {
        self.lines.into_iter().zip(self.script).collect()
    }
}

/// The numbered lines of each script in a file. Blank lines part them.
pub fn paragraphs(text: &str) -> Vec<Vec<(usize, &str)>> {
    let lines: Vec<(usize, &str)> = (1..).zip(text.lines()).collect();
    lines.split(|(_, line)| line.trim().is_empty()).filter(|lines| !lines.is_empty()).map(<[_]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::paragraphs;

    #[test]
    fn blank_lines_part_scripts_and_keep_their_numbers() {
        assert_eq!(paragraphs("\na\nb\n \n\nc"), [vec![(2, "a"), (3, "b")], vec![(6, "c")]]);
    }
}
