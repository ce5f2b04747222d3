//! Suggests an answer, from the solution's comment or from the class. A suggestion decides nothing.

use super::Answer;
use crate::record::Topic;

/// For each question, the words by which a comment says that it does not count.
const FREEING: [(&str, &[&str]); 7] = [
    ("input-not-in-order", &["sorted", "ascending", "increasing", "decreasing", "in order"]),
    ("input-empty", &["non-empty", "nonempty", "not empty", "at least one"]),
    ("input-zero", &["positive", "> 0", ">= 1"]),
    ("input-negative", &["positive", "non-negative", "nonnegative", "not negative", "> 0", ">= 0", ">= 1"]),
    ("input-repeats", &["distinct", "unique", "no duplicates"]),
    ("input-size", &["same length", "same size", "equal length", "square", "rectangular"]),
    ("order", &["any order", "no particular order", "order does not matter"]),
];
/// Handouts mostly mean these to work, and so do most students.
const USUAL: [&str; 4] = ["input-empty", "input-zero", "input-repeats", "side-effect"];
const FEW: f64 = 0.25;

/// `differing` is the share of the students who are otherwise right that differ here. There is none before a class.
pub fn answer(topic: &Topic, comment: Option<&str>, differing: Option<f64>) -> Option<Answer> {
    let comment = comment.unwrap_or_default().to_lowercase();
    let words = FREEING.iter().filter(|(question, _)| *question == topic.question).flat_map(|(_, words)| *words);
    if words.into_iter().any(|word| comment.contains(word))
        || topic.question != "answer" && differing.is_some_and(|share| share > 0.5)
    {
        return Some(Answer::Free);
    }
    (USUAL.contains(&topic.question.as_str()) && differing.is_some_and(|share| share <= FEW))
        .then_some(Answer::Required)
}
