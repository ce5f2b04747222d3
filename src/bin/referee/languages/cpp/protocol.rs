//! What is sent to the driver and what it sends back. The other side is `runtime/referee_runtime.cpp`.
//!
//! The request is 32-bit words. Its header has the limits, the time that stalls may take, the flags, the number of cases
//! and the offset of their table. Then come the arguments' values, each case as a count and its calls, and the table
//! with each case's offset. An argument is the offset of its value, and a value is a tag and what follows it: null
//! (`z`), an integer (`i`), a real (`r`), a text (`s`), a list (`l`) or one of the script's objects (`o`).
//!
//! The log is tagged records. A call has an optional answer, the new value of each argument that may change (`a`),
//! optional printed text (`p`), the name (`w`) and the text of each file that is not as it was given, the leaked blocks
//! (`L`), the marks that it passed (`m`) and `;`. Or else it has a fault (`F`) or a refusal (`x`). A `.` ends each
//! case, and `S` marks a fault before `main`.
//!
//! An answer has the tags of a value, and also an unsigned integer (`n`), a bool (`b`), a char (`c`), an enumerator
//! (`e`) and something unknown (`?`). In its place may stand an exception (`t`), or `u` for memory that was never set.
//! A number takes eight bytes, or one if the top bit of its tag is set.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::budget::solution_call_time;
use super::faults;
use super::toolchain::diagnostics;
use crate::languages::cpp::assignment::{ClassAssignment, Reference};
use crate::model::{CallableId, Fault, ObjectType, Real, RunOptions, Slot, Value};

const HEADER_WORDS: usize = 14;
const NO_MEMBER: u32 = 4095;
const SMALL_NUMBER: u8 = 0x80;
/// A damaged log could nest values without end.
const DEEPEST_VALUE: usize = 2100;

#[derive(Clone, Copy, Default)]
pub struct Call<'a> {
    /// The probe's number in the driver.
    pub probe: usize,
    /// There is none when none of the student's functions is called.
    pub member: Option<CallableId>,
    pub receiver: Option<Slot>,
    pub result: Option<(Slot, ObjectType)>,
    pub is_zeroed: bool,
    pub arguments: &'a [Value],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Answer {
    #[default]
    Nothing,
    Value(Value),
    /// It is of a type that the driver cannot show.
    Unknown,
    /// The memory still holds the pattern that it was filled with.
    Unset,
    Threw(String),
    Failed(Fault),
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub answer: Answer,
    pub outputs: Vec<(usize, Value)>,
    pub printed: Vec<u8>,
    /// Each file that is new, or not as it was given, whichever call of the script wrote it.
    pub changed_files: BTreeMap<String, Vec<u8>>,
    pub leaked: u32,
    /// Each is a mark's number, and in its lowest byte how often that was passed.
    pub marks: Vec<u32>,
}

pub struct Log<Case> {
    /// The cases that the run never got to are missing.
    pub cases: Vec<Case>,
    /// Whatever ended a case, or the program.
    pub faults: Vec<Fault>,
    /// What stopped the program before any call could be made.
    pub at_start: Option<Fault>,
}

fn encode(value: &Value, words: &mut Vec<u32>) {
    let mut number = |tag: u8, number: u64| words.extend([tag.into(), number as u32, (number >> 32) as u32]);
    match value {
        Value::Null => number(b'z', 0),
        Value::Int(integer) => number(b'i', *integer as u64),
        Value::Bool(flag) => number(b'i', (*flag).into()),
        Value::Char(byte) => number(b'i', (*byte).into()),
        Value::Enumerator(index) => number(b'i', *index as u64),
        Value::Real(real) => number(b'r', real.0),
        Value::Object(slot) => number(b'o', slot.index() as u64),
        Value::Text(bytes) => {
            number(b's', bytes.len() as u64);
            let padded = [bytes, &[0; 4][..]].concat();
            words.extend(padded.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
        }
        Value::List(items) | Value::Tagged(_, items) => {
            number(b'l', items.len() as u64);
            for item in items.iter() {
                encode(item, words);
            }
        }
    }
}

/// The cases of one run. Each is encoded as it is added, since a suite has far too many calls to keep them all.
#[derive(Default)]
pub struct Request<'a> {
    /// Where each case starts among the calls.
    starts: Vec<u32>,
    calls: Vec<u32>,
    values: Vec<u32>,
    /// Where each value starts among the values.
    places: HashMap<&'a Value, u32>,
}

impl<'a> Request<'a> {
    pub fn add_case(&mut self, calls: &[Call<'a>]) {
        self.starts.push(self.calls.len() as u32);
        self.calls.push(calls.len() as u32);
        for call in calls {
            self.calls.extend(call.words());
            for value in call.arguments {
                let place = self.places.entry(value).or_insert_with(|| {
                    let place = (HEADER_WORDS + self.values.len()) as u32;
                    encode(value, &mut self.values);
                    place
                });
                self.calls.push(*place);
            }
        }
    }

    pub fn bytes(
        &self,
        assignment: &ClassAssignment,
        call_time: Duration,
        budget: Duration,
        options: &RunOptions,
    ) -> Vec<u8> {
        let limits = &assignment.run_limits;
        let calls_start = HEADER_WORDS + self.values.len();
        let header: [u64; HEADER_WORDS] = [
            call_time.as_millis() as u64,
            call_time.min(solution_call_time(assignment)).as_millis() as u64,
            limits.wall_seconds * 1000,
            limits.memory_mb,
            limits.output_kb,
            limits.disk_mb,
            limits.processes,
            budget.as_millis() as u64,
            options.is_isolated.into(),
            options.is_persistent.into(),
            (assignment.reference == Reference::Solution).into(),
            assignment.checks_files.into(),
            self.starts.len() as u64,
            (calls_start + self.calls.len()) as u64,
        ];
        let header = header.map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        let starts: Vec<u32> = self.starts.iter().map(|start| calls_start as u32 + start).collect();
        let words = [&header[..], &self.values, &self.calls, &starts].concat();
        words.into_iter().map(u32::to_ne_bytes).collect::<Vec<_>>().into_flattened()
    }
}

impl Call<'_> {
    /// The two words of the runtime's `Call`.
    fn words(&self) -> [u32; 2] {
        let member = self.member.map_or(NO_MEMBER, |member| (member.index() as u32).min(NO_MEMBER - 1));
        let receiver = self.receiver.map_or(0, |slot| slot.index() as u8);
        let (result, r#type) = self.result.map_or((0, 0), |(slot, r#type)| (slot.index() as u8, r#type.index() as u8));
        let flags = u8::from(self.result.is_some()) << 6 | u8::from(self.is_zeroed) << 7;
        let count_and_flags = self.arguments.len() as u8 | flags;
        [self.probe as u32 | member << 20, u32::from_ne_bytes([receiver, result, r#type, count_and_flags])]
    }
}

/// The part of a log that is still to be read. Each method gives nothing where the log stops making sense.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn tag(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn text(&mut self) -> Option<Vec<u8>> {
        let length = u32::from_ne_bytes(*self.0.split_off(..4)?.first_chunk()?);
        self.0.split_off(..length as usize).map(<[u8]>::to_vec)
    }

    fn number(&mut self, tag: u8) -> Option<u64> {
        if tag & SMALL_NUMBER != 0 {
            return Some(i64::from(self.tag()? as i8) as u64);
        }
        Some(u64::from_ne_bytes(*self.0.split_off(..8)?.first_chunk()?))
    }

    /// `is_known` is cleared if a part of the value cannot be shown.
    fn value(&mut self, tag: u8, depth: usize, is_known: &mut bool) -> Option<Value> {
        *is_known &= tag != b'?';
        Some(match tag & !SMALL_NUMBER {
            b'z' | b'?' => Value::Null,
            b's' => Value::Text(self.text()?),
            b'i' => Value::Int((self.number(tag)? as i64).into()),
            b'n' => Value::Int(self.number(tag)?.into()),
            b'b' => Value::Bool(self.number(tag)? != 0),
            b'c' => Value::Char(self.number(tag)? as u8),
            b'r' => Value::Real(Real(self.number(tag)?)),
            b'e' => Value::Enumerator(self.number(tag)? as usize),
            b'o' => Value::Object(Slot::new(usize::from(self.number(tag)? as u8))),
            b'l' => {
                let mut items = Vec::new();
                for _ in 0..self.number(tag)? {
                    let tag = self.tag()?;
                    items.push(self.value(tag, depth.checked_sub(1)?, is_known)?);
                }
                Value::List(items)
            }
            _ => return None,
        })
    }

    /// The replies of one case. A fault before `main` goes to `at_start`.
    fn case(&mut self, at_start: &mut Option<Fault>) -> Option<Vec<Reply>> {
        let mut replies = Vec::new();
        let mut reply = Reply::default();
        loop {
            let mut is_known = true;
            match self.tag()? {
                b'.' => return Some(replies),
                b';' => replies.push(std::mem::take(&mut reply)),
                b'x' => {}
                b'S' if self.tag()? == b'F' => *at_start = Some(faults::parse(&self.text()?)),
                b'F' => {
                    replies.push(Reply { answer: Answer::Failed(faults::parse(&self.text()?)), ..Reply::default() })
                }
                b'u' => reply.answer = Answer::Unset,
                b't' => reply.answer = Answer::Threw(diagnostics::readable(&String::from_utf8_lossy(&self.text()?))),
                b'p' => reply.printed = self.text()?,
                b'w' => {
                    let name = String::from_utf8_lossy(&self.text()?).into_owned();
                    // A file that is too long has a fault in place of its text.
                    if self.0.first() == Some(&b's') {
                        self.tag();
                        reply.changed_files.insert(name, self.text()?);
                    }
                }
                tag if tag & !SMALL_NUMBER == b'L' => reply.leaked = self.number(tag)? as u32,
                tag if tag & !SMALL_NUMBER == b'm' => reply.marks.push(self.number(tag)? as u32),
                tag if tag & !SMALL_NUMBER == b'a' => {
                    let place = self.number(tag)? as usize;
                    let tag = self.tag()?;
                    reply.outputs.push((place, self.value(tag, DEEPEST_VALUE, &mut is_known)?));
                }
                tag => {
                    let value = self.value(tag, DEEPEST_VALUE, &mut is_known)?;
                    reply.answer = if is_known { Answer::Value(value) } else { Answer::Unknown };
                }
            }
        }
    }
}

impl<Case> Log<Case> {
    /// Takes as much of the log as makes sense. A student's stray pointer can have written anything to it.
    /// `convert` gets each case's number and its replies, which are fewer than its calls if it was cut short.
    pub fn read(bytes: &[u8], convert: &dyn Fn(usize, Vec<Reply>) -> Option<Case>) -> Self {
        let mut reader = Reader(bytes);
        let mut log = Self { cases: Vec::new(), faults: Vec::new(), at_start: None };
        while let Some(replies) = reader.case(&mut log.at_start) {
            if let Some(Reply { answer: Answer::Failed(fault), .. }) = replies.last() {
                log.faults.push(fault.clone());
            }
            let Some(case) = convert(log.cases.len(), replies) else { break };
            log.cases.push(case);
        }
        log.faults.extend(log.at_start.clone());
        log
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(bytes: &[u8]) -> Log<Vec<Reply>> {
        Log::read(bytes, &|_, replies| Some(replies))
    }

    #[test]
    fn a_call_has_its_answer_its_outputs_and_its_text() {
        let log = read(b"\xec\x02\xe9\xffz\xe1\x01\xe2\x01p\x02\0\0\0hi;.F\x05\0\0\0exit .\xe9");
        let reply = &log.cases[0][0];
        assert_eq!(reply.answer, Answer::Value(Value::List(vec![Value::Int(-1), Value::Null])));
        assert_eq!((&reply.outputs[..], &reply.printed[..]), (&[(1, Value::Bool(true))][..], &b"hi"[..]));
        assert_eq!((log.cases.len(), log.faults), (2, vec![Fault::Exited]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_log_gives_more_cases_than_it_ends(bytes in prop::collection::vec(prop::sample::select(b".;xSFutpLalsiz\xec\xef\x00\x01\xff".to_vec()), 0..60)) {
            prop_assert!(read(&bytes).cases.len() <= bytes.iter().filter(|&&byte| byte == b'.').count());
        }
    }
}
