//! Blame on the assignments in `fixtures/term`, whose students share no private name with the solution.
//!
//! Two variables help when working on the blame with the long tests:
//! - `REFEREE_TERM_ONLY` narrows it to assignments, or to names that hold a word: `list,cached-rate-unset`.
//! - `REFEREE_TERM_KEEP` names a folder in which each assignment's `task`, `class` and `grades` are written anew and kept.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fmt, fs, path};

use serde::Deserialize;
use serde_json::Value;

use crate::needs;
use crate::support::samples::Edit;
use crate::support::twins::{self, twin_of};
use crate::support::{TestDir, charged, fixture, losses, lost_ids};

const IN_PYTHON: [&str; 2] = ["marks", "shop"];
const IN_JAVA: [&str; 2] = ["tally", "line"];
const ASSIGNMENTS: [&str; 10] =
    ["list", "sorted", "map", "staff", "bag", "chain", "tree", "figures", "recursion", "cstrings"];
/// The first of them have so many samples that their kits are not tried.
const LARGE: usize = 4;
/// One faulty sample in this many is also graded with other private names. Every correct version is.
const TWIN_STRIDE: usize = 3;
/// The table allows a few misses, but not these: each is the only sample for one rule of the blame.
const EXACT: [&str; 4] = [
    "chain/double-clear-leaks-cells-and-move-keeps-source-count-and-insert-accepts-negative",
    "figures/array-add-leaks-old-array-and-rectangle-keeps-negative-height",
    "list/double-append-forgets-back-link",
    "staff/cached-rate-unset-and-addreport-allows-empty-and-print-no-newline",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Faults {
    /// By version, and for `solution`.
    private_names: BTreeMap<String, Vec<String>>,
    sample: Vec<Sample>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    name: String,
    version: String,
    /// Empty for a correct version.
    holders: BTreeSet<String>,
    edits: Vec<Edit>,
    #[serde(skip)]
    has_twin: bool,
}

impl Faults {
    fn load(assignment: &str) -> Self {
        toml::from_str(&fs::read_to_string(fixture(&format!("term/{assignment}/faults.toml"))).unwrap()).unwrap()
    }

    fn versions(&self) -> impl Iterator<Item = &String> {
        self.private_names.keys().filter(|version| *version != "solution")
    }
}

/// The correct versions, and then the faulty ones.
fn samples(assignment: &str) -> Vec<Sample> {
    let faults = Faults::load(assignment);
    let mut samples = Vec::new();
    for version in faults.versions() {
        let name = version.clone();
        let version = version.clone();
        samples.push(Sample { name, version, holders: BTreeSet::new(), edits: Vec::new(), has_twin: true });
    }
    for (index, sample) in faults.sample.into_iter().enumerate() {
        samples.push(Sample { has_twin: index % TWIN_STRIDE == 0, ..sample });
    }
    samples
}

fn write_class(dir: &TestDir, class: &str, assignment: &str, samples: &[Sample]) {
    let private_names = Faults::load(assignment).private_names;
    for sample in samples {
        let folder = format!("{class}/{}", sample.name);
        dir.copy(&format!("term/{assignment}/students/{}", sample.version), &folder);
        for edit in &sample.edits {
            edit.apply(dir, &folder);
        }
        if sample.has_twin {
            twins::write(dir, &folder, &private_names[&sample.version]);
        }
    }
}

#[derive(Default)]
struct Figure {
    tried: usize,
    misses: Vec<String>,
}

impl Figure {
    fn count(&mut self, is_right: bool, miss: String) {
        self.tried += 1;
        if !is_right {
            self.misses.push(miss);
        }
    }

    fn right(&self) -> usize {
        self.tried - self.misses.len()
    }
}

#[derive(Default)]
struct Table {
    correct: Figure,
    single: Figure,
    multiple: Figure,
    noticed: Figure,
    renamed: Figure,
    charges: usize,
    charges_with_suspects: usize,
}

impl Table {
    /// Derives the assignment in `root`, grades the samples as one class, and counts the results.
    fn grade(&mut self, dir: &TestDir, root: &str, assignment: &str, samples: &[Sample]) {
        let [task, class, grades] = ["task", "class", "grades"].map(|part| format!("{root}/{assignment}/{part}"));
        for earlier in [&task, &class, &grades].map(|folder| dir.path(folder)) {
            if earlier.exists() {
                fs::remove_dir_all(earlier).unwrap();
            }
        }
        write_class(dir, &class, assignment, samples);
        dir.derive(assignment, &task);
        dir.grade_strictly(&task, &grades, &class);

        let record_of = |name: &str| dir.json(&format!("{grades}/results/{name}.json"));
        for sample in samples {
            let name = format!("{assignment}/{}", sample.name);
            let record = record_of(&sample.name);
            self.count(&name, &sample.holders, &record);
            if sample.has_twin {
                let differences = twins::differences(&record, &record_of(&twin_of(&sample.name)));
                self.renamed.count(differences.is_empty(), format!("{name}: {differences:?}"));
            }
        }
    }

    fn count(&mut self, name: &str, holders: &BTreeSet<String>, record: &Value) {
        let has_full_marks = record["score"] == record["max_score"];
        if holders.is_empty() {
            let lost = lost_ids(record);
            self.correct.count(has_full_marks && lost.is_empty(), format!("{name}: lost {lost:?}"));
            return;
        }
        self.noticed.count(!has_full_marks, name.to_owned());
        let paid = charged(record);
        assert!(paid.iter().eq(holders) || !EXACT.contains(&name), "{name} is paid by {paid:?}");
        let figure = if holders.len() == 1 { &mut self.single } else { &mut self.multiple };
        figure.count(paid.iter().eq(holders), format!("{name}: held by {holders:?}, paid by {paid:?}"));
        for check in losses(record).into_iter().filter(|check| check["kind"] == "behaviour") {
            self.charges += 1;
            if check["suspects"].as_array().is_some_and(|suspects| !suspects.is_empty()) {
                self.charges_with_suspects += 1;
            }
        }
    }

    /// Each figure, with the percentage that it must reach.
    fn rows(&self) -> [(&'static str, &Figure, usize); 5] {
        [
            ("Correct versions that lose nothing", &self.correct, 100),
            ("Single faults for which exactly the holder pays", &self.single, 95),
            ("Two or three faults for which exactly the holders pay", &self.multiple, 85),
            ("Faulty versions that lose points", &self.noticed, 100),
            ("Copies with other private names that get the same checks", &self.renamed, 100),
        ]
    }

    fn assert_is_met(&self) {
        println!("{self}");
        for (title, figure, percent) in self.rows() {
            assert!(figure.right() * 100 >= figure.tried * percent, "{title}: fewer than {percent}%");
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, figure, percent) in self.rows() {
            writeln!(f, "{title}: {} of {} ({percent}% required)", figure.right(), figure.tried)?;
            for miss in &figure.misses {
                writeln!(f, "    {miss}")?;
            }
        }
        write!(f, "Charges that name suspects: {} of {}", self.charges_with_suspects, self.charges)
    }
}

#[test]
fn every_sample_applies_and_no_version_shares_a_private_name_with_its_solution() {
    let dir = TestDir::new();
    for assignment in ASSIGNMENTS.into_iter().chain(IN_PYTHON).chain(IN_JAVA) {
        write_class(&dir, assignment, assignment, &samples(assignment));
        let faults = Faults::load(assignment);
        for version in faults.versions() {
            for name in &faults.private_names[version] {
                assert!(!faults.private_names["solution"].contains(name), "{assignment}/{version} has {name}");
            }
        }
    }
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_blame_in_python() {
    hold_to_the_table(&IN_PYTHON);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_blame_in_java() {
    needs!("javac");
    hold_to_the_table(&IN_JAVA);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_blame_in_c_and_cpp() {
    hold_to_the_table(&ASSIGNMENTS);
}

fn hold_to_the_table(assignments: &[&str]) {
    let only = env::var("REFEREE_TERM_ONLY").ok();
    let root = match env::var("REFEREE_TERM_KEEP") {
        Ok(folder) => path::absolute(folder).unwrap().display().to_string(),
        Err(_) => ".".to_owned(),
    };
    let dir = TestDir::new();
    let mut table = Table::default();
    for &assignment in assignments {
        let mut samples = samples(assignment);
        if let Some(only) = &only {
            samples.retain(|sample| only.split(',').any(|word| selects(word, assignment, sample)));
        }
        if !samples.is_empty() {
            table.grade(&dir, &root, assignment, &samples);
        }
    }
    assert!(table.correct.tried + table.noticed.tried > 0, "REFEREE_TERM_ONLY selects nothing");
    table.assert_is_met();
}

/// Grades some samples with an assignment and with its kit. Gives how many were charged alike.
fn compare_with_the_kit(assignment: &str, stride: usize) -> usize {
    let dir = TestDir::new();
    let mut samples: Vec<_> = samples(assignment).into_iter().step_by(stride).collect();
    for sample in samples.iter_mut() {
        sample.has_twin = false;
    }
    write_class(&dir, "class", assignment, &samples);
    dir.derive(assignment, "task");
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    for task in ["task", "kit"] {
        dir.referee(&["grade", "-a", task, "--out", &format!("by-{task}"), "class"]).assert().success();
    }
    let mut alike = 0;
    for Sample { name, .. } in &samples {
        let [full, kit] = ["task", "kit"].map(|task| dir.json(&format!("by-{task}/results/{name}.json")));
        let notes = kit["notes"].to_string();
        let is_less_sure = notes.contains("may charge another function") || notes.contains("Only partly tried");
        assert!(charged(&full) == charged(&kit) || is_less_sure && !charged(&kit).is_empty(), "{name}: {kit:#}");
        alike += usize::from(charged(&full) == charged(&kit));
    }
    println!("{assignment}: the kit charges {alike} of {} as the assignment does", samples.len());
    alike
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_a_kit_names_the_same_functions_or_says_that_it_is_less_sure() {
    for (assignment, stride) in [("marks", 3), ("shop", 4), ("chain", 3), ("line", 5)] {
        assert!(compare_with_the_kit(assignment, stride) > 0);
    }
}

#[test]
#[ignore = "accuracy"]
fn accuracy_of_kits() {
    for assignment in IN_PYTHON.iter().chain(&IN_JAVA).chain(&ASSIGNMENTS[LARGE..]) {
        assert!(compare_with_the_kit(assignment, 1) > 0);
    }
}

/// An assignment's name selects that assignment alone, though a sample of another may hold the word.
fn selects(word: &str, assignment: &str, sample: &Sample) -> bool {
    if ASSIGNMENTS.contains(&word) || IN_PYTHON.contains(&word) || IN_JAVA.contains(&word) {
        word == assignment
    } else {
        sample.name.contains(word)
    }
}
