//! What the instructor is asked: each thing that the solution does and nobody promised, where it decides a mark.

mod class;
mod suggest;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use serde::de::value::{self, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::record::{Finding, Topic, Untested};
pub use class::{Standing, from_class};

pub const FILE: &str = "questions.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Required,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Input,
    Order,
    SideEffect,
    Exception,
    Answer,
    Member,
    Untried,
    Untested,
    ExtraOutput,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub kind: Kind,
    pub subjects: Vec<String>,
    pub text: String,
    pub example: Option<String>,
    pub students: Vec<String>,
    pub suggested: Option<Answer>,
    /// Each can be answered apart.
    pub parts: Vec<Part>,
}

/// A question about one trait of one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub id: String,
    pub subject: String,
    #[serde(flatten)]
    pub topic: Topic,
    pub example: Option<String>,
    /// What the solution gives there, and what one of the students does.
    pub solution: Option<String>,
    pub student: Option<String>,
    /// For the kinds `untried` and `untested`: what stands in the way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The solution's comment.
    pub comment: Option<String>,
    pub students: Vec<String>,
    pub suggested: Option<Answer>,
    /// For the kind `answer`: the trait that the disputed calls share, or else their fingerprints.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_with: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<u32>,
}

impl Answer {
    pub fn name(self) -> &'static str {
        if self == Self::Required { "required" } else { "free" }
    }
}

impl Kind {
    /// A question about an input has an id of its own. Any other has the name of its kind.
    fn of(question: &str) -> Self {
        Self::deserialize(StrDeserializer::<value::Error>::new(question)).unwrap_or(Self::Input)
    }
}

/// A part of an id, which a shell leaves as it is.
fn slug(text: &str) -> String {
    let part = |it: char| match it {
        ' ' => "-".to_owned(),
        _ if it.is_alphanumeric() || "_-.:,".contains(it) => it.to_string(),
        _ => format!("%{:02X}", u32::from(it)),
    };
    text.chars().map(part).collect()
}

impl Part {
    /// `finding` shows the difference. `differing` is the share of those who are otherwise right that have it.
    pub fn new(topic: Topic, subject: &str, finding: &Finding, differing: Option<f64>) -> Self {
        let mut id = format!("{}/{}", topic.question, slug(&topic.function));
        if Kind::of(&topic.question) == Kind::Input {
            id += &format!("/{}", slug(&topic.key));
        }
        Self {
            id,
            subject: subject.to_owned(),
            example: finding.counterexample.clone(),
            solution: finding.expected.clone(),
            student: finding
                .actual
                .clone()
                .or(Some(finding.message.clone()).filter(|it| !it.is_empty() && finding.counterexample.is_some())),
            suggested: suggest::answer(&topic, finding.rule.as_deref(), differing),
            comment: finding.rule.clone(),
            cause: None,
            students: Vec::new(),
            only_with: None,
            calls: Vec::new(),
            topic,
        }
    }

    pub fn untested(function: &Untested) -> Self {
        let topic = Topic { question: "untested".into(), function: function.subject.clone(), key: "untested".into() };
        Self { cause: Some(function.reason.clone()), ..Self::new(topic, &function.subject, &Finding::default(), None) }
    }

    /// Whether an id names this part, its function within its question, or its whole question.
    pub fn is_named(&self, id: &str) -> bool {
        self.id.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn text(&self) -> String {
        words::sentence(std::slice::from_ref(self))
    }
}

/// Puts the parts together, so that the same question about several functions is asked once. Those that decide most marks come first.
pub fn gather(parts: Vec<Part>) -> Vec<Question> {
    let mut groups: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    for part in parts {
        groups.entry(part.topic.question.clone()).or_default().push(part);
    }
    let mut questions = Vec::new();
    for (id, mut parts) in groups {
        parts.sort_by_key(|part| std::cmp::Reverse(part.students.len()));
        let sorted = |all: BTreeSet<&String>| all.into_iter().cloned().collect();
        questions.push(Question {
            kind: Kind::of(&id),
            subjects: sorted(parts.iter().map(|part| &part.subject).collect()),
            text: words::sentence(&parts),
            example: parts[0].example.clone(),
            students: sorted(parts.iter().flat_map(|part| &part.students).collect()),
            suggested: parts[0].suggested.filter(|_| parts.iter().all(|part| part.suggested == parts[0].suggested)),
            id,
            parts,
        });
    }
    questions.sort_by_key(|question| std::cmp::Reverse(question.students.len()));
    questions
}
