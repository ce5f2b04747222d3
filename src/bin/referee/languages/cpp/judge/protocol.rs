//! What is sent to the driver and what it sends back. The other side is `runtime/referee_runtime.cpp`.
//!
//! The request is 32-bit words: the limits, the time that stalls may take, the flags, the number of cases, each case's
//! offset, the arguments' values, then each case as a count and its calls. An argument is an object's slot, or the
//! offset of its value. The log is tagged records: for each call an optional answer, optional printed text (`p`) and
//! `;`, or else a fault (`F`) or a refusal (`x`); a `.` ends each case. `S` marks a fault before `main`.
//!
//! An answer is an integer (`i`), an unsigned one (`n`), a bool, a char, a real, a string, an enumerator (`b`, `c`,
//! `r`, `s`, `e`), a list or an object followed by its parts (`l`, `o`), an exception (`t`), or `u` for unset.
//! A number takes eight bytes, or one if the top bit of its tag is set.

use std::collections::HashMap;
use std::time::Duration;
use std::{iter, mem};

use super::fault::Fault;
use super::script::{Passed, Slot, Step};
use crate::assignment::{CallableId, ClassAssignment, ClassId, Real, Reference, Value};
use crate::languages::cpp::toolchain::diagnostics;

const NO_MEMBER: u32 = 4095;
const SMALL_NUMBER: u8 = 0x80;

pub struct Call<'a> {
    /// The probe's number in the driver.
    pub operation: usize,
    /// Absent when none of the student's functions is called.
    pub member: Option<CallableId>,
    pub slot: Slot,
    pub class: ClassId,
    pub arguments: &'a [Passed],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Answer {
    #[default]
    Nothing,
    Value(Value),
    /// The memory still holds the pattern that it was filled with.
    Unset,
}

#[derive(Clone, Debug)]
pub enum Reply {
    Done { answer: Answer, printed: Vec<u8> },
    Failed(Fault),
}

/// Most calls print nothing, and `==` on empty vectors is slow: `memcmp` stalls on their dangling pointers.
pub fn is_same_text(one: &[u8], other: &[u8]) -> bool {
    one.iter().eq(other)
}

impl PartialEq for Reply {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Done { answer, printed }, Self::Done { answer: second, printed: text }) => {
                answer == second && is_same_text(printed, text)
            }
            (Self::Failed(fault), Self::Failed(second)) => fault == second,
            _ => false,
        }
    }
}

impl<'a> Call<'a> {
    pub fn of(step: &'a Step, operation: usize) -> Self {
        Self { operation, member: Some(step.member), slot: step.slot, class: step.class, arguments: &step.arguments }
    }
}

#[derive(Clone, Copy)]
pub struct Manner {
    /// Each case gets a process of its own.
    pub is_isolated: bool,
    /// A member is called again however often it has crashed.
    pub is_forgiving: bool,
}

fn encode(value: &Value, words: &mut Vec<u32>) {
    let mut number = |number: u64| words.extend([number as u32, (number >> 32) as u32]);
    match value {
        Value::Int(integer) => number(*integer as u64),
        Value::Bool(flag) => number((*flag).into()),
        Value::Char(byte) => number((*byte).into()),
        Value::Real(bits) => number(bits.0),
        Value::Enumerator(index, _) => number(*index as u64),
        Value::Text(bytes) => {
            words.extend([bytes, &[0; 4][..]].concat().as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)))
        }
        Value::List(items) => {
            number(items.len() as u64);
            items.iter().for_each(|item| encode(item, words));
        }
        Value::Object(_) | Value::Thrown(_) => {}
    }
}

/// The place of the budget in a request, after the limits.
const BUDGET_WORD: usize = 6;

pub fn request(assignment: &ClassAssignment, cases: &[Vec<Call<'_>>], budget: Duration, manner: Manner) -> Vec<u8> {
    let limits = &assignment.run_limits;
    let header: [u64; BUDGET_WORD + 1] = [
        limits.cpu_seconds * 1000,
        limits.wall_seconds * 1000,
        limits.memory_mb,
        limits.output_kb,
        limits.disk_mb,
        limits.processes,
        budget.as_millis() as u64,
    ];
    let mut words: Vec<u32> = header.map(|limit| u32::try_from(limit).unwrap_or(u32::MAX)).into();
    let expects_exceptions = assignment.reference == Reference::Solution;
    words.extend([manner.is_isolated, manner.is_forgiving, expects_exceptions].map(u32::from));
    words.push(cases.len() as u32);
    let offsets = words.len();
    words.resize(offsets + cases.len(), 0);
    let mut places: HashMap<&Value, u32> = HashMap::new();
    for passed in cases.iter().flatten().flat_map(|call| call.arguments) {
        if let Passed::Value(value) = passed {
            places.entry(value).or_insert_with(|| {
                let offset = words.len() as u32;
                encode(value, &mut words);
                offset
            });
        }
    }
    for (index, case) in cases.iter().enumerate() {
        words[offsets + index] = words.len() as u32;
        words.push(case.len() as u32);
        for call in case {
            let member = call.member.map_or(NO_MEMBER, |member| u32::from(member.raw()).min(NO_MEMBER - 1));
            words.push(call.operation as u32 | member << 20);
            words.push(call.slot as u32 | u32::from(call.class.raw()) << 8 | (call.arguments.len() as u32) << 20);
            words.extend(call.arguments.iter().map(|passed| match passed {
                Passed::Object(slot) => *slot as u32,
                Passed::Value(value) => places[value],
            }));
        }
    }
    words.into_iter().flat_map(u32::to_ne_bytes).collect()
}

/// The same request, with another budget.
pub fn with_budget(mut request: Vec<u8>, budget: Duration) -> Vec<u8> {
    request[4 * BUDGET_WORD..][..4]
        .copy_from_slice(&u32::try_from(budget.as_millis()).unwrap_or(u32::MAX).to_ne_bytes());
    request
}

/// A log is large, so a case's replies are read from it only while they are needed.
pub struct Log<'a> {
    assignment: &'a ClassAssignment,
    bytes: Vec<u8>,
    /// Where each whole case begins.
    starts: Vec<usize>,
    /// Those of every call.
    pub faults: Vec<Fault>,
    /// What stopped the program before any call could be made.
    pub at_start: Option<Fault>,
}

fn word(bytes: &mut &[u8]) -> Option<u32> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_ne_bytes(*word))
}

fn text(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let length = word(bytes)? as usize;
    bytes.split_off(..length).map(<[u8]>::to_vec)
}

/// A list or an object holds only scalars and lists of them, so `depth` bounds what a damaged log can nest.
fn value(assignment: &ClassAssignment, tag: u8, bytes: &mut &[u8], depth: usize) -> Option<Value> {
    if matches!(tag, b's' | b't') {
        let text = text(bytes)?;
        return Some(if tag == b's' {
            Value::Text(text)
        } else {
            Value::Thrown(diagnostics::readable(&String::from_utf8_lossy(&text)))
        });
    }
    let number = match tag & SMALL_NUMBER {
        0 => u64::from_ne_bytes(*bytes.split_off(..8)?.first_chunk()?),
        _ => i64::from(*bytes.split_off_first()? as i8) as u64,
    };
    let mut part = || value(assignment, *bytes.split_off_first()?, bytes, depth.checked_sub(1)?);
    Some(match tag & !SMALL_NUMBER {
        b'i' => Value::Int((number as i64).into()),
        b'n' => Value::Int(number.into()),
        b'b' => Value::Bool(number != 0),
        b'c' => Value::Char(number as u8),
        b'r' => Value::Real(Real(number)),
        b'e' => assignment.enums.get((number >> 32) as usize)?.value(number as u32 as usize),
        b'l' => Value::List((0..number).map(|_| part()).collect::<Option<_>>()?),
        b'o' if (number as usize) < assignment.classes.len() => Value::Object(
            assignment
                .observers_of(ClassId::new(number as usize))
                .map(|id| Some((assignment.members[id].name.clone(), part()?)))
                .collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}

enum Entry {
    Reply(Reply),
    /// A fault before `main`.
    AtStart(Fault),
    EndOfCase,
}

#[inline]
fn entry(assignment: &ClassAssignment, bytes: &mut &[u8]) -> Option<Entry> {
    let (mut answer, mut printed, mut is_at_start) = (Answer::Nothing, Vec::new(), false);
    loop {
        match bytes.split_off_first()? {
            b'u' => answer = Answer::Unset,
            b'p' => printed = text(bytes)?,
            b';' => return Some(Entry::Reply(Reply::Done { answer, printed })),
            b'S' => is_at_start = true,
            b'F' if is_at_start => return Some(Entry::AtStart(Fault::parse(&text(bytes)?))),
            b'F' => return Some(Entry::Reply(Reply::Failed(Fault::parse(&text(bytes)?)))),
            b'x' => {}
            b'.' => return Some(Entry::EndOfCase),
            &tag => answer = Answer::Value(value(assignment, tag, bytes, 2)?),
        }
    }
}

impl<'a> Log<'a> {
    /// Takes as much of the log as makes sense. A student's stray pointer can have written anything to it.
    pub fn new(assignment: &'a ClassAssignment, bytes: Vec<u8>) -> Self {
        let (mut starts, mut faults, mut at_start) = (Vec::new(), Vec::new(), None);
        let (mut rest, mut start, mut in_case) = (&bytes[..], 0, Vec::new());
        while let Some(entry) = entry(assignment, &mut rest) {
            match entry {
                Entry::Reply(Reply::Done { .. }) => {}
                Entry::Reply(Reply::Failed(fault)) => in_case.push(fault),
                Entry::AtStart(fault) => at_start = Some(fault),
                Entry::EndOfCase => {
                    starts.push(mem::replace(&mut start, bytes.len() - rest.len()));
                    faults.append(&mut in_case);
                }
            }
        }
        Self { assignment, bytes, starts, faults, at_start }
    }

    /// A case has fewer replies than calls if it was cut short, and none if the run never got to it.
    pub fn replies(&self, index: usize) -> impl Iterator<Item = Reply> {
        let mut rest = self.starts.get(index).map_or(&[][..], |&start| &self.bytes[start..]);
        let next = move || loop {
            match entry(self.assignment, &mut rest)? {
                Entry::Reply(reply) => return Some(reply),
                Entry::AtStart(_) => {}
                Entry::EndOfCase => return None,
            }
        };
        iter::from_fn(next).fuse()
    }
}
