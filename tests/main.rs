//! Drives the real binary, with the real compiler.

mod assignment;
mod check;
mod chess;
mod console;
mod containment;
mod failures;
mod fairness;
mod faults;
mod grade;
mod handout;
mod languages;
mod oracle;
mod pgn;
mod play;
mod replay;
mod snapshot;
mod source;
mod support;
