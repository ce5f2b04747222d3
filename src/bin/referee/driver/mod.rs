//! One protocol and one host for the drivers of all languages.
//!
//! A driver is a program in the sandbox that calls a student's code. It is told what to call, and never what to expect.
//! The [`Host`] sends it a [`Request`] and reads back a log. Both hold values as `values.rs` encodes them.

mod budget;
mod faults;
mod host;
mod log;
mod request;
mod retries;
mod values;

pub use budget::{Budget, Timed};
pub use host::Host;
pub use log::{Answer, Exception, Reply};
pub use request::{Call, Config, Request, Setup};
