//! Runs cases on a built submission, and charges each fault to the member that holds it.

mod baseline;
mod blame;
pub mod cases;
mod combinations;
mod evidence;
mod explain;
mod fault;
mod hearing;
mod library;
pub mod oracle;
pub mod program;
mod protocol;
mod reliance;
pub mod script;
mod shrink;
mod stand_in;
mod suspects;
mod trial;
mod walks;

use std::collections::BTreeSet;

use crate::assignment::CallableId;

type Members = BTreeSet<CallableId>;
