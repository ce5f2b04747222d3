//! One script to try, before and after the reference has answered it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::inputs;
use crate::model::{
    Api, CallableId, Fault, Observation, Outcome, RunOptions, Script, Step, Subject, Trace, Value, script,
};

/// With an argument of this size, one right formula may overflow to infinity where another gives NaN.
const OVERFLOWING: f64 = 1e30;

/// A script that has not been answered yet.
#[derive(Clone, Debug)]
pub struct Plan {
    pub script: Script,
    /// The step that the script is there to try. A random sequence has none.
    pub target: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub script: Script,
    pub target: Option<usize>,
    /// There is one observation for each step.
    pub expected: Trace,
}

/// A number for a script that is the same on every machine.
pub fn fingerprint(script: &[Step]) -> u32 {
    let hash = blake3::hash(format!("{:?}", script::renumbered(script)).as_bytes());
    hash.as_bytes()[..4].iter().fold(0, |sum, byte| sum << 8 | u32::from(*byte))
}

/// The reference could not run at all.
#[derive(Debug, thiserror::Error)]
#[error("the reference did not run: {0:?}")]
pub struct ReferenceStopped(pub Fault);

impl Plan {
    pub fn of(script: Script) -> Self {
        Self { script, target: None }
    }

    /// The same without the steps that are not `wanted`, unless its target goes with them.
    pub fn filtered(&self, api: &Api, wanted: impl Fn(usize, &Step) -> bool) -> Option<Self> {
        let kept = script::remaining(api, &self.script, wanted);
        let target = match self.target {
            Some(target) => Some(kept.iter().position(|&index| index == target)?),
            None => None,
        };
        Some(Self { script: kept.into_iter().map(|index| self.script[index].clone()).collect(), target })
    }
}

impl Case {
    /// The plan as far as the reference got with it.
    pub(super) fn new(api: &Api, plan: Plan, mut expected: Trace) -> Self {
        let Plan { mut script, target } = plan;
        for (index, observation) in expected.iter().enumerate() {
            let creates = api.operations[script[index].operation].creates().is_some();
            let length = match observation.outcome {
                Outcome::Failed(_) => index,
                // There is no object to go on with.
                _ if creates && observation.outcome.gives_no_object() => index + 1,
                _ => continue,
            };
            expected.truncate(length);
            break;
        }
        script.truncate(expected.len());
        let may_overflow =
            || script.iter().flat_map(|it| &it.arguments).flat_map(Value::reals).any(|it| it.abs() >= OVERFLOWING);
        for seen in &mut expected {
            let is_infinite = seen.outcome.value().is_some_and(|value| value.reals().iter().any(|it| !it.is_finite()));
            if is_infinite && may_overflow() {
                seen.outcome = Outcome::Unspecified;
            }
        }
        Self { target: target.filter(|&target| target < script.len()), script, expected }
    }

    pub fn plan(&self) -> Plan {
        Plan { script: self.script.clone(), target: self.target }
    }

    /// Each step, with the reference's answer.
    pub fn calls(&self) -> impl Iterator<Item = (&Step, &Observation)> {
        self.script.iter().zip(&self.expected)
    }

    /// The callable that it is there to try.
    pub fn callable(&self, api: &Api) -> Option<CallableId> {
        Some(self.script[self.target?].callable(api))
    }
}

pub fn ask<'s>(
    reference: &dyn Subject,
    scripts: impl IntoIterator<Item = &'s Script>,
    options: RunOptions,
) -> Result<Vec<Trace>> {
    let scripts: Vec<&[Step]> = scripts.into_iter().map(Vec::as_slice).collect();
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let run = reference.run(&scripts, &RunOptions { is_persistent: true, ..options })?;
    match run.stopped_by {
        Some(fault) => Err(ReferenceStopped(fault).into()),
        None => Ok(run.traces),
    }
}

/// Smaller is plainer.
pub fn size(api: &Api, script: &[Step]) -> (usize, usize) {
    let mut oddness = 0;
    for step in script {
        let operation = &api.operations[step.operation];
        oddness += operation.creates().map_or(0, |r#type| r#type.index());
        for (parameter, argument) in operation.parameters.iter().zip(&step.arguments) {
            let values = parameter.values();
            let place = || values.iter().position(|value| value == argument).unwrap_or(values.len() + argument.size());
            oddness += 1 + if parameter.is_made { inputs::weight(argument) } else { place() };
        }
    }
    (script.len(), oddness)
}
