//! Stores the scripts that `init` found, one to a line of JSON, so that each comes back just as it was run.

use anyhow::Result;
use index_vec::IndexSlice;
use serde::{Deserialize, Serialize};

use super::{Binder, Graded};
use crate::engine::Gate;
use crate::model::{Api, CallableId, Script, Slot, Step, Value, script};

type AllGraded = IndexSlice<CallableId, [Graded]>;

/// A step that names its function, so that it outlives the deletion of another. Objects are numbered as they are made.
#[derive(Serialize, Deserialize)]
struct Call {
    function: String,
    /// The place of its operation among those of the function.
    way: usize,
    on: Option<Slot>,
    arguments: Vec<Value>,
}

pub fn write(scripts: &[Script], api: &Api, graded: &AllGraded) -> Result<String> {
    let call = |step: Step| {
        let callable = step.callable(api);
        let way = api.operations_of(callable).iter().take_while(|id| **id != step.operation).count();
        Call { function: graded[callable].id.clone(), way, on: step.receiver, arguments: step.arguments }
    };
    let mut text = String::new();
    for script in scripts {
        let calls: Vec<Call> = script::renumbered(script).into_iter().map(call).collect();
        text += &(serde_json::to_string(&calls)? + "\n");
    }
    Ok(text)
}

/// There is none if the instructor has since deleted one of its functions, or changed what that takes.
fn bound(calls: Vec<Call>, api: &Api, graded: &AllGraded, gate: &Gate) -> Option<Script> {
    let mut binder = Binder::new(api);
    for Call { function, way, on, arguments } in calls {
        let operation = *api.operations_of(graded.position(|it| it.id == function)?).get(way)?;
        if !gate.inputs.takes(operation, &arguments) || !binder.add(operation, on, arguments, None) {
            return None;
        }
    }
    Some(binder.script)
}

/// The error has a line and a cause.
pub fn read(text: &str, api: &Api, graded: &AllGraded, gate: &Gate) -> Result<Vec<Script>, (usize, String)> {
    let mut scripts = Vec::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let damaged = |_| (number, "this is not a script as `referee init` stores it; delete the line".to_owned());
        scripts.extend(bound(serde_json::from_str(line).map_err(damaged)?, api, graded, gate));
    }
    Ok(scripts)
}

#[cfg(test)]
mod tests {
    use index_vec::IndexVec;

    use super::*;
    use crate::model::{Action, Callable, Domain, Operation, Parameter, Shape};

    /// Functions that each take one argument.
    fn assignment(functions: &[(&str, Shape)]) -> (Api, IndexVec<CallableId, Graded>) {
        let (mut api, mut graded) = (Api::default(), IndexVec::new());
        for (name, shape) in functions {
            let callable = api.callables.push(Callable::default());
            let parameters = vec![Parameter::new("it", Domain::Shaped(shape.clone()))];
            api.operations.push(Operation { callable, receiver: None, parameters, action: Action::Call });
            graded.push(Graded { id: (*name).to_owned(), ..Graded::default() });
        }
        (api, graded)
    }

    fn call(operation: usize, argument: Value) -> Script {
        vec![Step { operation: operation.into(), receiver: None, arguments: vec![argument], result: None }]
    }

    fn read_for(functions: &[(&str, Shape)], text: &str) -> Result<Vec<Script>, (usize, String)> {
        let (api, graded) = assignment(functions);
        read(text, &api, &graded, &Gate::new(&api, Default::default()))
    }

    #[test]
    fn a_script_outlives_any_edit_that_leaves_its_own_functions_alone() {
        let (text, real) = (Value::Text(vec![0xff, b'"']), Value::Real(f64::NAN.into()));
        let functions = [("f", Shape::Text), ("g", Shape::Real)];
        let (api, graded) = assignment(&functions);
        let scripts = vec![call(0, text.clone()), call(1, real.clone())];
        let stored = write(&scripts, &api, &graded).unwrap();
        assert_eq!(read_for(&functions, &stored.replace('\n', "\r\n\n")), Ok(scripts));
        assert_eq!(read_for(&[("g", Shape::Real)], &stored), Ok(vec![call(0, real)]));
        assert_eq!(read_for(&[("f", Shape::Text), ("g", Shape::Bool)], &stored), Ok(vec![call(0, text)]));
    }

    #[test]
    fn a_damaged_line_is_named() {
        assert_eq!(read_for(&[], "[]\n[{\"function\":").unwrap_err().0, 2);
    }
}
