//! What every submission is built with: the flags and the grader's own C++.

use anyhow::{Result, bail};

use super::driver;
use crate::assignment::ClassAssignment;
use crate::cpp::{Built, Compiler, Sources, with};

/// These make undefined behaviour fail the same way every time. None changes what builds or warns.
const CHECKS: [&str; 3] = ["-g0", "-D_GLIBCXX_ASSERTIONS", "-fsanitize=return"];
/// The same, where the compiler has them.
const OPTIONAL_CHECKS: [&str; 4] =
    ["-fno-lifetime-dse", "-fno-finite-loops", "-ftrivial-auto-var-init=pattern", "-fsanitize=bounds"];
/// A link reads little of each library, so mapping them whole is a sixth of its time.
const QUICKER_LINKER: [&str; 2] = ["-fuse-ld=gold", "-Wl,--no-map-whole-files"];
const RUNTIME: &str = "referee_runtime.cpp";
const EMPTY: &str = "empty.cpp";

pub struct Kit {
    pub compile: Vec<String>,
    pub link: Vec<String>,
    pub runtime: Vec<u8>,
}

/// On a thread of its own, since the caller holds a lock that the pool's other work may need.
fn side_by_side<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        (first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second)
    })
}

fn compile_flags(compiler: &Compiler<'_>, course_flags: &[String]) -> Result<Vec<String>> {
    let accepts = |flags: &[&str]| compiler.accepts(&[&["-fsyntax-only"], flags].concat());
    let (mut flags, has_all) = (with(course_flags, &CHECKS), accepts(&OPTIONAL_CHECKS)?);
    for flag in OPTIONAL_CHECKS {
        if has_all || accepts(&[flag])? {
            flags.push(flag.to_owned());
        }
    }
    Ok(flags)
}

/// The runtime's object and the flags that link. Making them also shows that the compiler works.
fn runtime_and_linker(compiler: &Compiler<'_>, course_flags: &[String]) -> Result<(Vec<u8>, Vec<String>)> {
    let files = [driver::HEADER, (RUNTIME, include_str!("runtime/referee_runtime.cpp")), (EMPTY, "int main() {}")];
    let sources: Sources = files.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    let build = |unit, flags: &[String]| -> Result<Built> {
        let built = compiler.compile_own(&sources, unit, flags)?;
        if !built.succeeded {
            let said = built.messages.lines().take(5).collect::<Vec<_>>().join("\n");
            bail!("{} cannot build a test program; is a complete g++ installed?\n{said}", compiler.version());
        }
        Ok(built)
    };
    let own = ["-c", "-std=c++17", "-O1", "-g0", "-w", "-D_GLIBCXX_ASSERTIONS"];
    let runtime = build(RUNTIME, &with(course_flags, &own))?.output;
    let faster = with(course_flags, &QUICKER_LINKER);
    match build(EMPTY, &faster) {
        Ok(_) => Ok((runtime, faster)),
        Err(_) => build(EMPTY, course_flags).map(|_| (runtime, course_flags.to_vec())),
    }
}

impl Kit {
    pub fn new(compiler: &Compiler<'_>, assignment: &ClassAssignment) -> Result<Self> {
        let flags = &assignment.flags;
        let (compile, own) = side_by_side(|| compile_flags(compiler, flags), || runtime_and_linker(compiler, flags));
        let (runtime, link) = own?;
        Ok(Self { compile: compile?, link, runtime })
    }
}
