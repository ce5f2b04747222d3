//! Grades every sample in `fixtures/faults`.

use serde_json::Value;

use crate::support::samples::{self, FAULTS, Sample};
use crate::support::{SOLUTION, TestDir, charged, losses, lost_ids, section};

/// `make test` takes one sample in this many, and `make exhaustive` all.
const STRIDE: usize = 9;

/// Grades the samples as one class. When all are taken, every build must give the same checks.
fn grade(dir: &TestDir, files: &[&str], stride: usize) -> Vec<(Sample, Value)> {
    let samples: Vec<_> = samples::load(files).into_iter().step_by(stride).collect();
    for sample in &samples {
        let folder = format!("class/{}", sample.name);
        dir.copy(SOLUTION, &folder);
        sample.apply(dir, &folder);
    }
    let mut records = if stride == 1 { dir.records_from_every_build("class") } else { dir.records("class") };
    let found: Vec<_> = samples.iter().map(|sample| records.remove(&sample.name).unwrap()).collect();
    samples.into_iter().zip(found).collect()
}

fn correct_variants_lose_nothing(stride: usize) {
    for (sample, record) in grade(&TestDir::new(), &["correct"], stride) {
        assert_eq!(lost_ids(&record), [""; 0], "{}", sample.name);
        assert_eq!(record["score"], 100.0, "{}", sample.name);
    }
}

fn each_fault_is_charged_once_to_the_member_that_holds_it(stride: usize) {
    let dir = TestDir::new();
    let mut costs = Vec::new();
    for (Sample { name, kind, holder, .. }, record) in grade(&dir, &FAULTS, stride) {
        let lost = losses(&record);
        assert!(lost.iter().any(|check| check["kind"].as_str() == kind.as_deref()), "{name}: {:?}", lost_ids(&record));
        match holder {
            Some(holder) => assert_eq!(charged(&record), [holder], "{name}"),
            None => assert!(lost.iter().all(|check| check["kind"] != "behaviour"), "{name}: {:?}", lost_ids(&record)),
        }
        for script in lost.iter().filter_map(|check| check["counterexample"].as_str()) {
            assert!(script.lines().count() <= 6, "{name}:\n{script}");
            dir.referee(&["replay", "-"]).write_stdin(script).assert().success();
        }
        let cost = 80.0 - section(&record, "correctness");
        assert!(cost > 0.0 && cost <= 20.0, "{name} costs {cost}");
        costs.push(cost);
    }
    costs.sort_by(f64::total_cmp);
    println!("{} faults: median {:.2}, worst {:.2}", costs.len(), costs[costs.len() / 2], costs[costs.len() - 1]);
    assert!(costs.len() * stride >= 60 && costs[costs.len() / 2] <= 8.0);
}

fn a_missing_or_empty_file_costs_its_own_class_alone(stride: usize) {
    for (sample, record) in grade(&TestDir::new(), &["files"], stride) {
        let class = match sample.name.split('-').next().unwrap() {
            "all" => {
                assert_eq!(record["score"], 0.0);
                continue;
            }
            "base" => "ChessPiece",
            "pawn" => "Pawn",
            _ => "Rook",
        };
        assert!(charged(&record).iter().all(|subject| subject.starts_with(class)), "{}", sample.name);
        assert!(lost_ids(&record).contains(&"build/files"), "{}", sample.name);
        assert!(class == "ChessPiece" || section(&record, "correctness") >= 45.0, "{}", sample.name);
    }
}

#[test]
fn some_correct_variants_and_missing_files() {
    correct_variants_lose_nothing(STRIDE);
    a_missing_or_empty_file_costs_its_own_class_alone(STRIDE / 2);
}

#[test]
fn some_faults() {
    each_fault_is_charged_once_to_the_member_that_holds_it(STRIDE);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_correct_variants_and_missing_files() {
    correct_variants_lose_nothing(1);
    a_missing_or_empty_file_costs_its_own_class_alone(1);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_faults() {
    each_fault_is_charged_once_to_the_member_that_holds_it(1);
}
