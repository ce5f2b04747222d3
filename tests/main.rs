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
mod gradescope;
mod handout;
mod intake;
mod languages;
mod oracle;
mod pgn;
mod play;
mod policy;
mod replay;
mod reports;
mod roster;
mod shards;
mod snapshot;
mod source;
mod support;
