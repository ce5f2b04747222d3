//! Makes every compiler read the same language, whatever its version's defaults are.

use anyhow::{Result, ensure};
use once_cell::sync::OnceCell;

use super::with;
use crate::building::{Installed, run, words, workspace};
use crate::sandbox::{Ending, Limits, Sandbox, Toolchain};

/// A `char` has no sign on Arm. This follows the words of `$CC`, and a course's own flags follow it.
pub const SIGNED_CHAR: &str = "-fsigned-char";
const C_STANDARD: &str = "-std=gnu17";
const CPP_STANDARD: &str = "-std=gnu++17";
/// GCC 13 only warns of all this, and GCC 14 and Clang 16 refuse it.
const OLD_C: &str = "void take(long *); f(n) { int *p = n; take(p); if (n) return; return undeclared(); }";
/// The flags with which a compiler may accept that: none, GCC's and Clang's.
const LENIENCIES: [&[&str]; 3] = [
    &[],
    &["-fpermissive"],
    &[
        "-Wno-unknown-warning-option",
        "-Wno-error=implicit-function-declaration",
        "-Wno-error=implicit-int",
        "-Wno-error=int-conversion",
        "-Wno-error=incompatible-pointer-types",
        "-Wno-error=return-type",
    ],
];

/// Those that one compiler needs, once they have been looked for.
pub type Leniency = OnceCell<&'static [&'static str]>;

fn is_strict(flag: &str) -> bool {
    ["-Werror", "-pedantic-errors"].contains(&flag)
}

fn standard(compiler: &Installed, usual: &str) -> Vec<String> {
    let is_chosen = compiler.command.iter().any(|word| word.starts_with("-std=") || word == "-ansi");
    if is_chosen { Vec::new() } else { words(&[usual]) }
}

pub fn of_cpp(compiler: &Installed) -> Vec<String> {
    standard(compiler, CPP_STANDARD)
}

/// The flags that go before the `course_flags` of a file in C.
pub fn of_c(compiler: &Installed, sandbox: &Sandbox, course_flags: &[String], known: &Leniency) -> Result<Vec<String>> {
    let standard = standard(compiler, C_STANDARD);
    if compiler.command.iter().chain(course_flags).any(|flag| is_strict(flag)) {
        return Ok(standard);
    }
    Ok(with(&standard, known.get_or_try_init(|| find_leniency(compiler, sandbox))?))
}

fn find_leniency(compiler: &Installed, sandbox: &Sandbox) -> Result<&'static [&'static str]> {
    let (toolchain, files) = ((compiler.enable)(Toolchain::system()), workspace([("old.c", OLD_C)]));
    for flags in LENIENCIES {
        let command = with(&compiler.command, &[flags, &[C_STANDARD, "-fsyntax-only", "-xc", "old.c"]].concat());
        let ending = run(sandbox, &toolchain, &Limits::COMPILE, &files, &command)?.0.ending;
        ensure!(matches!(ending, Ending::Exited(_)), "the compiler was stopped on a test program ({ending:?})");
        if ending == Ending::Exited(0) {
            return Ok(flags);
        }
    }
    Ok(&[])
}
