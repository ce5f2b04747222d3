//! Finds a compiler, and checks that it starts in the sandbox.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::dialect::SIGNED_CHAR;
use crate::building::{Installed, words};
use crate::sandbox::{Sandbox, locate};

/// The compiler that `variable` names, or else `default`. The words that follow it there, and the sign of `char`, are
/// part of its command.
pub fn find(sandbox: &Sandbox, variable: &str, default: &str) -> Result<Installed> {
    let hint =
        format!("install {default} (on Debian or Ubuntu, `apt install {default}`), or set {variable} to a compiler");
    let command = env::var(variable).ok().filter(|command| !command.trim().is_empty()).unwrap_or(default.to_owned());
    let given: Vec<&str> =
        if Path::new(&command).is_file() { vec![&command] } else { command.split_whitespace().collect() };
    let given = given.strip_prefix(&["ccache"]).filter(|rest| !rest.is_empty()).unwrap_or(&given);
    let program = locate(given[0]).with_context(|| format!("the compiler `{command}` was not found; {hint}"))?;
    let mut compiler = Installed::new(&program.clone(), move |toolchain| toolchain.with_compiler(&program));
    compiler.command.extend(words(&[&given[1..], &[SIGNED_CHAR]].concat()));
    let complaint = format!("the compiler `{command}` does not work; {hint}");
    let compiler = compiler.tried(sandbox, &words(&["--version"])).context(complaint.clone())?;
    ensure!(!compiler.version.is_empty(), complaint);
    Ok(compiler)
}
