//! What a driver sends back. A student's code can have written anything to it, so nothing here trusts it.
//!
//! The log is records, which are tagged as values are. A call has any of these, and then `;`:
//!
//! - a value or an exception (`t`);
//! - the place (`a`) and the new value of an argument, printed text (`p`), its prompts (`q`), the leaked blocks (`L`),
//!   a code for something that it reached (`m`), and `T` if it returned a list whose rows are all one list;
//! - where files are watched, `W`, and then the contents (`w`) and the name of each file that is not as it was given.
//!
//! Or else it has a fault (`F`). A `.` ends each case, and `S` marks a fault before any call.
//! The items of `t` and `F` are the first few fields of [`Exception`].

use std::collections::BTreeMap;
use std::mem;

use super::faults;
use super::values::{Reader, SMALL_NUMBER};
use crate::model::{Fault, Observation, Outcome, Value};

/// A line of a file that was running.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    /// It is no statement of a module or of a class's body.
    pub is_in_function: bool,
}

/// An exception, or whatever else stopped the code.
#[derive(Clone, Debug, PartialEq)]
pub struct Exception {
    /// What it is where it cannot be an outcome.
    pub fault: Fault,
    /// Its class, and then the bases of that.
    pub classes: Vec<String>,
    pub text: String,
    /// The outermost comes first.
    pub frames: Vec<Frame>,
    /// A statement of the code raised it, and it is no error in working out what to raise.
    pub is_raised: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Answer {
    /// The call has no result, or the field that it reads was never set.
    #[default]
    Nothing,
    Value(Value),
    /// It is of a type that the driver cannot show.
    Unknown,
    Threw(Box<Exception>),
    /// The call ended its worker.
    Failed(Fault),
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub answer: Answer,
    pub outputs: Vec<(usize, Value)>,
    pub printed: Vec<u8>,
    pub prompts: Vec<u8>,
    /// Each file that holds something else than before the call.
    pub written: BTreeMap<String, Vec<u8>>,
    pub has_twin_rows: bool,
    pub leaked: u32,
    pub coverage: Vec<u32>,
}

pub struct Log<Case> {
    /// The cases that the run never got to are missing.
    pub cases: Vec<Case>,
    /// Whatever ended a case, or the program.
    pub faults: Vec<Fault>,
    /// What stopped the program before any call could be made, or ended the driver.
    pub stopped_by: Option<Exception>,
    pub has_driver_died: bool,
}

fn string(value: Option<&Value>) -> String {
    value.and_then(Value::characters).unwrap_or_default()
}

impl Exception {
    pub fn class(&self) -> &str {
        self.classes.first().map_or("", String::as_str)
    }

    /// For the solution. Its accidents lose their texts, so that those of one kind count together.
    pub fn solutions_outcome(&self, is_meant: bool) -> Outcome {
        match self.fault {
            Fault::Uncaught(_) | Fault::Assertion(_) if is_meant => Outcome::Threw(self.class().to_owned()),
            Fault::Uncaught(_) => Outcome::Failed(Fault::Uncaught(self.class().to_owned())),
            Fault::Assertion(_) => Outcome::Failed(Fault::Assertion(String::new())),
            _ => Outcome::Failed(self.fault.clone()),
        }
    }

    pub(super) fn of(fault: Fault) -> Self {
        Self { fault, classes: Vec::new(), text: String::new(), frames: Vec::new(), is_raised: false }
    }

    fn read(fields: &[Value]) -> Self {
        let items = |place: usize| fields.get(place).map_or(&[][..], Value::items).iter();
        let frame = |parts: &[Value]| Frame {
            file: string(parts.first()),
            line: parts.get(1).and_then(Value::number).unwrap_or(0.0) as usize,
            is_in_function: parts.get(2) == Some(&Value::Bool(true)),
        };
        Self {
            fault: faults::parse(&string(fields.first())),
            classes: items(1).filter_map(Value::characters).collect(),
            text: string(fields.get(2)),
            frames: items(3).map(Value::items).map(frame).collect(),
            is_raised: fields.get(4) == Some(&Value::Bool(true)),
        }
    }
}

impl Reply {
    pub(super) fn failed(fault: Fault) -> Self {
        Self { answer: Answer::Failed(fault), ..Self::default() }
    }

    /// All that was seen of the call, with the outcome that the language takes its answer for.
    pub fn observation(self, outcome: Outcome) -> Observation {
        let Self { outputs, printed, prompts, written, has_twin_rows, leaked, coverage: reached, answer } = self;
        let bases = if let Answer::Threw(it) = answer { it.classes.into_iter().skip(1).collect() } else { Vec::new() };
        Observation {
            outcome,
            bases,
            printed,
            prompts,
            outputs,
            written,
            has_twin_rows,
            leaked,
            reached,
            ..Default::default()
        }
    }
}

/// The replies of one case.
fn read_case(reader: &mut Reader<'_>, stopped_by: &mut Option<Exception>) -> Option<Vec<Reply>> {
    let mut replies = Vec::new();
    let mut reply = Reply::default();
    let (mut files_before, mut files) = (BTreeMap::new(), BTreeMap::new());
    loop {
        let tag = reader.tag()?;
        match tag & !SMALL_NUMBER {
            b'.' => return Some(replies),
            b';' => replies.push(mem::take(&mut reply)),
            b'S' => {
                let tag = reader.tag()?;
                *stopped_by = Some(Exception::read(&reader.items(tag, 0)?));
                return None;
            }
            b'F' => replies.push(Reply::failed(Exception::read(&reader.items(tag, 0)?).fault)),
            b't' => reply.answer = Answer::Threw(Box::new(Exception::read(&reader.items(tag, 0)?))),
            b'p' => reply.printed = reader.text(tag)?,
            b'q' => reply.prompts = reader.text(tag)?,
            b'L' => reply.leaked = reader.number(tag)? as u32,
            b'm' => reply.coverage.push(reader.number(tag)? as u32),
            b'T' => reply.has_twin_rows = true,
            b'W' => files_before = mem::take(&mut files),
            b'w' => {
                let (content, tag) = (reader.text(tag)?, reader.tag()?);
                let name = String::from_utf8_lossy(&reader.text(tag)?).into_owned();
                if files_before.get(&name) != Some(&content) {
                    reply.written.insert(name.clone(), content.clone());
                }
                files.insert(name, content);
            }
            b'a' => {
                let (place, tag) = (reader.number(tag)? as usize, reader.tag()?);
                reply.outputs.push((place, reader.value(tag, 0)?));
            }
            _ => {
                reader.has_met_unknown = false;
                let value = reader.value(tag, 0)?;
                reply.answer = if reader.has_met_unknown { Answer::Unknown } else { Answer::Value(value) };
            }
        }
    }
}

impl<Case> Log<Case> {
    /// Takes as much of the log as makes sense. `convert` gets each case's number and its replies, which are fewer than
    /// its calls if it was cut short.
    pub(super) fn read(bytes: &[u8], convert: &dyn Fn(usize, Vec<Reply>) -> Option<Case>) -> Self {
        let mut reader = Reader { rest: bytes, has_met_unknown: false };
        let mut log = Self { cases: Vec::new(), faults: Vec::new(), stopped_by: None, has_driver_died: false };
        while let Some(replies) = read_case(&mut reader, &mut log.stopped_by) {
            if let Some(Reply { answer: Answer::Failed(fault), .. }) = replies.last() {
                log.faults.push(fault.clone());
            }
            let Some(case) = convert(log.cases.len(), replies) else { break };
            log.cases.push(case);
        }
        log.faults.extend(log.stopped_by.iter().map(|it| it.fault.clone()));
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
        let log = read(b"\xec\x02\xe9\xffz\xe1\x01\xe2\x01\xf0\x02hi\0;.\xc6\x01\xf3\x04exit\0.\xe9");
        let reply = &log.cases[0][0];
        assert_eq!(reply.answer, Answer::Value(Value::List(vec![Value::Int(-1), Value::Null])));
        assert_eq!((&reply.outputs[..], &reply.printed[..]), (&[(1, Value::Bool(true))][..], &b"hi"[..]));
        assert_eq!((log.cases.len(), log.faults), (2, vec![Fault::Exited]));
    }

    #[test]
    fn a_file_is_written_by_each_call_that_changes_what_it_holds() {
        let holds: &[u8] = b"W\xf7\x01a\0\xf3\x01f\0;";
        let log = read(&[holds, b";", holds, b"W;", holds, b"."].concat());
        assert_eq!(log.cases[0].iter().map(|it| it.written.len()).collect::<Vec<_>>(), [1, 0, 0, 0, 1]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_log_gives_more_cases_than_it_ends(bytes in prop::collection::vec(prop::sample::select(b".;SWaliz\xc6\xc9\xf4\xf7\xf3\xfb\xec\xef\x00\x01\xff".to_vec()), 0..60)) {
            prop_assert!(read(&bytes).cases.len() <= bytes.iter().filter(|&&byte| byte & !SMALL_NUMBER == b'.').count());
        }
    }
}
