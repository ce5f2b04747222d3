use proptest::prelude::*;

use super::*;
use crate::model::{Action, Callable, CallableId, Constants, Parameter, Shape, Tag};

const ONLY: OperationId = OperationId::from_usize_unchecked(0);
const INT: Shape = Shape::Int { is_signed: true };

struct Function {
    api: Api,
    inputs: Inputs,
    promised: Traits,
}

fn numbers(items: &[i128]) -> Value {
    Value::List(items.iter().copied().map(Value::Int).collect())
}

fn step(arguments: Vec<Value>) -> Step {
    Step { operation: ONLY, receiver: None, arguments, result: None }
}

impl Function {
    fn new(parameters: &[(&str, Shape)], examples: &[Vec<Value>], constants: Constants) -> Self {
        let parameters =
            parameters.iter().map(|(name, shape)| Parameter::new(name, Domain::Shaped(shape.clone()))).collect();
        let mut api = Api::default();
        api.callables.push(Callable { constants: constants.into(), ..Callable::default() });
        api.operations.push(Operation {
            callable: CallableId::new(0),
            receiver: None,
            parameters,
            action: Action::Call,
        });
        let inputs = Inputs::new(&api, &examples.iter().map(|it| vec![step(it.clone())]).collect::<Vec<_>>());
        Self { promised: examples.iter().flat_map(|it| inputs.traits(ONLY, it)).collect(), api, inputs }
    }

    /// Calls with the traits of the examples alone.
    fn calls(&self, seed: u64, count: usize) -> Vec<Vec<Value>> {
        let random = &mut Random::new(seed);
        (0..count)
            .filter_map(|_| self.inputs.make(&self.api, ONLY, &[], &|id| self.promised.contains(&id), random))
            .collect()
    }

    fn open_traits(&self, arguments: &[Value]) -> Vec<&str> {
        self.inputs
            .traits(ONLY, arguments)
            .difference(&self.promised)
            .map(|id| self.inputs.table[*id].text.as_str())
            .collect()
    }
}

fn search() -> Function {
    Function::new(
        &[("items", Shape::Unknown), ("wanted", Shape::Unknown)],
        &[vec![numbers(&[1, 5, 10]), Value::Int(5)]],
        Constants::default(),
    )
}

fn players() -> Function {
    let player = |name, age| Value::Tagged(Tag::Tuple, vec![Value::text(name), Value::Int(age)]);
    Function::new(
        &[("team", Shape::Unknown)],
        &[vec![Value::List(vec![player("bo", 30), player("al", 19)])]],
        Constants::default(),
    )
}

#[test]
fn a_call_has_the_open_traits_that_no_example_has() {
    let search = search();
    assert_eq!(search.open_traits(&[numbers(&[2, 3]), Value::Int(7)]), [""; 0]);
    assert_eq!(search.open_traits(&[numbers(&[]), Value::Int(0)]), ["items is empty", "wanted is zero"]);
    assert_eq!(
        search.open_traits(&[numbers(&[3, 1, 3]), Value::Int(1)]),
        ["items repeats an item", "items is not in order"]
    );
}

#[test]
fn a_number_that_is_added_to_a_multiple_stays_below_that_radix() {
    let constants = Constants { numbers: vec![12.0], radixes: vec![("inches".to_owned(), 12)], ..Constants::default() };
    let height = Function::new(&[("inches", INT)], &[vec![Value::Int(3)]], constants);
    assert_eq!(height.open_traits(&[Value::Int(12)]), ["inches is large"]);
}

#[test]
fn each_constant_is_tried_with_its_neighbours() {
    let band = Function::new(
        &[("mark", INT)],
        &[vec![Value::Int(75)]],
        Constants { numbers: vec![60.0, 90.0], ..Constants::default() },
    );
    let calls = band.calls(1, 400);
    for wanted in [59, 60, 61, 89, 90, 91] {
        assert!(calls.contains(&vec![Value::Int(wanted)]), "{wanted}");
    }
}

#[test]
fn a_second_list_is_found_after_a_false_start() {
    let example = vec![numbers(&[4, 2, 2, 7]), numbers(&[2, 2])];
    let calls = Function::new(&[("whole", Shape::Unknown), ("part", Shape::Unknown)], &[example], Constants::default())
        .calls(1, 200);
    let has_false_start = |call: &Vec<Value>| {
        let (whole, part) = (call[0].items(), call[1].items());
        part.len() > 1
            && whole
                .windows(part.len() + 1)
                .any(|run| run[1..] == *part && run[0] == part[0] && run[..part.len()] != *part)
    };
    assert!(calls.iter().any(has_false_start));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_sorted_list_stays_sorted(seed: u64) {
        let calls = search().calls(seed, 40);
        prop_assert!(calls.len() > 30);
        for call in calls {
            prop_assert!(call[0].length() > 0 && call[0].items().is_sorted_by(|a, b| a < b), "{call:?}");
        }
    }

    #[test]
    fn a_letter_stays_one_letter(seed: u64) {
        for call in Function::new(&[("letter", Shape::Unknown)], &[vec![Value::text("e")]], Constants::default()).calls(seed, 40) {
            prop_assert_eq!(call[0].length(), 1);
        }
    }

    #[test]
    fn a_record_keeps_its_types_by_place_however_it_is_shrunk(seed: u64) {
        let players = players();
        for call in players.calls(seed, 10) {
            for arguments in players.inputs.simpler(&step(call.clone())).into_iter().chain([call]) {
                for player in arguments[0].items() {
                    prop_assert!(matches!(player.items(), [Value::Text(_), Value::Int(_)]), "{player:?}");
                }
            }
        }
    }

    #[test]
    fn one_seed_gives_the_same_calls(seed: u64) {
        prop_assert_eq!(players().calls(seed, 10), players().calls(seed, 10));
    }
}
