//! Other systems can play and replay, but not grade.

use std::io;
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Ending, Finished, Limits, Pause, Plan};

const ADVICE: &str = "grading needs Linux; on Windows use WSL 2, and on macOS a Linux virtual machine";

pub fn supervise_if_asked() {}

pub fn is_root() -> bool {
    false
}

pub struct Supervisors;

impl Supervisors {
    pub fn new(_: &std::path::Path) -> Self {
        Self
    }
}

pub(super) fn run(_: &Supervisors, _: &Plan) -> Result<Finished> {
    bail!(ADVICE)
}

pub enum Channel {}

impl Channel {
    pub(super) fn start(_: &Supervisors, _: &Plan) -> Result<Self> {
        bail!(ADVICE)
    }

    pub fn wait_for_ever(&mut self) -> io::Result<()> {
        match *self {}
    }

    pub fn ending(self) -> Result<(Ending, Duration)> {
        match self {}
    }
}

impl io::Read for Channel {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}

impl io::Write for Channel {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        match *self {}
    }

    fn flush(&mut self) -> io::Result<()> {
        match *self {}
    }
}

pub enum Terminal {}

impl Terminal {
    pub(super) fn start(_: &Supervisors, _: &Plan) -> Result<Self> {
        bail!(ADVICE)
    }

    pub fn type_line(&mut self, _: &str) -> Result<()> {
        match *self {}
    }

    pub fn end_input(&mut self) -> Result<()> {
        match *self {}
    }

    pub fn listen(&mut self, _: &Limits) -> Result<(Vec<u8>, Pause)> {
        match *self {}
    }

    pub fn stop(&mut self) -> Result<Duration> {
        match *self {}
    }
}
