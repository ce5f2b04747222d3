//! Chooses how the calls of an assignment are watched for leaks and memory errors.

use anyhow::{Result, bail};

use crate::building::words;
use crate::languages::cpp::toolchain::checker::{self, CANARY, LEAKS, MemoryCheck, MemoryChecker};
use crate::languages::cpp::toolchain::{Compiler, with};
use crate::sandbox::Toolchain;
use crate::source::Sources;

/// The runtime turns an error into a fault of the call in progress, so no report is written and no stack is needed.
/// Fresh memory holds the runtime's own pattern.
const OPTIONS: &str = "detect_leaks=0:detect_odr_violation=0:symbolize=0:malloc_context_size=0:quarantine_size_mb=4:\
    handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0:max_malloc_fill_size=1048576:malloc_fill_byte=165";

impl MemoryCheck {
    /// The best checker that works here.
    pub fn choose(compiler: &Compiler<'_>) -> Result<Self> {
        // Clang's sanitizer defines functions that the runtime does too.
        let checkers = [MemoryChecker::Sanitizer, MemoryChecker::Allocator];
        for checker in checkers.into_iter().skip(usize::from(compiler.is_clang())) {
            if let Some(check) = Self::proven(checker, compiler)? {
                return Ok(check);
            }
        }
        bail!("no way of finding leaks works on this machine; set `memory = false` under [behaviour] to do without")
    }

    fn proven(checker: MemoryChecker, compiler: &Compiler<'_>) -> Result<Option<Self>> {
        let sources: Sources = [LEAKS, CANARY].map(|(name, text)| (name.to_owned(), text.to_owned())).into();
        let compile = |unit, flags| compiler.compile_own(&sources, unit, &with(&words(flags), &["-c"]));
        let check = Self { checker, object: compile(LEAKS.0, checker.own_flags())?.output };
        let canary = compile(CANARY.0, checker.reporting_flags())?;
        // A sanitizer that is not installed counts as the machine's failure, and the next checker may still do.
        let linked = compiler.link(&[&check.object, &canary.output], &words(checker.link_flags()));
        let Some(program) = linked.ok().filter(|linked| linked.succeeded) else { return Ok(None) };
        let toolchain = check.configured(compiler.toolchain().clone());
        Ok(checker::catches_the_canary(compiler.sandbox, toolchain, program.output)?.then_some(check))
    }

    pub fn compile_flags(&self) -> &'static [&'static str] {
        match self.checker {
            MemoryChecker::Sanitizer => &["-fsanitize=address"],
            MemoryChecker::Allocator => &[],
        }
    }

    pub fn configured(&self, toolchain: Toolchain) -> Toolchain {
        match self.checker {
            // Otherwise each fresh start would look up the libraries' functions again.
            MemoryChecker::Sanitizer => {
                toolchain.for_sanitizer().setting("ASAN_OPTIONS", OPTIONS).setting("LD_BIND_NOW", "1")
            }
            MemoryChecker::Allocator => toolchain,
        }
    }

    /// What this checker leaves unchecked, if anything.
    pub fn note(&self) -> Option<String> {
        let note =
            "AddressSanitizer was not used, so of the memory errors only leaks and some overflows were looked for.";
        (self.checker == MemoryChecker::Allocator).then(|| note.to_owned())
    }
}
