//! Java's driver, with the code that it is to run. runtime/Program.java is the other end.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::super::build::{Found, Matcher, Program};
use super::super::description::{Member, simple_name};
use super::super::grader::Grader;
use super::super::is_source;
use super::super::operations::Operations;
use super::super::syntax::Class;
use crate::calls::SECONDS_PER_MUTANT;
use crate::driver::{Budget, Config, Host, Setup};
use crate::files::extension;
use crate::model::Value;
use crate::sandbox::{Limits, Sleep};

/// The calls have their own limits. A driver lasts for as long as there is work.
const LIFETIME_SECONDS: u64 = 1_000_000;
const HURRY: u32 = 20;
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
    pub host: Host<'a>,
    pub budget: Arc<Budget>,
}

fn texts(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    Value::List(texts.into_iter().map(|text| Value::text(text.as_ref())).collect())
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
        texts(declared.iter().map(|parameter| parameter.r#type.erased())),
        Value::Bool(member.is_typed_to),
    ])
}

impl<'a> Session<'a> {
    pub fn new(grader: &'a Grader<'a>, operations: &'a Operations, role: Role) -> Result<Self> {
        let tables = &grader.assignment.tables;
        let limits = tables.limits;
        let mut data = tables.provided.clone();
        data.retain(|path, _| !is_source(path));
        let data_mb = data.values().map(|bytes| bytes.len() as u64).sum::<u64>() >> 20;
        let heap = format!("-Xmx{}m", limits.memory_mb.max(32));
        let call_time = Duration::from_secs(limits.cpu_seconds);
        let config = Config {
            command: grader.compiler.jdk.java(&[&OPTIONS[..], &[&heap, "-jar", "referee_driver.jar"]].concat()),
            program: Arc::clone(&grader.driver()?.bytes),
            data,
            toolchain: grader.compiler.jdk.toolchain(),
            sleep: Sleep::Real,
            job_limits: Limits {
                cpu_seconds: LIFETIME_SECONDS,
                wall_seconds: LIFETIME_SECONDS,
                memory_mb: limits.memory_mb + JVM_MB,
                disk_mb: limits.disk_mb + data_mb,
                processes: limits.processes + JVM_THREADS,
                ..limits
            },
            kept_for: None,
            call_limits: limits,
            call_time,
            hurry: HURRY,
            time_after_stall: call_time / HURRY,
        };
        let host = Host::new(grader.compiler.sandbox, config);
        let seconds = if role == Role::Student { tables.budget_seconds } else { LIFETIME_SECONDS };
        Ok(Self { operations, role, host, budget: Arc::new(Budget::new(seconds)) })
    }

    /// One with the same budget. Nothing that runs there can be kept for a later run here.
    pub fn apart(&self) -> Self {
        Self { host: self.host.another(), budget: Arc::clone(&self.budget), ..*self }
    }

    /// One with a budget of its own that uses the same JVMs.
    pub fn for_a_mutant(&self) -> Self {
        Self { host: self.host.sharing_drivers(), budget: Arc::new(Budget::new(SECONDS_PER_MUTANT)), ..*self }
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
            texts(self.host.config.data.keys().filter(|path| extension(path) == "jar")),
            Value::List(usages.iter().map(|it| operation(matcher, &members[it.member], &it.way.class.name)).collect()),
            Value::List(description.classes.iter().filter_map(|class| shown(&class.path)).collect()),
            program.expressions.clone(),
            Value::Bool(self.role == Role::Solution),
            most_steps(MOST_STEPS),
            most_steps(MOST_STEPS_OF_EXAMPLE * self.host.config.call_limits.cpu_seconds),
        ];
        Setup { expects_exceptions: true, watches_files: false, code: Some(Value::List(code)) }
    }
}
