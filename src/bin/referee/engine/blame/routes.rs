//! Finds, on the reference, other short scripts that bring an object to a given state.
//!
//! A state is what the observers say. The search starts from every constructor and from the script's own way there,
//! and goes on from the states that look most like the wanted one.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use anyhow::Result;

use crate::engine::case::Plan;
use crate::engine::distinct;
use crate::engine::runner::Runner;
use crate::model::script::Object;
use crate::model::{Api, CallableId, Callables, Observation, Outcome, Script, Step};

const LEVELS: usize = 4;
const STATES_PER_LEVEL: usize = 8;
/// How many routes that differ in their last callable are offered, beside those that avoid one.
const MOST_ENDINGS: usize = 4;
const MOST_WITH_ANSWERS: usize = 32;

/// A hash of the answer to each look.
type Fingerprint = Vec<u64>;

struct Node {
    fingerprint: Fingerprint,
    script: Script,
    is_expanded: bool,
}

struct Edge {
    /// There is none for a constructor.
    from: Option<usize>,
    step: Step,
    to: usize,
}

pub struct StateGraph {
    /// The callable of each look.
    lookers: Vec<CallableId>,
    nodes: Vec<Node>,
    places: HashMap<Fingerprint, usize>,
    edges: Vec<(CallableId, Edge)>,
    wanted: Fingerprint,
    /// The script's own steps on the object, which are no other route.
    own: Script,
}

fn fingerprint(answers: &[Observation]) -> Fingerprint {
    let hash = |seen: &Observation| {
        let mut hasher = DefaultHasher::new();
        seen.answer().hash(&mut hasher);
        hasher.finish()
    };
    answers.iter().map(hash).collect()
}

impl StateGraph {
    /// The states near the one in which `prefix` leaves `object`. Arguments are taken from the whole `script`.
    pub fn explore(
        runner: &Runner<'_>,
        object: Object,
        prefix: &[Step],
        script: &[Step],
        avoided: &Callables,
    ) -> Result<Self> {
        let api = runner.api();
        let suite = runner.suite;
        // Only the observers that have an answer in every state look. One with a precondition would cut a script short.
        let partial: Callables = suite.left_out.keys().map(|(callable, _)| *callable).collect();
        let mut looks = suite.looks(object, script, &partial);
        let looked_at = runner.answer([Plan::of([prefix, &looks].concat())])?.remove(0);
        let answers = looked_at.expected.get(prefix.len()..).unwrap_or_default();
        looks.truncate(answers.len());
        let is_own = |step: &&Step| step.own_object() == Some(object.slot);
        let mut graph = Self {
            lookers: looks.iter().map(|look| look.callable(api)).collect(),
            nodes: Vec::new(),
            places: HashMap::new(),
            edges: Vec::new(),
            wanted: fingerprint(answers),
            own: prefix.iter().filter(is_own).cloned().collect(),
        };
        let direct = with_answers(api, &graph.own, answers);
        let (makers, direct): (Script, Script) = direct.into_iter().partition(|step| step.result.is_some());
        let mut starts: Vec<_> = makers.into_iter().map(|step| (None, step)).collect();
        for (maker, _) in api.makers().filter(|(_, r#type)| *r#type == object.r#type) {
            let lists = suite.arguments_near(maker, script).into_iter();
            starts.extend(lists.map(|arguments| (None, Step::create(maker, object.slot, arguments))));
        }
        graph.follow(runner, starts, &looks)?;
        let changes = [suite.changes(object, script, &Callables::new()), direct].concat();
        for _ in 0..LEVELS {
            let mut moves = Vec::new();
            for node in graph.next_to_expand() {
                moves.extend(changes.iter().map(|change| (Some(node), change.clone())));
            }
            graph.follow(runner, moves, &looks)?;
        }
        // The guilty stay in the search, so that it reaches the states near the wanted one, and leave the routes here.
        graph.edges.retain(|(callable, edge)| !avoided.contains(callable) || graph.own.contains(&edge.step));
        Ok(graph)
    }

    /// Asks the reference where each step leads from its state.
    fn follow(&mut self, runner: &Runner<'_>, moves: Vec<(Option<usize>, Step)>, looks: &[Step]) -> Result<()> {
        let mut scripts = Vec::new();
        for (from, step) in &moves {
            let before = from.map_or(&[][..], |node| &self.nodes[node].script);
            scripts.push([before, std::slice::from_ref(step)].concat());
        }
        let cases = runner.answer(scripts.iter().map(|script| Plan::of([script, looks].concat())))?;
        for (((from, step), script), case) in moves.into_iter().zip(scripts).zip(cases) {
            if case.expected.len() < script.len() + looks.len()
                || matches!(case.expected[script.len() - 1].outcome, Outcome::Threw(_))
            {
                continue;
            }
            let fingerprint = fingerprint(&case.expected[script.len()..]);
            let to = *self.places.entry(fingerprint.clone()).or_insert(self.nodes.len());
            if to == self.nodes.len() {
                self.nodes.push(Node { fingerprint, script, is_expanded: false });
            }
            if from != Some(to) {
                self.edges.push((step.callable(runner.api()), Edge { from, step, to }));
            }
        }
        Ok(())
    }

    fn next_to_expand(&mut self) -> Vec<usize> {
        let mut waiting: Vec<usize> = (0..self.nodes.len()).filter(|&node| !self.nodes[node].is_expanded).collect();
        waiting.sort_by_cached_key(|&node| {
            let Node { fingerprint, script, .. } = &self.nodes[node];
            let differences = fingerprint.iter().zip(&self.wanted).filter(|(a, b)| a != b).count();
            let foreign = script.iter().flat_map(|step| &step.arguments);
            let foreign = foreign.filter(|&value| !self.own.iter().any(|step| step.arguments.contains(value))).count();
            (!self.own.starts_with(script), differences + foreign)
        });
        waiting.truncate(STATES_PER_LEVEL);
        for &node in &waiting {
            self.nodes[node].is_expanded = true;
        }
        waiting
    }

    /// Routes to the wanted state: one without each of `used` if there is one, and some that end in other callables.
    pub fn routes(&self, api: &Api, used: &Callables) -> Vec<Script> {
        let Some(&goal) = self.places.get(&self.wanted) else { return Vec::new() };
        let mut routes = Vec::new();
        let makers: Callables = self.edges.iter().filter(|(_, edge)| edge.from.is_none()).map(|(id, _)| *id).collect();
        routes.extend(self.shortest(goal, &used.difference(&makers).copied().collect()));
        for &callable in used {
            routes.extend(self.shortest(goal, &Callables::from([callable])));
        }
        let mut endings = Callables::new();
        for (callable, edge) in self.edges.iter().filter(|(_, edge)| edge.to == goal) {
            let before = edge.from.map_or(Some(Script::new()), |node| self.shortest(node, &Callables::new()));
            let Some(mut route) = before else { continue };
            route.push(edge.step.clone());
            if route != self.own && endings.len() < MOST_ENDINGS && endings.insert(*callable) {
                routes.push(route);
            }
        }
        let only_adds_to_own = |route: &Script| route.starts_with(&self.own) && !self.own.is_empty();
        routes.retain(|route| !only_adds_to_own(route) && api.operations[route[0].operation].stands_alone());
        distinct(routes).collect()
    }

    /// A route to the wanted state on which only `callables` follow the constructor.
    pub fn route_through(&self, callables: &Callables) -> Option<Script> {
        let changes = self.edges.iter().filter(|(id, edge)| edge.from.is_some() && !callables.contains(id));
        self.shortest(*self.places.get(&self.wanted)?, &changes.map(|(id, _)| *id).collect())
    }

    fn shortest(&self, goal: usize, avoided: &Callables) -> Option<Script> {
        let mut routes: HashMap<Option<usize>, Script> = HashMap::from([(None, Script::new())]);
        let mut waiting = VecDeque::from([None]);
        while let Some(from) = waiting.pop_front() {
            for (_, edge) in self.edges.iter().filter(|(id, edge)| edge.from == from && !avoided.contains(id)) {
                if !routes.contains_key(&Some(edge.to)) {
                    let route = [&routes[&from][..], std::slice::from_ref(&edge.step)].concat();
                    routes.insert(Some(edge.to), route);
                    waiting.push_back(Some(edge.to));
                }
            }
        }
        routes.remove(&Some(goal))
    }

    /// Whether the answers of `witnesses` on the wanted state leave `reader` only one answer. For a reader that is no
    /// observer, they must leave only one state.
    pub fn is_implied(&self, reader: CallableId, witnesses: &Callables) -> bool {
        let is_observer = self.lookers.contains(&reader);
        let agrees = |node: &Node, counts: &dyn Fn(CallableId) -> bool| {
            let answers = self.lookers.iter().zip(node.fingerprint.iter().zip(&self.wanted));
            answers.filter(|(looker, _)| counts(**looker)).all(|(_, (own, wanted))| own == wanted)
        };
        let mut alike = self.nodes.iter().filter(|node| agrees(node, &|id| id != reader && witnesses.contains(&id)));
        alike.all(|node| agrees(node, &|id| !is_observer || id == reader))
    }

    /// The callables that change what `observer` says.
    pub fn changers_of(&self, observer: CallableId) -> Callables {
        let mut changers = Callables::new();
        for (callable, edge) in &self.edges {
            let Some(from) = edge.from else { continue };
            let pairs = self.nodes[from].fingerprint.iter().zip(&self.nodes[edge.to].fingerprint);
            if self.lookers.iter().zip(pairs).any(|(looker, (old, new))| *looker == observer && old != new) {
                changers.insert(*callable);
            }
        }
        changers
    }
}

/// The steps with a number of the wanted state in the place of one of theirs. One deposit of 15 does for 7 and 8.
fn with_answers(api: &Api, steps: &[Step], answers: &[Observation]) -> Script {
    let numbers = answers.iter().filter_map(|seen| seen.outcome.value()).filter(|value| value.number().is_some());
    let mut varied = BTreeSet::new();
    for number in numbers {
        for step in steps.iter().filter(|step| !api.operations[step.operation].takes_objects()) {
            for (place, parameter) in api.operations[step.operation].parameters.iter().enumerate() {
                if parameter.is_made && discriminant(&step.arguments[place]) == discriminant(number) {
                    let mut other = step.clone();
                    other.arguments[place] = number.clone();
                    varied.insert(other);
                }
            }
        }
    }
    varied.into_iter().take(MOST_WITH_ANSWERS).collect()
}
