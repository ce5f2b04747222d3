use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use toml_edit::DocumentMut;

use super::Isolation;
use crate::assignment::comparison::Comparison;
use crate::assignment::{Assignment, Folder};
use crate::course::decisions::{Answers, Decision, Entry, Log};
use crate::exit::{self, Exit, bad_input};
use crate::grader::with_tools;
use crate::manifest::{Files, MANIFEST, PROGRAM};
use crate::questions::{self, Answer as Word, Part, Question};
use crate::record::{Finding, Topic};
use crate::report;
use crate::results::lock::Lock;
use crate::results::log_file;
use crate::results::manifest::Manifest;
use crate::{calls, files, spelling, text};

const DEFAULT_RESULTS: &str = "grades";
/// What real classes differ on, the commonest first. Before there is a class, the first few that apply are offered.
const LIKELIEST: [&str; 9] = [
    "untested",
    "input-empty",
    "input-repeats",
    "input-zero",
    "input-not-in-order",
    "side-effect",
    "input-characters",
    "input-negative",
    "exception",
];
const MOST_OFFERED: usize = 4;

/// Settle what the solution leaves open: which calls count, and which parts of an answer
#[derive(clap::Args)]
#[command(after_help = "With no answers it asks each question on a terminal, and lists them otherwise.\n\
                        Example: referee answer -a stack input-empty=required order=free")]
pub struct Answer {
    /// The folder that holds assignment.toml
    #[arg(short, long, value_name = "A")]
    assignment: String,
    /// The folder that `grade` wrote [default: grades, if it is there]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The id of a question or of one of its parts, then =required or =free
    #[arg(value_name = "ID=ANSWER", value_parser = parse)]
    answers: Vec<(String, Word)>,
    /// Take the suggested answer wherever there is one, and none is given
    #[arg(long)]
    suggested: bool,
    /// Who answers, for the log of decisions [default: your user name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    #[command(flatten)]
    isolation: Isolation,
}

fn parse(written: &str) -> Result<(String, Word), &'static str> {
    match written.rsplit_once('=') {
        Some((id, "required")) => Ok((id.to_owned(), Word::Required)),
        Some((id, "free")) => Ok((id.to_owned(), Word::Free)),
        _ => Err("expected ID=required or ID=free"),
    }
}

/// The first letter of what is typed, once it is one of `letters`. There is none at the end of the input.
fn choose(prompt: &str, letters: &str) -> Result<Option<char>> {
    loop {
        exit::print(prompt)?;
        let Some(line) = io::stdin().lock().lines().next().transpose()? else { return Ok(None) };
        if let Some(letter) = line.trim().to_lowercase().chars().next().filter(|letter| letters.contains(*letter)) {
            return Ok(Some(letter));
        }
    }
}

fn word(letter: char) -> Option<Word> {
    [('r', Word::Required), ('f', Word::Free)].into_iter().find(|(other, _)| *other == letter).map(|(_, word)| word)
}

/// Asks until the questions or the input end.
fn interview(questions: &[Question]) -> Result<Vec<(&Part, Word)>> {
    let mut answers = Vec::new();
    for (question, number) in questions.iter().zip(1..) {
        exit::print(&report::questions::question(number, question))?;
        let (prompt, letters) = match question.parts.len() {
            1 => ("[r]equired, [f]ree or [s]kip? ", "rfs"),
            _ => ("[r]equired, [f]ree, [e]ach apart or [s]kip? ", "rfes"),
        };
        let Some(letter) = choose(prompt, letters)? else { break };
        for part in &question.parts {
            let own = if letter == 'e' { choose(&format!("{} [r/f/s] ", part.text()), "rfs")? } else { Some(letter) };
            answers.extend(own.and_then(word).map(|word| (part, word)));
        }
        exit::print("\n")?;
    }
    Ok(answers)
}

fn is_about_extra_output(part: &Part) -> bool {
    part.topic == Topic::extra_output()
}

/// A program that is held to its output alone asks nothing.
fn comparison(assignment: &Assignment) -> Option<&Comparison> {
    assignment.scripts().map(|it| &it.comparison).filter(|it| !it.is_output_only)
}

fn is_open(assignment: &Assignment, part: &Part) -> bool {
    if is_about_extra_output(part) {
        return comparison(assignment).is_some_and(|it| it.allows_extra_output.is_none());
    }
    let key = &part.topic.key;
    let mut entries = assignment.calls().into_iter().flat_map(|calls| calls.entries_of(&part.topic));
    entries.any(|it| it.answer(part.only_with.as_ref().unwrap_or(key)).is_none() && it.answer(key).is_none())
}

/// The `changed` files, with any answer about a program's extra output too.
fn with_extra_output(assignment: &Assignment, mut changed: Files, answers: &[(&Part, Word)]) -> Result<Files> {
    let Some((_, word)) = answers.iter().find(|(part, _)| is_about_extra_output(part)) else { return Ok(changed) };
    let manifest = changed.get(MANIFEST).map_or_else(|| assignment.folder.read(MANIFEST), |it| Ok(text::decode(it)))?;
    let mut document: DocumentMut = manifest.parse()?;
    let program = if assignment.calls().is_some() { &mut document[PROGRAM] } else { document.as_item_mut() };
    program["compare"]["allow_extra_output"] = toml_edit::value(*word == Word::Free);
    changed.insert(MANIFEST.to_owned(), document.to_string().into_bytes());
    Ok(changed)
}

impl Answer {
    fn with_grader<T>(
        &self,
        assignment: &calls::Assignment,
        work: impl FnOnce(&calls::Grader<'_>) -> Result<T>,
    ) -> Result<T> {
        with_tools(self.isolation.settings(), |tools| calls::with_grader(assignment, tools, work))
    }

    fn results(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(DEFAULT_RESULTS))
    }

    /// Writes the files that the answers change. With a class, the log gets all that is needed to undo that.
    fn write(&self, folder: &Path, answers: &[(&Part, Word)], changed: &Files, has_class: bool) -> Result<()> {
        if !has_class {
            return files::write_all(folder, changed);
        }
        let _lock = Lock::take(self.results(), None)?;
        let mut log = Log::default();
        log_file::load(self.results(), &mut log)?;
        let stored = |name: &String| text::decode(&std::fs::read(folder.join(name)).unwrap_or_default());
        let decision = Decision::Answer(Answers {
            answers: answers.iter().map(|(part, word)| (part.id.clone(), word.name().to_owned())).collect(),
            before: changed.keys().map(|name| (name.clone(), stored(name))).collect(),
            after: changed.iter().map(|(name, bytes)| (name.clone(), text::decode(bytes))).collect(),
        });
        files::write_all(folder, changed)?;
        let who = self.by.clone().unwrap_or_else(log_file::user);
        log_file::append(self.results(), [&Entry::new(log.next_time(Timestamp::now()), &who, None, None, decision)])
    }

    /// There are none before a class is graded.
    fn of_the_class(&self, assignment: &Assignment) -> Result<Option<Vec<Part>>> {
        let folder = self.results();
        let path = folder.join(questions::FILE);
        let other = Manifest::all_in(folder)?.into_iter().map(|it| it.assignment).find(|name| *name != assignment.name);
        if self.out.is_none() && (other.is_some() || !path.exists()) {
            return Ok(None);
        }
        if let Some(other) = other {
            let name = &assignment.name;
            return Err(bad_input(format!("{} holds the marks of {other}, and not of {name}", folder.display())));
        }
        let bytes = std::fs::read(&path)
            .map_err(|error| exit::unreadable(&path, format!("{error}; run `referee grade` first")))?;
        let stored: Vec<Question> = serde_json::from_str(&text::decode(&bytes))
            .map_err(|error| bad_input(format!("{}:{}: {error}", path.display(), error.line())))?;
        Ok(Some(stored.into_iter().flat_map(|question| question.parts).collect()))
    }

    /// The parts that were named, each with its answer. A more exact id wins.
    fn given<'p>(&self, parts: &'p [Part]) -> Result<Vec<(&'p Part, Word)>> {
        if let Some((id, _)) = self.answers.iter().find(|(id, _)| !parts.iter().any(|part| part.is_named(id))) {
            let known = parts.iter().flat_map(|part| [part.topic.question.as_str(), &part.id]);
            return Err(bad_input(format!(
                "there is no open question `{id}`{}. To change an answer, edit assignment.toml",
                spelling::suggestion(id, known)
            )));
        }
        let answer = |part: &'p Part| {
            let named = self.answers.iter().filter(|(id, _)| part.is_named(id)).max_by_key(|(id, _)| id.len());
            Some((part, named.map(|(_, word)| *word).or(part.suggested.filter(|_| self.suggested))?))
        };
        Ok(parts.iter().filter_map(answer).collect())
    }

    /// Adds the parts that no class has raised: all of them before there is one, and after that those that are named.
    fn add_unraised(&self, assignment: &Assignment, parts: &mut Vec<Part>, has_class: bool) -> Result<()> {
        let is_unknown = |(id, _): &&(String, Word)| !parts.iter().any(|part| part.is_named(id));
        let unknown: Vec<_> = self.answers.iter().filter(is_unknown).collect();
        if has_class && unknown.is_empty() {
            return Ok(());
        }
        let extra_output =
            comparison(assignment).map(|_| Part::new(Topic::extra_output(), "", &Finding::default(), None));
        let Some(calls) = assignment.calls() else {
            parts.extend(extra_output);
            return Ok(());
        };
        let all = self.with_grader(calls, |grader| grader.open_parts())?.into_iter().chain(extra_output);
        parts.extend(all.filter(|part| !has_class || unknown.iter().any(|(id, _)| part.is_named(id))));
        Ok(())
    }

    /// The assignment's files that some answers change.
    fn changed_by(&self, assignment: &Assignment, answers: &[(&Part, Word)]) -> Result<Files> {
        let own: Vec<_> = answers.iter().copied().filter(|(part, _)| !is_about_extra_output(part)).collect();
        let changed = match assignment.calls() {
            Some(it) => it.answered(&own, &|calls| self.with_grader(it, |grader| grader.calls_with(calls)))?,
            None => Files::new(),
        };
        with_extra_output(assignment, changed, answers)
    }

    pub fn run(self) -> Result<Exit> {
        let assignment = Assignment::load(&self.assignment)?;
        let leaves_open = assignment.calls().map_or(comparison(&assignment).is_some(), |it| !it.calls.is_described);
        let name = &assignment.name;
        let summary = match (&assignment.folder, self.answers.first()) {
            (Folder::OnDisk(folder), _) if leaves_open && assignment.kit.is_none() => {
                self.settle(&assignment, folder)?
            }
            (_, Some((id, _))) => return Err(bad_input(format!("there is no question `{id}`: {name} asks none"))),
            (_, None) => format!("{name} leaves nothing open.\n"),
        };
        exit::print(&summary)?;
        Ok(Exit::Done)
    }

    /// Takes the answers from the command line or the terminal, writes them in the assignment, and gives what to print.
    fn settle(&self, assignment: &Assignment, folder: &Path) -> Result<String> {
        let of_the_class = self.of_the_class(assignment)?;
        let has_class = of_the_class.is_some();
        let mut parts = of_the_class.unwrap_or_default();
        self.add_unraised(assignment, &mut parts, has_class)?;
        let mut open = questions::gather(parts.iter().filter(|part| is_open(assignment, part)).cloned().collect());
        if !has_class {
            open.sort_by_key(|question| LIKELIEST.iter().position(|id| *id == question.id).unwrap_or(LIKELIEST.len()));
            open.truncate(MOST_OFFERED);
        }
        let mut answers = self.given(&parts)?;
        answers.retain(|(part, _)| is_open(assignment, part) || self.answers.iter().any(|(id, _)| part.is_named(id)));
        if self.answers.is_empty() && !self.suggested {
            if open.is_empty() || !io::stdin().is_terminal() {
                return Ok(report::questions::list(&open, &self.assignment));
            }
            answers = interview(&open)?;
        }
        let changed = self.changed_by(assignment, &answers)?;
        // What would not load again is not written.
        let whole = assignment.folder.files()?.into_iter().chain(changed.clone()).collect();
        Assignment::in_folder(Folder::InMemory(whole))?;
        if !answers.is_empty() {
            self.write(folder, &answers, &changed, has_class)?;
        }
        let mut summary: String =
            answers.iter().map(|(part, word)| format!("{:8}  {}\n", word.name(), part.id)).collect();
        let is_left = |question: &&Question| {
            question.parts.iter().any(|part| answers.iter().all(|(other, _)| other.id != part.id))
        };
        let left: Vec<&str> = open.iter().filter(is_left).map(|question| question.id.as_str()).collect();
        if !left.is_empty() {
            summary += &format!("Still open: {}.\n", left.join(", "));
        }
        if has_class && !answers.is_empty() {
            summary += "Grade again to bring the marks up to date.\n";
        }
        Ok(summary)
    }
}
