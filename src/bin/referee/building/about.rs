//! What can be said of a language without running anything.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::traceback::Traceback;
use crate::source::Syntax;
use crate::text::pattern;

pub struct About {
    /// As people call it.
    pub name: &'static str,
    /// What `doctor` calls its tool.
    pub tool: &'static str,
    /// The commands by which a script, or another part of the grader, asks for that tool.
    pub commands: &'static [&'static str],
    /// Whether a script that comes with this file may use it.
    pub is_needed_for: fn(&str) -> bool,
    /// The files that make a program, as students are told them.
    pub program_files: &'static str,
    /// Absent unless a program in it says why it crashed.
    pub traceback: Option<&'static Traceback>,
    /// Absent if its typos are not repaired.
    pub syntax: Option<&'static dyn Syntax>,
    pub quoting: &'static Quoting,
    /// One for each tool that it may have, the usual one first.
    pub suppliers: &'static [Supplier],
    /// Absent if programs have only its standard library.
    pub packages: Option<Packages>,
}

/// Where Gradescope's image gets a tool.
pub struct Supplier {
    pub command: &'static str,
    /// The variable that names it, with the instructor's flags.
    pub variable: Option<&'static str>,
    /// The packages of Ubuntu 22.04.
    pub apt: &'static str,
    /// Their release, in as many numbers as tell one release of the language from the next.
    pub stock: &'static [u32],
    /// The packages of conda-forge. The first is the one whose version counts.
    pub conda: &'static str,
    /// What those need from apt.
    pub beside_conda: &'static str,
    /// Its place on the `PATH`, after any other tool that its packages of conda-forge bring with them.
    pub rank: u8,
}

/// The libraries that programs may import. Each is spelt with its version, as the `installer` takes it.
pub struct Packages {
    pub installer: &'static str,
    pub installed: fn() -> Vec<String>,
    /// Those of this machine that an assignment with this solution needs.
    pub wanted: fn(&Solution) -> Result<Vec<String>>,
}

type Solution = BTreeMap<String, Vec<u8>>;

/// How source holds the text that a program prints.
pub struct Quoting {
    /// A comment, or a literal with its text as a group.
    pub literal: LazyLock<Regex>,
    pub statement_end: char,
    /// What follows a literal that is printed just before a read.
    pub before_read: LazyLock<Regex>,
}

pub const QUOTED: &str = r#"(?s:"""(.*?)""")|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'"#;

pub static LIKE_C: Quoting = Quoting {
    literal: LazyLock::new(|| pattern(&format!(r"//.*|(?s:/\*.*?\*/)|#include.*|{QUOTED}"))),
    statement_end: ';',
    before_read: LazyLock::new(|| {
        let read = r"scanf|cin|getline|fgets|gets|getchar|next[A-Z]\w*|next|readLine|read_line";
        pattern(&format!(
            r#"^\s*(<<\s*(std::)?(endl|flush)\s*|,[^;"]*|\)\s*)?;([^;"]*flush[^;"]*;)?[^;{{}}"]*\b({read})\b"#
        ))
    }),
};
