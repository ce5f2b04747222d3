//! What is sent to the driver and what it sends back. The other side is `runtime/referee_runtime.cpp`.
//!
//! The request is 32-bit words: the limits, the time that stalls may take, the number of cases, each case's offset, then each case as
//! a count and its calls. A string argument is the offset of its bytes. The log is tagged records:
//! for each call an optional answer (`i`, `b`, `s`, or `u` for unset), optional printed text (`p`) and
//! `;`, or else a fault (`F`) or a refusal (`x`); a `.` ends each case. `S` marks a fault before `main`.

use std::collections::HashMap;
use std::time::Duration;

use pieces::calls::Value;

use super::fault::Fault;
use super::script::{Passed, Slot};
use crate::assignment::{ClassId, MemberId};
use crate::sandbox::Limits;

const NO_MEMBER: u32 = 4095;

pub struct Call<'a> {
    /// The probe's place in the driver's table.
    pub operation: usize,
    /// Absent when none of the student's functions is called.
    pub member: Option<MemberId>,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Done { answer: Answer, printed: Vec<u8> },
    Failed(Fault),
}

/// `isolated` gives each case a process of its own.
pub fn request(cases: &[Vec<Call<'_>>], limits: &Limits, budget: Duration, isolated: bool) -> Vec<u8> {
    let header = [
        limits.cpu_seconds * 1000,
        limits.wall_seconds * 1000,
        limits.memory_mb,
        limits.output_kb,
        limits.disk_mb,
        limits.processes,
        budget.as_millis() as u64,
    ];
    let mut words: Vec<u32> = header.map(|limit| u32::try_from(limit).unwrap_or(u32::MAX)).into();
    words.extend([u32::from(isolated), cases.len() as u32]);
    let offsets = words.len();
    words.resize(offsets + cases.len(), 0);
    let mut texts: HashMap<&[u8], u32> = HashMap::new();
    for passed in cases.iter().flatten().flat_map(|call| call.arguments) {
        if let Passed::Value(Value::Text(bytes)) = passed {
            texts.entry(bytes).or_insert_with(|| {
                let (offset, padded) = (words.len() as u32, [bytes, &[0; 4][..]].concat());
                words.extend(padded.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
                offset
            });
        }
    }
    for (index, case) in cases.iter().enumerate() {
        words[offsets + index] = words.len() as u32;
        words.push(case.len() as u32);
        for call in case {
            let member = call.member.map_or(NO_MEMBER, |member| (member as u32).min(NO_MEMBER - 1));
            words.extend([
                call.operation as u32,
                member,
                call.slot as u32,
                call.class as u32,
                call.arguments.len() as u32,
            ]);
            words.extend(call.arguments.iter().map(|passed| match passed {
                Passed::Object(slot) => *slot as u32,
                Passed::Value(Value::Int(number)) => *number as u32,
                Passed::Value(Value::Text(bytes)) => texts[&bytes[..]],
                Passed::Value(other) => u32::from(*other == Value::Bool(true)),
            }));
        }
    }
    words.into_iter().flat_map(u32::to_ne_bytes).collect()
}

#[derive(Default)]
pub struct Log {
    /// A case has fewer replies than calls if it was cut short.
    pub cases: Vec<Vec<Reply>>,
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

/// Reads as much of the log as makes sense. A student's stray pointer can have written anything to it.
pub fn log(mut bytes: &[u8]) -> Log {
    let mut log = Log::default();
    let (mut replies, mut answer, mut printed, mut at_start) = (Vec::new(), Answer::Nothing, Vec::new(), false);
    let mut record = |bytes: &mut &[u8]| {
        match bytes.split_off_first()? {
            b'i' => answer = Answer::Value(Value::Int((word(bytes)? as i32).into())),
            b'b' => answer = Answer::Value(Value::Bool(word(bytes)? != 0)),
            b's' => answer = Answer::Value(Value::Text(text(bytes)?)),
            b'u' => answer = Answer::Unset,
            b'p' => printed = text(bytes)?,
            b';' => {
                replies.push(Reply::Done { answer: std::mem::take(&mut answer), printed: std::mem::take(&mut printed) })
            }
            b'S' => at_start = true,
            b'F' if at_start => log.at_start = Some(Fault::parse(&text(bytes)?)),
            b'F' => replies.push(Reply::Failed(Fault::parse(&text(bytes)?))),
            b'x' => {}
            b'.' => {
                (answer, printed) = Default::default();
                log.cases.push(std::mem::take(&mut replies));
            }
            _ => return None,
        }
        Some(())
    };
    while record(&mut bytes).is_some() {}
    log
}
