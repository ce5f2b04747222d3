//! What a person should look at before the marks go out.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::concerns::{Answer, Concern, Dissent, Topic};
use super::row::Row;
use crate::course::table::{self, as_lines, as_text};

/// Work is otherwise sound if it earns this share of the other points for correctness.
const SOUND: f64 = 0.75;
/// Two students may well make one mistake.
const FEWEST_WHO_AGREE: usize = 3;

/// An answer on which most of the class agrees.
#[derive(Serialize)]
pub struct Dispute {
    #[serde(flatten)]
    answer: Answer,
    check: String,
    count: usize,
    out_of: usize,
    to_paste: String,
}

fn quoted(text: &str) -> String {
    toml::Value::from(text.trim_end()).to_string()
}

fn dispute(answer: &Answer, agreeing: &[(&Row, &Dissent)], rows: &[Row]) -> Option<Dispute> {
    let sound: Vec<_> = agreeing.iter().filter(|(_, dissent)| dissent.kept_elsewhere >= SOUND).collect();
    let is_other = |row: &&Row| row.correctness >= SOUND && row.dissents.iter().all(|it| it.answer != *answer);
    if sound.len() < FEWEST_WHO_AGREE || sound.len() <= rows.iter().filter(is_other).count() {
        return None;
    }
    // Those who differ in nothing else keep the most.
    let mut kept: Vec<f64> = sound.iter().map(|(_, dissent)| dissent.kept).collect();
    kept.sort_by(f64::total_cmp);
    let least_share = (kept[kept.len() / 2] * 1000.0).floor() / 1000.0;
    let call = quoted(&answer.call);
    let actual = quoted(&answer.actual);
    // An accepted call of a function is left out for everyone, so its other calls still count.
    let rest = if sound[0].1.check.starts_with("behaviour/") {
        String::new()
    } else {
        format!("least_share = {least_share:?}\n")
    };
    Some(Dispute {
        answer: answer.clone(),
        check: sound[0].1.check.clone(),
        count: sound.len(),
        out_of: sound.len() + rows.iter().filter(is_other).count(),
        to_paste: format!("[[accept]]\ncall = {call}\nanswer = {actual}\n{rest}"),
    })
}

fn disputes(rows: &[Row], concerns: &mut Vec<Concern>) -> Vec<Dispute> {
    let mut groups: BTreeMap<&Answer, Vec<(&Row, &Dissent)>> = BTreeMap::new();
    for row in rows {
        for dissent in &row.dissents {
            groups.entry(&dissent.answer).or_default().push((row, dissent));
        }
    }
    let mut disputes = Vec::new();
    for (answer, agreeing) in groups {
        let Some(dispute) = dispute(answer, &agreeing, rows) else { continue };
        let reason = format!(
            "{} of {} otherwise sound submissions agree with each other and not with the solution, so it or the handout \
             may be wrong. For `{}` they give {}, and the solution {}. To accept their answer, add this to assignment.toml:\n{}",
            dispute.count,
            dispute.out_of,
            answer.call.trim_end().replace('\n', " "),
            answer.actual,
            answer.expected,
            dispute.to_paste
        );
        concerns.push(Concern { topic: Topic::Outvoted, id: String::new(), check: dispute.check.clone(), reason });
        disputes.push(dispute);
    }
    disputes
}

pub struct Attention {
    /// The most urgent come first.
    pub concerns: Vec<Concern>,
    pub disputes: Vec<Dispute>,
}

impl Attention {
    pub fn of(rows: &[Row]) -> Self {
        let mut concerns: Vec<Concern> = rows.iter().flat_map(|row| row.concerns.clone()).collect();
        let disputes = disputes(rows, &mut concerns);
        concerns.sort_by_key(|concern| concern.topic);
        Self { concerns, disputes }
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let line = |it: &Concern| vec![as_text(&it.id), as_text(&it.check), as_lines(&it.reason)];
        table::write(
            [["id", "check", "reason"].map(str::to_owned).to_vec()].into_iter().chain(self.concerns.iter().map(line)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::points::Points;
    use crate::record::{Check, Finding, Judgement, Kind, Record};

    /// Each student's answer to one call, whose right answer is 0, and the share that they earn of all else.
    fn disputed(class: &[(&str, f64)]) -> Vec<(usize, usize)> {
        let points = |number: f64| Points::try_from(number).unwrap();
        let row = |&(actual, rest): &(&str, f64)| {
            let counterexample = Some("f()\n".to_owned());
            let expected = Some("0".to_owned());
            let finding = Finding { counterexample, expected, actual: Some(actual.to_owned()), ..Finding::default() };
            let own = if actual == "0" { Judgement::Passed } else { Judgement::Failed(0.0, finding) };
            let checks = vec![
                Check::new(Kind::Behaviour, "f", "f", points(50.0), own),
                Check::new(Kind::Behaviour, "g", "g", points(50.0), Judgement::Failed(rest, Finding::default())),
            ];
            Row::of(&Record { checks, score: Some(points(1.0)), ..Record::default() })
        };
        let rows: Vec<Row> = class.iter().map(row).collect();
        Attention::of(&rows).disputes.iter().map(|it| (it.count, it.out_of)).collect()
    }

    #[test]
    fn it_takes_a_majority_of_the_sound_that_agrees_to_outvote_the_solution() {
        let one = ("1", 1.0);
        let two = ("2", 1.0);
        let right = ("0", 1.0);
        assert_eq!(disputed(&[one, one, one, right, ("0", 0.1), ("0", 0.1)]), [(3, 4)]);
        assert_eq!(disputed(&[one, one, one, right, right, right]), []);
        assert_eq!(disputed(&[one, one, two, two, right]), []);
        assert_eq!(disputed(&[("1", 0.2), ("1", 0.2), ("1", 0.2), right]), []);
    }
}
