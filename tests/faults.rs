//! Grades every sample in `fixtures/faults`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::samples::{self, FAULTS, Sample};
use crate::support::{SOLUTION, TestDir, charged, losses, lost_ids, section};

/// What `make test` grades: one of each kind of mistake. `make accuracy` grades all.
const QUICK: [&str; 16] = [
    "type-aliases",
    "whole-pawn-in-the-header",
    "private-helpers",
    "rook-files-missing",
    "base-source-empty",
    "typo-in-can-castle",
    "missing-semicolon-after-base-class",
    "toggle-never-defined",
    "pawn-field-protected",
    "castle-count-getter-misnamed",
    "constructor-swaps-coordinates",
    "called-set-color-keeps-case",
    "castle-is-a-stub",
    "display-two-newlines",
    "negative-castle-count-uninitialised",
    "promote-divides-by-zero",
];

#[derive(Clone, Copy)]
enum Choice {
    Quick,
    /// The first sample of each kind that each member holds.
    OnePerMember,
    All,
}

#[derive(Clone, Copy)]
enum Builds {
    Usual,
    /// They must all give the same checks.
    Every,
}

/// Grades the samples as one class.
fn grade(dir: &TestDir, files: &[&str], choice: Choice, builds: Builds) -> Vec<(Sample, Value)> {
    let mut samples = samples::load(files);
    let mut seen = BTreeSet::new();
    samples.retain(|sample| match choice {
        Choice::Quick => QUICK.contains(&sample.name.as_str()),
        Choice::OnePerMember => seen.insert((sample.kind.clone(), sample.holder.clone())),
        Choice::All => true,
    });
    assert!(!samples.is_empty());
    for sample in &samples {
        let folder = format!("class/{}", sample.name);
        dir.copy(SOLUTION, &folder);
        sample.apply(dir, &folder);
    }
    let mut records = match builds {
        Builds::Usual => dir.records("class"),
        Builds::Every => dir.records_from_every_build("class"),
    };
    let found: Vec<_> = samples.iter().map(|sample| records.remove(&sample.name).unwrap()).collect();
    samples.into_iter().zip(found).collect()
}

fn correct_variants_lose_nothing(choice: Choice, builds: Builds) {
    for (sample, record) in grade(&TestDir::new(), &["correct"], choice, builds) {
        assert_eq!(lost_ids(&record), [""; 0], "{}", sample.name);
        assert_eq!(record["score"], 100.0, "{}", sample.name);
    }
}

fn each_fault_is_charged_once_to_the_member_that_holds_it(choice: Choice, builds: Builds) {
    let dir = TestDir::new();
    let mut costs = Vec::new();
    for (Sample { name, kind, holder, .. }, record) in grade(&dir, &FAULTS, choice, builds) {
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
    assert!(costs[costs.len() / 2] <= 8.0);
}

fn a_missing_or_empty_file_costs_its_own_class_alone(choice: Choice, builds: Builds) {
    for (sample, record) in grade(&TestDir::new(), &["files"], choice, builds) {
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
    correct_variants_lose_nothing(Choice::Quick, Builds::Usual);
    a_missing_or_empty_file_costs_its_own_class_alone(Choice::Quick, Builds::Usual);
}

#[test]
fn some_faults() {
    each_fault_is_charged_once_to_the_member_that_holds_it(Choice::Quick, Builds::Usual);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_correct_variants_and_missing_files() {
    correct_variants_lose_nothing(Choice::All, Builds::Usual);
    a_missing_or_empty_file_costs_its_own_class_alone(Choice::All, Builds::Usual);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_a_fault_of_each_kind_in_each_member() {
    each_fault_is_charged_once_to_the_member_that_holds_it(Choice::OnePerMember, Builds::Usual);
}

#[test]
#[ignore = "accuracy"]
fn accuracy_of_the_blame_in_kings_gambit() {
    each_fault_is_charged_once_to_the_member_that_holds_it(Choice::All, Builds::Usual);
}

fn samples_are_marked_rightly(choice: Choice, builds: Builds) {
    correct_variants_lose_nothing(choice, builds);
    a_missing_or_empty_file_costs_its_own_class_alone(choice, builds);
    each_fault_is_charged_once_to_the_member_that_holds_it(choice, builds);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_each_kind_of_mistake_gets_the_same_checks_from_every_build() {
    samples_are_marked_rightly(Choice::Quick, Builds::Every);
}

#[test]
#[ignore = "matrix"]
fn matrix_of_every_sample_and_every_build() {
    samples_are_marked_rightly(Choice::All, Builds::Every);
}
