//! A student's modules, as a subject of the engine.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::execute::{Sources, fault_of, is_deliberate};
use super::grader::Grader;
use super::outline::{Definition, Outline};
use super::session::{BATCH, Loaded, Options, Session};
use super::wire::{Answer, Raised, Reply};
use super::{salvage, syntax};
use crate::engine::Suite;
use crate::languages::python::assignment::{Form, Function};
use crate::model::{self, Body, CallableId, Callables, Fault, Outcome, Run, RunOptions, Script, Source, Step, Subject};
use crate::points::Points;

/// A call that is known to loop gets this fraction of its time.
const HURRY: u32 = 20;
/// After a function has ended this many workers in one run, it is not called again there.
const MOST_STOPS: usize = 6;
/// What it costs a submission to have ended its interpreter.
const RESTART: Duration = Duration::from_millis(50);
const SUBSTITUTE: &str = "referee_solution";

/// What every version of one submission shares.
pub struct Machine<'a> {
    pub session: RefCell<Session<'a>>,
    time_left: Rc<Cell<Duration>>,
    /// These have had their whole time once, and did not return.
    looping: RefCell<Callables>,
    /// A script for each function that printed where the solution does not, with what it printed.
    pub noise: RefCell<BTreeMap<CallableId, (Script, Vec<u8>)>>,
}

pub struct Student<'s, 'a> {
    grader: &'s Grader<'a>,
    machine: Rc<Machine<'a>>,
    modules: Rc<Sources>,
    outline: Rc<Outline>,
    suite: &'s Suite,
    loaded: Loaded,
    sources: model::Sources,
}

impl<'a> Machine<'a> {
    pub fn new(session: Session<'a>, budget_seconds: u64) -> Self {
        let time_left = Rc::new(Cell::new(Duration::from_secs(budget_seconds)));
        Self { session: RefCell::new(session), time_left, looping: RefCell::default(), noise: RefCell::default() }
    }

    /// One for code that holds some of the solution. Nothing that runs there can be kept for a later run here.
    fn apart(&self) -> Self {
        let session = RefCell::new(self.session.borrow().another());
        Self {
            session,
            time_left: Rc::clone(&self.time_left),
            looping: self.looping.clone(),
            noise: RefCell::default(),
        }
    }

    pub fn spend(&self, time: Duration) {
        self.time_left.set(self.time_left.get().saturating_sub(time));
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_left.get().is_zero()
    }
}

impl Outline {
    pub fn definition_of(&self, function: &Function) -> Option<&Definition> {
        self.find(function.subject(), function.form == Form::Setter)
    }
}

/// What the source says of one function, for the blame.
fn source_of(grader: &Grader<'_>, modules: &Sources, outline: &Outline, function: &Function) -> Source {
    let Some(definition) = outline.definition_of(function) else {
        // Data holds no fault of its own, and neither does what a dataclass writes.
        let is_data = function.form == Form::Attribute;
        let is_generated =
            function.class().and_then(|class| outline.class(class)).is_some_and(|it| !it.decorators.is_empty());
        let body = if is_data { Body::PlainGetter } else { Body::Logic };
        return Source { body, equals_solution: is_data || is_generated, ..Source::default() };
    };
    let mut source = Source { fields: definition.fields.clone(), ..Source::default() };
    for callee in outline.reach(definition, |_| true).into_iter().filter(|it| !std::ptr::eq(*it, definition)) {
        let functions = grader.interface.assignment.functions.iter_enumerated();
        let is_it = |other: &Function| outline.definition_of(other).is_some_and(|it| std::ptr::eq(it, callee));
        let graded: Vec<CallableId> = functions.filter(|(_, other)| is_it(other)).map(|(id, _)| id).collect();
        if graded.is_empty() {
            source.helpers.insert(callee.subject());
        }
        source.calls.extend(graded);
        source.fields.extend(callee.fields.iter().cloned());
    }
    source.calls.extend(grader.interface.makers_of_arguments(function));
    // Equal text may mean something else on other fields, so it clears only what was handed out.
    let code = |sources: &Sources, it: &Definition| {
        sources[&it.file][it.code.span.clone()].split_whitespace().collect::<String>()
    };
    source.equals_solution = function.points == Points::ZERO
        && grader
            .outline
            .definition_of(function)
            .is_some_and(|own| code(&grader.solution, own) == code(modules, definition));
    let kinds = &definition.code.kinds;
    let has_logic = kinds.keys().any(|kind| {
        kind.ends_with("_operator") || ["call", "assignment", "augmented_assignment", "subscript"].contains(kind)
    });
    if definition.is_stub {
        source.body = Body::Stub;
    } else if definition.fields.len() == 1 && !has_logic && !kinds.contains_key("if_statement") {
        source.body = Body::PlainGetter;
    }
    source
}

impl<'s, 'a> Student<'s, 'a> {
    pub fn new(
        grader: &'s Grader<'a>,
        machine: Rc<Machine<'a>>,
        modules: &Sources,
        outline: &Outline,
        suite: &'s Suite,
    ) -> Self {
        let functions = grader.interface.assignment.functions.iter();
        let sources = functions.map(|function| source_of(grader, modules, outline, function)).collect();
        let loaded = grader.loaded(modules);
        Self {
            grader,
            machine,
            modules: Rc::new(modules.clone()),
            outline: Rc::new(outline.clone()),
            suite,
            loaded,
            sources,
        }
    }

    fn on_exception(&self, raised: &Raised) -> Outcome {
        let fault = fault_of(raised);
        let is_substitute = raised.is_raised && raised.frames.last().is_some_and(|it| it.file.starts_with(SUBSTITUTE));
        let is_meant = is_substitute || is_deliberate(raised, &self.outline);
        // What a list or a dict raises will do too, if it is of a class that the solution raises.
        let is_known = |class: &String| self.grader.raised(self.suite).contains(class) && !class.ends_with("Exception");
        match fault {
            Fault::Uncaught(_) if is_meant => Outcome::Threw(raised.class().to_owned()),
            Fault::Uncaught(_) | Fault::Assertion(_) if raised.classes.iter().any(is_known) => {
                Outcome::Threw(raised.class().to_owned())
            }
            _ => Outcome::Failed(fault),
        }
    }

    /// The replies to the first of `scripts`, at least.
    pub fn replies(&self, scripts: &[&[Step]], is_hurried: bool) -> Result<Vec<Vec<Reply>>> {
        let interface = &self.grader.interface;
        let requests: Vec<String> = scripts.iter().map(|script| interface.request(script, |_| None)).collect();
        let requests: Vec<&str> = requests.iter().map(String::as_str).collect();
        let whole_time = Duration::from_secs(interface.assignment.limits.cpu_seconds);
        let call_time = if is_hurried { whole_time / HURRY } else { whole_time };
        let options = Options { call_time, is_seeded: true, reports_lines: false };
        let stopped = |raised| vec![vec![Reply { answer: Answer::Stopped(raised), ..Reply::default() }]];
        let log = self.machine.session.borrow_mut().run(&self.loaded, &requests, &options)?;
        let Some(log) = log else {
            self.machine.spend(RESTART);
            // Nothing says which script ended the interpreter, so fewer are tried.
            if scripts.len() > 1 {
                return self.replies(&scripts[..scripts.len() / 2], is_hurried);
            }
            return self.failing_step(scripts.first().copied().unwrap_or_default(), is_hurried);
        };
        self.machine.spend(log.cpu);
        Ok(match log.at_import {
            Some(raised) => stopped(raised),
            None if log.scripts.is_empty() => stopped(Raised::limit("crash")),
            None => log.scripts,
        })
    }

    /// The replies to a script that ends the interpreter, up to the step that does.
    fn failing_step(&self, script: &[Step], is_hurried: bool) -> Result<Vec<Vec<Reply>>> {
        let mut replies = Vec::new();
        if let [before @ .., _] = script
            && !before.is_empty()
        {
            replies = self.replies(&[before], is_hurried)?.concat();
        }
        if !matches!(replies.last(), Some(Reply { answer: Answer::Stopped(_), .. })) {
            replies.push(Reply { answer: Answer::Stopped(Raised::limit("crash")), ..Reply::default() });
        }
        Ok(vec![replies])
    }

    fn note_noise(&self, script: &[Step], replies: &[Reply]) {
        let interface = &self.grader.interface;
        for (index, (step, reply)) in script.iter().zip(replies).enumerate() {
            if !reply.printed.is_empty() && !interface.function(step.operation).prints && self.suite.is_promised(script)
            {
                let mut noise = self.machine.noise.borrow_mut();
                let id = interface.usages[step.operation].function;
                let size = |steps: &[Step]| {
                    steps.iter().flat_map(|it| &it.arguments).map(|it| it.size()).sum::<usize>() + steps.len()
                };
                if noise.get(&id).is_none_or(|(known, _)| size(known) > size(&script[..=index])) {
                    noise.insert(id, (script[..=index].to_vec(), reply.printed.clone()));
                }
            }
        }
    }

    /// The student's name for each field of the solution's class that has another. Fields match by their names, or else
    /// by what the constructors set them to. There is none unless all do.
    fn renaming(&self, class: &str) -> Option<Vec<(String, String)>> {
        let fields = |outline: &Outline, sources: &Sources| {
            let constructor = outline.find(&format!("{class}.__init__"), false)?;
            let names: Vec<&str> = constructor.parameters.iter().map(|it| it.name.as_str()).collect();
            let mut fields = syntax::initial_fields(&sources[&constructor.file][constructor.code.span.clone()], &names);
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

impl Subject for Student<'_, '_> {
    fn run(&self, scripts: &[&[Step]], options: &RunOptions) -> Result<Run> {
        let interface = &self.grader.interface;
        let function = |step: &Step| interface.usages[step.operation].function;
        let mut traces = vec![Vec::new(); scripts.len()];
        let mut stops: BTreeMap<CallableId, usize> = BTreeMap::new();
        let mut waiting: Vec<usize> = (0..scripts.len()).collect();
        while !waiting.is_empty() && !self.machine.is_out_of_time() {
            let looping = self.machine.looping.borrow().clone();
            let may_loop = |place: &usize| scripts[*place].iter().any(|step| looping.contains(&function(step)));
            // The others go first, so that a loop cannot use up their time.
            waiting.sort_by_key(may_loop);
            let is_looping = may_loop(&waiting[0]);
            let count = waiting.iter().take(BATCH).take_while(|place| may_loop(place) == is_looping).count();
            let batch: Vec<&[Step]> = waiting[..count].iter().map(|&place| scripts[place]).collect();
            let answered = self.replies(&batch, is_looping || options.is_hurried)?;
            for (place, replies) in waiting.drain(..answered.len()).zip(answered) {
                self.note_noise(scripts[place], &replies);
                if let Some((step, Reply { answer: Answer::Stopped(stop), .. })) =
                    scripts[place].iter().zip(&replies).next_back()
                {
                    *stops.entry(function(step)).or_default() += 1;
                    if stop.class() == "cpu" && !options.is_hurried {
                        self.machine.looping.borrow_mut().insert(function(step));
                    }
                }
                traces[place] = interface.trace(scripts[place], replies, |_, raised| self.on_exception(raised));
            }
            let is_given_up = |step: &Step| stops.get(&function(step)) >= Some(&MOST_STOPS) && !options.is_persistent;
            waiting.retain(|&place| !scripts[place].iter().any(is_given_up));
        }
        Ok(Run { traces, stopped_by: None })
    }

    fn sources(&self) -> Option<&model::Sources> {
        Some(&self.sources)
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
            machine: Rc::new(self.machine.apart()),
            loaded: self.grader.loaded(&modules),
            sources: self.sources.clone(),
            modules: Rc::clone(&self.modules),
            outline: Rc::clone(&self.outline),
            ..*self
        };
        let is_sound = self.grader.import_error(&other.machine, &other.loaded)?.is_none();
        Ok(is_sound.then(|| Box::new(other) as Box<dyn Subject>))
    }

    fn is_out_of_time(&self) -> bool {
        self.machine.is_out_of_time()
    }
}
