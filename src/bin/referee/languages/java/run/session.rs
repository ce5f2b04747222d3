//! Java's driver, with the code that it is to run. runtime/Program.java is the other end.

use std::sync::Arc;

use anyhow::Result;

use super::super::build::Program;
use super::super::description::{Member, simple_name};
use super::super::grader::Grader;
use super::super::is_source;
use super::super::matcher::{Found, Matcher};
use super::super::operations::Operations;
use super::super::syntax::Class;
use super::super::toolchain::Compiler;
use crate::calls::{self, Connection, LIFETIME_SECONDS};
use crate::driver::Setup;
use crate::files::extension;
use crate::model::Value;

/// A generated call on which the solution takes more steps is left out. A step is a call or a round of a loop. They are
/// counted, and not seconds, so that every machine has the same tests.
const MOST_STEPS: u64 = 20_000;
/// The same for one of the instructor's examples.
const MOST_STEPS_OF_EXAMPLE: u64 = 5_000_000;
/// A mutant that takes so many times as many steps is taken to loop.
const MUTANTS_MARGIN: u64 = 10;
/// What a JVM needs beside its heap.
const JVM_MB: u64 = 256;
const JVM_THREADS: u64 = 32;
/// Reflection would otherwise write a class for each method that is called often, which costs more than it saves.
const OPTIONS: [&str; 9] = [
    "-Xshare:auto",
    "-Xms16m",
    "-Dsun.reflect.inflationThreshold=2147483647",
    "-Djdk.reflect.useNativeAccessorOnly=true",
    "-Duser.timezone=UTC",
    // The driver fixes the order of these collections, and code that was compiled before that would keep the old one.
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,java.util.ImmutableCollections$SetN$*::*",
    "-XX:CompileCommand=exclude,java.util.ImmutableCollections$Set12$*::*",
    "-XX:CompileCommand=exclude,java.util.ImmutableCollections$MapN$*::*",
];

/// Whose code is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Student,
    Solution,
    Mutant,
}

pub struct Session<'a> {
    pub operations: &'a Operations,
    pub role: Role,
    pub connection: Connection<'a>,
}

/// How the driver finds a member on one class, by the names that this code has for both.
fn operation(matcher: &Matcher<'_>, member: &Member, class: &str) -> Value {
    let definition = match matcher.find_on(member, class) {
        Found::Definition(definition) => Some(definition),
        _ => None,
    };
    let declared = definition.map_or(&member.parameters, |it| &it.parameters);
    Value::List(vec![
        Value::Int(member.form as i128),
        Value::text(&matcher.class(class).map_or(class.to_owned(), Class::binary_name)),
        Value::text(definition.map_or(&member.name, |it| &it.name)),
        Value::texts(declared.iter().map(|parameter| parameter.r#type.erased())),
        Value::Bool(member.is_typed_to),
    ])
}

impl<'a> Session<'a> {
    pub fn new(grader: &'a Grader<'a>, operations: &'a Operations, role: Role) -> Result<Self> {
        let tables = &grader.assignment.tables;
        let mut data = tables.provided.clone();
        data.retain(|path, _| !is_source(path));
        let Compiler { jdk, sandbox, .. } = grader.compiler;
        let heap = format!("-Xmx{}m", tables.limits.memory_mb.max(32));
        let command = jdk.java(&[&OPTIONS[..], &[&heap, "-jar", "referee_driver.jar"]].concat());
        let mut config =
            calls::lasting(command, Arc::clone(&grader.driver()?.bytes), data, jdk.toolchain(), tables.limits);
        config.job_limits.memory_mb += JVM_MB;
        config.job_limits.processes += JVM_THREADS;
        let seconds = if role == Role::Student { tables.budget_seconds } else { LIFETIME_SECONDS };
        Ok(Self { operations, role, connection: Connection::new(operations, sandbox, config, seconds) })
    }

    /// A program and its operations, as the driver is told of them.
    pub fn setup(&self, program: &Program) -> Setup {
        let Operations { description, usages, members, .. } = self.operations;
        let matcher = &Matcher::new(description, &program.outline);
        let class =
            |(name, bytes): (&String, &Vec<u8>)| Value::List(vec![Value::text(name), Value::Text(bytes.clone())]);
        let shown = |path: &String| {
            let looks = self.operations.looks(path).into_iter().map(|member| operation(matcher, member, path));
            let names = [&matcher.class(path)?.binary_name(), simple_name(path)].map(Value::text);
            Some(Value::List(names.into_iter().chain([Value::List(looks.collect())]).collect()))
        };
        let most_steps = |usual: u64| match self.role {
            Role::Student => Value::Int(i64::MAX.into()),
            Role::Solution => Value::Int(usual.into()),
            Role::Mutant => Value::Int((usual * MUTANTS_MARGIN).into()),
        };
        let code = vec![
            Value::List(program.classes.iter().map(class).collect()),
            Value::texts(self.connection.host.config.data.keys().filter(|path| extension(path) == "jar")),
            Value::List(usages.iter().map(|it| operation(matcher, &members[it.member], &it.way.class.name)).collect()),
            Value::List(description.classes.iter().filter_map(|class| shown(&class.path)).collect()),
            program.expressions.clone(),
            Value::Bool(self.role == Role::Solution),
            most_steps(MOST_STEPS),
            most_steps(MOST_STEPS_OF_EXAMPLE * self.connection.host.config.call_limits.cpu_seconds),
        ];
        Setup { expects_exceptions: true, watches_files: false, code: Some(Value::List(code)) }
    }
}
