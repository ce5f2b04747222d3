//! Grades every sample in `fixtures/faults`.

use serde_json::Value;

use crate::support::samples::{self, FAULTS, Sample};
use crate::support::{Desk, SOLUTION, losses, lost_ids, section};

/// Grades the samples as one class, so that they share their unchanged files.
fn grade(desk: &Desk, files: &[&str]) -> Vec<(Sample, Value)> {
    let samples = samples::load(files);
    for sample in &samples {
        let folder = format!("class/{}", sample.name);
        desk.copy(SOLUTION, &folder);
        sample.apply(desk, &folder);
    }
    desk.referee(&["grade", "class"]).assert().success();
    let with_record = |sample: Sample| {
        let record = desk.json(&format!("grades/results/{}.json", sample.name));
        (sample, record)
    };
    samples.into_iter().map(with_record).collect()
}

#[test]
fn correct_variants_lose_nothing() {
    for (sample, record) in grade(&Desk::new(), &["correct"]) {
        assert_eq!(lost_ids(&record), [""; 0], "{}", sample.name);
        assert_eq!(section(&record, "correctness"), 80.0, "{}", sample.name);
    }
}

#[test]
fn each_fault_loses_points_and_is_named() {
    let desk = Desk::new();
    for (Sample { name, kind, holder, .. }, record) in grade(&desk, &FAULTS) {
        let lost = losses(&record);
        assert!(lost.iter().any(|check| check["kind"].as_str() == kind.as_deref()), "{name}: {:?}", lost_ids(&record));
        assert!(holder.is_none() || lost.iter().any(|check| check["subject"].as_str() == holder.as_deref()), "{name}");
        for script in lost.iter().filter_map(|check| check["counterexample"].as_str()) {
            assert!(script.lines().count() <= 6, "{name}:\n{script}");
            desk.referee(&["replay", "-"]).write_stdin(script).assert().success();
        }
    }
}
