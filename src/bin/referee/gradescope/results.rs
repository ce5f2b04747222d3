//! `results.json`: the record as Gradescope shows it. Its tests add up to its score.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::points::Points;
use crate::record::{AdjustmentKind, Check, Record, Verdict};
use crate::report::text;
use crate::visible::harmless;

/// A row whose visibility is `hidden` would never be shown, and nor would the total.
const UNTIL_PUBLISHED: &str = "after_published";

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    score: Option<f64>,
    output: String,
    pub tests: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_data: Option<Value>,
}

impl Default for Results {
    fn default() -> Self {
        Self { score: Some(0.0), output: String::new(), tests: Vec::new(), extra_data: None }
    }
}

fn test(name: &str, score: f64, max_score: Points, has_passed: bool, output: &str, is_hidden: bool) -> Value {
    json!({
        "name": harmless(name),
        "score": score,
        "max_score": max_score,
        "status": if has_passed { "passed" } else { "failed" },
        "output": harmless(output),
        "visibility": if is_hidden { UNTIL_PUBLISHED } else { "visible" },
    })
}

impl Results {
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        let mut json = serde_json::to_value(self)?;
        // The default would take `vector<int>` for HTML.
        for key in ["output_format", "test_output_format", "test_name_format"] {
            json[key] = "text".into();
        }
        json["stdout_visibility"] = "hidden".into();
        serde_json::to_vec_pretty(&json)
    }

    /// Only the score of an earlier submission is known.
    pub fn bare(score: Points) -> Self {
        Self {
            score: Some(score.into()),
            tests: vec![test("Earlier result", score.into(), Points::ZERO, true, "", false)],
            ..Self::default()
        }
    }

    /// Replaces any earlier notice, so that they do not pile up.
    pub fn with_notice(mut self, notice: &str) -> Self {
        // Rows that are repeated from an earlier release's run say `hidden`.
        for test in self.tests.iter_mut().filter(|test| test["visibility"] == "hidden") {
            test["visibility"] = UNTIL_PUBLISHED.into();
        }
        let sum = self.tests.iter().filter_map(|test| test["score"].as_f64()).sum::<f64>();
        Self { output: harmless(notice), score: self.score.or(Some(sum)), ..self }
    }

    pub fn of(record: &Record) -> Self {
        let lost = record.checks.iter().filter(|check| check.status != Verdict::Passed);
        let row = |check: &Check| {
            test(&check.id, check.score.into(), check.max_score, false, &text::details(check), check.is_hidden)
        };
        let mut tests: Vec<_> = lost.map(row).collect();
        for (section, is_hidden) in record.sections.iter().flat_map(|section| [(section, false), (section, true)]) {
            let is_inside = |check: &&Check| {
                check.status == Verdict::Passed && check.section == section.id && check.is_hidden == is_hidden
            };
            let passed: Vec<_> = record.checks.iter().filter(is_inside).collect();
            let points = passed.iter().map(|check| check.score).sum::<Points>();
            let name = format!("{}: {} checks passed", section.id, passed.len());
            if !passed.is_empty() {
                tests.push(test(&name, points.into(), points, true, "", is_hidden));
            }
        }
        let shown = record.for_student();
        for change in record.adjustments.iter().filter(|change| change.cause != AdjustmentKind::CheckOverride) {
            let name = match change.cause {
                AdjustmentKind::Late => "Late penalty",
                AdjustmentKind::EarlyBonus => "Early bonus",
                _ => "Adjustment",
            };
            let amount = f64::from(change.after - change.before) - f64::from(change.before - change.after);
            // The amount would give away the hidden checks' total.
            tests.push(test(name, amount, Points::ZERO, amount >= 0.0, &change.reason, shown.withheld.is_some()));
        }
        let remarks = shown
            .withheld
            .iter()
            .map(ToString::to_string)
            .chain(shown.adjustments.iter().map(|change| format!("Policy: {}", change.reason)));
        let remarks = remarks
            .chain(shown.repairs.iter().map(|repair| format!("Repair: {repair}")))
            .chain(shown.notes.iter().map(|note| format!("Note: {note}")));
        Self {
            score: record.score.map(Into::into),
            output: harmless(&remarks.collect::<Vec<_>>().join("\n")),
            tests,
            ..Self::default()
        }
    }
}
