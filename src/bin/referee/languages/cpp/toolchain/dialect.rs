//! Makes every compiler read the same language, whatever its version's defaults are.

use anyhow::{Result, ensure};

use super::{Tool, with};
use crate::sandbox::{Ending, Limits, Sandbox};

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

fn is_strict(flag: &str) -> bool {
    ["-Werror", "-pedantic-errors"].contains(&flag)
}

impl Tool {
    fn standard(&self, usual: &str) -> Vec<String> {
        let is_chosen = self.leading.iter().any(|word| word.starts_with("-std=") || word == "-ansi");
        if is_chosen { Vec::new() } else { vec![usual.to_owned()] }
    }

    pub fn cpp_dialect(&self) -> Vec<String> {
        self.standard(CPP_STANDARD)
    }

    /// The flags that go before the `course_flags` of a file in C.
    pub fn c_dialect(&self, sandbox: &Sandbox, course_flags: &[String]) -> Result<Vec<String>> {
        let standard = self.standard(C_STANDARD);
        if self.leading.iter().chain(course_flags).any(|flag| is_strict(flag)) {
            return Ok(standard);
        }
        let leniency = self.leniency.get_or_try_init(|| self.find_leniency(sandbox))?;
        Ok(with(&standard, leniency))
    }

    fn find_leniency(&self, sandbox: &Sandbox) -> Result<&'static [&'static str]> {
        for flags in LENIENCIES {
            let scratch = sandbox.scratch()?;
            scratch.write("old.c", OLD_C)?;
            let arguments = with(&[], &[flags, &[C_STANDARD, "-fsyntax-only", "-xc", "old.c"]].concat());
            let ending = self.run(sandbox, &scratch, &arguments, &Limits::COMPILE, None)?.ending;
            ensure!(matches!(ending, Ending::Exited(_)), "the compiler was stopped on a test program ({ending:?})");
            if ending == Ending::Exited(0) {
                return Ok(flags);
            }
        }
        Ok(&[])
    }
}
