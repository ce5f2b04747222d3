//! Other ways to fill one object: with fewer items, or with the same ones in another order.

use std::cmp::Ordering;

use crate::model::{Api, Script, Step, Value};

/// A constructor that is given a list counts once for each item.
pub fn weight(api: &Api, step: &Step) -> usize {
    let mut weight = 1;
    for (parameter, argument) in api.operations[step.operation].parameters.iter().zip(&step.arguments) {
        // A value that never has one item is a struct, and no list.
        if step.result.is_some() && parameter.values().iter().any(|other| other.items().len() == 1) {
            weight = weight.max(argument.items().len());
        }
    }
    weight
}

/// The same constructor with a list of one item, if it was given several.
pub fn with_one_item(api: &Api, step: &Step) -> Option<Step> {
    let length = Some(weight(api, step)).filter(|&length| length > 1)?;
    let place = step.arguments.iter().position(|argument| argument.items().len() == length)?;
    let mut shorter = step.clone();
    let values = api.operations[step.operation].parameters[place].values();
    shorter.arguments[place] = values.iter().find(|value| value.items().len() == 1)?.clone();
    Some(shorter)
}

/// The steps of one object, with the items that it is made from, and the calls that follow, in the order of their values.
pub fn sorted(api: &Api, steps: &[Step], is_descending: bool) -> Script {
    let order = |ordering: Ordering| if is_descending { ordering.reverse() } else { ordering };
    let mut steps = steps.to_vec();
    if let [first, calls @ ..] = &mut steps[..] {
        calls.sort_by(|one, other| order(one.arguments.cmp(&other.arguments)));
        let count = weight(api, first);
        for argument in &mut first.arguments {
            if let Value::List(items) = argument
                && items.len() == count
            {
                items.sort_by(|one, other| order(one.cmp(other)));
            }
        }
    }
    steps
}
