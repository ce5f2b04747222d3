//! A student's classes, linked with the driver and ready to run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail};
use pieces::calls::Value;

use super::Bench;
use super::binding::Binding;
use super::driver::Probe;
use super::fault::Fault;
use super::protocol::{self, Answer, Call, Log, Reply};
use crate::sandbox::{Ending, Job, Limits};

const PROGRAM: &str = "./driver";

pub struct Program<'a> {
    pub bench: &'a Bench<'a>,
    pub binding: Binding<'a>,
    pub binary: Vec<u8>,
    /// Each probe's place in the driver's table.
    pub operations: BTreeMap<Probe, usize>,
    /// Probes that did not compile, each with the compiler's reason.
    pub left_out: BTreeMap<Probe, String>,
}

impl Program<'_> {
    pub fn run(&self, cases: &[Vec<Call<'_>>], isolated: bool) -> Result<Log> {
        let (sandbox, each_call) = (self.bench.sandbox, &self.bench.assignment.run_limits);
        let scratch = sandbox.scratch()?;
        scratch.write_program(PROGRAM, &self.binary)?;
        scratch.write("request", protocol::request(cases, each_call, isolated))?;
        // The driver holds each call to its own limits; these are for all of the calls together.
        let limits = Limits { cpu_seconds: 60, wall_seconds: 600, output_kb: 128 * 1024, ..*each_call };
        let finished =
            sandbox.run(&Job { program: Path::new(PROGRAM), arguments: &[], scratch: &scratch, limits: &limits })?;
        let mut log = protocol::log(&finished.stdout);
        match finished.ending {
            Ending::Exited(0) => {}
            Ending::Exceeded(limit) => log.at_start = Some(Fault::Exceeded(limit)),
            ending => {
                bail!("the test driver failed ({ending:?}): {}", String::from_utf8_lossy(&finished.stderr).trim())
            }
        }
        log.cases.resize(cases.len(), Vec::new());
        Ok(log)
    }

    /// What the compiler found out about the declarations.
    pub fn facts(&self) -> Result<BTreeMap<Probe, Value>> {
        let is_fact =
            |(probe, _): &(&Probe, &usize)| !matches!(probe, Probe::Call(..) | Probe::Read(..) | Probe::Destroy(_));
        let (probes, operations): (Vec<Probe>, Vec<usize>) = self.operations.iter().filter(is_fact).unzip();
        let ask = |operation| vec![Call { operation, member: None, slot: 0, class: 0, arguments: &[] }];
        let log = self.run(&operations.into_iter().map(ask).collect::<Vec<_>>(), false)?;
        let fact = |(probe, replies): (Probe, Vec<Reply>)| match replies.into_iter().next()? {
            Reply::Done { answer: Answer::Value(value), .. } => Some((probe, value)),
            _ => None,
        };
        Ok(probes.into_iter().zip(log.cases).filter_map(fact).collect())
    }
}
