//! A student's modules, as a subject of the engine.

use std::rc::Rc;

use anyhow::Result;

use super::execute::{Sources, is_deliberate};
use super::grader::Grader;
use super::outline::{Definition, Outline};
use super::session::Session;
use super::{facts, salvage, syntax};
use crate::calls::{Code, Noise};
use crate::driver::{Exception, Reply, Setup};
use crate::engine::Suite;
use crate::languages::python::assignment::Function;
use crate::model::{self, Callables, Fault, Outcome, Run, RunOptions, Step, Subject};

const SUBSTITUTE: &str = "referee_solution";

pub struct Student<'a> {
    grader: &'a Grader<'a>,
    session: Session<'a>,
    setup: Setup,
    modules: Rc<Sources>,
    outline: Rc<Outline>,
    suite: &'a Suite,
    facts: model::AllSourceFacts,
    pub noise: Noise<'a>,
}

impl<'a> Student<'a> {
    pub fn new(
        grader: &'a Grader<'a>,
        session: Session<'a>,
        modules: &Sources,
        outline: &Outline,
        suite: &'a Suite,
    ) -> Self {
        let functions = grader.interface.assignment.functions.iter();
        let facts = functions.map(|function| facts::of(grader, modules, outline, function)).collect();
        let (setup, modules, outline) = (session.setup(modules), Rc::new(modules.clone()), Rc::new(outline.clone()));
        Self { grader, session, setup, modules, outline, suite, facts, noise: Noise::new(suite) }
    }

    pub fn last_reply(&self, script: &[Step], is_hurried: bool) -> Result<Reply> {
        self.session.connection.last_reply(self, script, is_hurried)
    }

    /// The student's name for each field of the solution's class that has another. Fields match by their names, or else
    /// by what the constructors set them to. There is none unless all do.
    fn renaming(&self, class: &str) -> Option<Vec<(String, String)>> {
        let fields = |outline: &Outline, sources: &Sources| {
            let constructor = outline.find(&format!("{class}.__init__"), false)?;
            let names: Vec<&str> = constructor.parameters.iter().map(|it| it.name.as_str()).collect();
            let mut fields = syntax::initial_fields(constructor.text(sources), &names);
            fields.retain(|(name, _)| outline.find(&format!("{class}.{name}"), false).is_none());
            Some(fields)
        };
        let (mut models, mut own) =
            (fields(&self.grader.outline, &self.grader.solution)?, fields(&self.outline, &self.modules)?);
        models.retain(|(name, _)| own.extract_if(.., |(other, _)| other == name).count() == 0);
        let mut renaming = Vec::new();
        for (name, value) in models {
            let place = own.iter().position(|(_, other)| *other == value)?;
            renaming.push((name, own.remove(place).0));
        }
        own.is_empty().then_some(renaming)
    }

    /// The solution's definitions that must come with one of them, if they can work in the student's module.
    fn needed_for<'o>(&self, solution: &'o Outline, function: &Function) -> Option<Vec<&'o Definition>> {
        let definition = solution.definition_of(function)?;
        let mut needed = solution.reach(definition, |it| it.class.is_none());
        if let Some(class) = function.class() {
            self.renaming(class)?;
            let is_shared = |it: &&Definition| {
                it.class.is_none() || !it.name.starts_with('_') && self.outline.find(&it.subject(), false).is_some()
            };
            let fits = !definition.code.names.contains_key("super");
            if !fits || !needed.iter().all(is_shared) {
                return None;
            }
            needed.retain(|it| it.class.is_none());
        } else if needed.iter().any(|it| it.name == "__init__") {
            return None;
        }
        // A property comes with its setter.
        needed.extend(
            solution.definitions.iter().filter(|it| (&it.class, &it.name) == (&definition.class, &definition.name)),
        );
        Some(needed)
    }
}

impl Code for Student<'_> {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn is_example(&self, _: &[Step], _: &Step) -> bool {
        false
    }

    fn on_exception(&self, _: &Step, raised: &Exception) -> Outcome {
        let is_substitute = raised.is_raised && raised.frames.last().is_some_and(|it| it.file.starts_with(SUBSTITUTE));
        let is_meant = is_substitute || is_deliberate(raised, &self.outline);
        // What a list or a dict raises will do too, if it is of a class that the solution raises.
        let is_known = |class: &String| self.grader.raised(self.suite).contains(class) && !class.ends_with("Exception");
        match raised.fault {
            Fault::Uncaught(_) if is_meant => Outcome::Threw(raised.class().to_owned()),
            Fault::Uncaught(_) | Fault::Assertion(_) if raised.classes.iter().any(is_known) => {
                Outcome::Threw(raised.class().to_owned())
            }
            _ => Outcome::Failed(raised.fault.clone()),
        }
    }

    fn noise(&self) -> Option<&Noise<'_>> {
        Some(&self.noise)
    }
}

impl Subject for Student<'_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        Ok(Run { traces: self.session.connection.run(self, scripts, options)?, stopped_by: None })
    }

    fn source_facts(&self) -> Option<&model::AllSourceFacts> {
        Some(&self.facts)
    }

    /// Only the definitions that are needed are sent, so that no other function can call the solution's version of itself.
    fn substituted(&self, callables: &Callables) -> Result<Option<Box<dyn Subject + '_>>> {
        let solution = self.grader;
        if self.grader.interface.assignment.kit.is_some() {
            return Ok(None);
        }
        let Some((_, text)) = solution.solution.first_key_value().filter(|_| solution.solution.len() == 1) else {
            return Ok(None);
        };
        let mut modules = Sources::clone(&self.modules);
        let mut renaming = Vec::new();
        let mut needed = Vec::new();
        for function in callables.iter().map(|&id| &self.grader.interface.assignment.functions[id]) {
            let Some(definitions) = self.needed_for(&solution.outline, function) else { return Ok(None) };
            needed.extend(definitions.iter().map(|it| it.line));
            renaming.extend(function.class().and_then(|class| self.renaming(class)).unwrap_or_default());
            let name = function.subject();
            let source = match function.class() {
                Some(class) => format!("vars(__import__('{SUBSTITUTE}').{class})['{}']", function.own_name()),
                None => format!("__import__('{SUBSTITUTE}').{name}"),
            };
            *modules.entry(function.file.to_string()).or_default() += &format!("\n{name} = {source}\n");
        }
        let unneeded = solution.outline.definitions.iter().filter(|it| !needed.contains(&it.line));
        modules.insert(
            format!("{SUBSTITUTE}.py"),
            unneeded.fold(syntax::with_attributes(text, &renaming), |text, it| salvage::without(&text, it.line).source),
        );
        let other = Student {
            session: self.session.with(self.session.connection.apart()),
            setup: self.session.setup(&modules),
            noise: Noise::new(self.suite),
            facts: self.facts.clone(),
            modules: Rc::clone(&self.modules),
            outline: Rc::clone(&self.outline),
            ..*self
        };
        let is_sound = other.session.import_error(&modules)?.is_none();
        Ok(is_sound.then(|| Box::new(other) as Box<dyn Subject>))
    }

    fn is_out_of_time(&self) -> bool {
        self.session.connection.budget.is_spent()
    }
}
