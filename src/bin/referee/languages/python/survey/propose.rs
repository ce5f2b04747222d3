//! Says what of a solution can be graded, once trials have shown what its functions give.

use anyhow::Result;

use super::learn::Answers;
use super::{members, overheard};
use crate::calls::derive::{Draft, pace};
use crate::calls::{Language, Request, Survey, with_grader};
use crate::exit::bad_input;
use crate::files::extension;
use crate::languages::python::assignment::{Form, Function, is_module};
use crate::languages::python::constants::reached_code;
use crate::languages::python::outline::Outline;
use crate::languages::python::{Python, examples, notebook, syntax};
use crate::manifest::calls;
use crate::manifest::checked::made_up;
use crate::manifest::{EXAMPLES, Files, is_within};
use crate::model::CallableId;
use crate::points::Points;
use crate::source::Sources;
use crate::text;

/// More examples may be found, and a result may turn out to be an iterator, and then an endless one.
const MOST_DRAFTS: usize = 5;
const INTERFACE_POINTS: f64 = 5.0;

/// A longer function earns more, within bounds.
fn weight(member: &Function, outline: &Outline) -> u32 {
    let Some(definition) = outline.definition_of(member) else { return u32::from(member.form != Form::Attribute) };
    let branches = ["if_statement", "for_statement", "while_statement", "for_in_clause", "try_statement"];
    2 + branches.iter().filter(|kind| definition.code.kinds.contains_key(*kind)).count().min(2) as u32
}

/// The instructor's examples, and after them the doctests, as far as each can be read.
fn with_doctests(given: &str, members: &[Function], outline: &Outline, sources: &Sources) -> Result<String> {
    if let Some((line, cause)) = examples::read(members, &[], false, given).errors.first() {
        return Err(crate::exit::BadLine { file: EXAMPLES.to_owned(), line: *line, cause: cause.clone() }.into());
    }
    let mut text = given.to_owned();
    let docstrings =
        outline.definitions.iter().map(|it| &it.docstring).chain(outline.classes.iter().map(|it| &it.docstring));
    for docstring in docstrings.flatten().cloned().chain(sources.values().filter_map(|it| syntax::module_docstring(it)))
    {
        let code = examples::of_docstring(&docstring);
        let read = examples::read(members, &[], false, &code);
        let good_lines = read.errors.first().map_or(usize::MAX, |(line, _)| line - 1);
        if !read.scripts.is_empty() {
            text += if text.is_empty() { "# From a docstring.\n" } else { "\n\n# From a docstring.\n" };
            text.extend(code.lines().take(good_lines).map(|line| format!("{line}\n")));
        }
    }
    Ok(text)
}

/// The files to keep, the modules among them that students write, and what is left out.
fn sort_files(request: &Request<'_>) -> Result<(Files, Sources, Vec<String>)> {
    let (mut files, mut sources, mut left_out) = (Files::new(), Sources::new(), Vec::new());
    for (path, bytes) in &request.solutions[0] {
        let is_test = path.starts_with("test_") || path.ends_with("_test.py") || path == "conftest.py";
        if request.provided.iter().any(|named| is_within(path, named)) {
            files.insert(path.clone(), bytes.clone());
        } else if is_module(path) && !is_test {
            if let Some(line) = syntax::first_error(&text::decode(bytes)) {
                return Err(bad_input(format!("{path}:{line}: this is not Python")));
            }
            sources.insert(path.clone(), text::decode(bytes));
            files.insert(path.clone(), bytes.clone());
        } else if extension(path) == "py" {
            let cause = if is_test { "it holds tests" } else { "it is in a subfolder; give it with --provided" };
            left_out.push(format!("{path}: {cause}"));
        }
    }
    // A notebook beside modules is where their author tried them out.
    let notebooks = request.solutions[0].iter().filter(|(path, _)| sources.is_empty() && !files.contains_key(*path));
    for (path, bytes) in notebooks.collect::<Vec<_>>() {
        let Some(module) = notebook::module(path).filter(|module| !files.contains_key(module)) else { continue };
        let code = notebook::code(bytes).map_err(|cause| bad_input(format!("{path}: this is no notebook: {cause}")))?;
        if let Some(line) = syntax::first_error(&code) {
            return Err(bad_input(format!("{path}: line {line} of its code cells is not Python")));
        }
        files.insert(module.clone(), code.clone().into_bytes());
        sources.insert(module, code);
    }
    Ok((files, sources, left_out))
}

pub fn propose(request: &Request<'_>) -> Result<Survey> {
    let (solution, sources, unread) = sort_files(request)?;
    let outline = Outline::of(&sources);
    let at_first = members(&outline, &sources);
    let mut members = at_first.clone();
    let mut survey = Survey {
        functions: Vec::new(),
        solution,
        provided: request.provided.clone(),
        examples: String::new(),
        build_keys: String::new(),
        behaviour_keys: String::new(),
        optional_tables: include_str!("optional.toml"),
        interface_points: INTERFACE_POINTS,
        left_out: unread,
    };
    let (starter, written) = (Python.functions(&request.starter), Python.functions(&survey.solution));
    let is_asked_for =
        |it: &&Function| starter.get(it.subject()).is_some_and(|code| Some(code) != written.get(it.subject()));
    let mut overheard = None;
    for _ in 0..MOST_DRAFTS {
        survey.examples = with_doctests(&request.examples, &members, &outline, &sources)?;
        survey.examples += overheard.as_deref().unwrap_or_default();
        let (graded, untested) = super::inputs(&outline, &sources, &members, &survey.examples).choose();
        let place_of = |member: &Function| {
            at_first.iter().position(|it| it.declaration() == member.declaration()).unwrap_or_default()
        };
        let entry = |member: &Function| {
            let result = (member.result != at_first[place_of(member)].result)
                .then(|| toml::Value::try_from(member.result).ok())
                .flatten();
            let weight = Points::try_from(f64::from(weight(member, &outline))).unwrap_or_default();
            let result = result.as_ref().and_then(toml::Value::as_str).map(made_up);
            (
                member.name.to_string(),
                calls::Function {
                    prints: true,
                    result,
                    creates: member.creates.clone(),
                    ..calls::Function::new(&member.declaration(), weight)
                },
            )
        };
        survey.functions = graded.iter().map(entry).collect();
        for (member, reason) in &untested {
            let (subject, mut function) = entry(member);
            // A setter that no example uses serves the solution's own methods.
            if member.form == Form::Setter {
                function.points = Points::ZERO;
            }
            survey
                .functions
                .push((subject, calls::Function { untested: Some(reason.clone()), prints: false, ..function }));
        }
        if graded.is_empty() {
            break;
        }
        let made: Vec<String> =
            graded.iter().filter(|it| it.is_constructor()).flat_map(|it| it.classes.clone()).collect();
        let alone = Request { solutions: request.solutions[..1].to_vec(), ..request.clone() };
        let hiding = graded.iter().filter(|it| overheard::may_hide_a_function(it, &outline));
        let unshown = untested.iter().map(|(member, _)| member).chain(hiding).filter(is_asked_for);
        let unshown: Vec<&Function> = unshown.filter(|it| it.classes.is_empty() && !it.reads_input()).collect();
        if overheard.is_none() && !unshown.is_empty() {
            let draft = Draft { language: &Python, request: &alone, survey: &survey, found: "" }.assignment()?;
            overheard = Some(with_grader(&draft, request.tools, |it| overheard::examples(it, &sources, &unshown))?);
            continue;
        }
        pace(&Python, &alone, &mut survey)?;
        let draft = Draft { language: &Python, request: &alone, survey: &survey, found: "" }.assignment()?;
        let code = |member: &Function| reached_code(member, &outline, &sources);
        let learnt = with_grader(&draft, request.tools, |grader| {
            let suite = grader.suite()?;
            let answers = graded.iter().enumerate().map(|(id, member)| {
                let beside = members.iter().filter(|other| other.classes.iter().any(|it| member.classes.contains(it)));
                let with_its_class = beside.chain([member]).map(code).collect();
                (
                    Answers {
                        suite,
                        id: CallableId::new(id),
                        definition: outline.definition_of(member),
                        with_its_class,
                    },
                    member,
                )
            });
            Ok(answers
                .map(|(it, member)| {
                    (it.result(member, &code(member)), it.creates(member, &made), it.prints(), it.are_all_functions())
                })
                .collect::<Vec<_>>())
        })?;
        let mut has_changed = false;
        for ((member, (_, entry)), (result, creates, prints, is_unseen)) in
            graded.iter().zip(&mut survey.functions).zip(learnt)
        {
            entry.prints = prints;
            entry.untested = is_unseen.then(|| "no example calls the function that it returns".to_owned());
            has_changed |= (result, &creates) != (member.result, &member.creates);
            members[place_of(member)].result = result;
            members[place_of(member)].creates = creates;
        }
        if !has_changed {
            break;
        }
    }
    Ok(survey)
}
