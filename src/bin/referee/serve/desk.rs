//! What all requests share: the open class, and who is looking at which student.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::changes::{self, Change};
use super::regrade::Regrader;
use super::reply::Refusal;
use super::{students, views};
use crate::course::decisions::{Decision, Entry};
use crate::exit;
use crate::questions::Answer as Word;
use crate::results::live::Class;

/// A page that has been silent for this long is taken to be closed.
const ABSENCE: Duration = Duration::from_secs(10);
/// The slower files wait for a pause in the marking of this length.
const PAUSE: Duration = Duration::from_secs(1);

/// What an open page says every few seconds.
#[derive(Deserialize)]
pub struct Pulse {
    tab: String,
    who: String,
    student: Option<String>,
}

#[derive(Deserialize)]
pub struct Answer {
    who: String,
    /// Of a question, or of one of its parts.
    id: String,
    answer: Word,
}

pub struct Desk<'a> {
    class: Class<'a>,
    regrader: Regrader,
    /// By tab.
    present: HashMap<String, (Pulse, Instant)>,
    last_change: Instant,
    /// Why nothing could be saved just now.
    hindrance: Option<String>,
}

impl<'a> Desk<'a> {
    pub fn new(class: Class<'a>, regrader: Regrader) -> Self {
        Self { class, regrader, present: HashMap::new(), last_change: Instant::now(), hindrance: None }
    }

    /// The class, with whatever another run has done to it. If that cannot be read, it is the class as it last was.
    pub fn fresh(&mut self) -> &Class<'a> {
        self.hindrance = match self.class.lock() {
            Ok(lock) => lock.is_none().then(|| Refusal::busy().to_string()),
            Err(error) => Some(format!("{error:#}")),
        };
        &self.class
    }

    pub fn tidy(&mut self) {
        if self.last_change.elapsed() > PAUSE
            && let Err(error) = self.class.update_overview()
        {
            self.last_change = Instant::now() + ABSENCE;
            exit::say(format_args!("warning: the class page is out of date: {error:#}"));
        }
    }

    pub fn pulse(&mut self, pulse: Pulse) -> Value {
        let version = self.fresh().version;
        self.present.retain(|tab, (_, heard)| *tab != pulse.tab && heard.elapsed() < ABSENCE);
        let others = self.present.values().filter(|(other, _)| other.who != pulse.who);
        let others: Vec<_> = others.map(|(other, _)| json!({ "who": other.who, "student": other.student })).collect();
        self.present.insert(pulse.tab.clone(), (pulse, Instant::now()));
        json!({ "version": version, "others": others, "hindrance": self.hindrance })
    }

    /// The reply to a change that is in the log. `rest` is how bringing the marks up to date went.
    fn saved(&mut self, entry: Option<&Entry>, open: Option<&str>, rest: anyhow::Result<()>) -> Value {
        self.last_change = Instant::now();
        let warning = rest.err().map(|error| format!("Saved, but the marks and files are not up to date: {error:#}"));
        json!({
            "entry": entry.map(|entry| &entry.id), "version": self.class.version, "warning": warning,
            "student": open.and_then(|key| views::student(&self.class, key).ok()),
        })
    }

    pub fn change(&mut self, change: Change) -> Result<Value, Refusal> {
        let lock = self.class.lock()?.ok_or_else(Refusal::busy)?;
        let who = changes::name_of(&change.who)?;
        let key = change.student.clone();
        let open = key.as_deref().map(|key| students::row_with(&self.class, key)).transpose()?;
        let (student, decision) = change.checked(&self.class, open)?;
        let log = &self.class.dir.log;
        let undone = if let Decision::Undo { entry } = &decision { log.get(entry) } else { None };
        let answers = undone.map(|entry| log.subject_of(entry)).and_then(|subject| match &subject.decision {
            Decision::Answer(answers) => Some((answers.clone(), log.is_undone(subject))),
            _ => None,
        });
        let Some((answers, is_redone)) = answers else {
            let entry = self.class.decide(&lock, &who, student.as_deref(), decision)?;
            let rest = self.class.update_files(lock, &entry);
            return Ok(self.saved(Some(&entry), key.as_deref(), rest));
        };
        self.regrader.restore(&self.class, &answers, is_redone)?;
        let entry = self.class.decide(&lock, &who, None, decision).or_else(|error| {
            self.regrader.restore(&self.class, &answers, !is_redone)?;
            Err(Refusal::from(error))
        })?;
        drop(lock);
        let rest = self.regrader.grade(&self.class);
        self.fresh();
        Ok(self.saved(Some(&entry), key.as_deref(), rest))
    }

    pub fn answer(&mut self, Answer { who, id, answer }: &Answer) -> Result<Value, Refusal> {
        drop(self.class.lock()?.ok_or_else(Refusal::busy)?);
        let parts = self.class.dir.questions.iter().flat_map(|question| &question.parts);
        let named: Vec<&String> = parts.filter(|part| part.is_named(id)).map(|part| &part.id).collect();
        // `referee answer` may have settled it since the class was last graded.
        let graded = self.class.dir.manifest.graded_with.as_ref().map_or(0, |it| it.decisions);
        let is_about_it = |entry: &&Entry| match &entry.decision {
            Decision::Answer(it) => named.iter().any(|id| it.answers.contains_key(*id)),
            _ => false,
        };
        if named.is_empty() {
            return Err(Refusal::conflict("this question has been answered already; see the history"));
        }
        let log = &self.class.dir.log;
        let mut since = log.entries().iter().skip(graded).filter(|it| !log.is_undone(it));
        let earlier = since.find(is_about_it).map(|entry| entry.who.clone());
        if earlier.is_none() {
            self.regrader.answer(&self.class, &changes::name_of(who)?, id, answer.name())?;
        }
        let rest = self.regrader.grade(&self.class);
        let is_answer = |entry: &&Entry| matches!(entry.decision, Decision::Answer(_));
        let entry = self.fresh().dir.log.about(None).rfind(is_answer).cloned();
        match earlier {
            Some(who) => Err(Refusal::conflict(format_args!("{who} has answered this already; see the history"))),
            None => Ok(self.saved(entry.as_ref(), None, rest)),
        }
    }
}
