//! What `init` learns by trying a draft on its solution: which calls do not compile, and which inputs get somewhere.

use std::sync::Arc;

use anyhow::Result;

use crate::calls::Traced;
use crate::exit::{bad_input, is_bad_input};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{ClassAssignment, Operation};
use crate::languages::cpp::build::tools::{BuildOptions, BuildTools};
use crate::languages::cpp::build::{Builder, Problem};
use crate::languages::cpp::driver::{self, Coded, Probe};
use crate::languages::cpp::mutation::coverage::{Detail, Instrumented};
use crate::languages::cpp::run::reference::Solution;
use crate::languages::cpp::toolchain::Compiler;
use crate::languages::cpp::toolchain::diagnostics::{self, Diagnostic};
use crate::source::Sources;
use crate::visible;

const LONGEST_MESSAGE: usize = 160;

/// A call that the compiler refuses for the solution itself.
pub struct RefusedCall {
    pub declaration: String,
    pub instance: usize,
    pub error: String,
}

/// A source file of the solution that does not compile.
#[derive(Debug, thiserror::Error)]
#[error("the solution does not build: {cause}")]
pub struct BrokenUnit {
    pub unit: String,
    pub cause: String,
}

/// Fails if the solution itself does not build.
pub fn refused_calls(assignment: &ClassAssignment, compiler: &Compiler<'_>) -> Result<Vec<RefusedCall>> {
    let tools = BuildTools::new(compiler, assignment, BuildOptions::default())?;
    let builder = Builder::new(assignment, &tools.for_reference());
    let fail = || Solution::build(assignment, &tools, &assignment.solution).map(|_| Vec::new());
    // An error that only the driver shows may be that of a template which is tried with an unfit type.
    let problem = builder.compile(&assignment.solution)?.err();
    if let Some((problem, unit)) = problem.iter().find_map(|it| Some((it, it.unit().filter(|it| *it != driver::UNIT)?)))
    {
        return Err(bad_input(problem).context(BrokenUnit { unit: unit.to_owned(), cause: problem.to_string() }));
    }
    let binding = Binding::new(assignment, assignment.solution.clone());
    let (driver, built) = builder.try_driver(&assignment.solution)?;
    let Some(Problem::Compile { errors, .. }) = (!built.succeeded).then(|| Problem::of(driver::UNIT, &built)) else {
        return if problem.is_some() { fail() } else { Ok(Vec::new()) };
    };
    let refused = |operation: Operation, error: &Diagnostic| RefusedCall {
        declaration: assignment.members[operation.member].declaration.clone(),
        instance: operation.instance,
        error: visible::clipped(&diagnostics::readable(&error.message), LONGEST_MESSAGE),
    };
    if driver.probes_behind(&errors[0]).is_empty() {
        if problem.is_some() {
            return fail();
        }
        let copies = assignment.operations.iter().filter(|it| may_be_behind(assignment, **it, &errors[0]));
        return Ok(copies.map(|operation| refused(*operation, &errors[0])).collect());
    }
    let mut refused_calls = Vec::new();
    for error in &errors {
        for probe in driver.probes_behind(error) {
            match *probe {
                Probe::Call(id) => refused_calls.push(refused(assignment.operations[id], error)),
                // The code that shows an object calls its observers first, and an error is reported only once.
                Probe::Codec(Coded::Class(class, instance)) => {
                    let own = assignment.operations.iter().filter(|it| it.class == class && it.instance == instance);
                    let faulty = own.filter(|it| holds_error(&binding, **it, error));
                    refused_calls.extend(faulty.map(|operation| refused(*operation, error)));
                }
                _ => {}
            }
        }
    }
    Ok(refused_calls)
}

/// Whether the member's definition is on the trail of an error.
fn holds_error(binding: &Binding<'_>, operation: Operation, error: &Diagnostic) -> bool {
    let Some(function) = binding.definition(operation.member) else { return false };
    error.trail.iter().any(|place| binding.is_on_line(function, place))
}

/// The compiler places an error in a copy of its own making at the class, and does not say which call asked for it.
fn may_be_behind(assignment: &ClassAssignment, operation: Operation, error: &Diagnostic) -> bool {
    let member = &assignment.members[operation.member];
    let class = &assignment.classes[operation.class];
    member.is_implicit && !member.parameters.is_empty() && error.location(|file| file == class.header).is_some()
}

/// There is none if the solution does not build with counters in it.
pub fn with_coverage<'a>(
    assignment: &'a ClassAssignment,
    tools: &BuildTools<'a>,
    sources: &Sources,
) -> Result<Option<Traced<'a>>> {
    let sources = &assignment.with_provided(sources);
    for detail in [Detail::Decisions, Detail::Statements] {
        let is_graded = |file: &str| !assignment.is_provided(file) && !assignment.is_stand_in(file, sources);
        let counters = Arc::new(Instrumented::of(sources, detail, is_graded));
        let subject = match Solution::build(assignment, tools, &counters.sources) {
            Err(error) if is_bad_input(&error) => continue,
            built => Box::new(built?),
        };
        let for_lines = Arc::clone(&counters);
        let (branch, line) = (Box::new(move |code| counters.branch(code)), Box::new(move |code| for_lines.line(code)));
        return Ok(Some(Traced { subject, branch, line }));
    }
    Ok(None)
}
