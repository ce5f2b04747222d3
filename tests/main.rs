//! Drives the real binary, with the real compiler.

mod assignment;
mod check;
mod faults;
mod grade;
mod oracle;
mod replay;
mod snapshot;
mod support;
