//! A list that lives in memory, with faults that can be switched on. It needs no compiler and no process.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Member {
    New,
    Append,
    Prepend,
    Insert,
    RemoveAt,
    RemoveAll,
    Clear,
    Get,
    Find,
    Last,
    Size,
    /// It changes nothing that any member shows.
    Reserve,
}

use Member::*;

pub const MEMBERS: [Member; 12] =
    [New, Append, Prepend, Insert, RemoveAt, RemoveAll, Clear, Get, Find, Last, Size, Reserve];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bug {
    NewLeavesCountUnset,
    AppendForgetsCount,
    AppendCrashesOnZero,
    PrependForgetsCount,
    PrependForgetsLast,
    InsertGoesOneTooFar,
    InsertRefusesTheEnd,
    InsertCrashesBelowZero,
    RemoveAtForgetsLast,
    RemoveAtForgetsCount,
    RemoveAllReturnsOne,
    RemoveAllSkipsNeighbours,
    ClearForgetsCount,
    GetIsOffByOne,
    FindTakesTheLastMatch,
    FindSkipsTheFirst,
    SizeStopsAtThree,
}

use Bug::*;

pub const BUGS: [(Bug, Member); 17] = [
    (NewLeavesCountUnset, New),
    (AppendForgetsCount, Append),
    (AppendCrashesOnZero, Append),
    (PrependForgetsCount, Prepend),
    (PrependForgetsLast, Prepend),
    (InsertGoesOneTooFar, Insert),
    (InsertRefusesTheEnd, Insert),
    (InsertCrashesBelowZero, Insert),
    (RemoveAtForgetsLast, RemoveAt),
    (RemoveAtForgetsCount, RemoveAt),
    (RemoveAllReturnsOne, RemoveAll),
    (RemoveAllSkipsNeighbours, RemoveAll),
    (ClearForgetsCount, Clear),
    (GetIsOffByOne, Get),
    (FindTakesTheLastMatch, Find),
    (FindSkipsTheFirst, Find),
    (SizeStopsAtThree, Size),
];

impl Member {
    pub fn id(self) -> CallableId {
        CallableId::new(self as usize)
    }
}

/// The list's operations, without those of the members that are `left_out`.
pub fn api(left_out: &[Member]) -> Api {
    let list = ObjectType::new(0);
    let numbers = Parameter::new("number", Domain::Values([1, 2, 3, 0, 4, -1, 5].map(Value::Int).into()));
    let mut api = Api { fields_of: [Vec::new()].into_iter().collect(), seed: 1, longest_run: 12, ..Api::default() };
    for member in MEMBERS {
        api.callables.push(Callable { points: 5.0, ..Callable::default() });
        let count = match member {
            Insert => 2,
            Append | Prepend | RemoveAt | RemoveAll | Get | Find | Reserve => 1,
            New | Clear | Last | Size => 0,
        };
        let (receiver, action) = if member == New { (None, Action::Create(list)) } else { (Some(list), Action::Call) };
        if !left_out.contains(&member) {
            let parameters = vec![numbers.clone(); count];
            api.operations.push(Operation { callable: member.id(), receiver, parameters, action });
        }
    }
    api
}

#[derive(Clone, Default)]
struct List {
    items: Vec<i128>,
    count: i128,
    last: Option<i128>,
}

pub struct Work {
    members: Vec<Member>,
    bugs: BTreeSet<Bug>,
    sources: Option<AllSourceFacts>,
}

impl Work {
    pub fn new(api: &Api, bugs: &[Bug]) -> Self {
        let members = api.operations.iter().map(|operation| MEMBERS[operation.callable.index()]).collect();
        let mut work = Self { members, bugs: bugs.iter().copied().collect(), sources: None };
        work.sources = Some(MEMBERS.into_iter().map(|member| work.source(member)).collect());
        work
    }

    pub fn without_sources(self) -> Self {
        Self { sources: None, ..self }
    }

    fn has(&self, bug: Bug) -> bool {
        self.bugs.contains(&bug)
    }

    fn source(&self, member: Member) -> SourceFacts {
        let fields: &[&str] = match member {
            Get => &["items", "count"],
            Find => &["items"],
            Last => &["last"],
            Size => &["count"],
            Reserve => &[],
            _ => &["items", "count", "last"],
        };
        SourceFacts {
            calls: if member == RemoveAll { [RemoveAt.id()].into() } else { Callables::new() },
            fields: fields.iter().map(|&field| field.to_owned()).collect(),
            body: if member == Size && !self.has(SizeStopsAtThree) { Body::PlainGetter } else { Body::Logic },
            ..SourceFacts::default()
        }
    }

    fn remove_at(&self, list: &mut List, position: i128) -> bool {
        if !(0..list.count.min(list.items.len() as i128)).contains(&position) {
            return false;
        }
        list.items.remove(position as usize);
        list.count -= i128::from(!self.has(RemoveAtForgetsCount));
        if !self.has(RemoveAtForgetsLast) {
            list.last = list.items.last().copied();
        }
        true
    }

    fn insert(&self, list: &mut List, position: i128, value: i128) -> bool {
        if !(0..=list.count - i128::from(self.has(InsertRefusesTheEnd))).contains(&position) {
            return false;
        }
        let position = position as usize + usize::from(self.has(InsertGoesOneTooFar));
        list.items.insert(position.min(list.items.len()), value);
        list.count += 1;
        list.last = list.items.last().copied();
        true
    }

    fn call(&self, member: Member, list: &mut List, first: i128, second: i128) -> Outcome {
        let number = |number: i128| Outcome::Returned(Value::Int(number));
        let out_of_range = Outcome::Threw("out_of_range".to_owned());
        match member {
            New | Reserve => {}
            Append if first == 0 && self.has(AppendCrashesOnZero) => return Outcome::Failed(Fault::DividedByZero),
            Append => {
                list.items.push(first);
                list.count += i128::from(!self.has(AppendForgetsCount));
                list.last = Some(first);
            }
            Prepend => {
                list.items.insert(0, first);
                list.count += i128::from(!self.has(PrependForgetsCount));
                if list.items.len() == 1 && !self.has(PrependForgetsLast) {
                    list.last = Some(first);
                }
            }
            Insert if first < 0 && self.has(InsertCrashesBelowZero) => {
                return Outcome::Failed(Fault::Memory(MemoryError::BadAddress));
            }
            Insert => return Outcome::Returned(Value::Bool(self.insert(list, first, second))),
            RemoveAt => return Outcome::Returned(Value::Bool(self.remove_at(list, first))),
            RemoveAll => {
                let mut places: Vec<usize> =
                    (0..list.items.len()).rev().filter(|&at| list.items[at] == first).collect();
                if self.has(RemoveAllSkipsNeighbours) {
                    places.dedup_by(|next, kept| *next + 1 == *kept);
                }
                let removed = places.into_iter().filter(|&at| self.remove_at(list, at as i128)).count() as i128;
                return number(if self.has(RemoveAllReturnsOne) { 1 } else { removed });
            }
            Clear => {
                *list = List { count: if self.has(ClearForgetsCount) { list.count } else { 0 }, ..List::default() }
            }
            Get if !(0..list.count).contains(&first) => return out_of_range,
            Get => {
                let item = list.items.get(first as usize + usize::from(self.has(GetIsOffByOne)));
                return item.map_or(Outcome::Failed(Fault::Memory(MemoryError::BadAddress)), |&item| number(item));
            }
            Find => {
                let start = usize::from(self.has(FindSkipsTheFirst));
                let mut matches = (start..list.items.len()).filter(|&at| list.items[at] == first);
                let found = if self.has(FindTakesTheLastMatch) { matches.next_back() } else { matches.next() };
                return number(found.map_or(-1, |at| at as i128));
            }
            Last => return list.last.map_or(out_of_range, number),
            Size => return number(if self.has(SizeStopsAtThree) { list.count.min(3) } else { list.count }),
        }
        Outcome::Done
    }

    fn trace(&self, script: &[Step], options: &RunOptions) -> Trace {
        let mut lists = std::collections::BTreeMap::new();
        let mut trace = Trace::new();
        for step in script {
            let is_unset = self.has(NewLeavesCountUnset) && !options.zeroed.contains(&New.id());
            let fresh = List { count: if is_unset { -91 } else { 0 }, ..List::default() };
            let list = lists.entry(step.result.or(step.receiver)).or_insert(fresh);
            let argument = |place| if let Some(Value::Int(number)) = step.arguments.get(place) { *number } else { 0 };
            let outcome = self.call(self.members[step.operation.index()], list, argument(0), argument(1));
            let has_failed = matches!(outcome, Outcome::Failed(_));
            trace.push(Observation::of(outcome));
            if has_failed {
                break;
            }
        }
        trace
    }
}

impl Subject for Work {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        Ok(Run { traces: scripts.iter().map(|script| self.trace(script, options)).collect(), stopped_by: None })
    }

    fn source_facts(&self) -> Option<&AllSourceFacts> {
        self.sources.as_ref()
    }
}
