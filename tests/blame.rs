//! Faults planted in the solutions of `fixtures/blame`. Exactly their holders pay, whatever the private names are.

use std::fs;

use serde_json::Value;

use crate::support::twins::{self, twin_of};
use crate::support::{TestDir, charged, fixture, lost_ids};

struct Solution {
    folder: &'static str,
    private_names: &'static [&'static str],
}

const LIST: Solution =
    Solution { folder: "blame/list", private_names: &["Cell", "held", "rest", "linkTo", "front_", "length_"] };
const SORTED: Solution = Solution { folder: "blame/sorted", ..LIST };
const VEHICLES: Solution =
    Solution { folder: "blame/vehicles", private_names: &["wheels_", "seats_", "fares_", "doors_"] };

#[derive(Clone, Copy)]
struct Fault {
    name: &'static str,
    /// The subject that must pay.
    holder: &'static str,
    /// Text that stands once in the solution, and what takes its place.
    edits: &'static [(&'static str, &'static str)],
}

impl Fault {
    /// The same mistake in a class that has the same code.
    const fn held_by(self, holder: &'static str) -> Self {
        Self { holder, ..self }
    }
}

const ERASE_LAST_DROPS_ALL: Fault = Fault {
    name: "erase-last-drops-all",
    holder: "Scores::erase",
    edits: &[("*link = gone->rest;", "if (gone->rest) *link = gone->rest;\n    else front_ = nullptr;")],
};
const ERASE_USES_FREED: Fault = Fault {
    name: "erase-uses-freed",
    holder: "Scores::erase",
    edits: &[("*link = gone->rest;\n    delete gone;", "delete gone;\n    *link = gone->rest;")],
};
const ERASE_ALLOWS_END: Fault = Fault {
    name: "erase-allows-end",
    holder: "Scores::erase",
    edits: &[("length_ <= position", "length_ < position")],
};
const ASSIGN_DROPS_LAST: Fault =
    Fault { name: "assign-drops-last", holder: "Scores::operator=", edits: &[("; from; ", "; from && from->rest; ")] };
const SELF_ASSIGN_EMPTIES: Fault = Fault {
    name: "self-assign-empties",
    holder: "Scores::operator=",
    edits: &[("    if (&other == this) return *this;\n", "")],
};
const SWAP_KEEPS_LENGTH: Fault = Fault {
    name: "swap-keeps-length",
    holder: "Scores::swap",
    edits: &[("    std::swap(length_, other.length_);\n", "")],
};
const FIND_MISSES_LAST: Fault = Fault {
    name: "find-misses-last",
    holder: "Scores::find",
    edits: &[("position < length_; ++position", "position < length_ - 1; ++position")],
};
const INSERT_GOES_FIRST: Fault = Fault {
    name: "insert-goes-first",
    holder: "Scores::insert",
    edits: &[("linkTo(position);\n    *link = new", "linkTo(0);\n    *link = new")],
};
const GET_IS_MISSING: Fault = Fault {
    name: "get-is-missing",
    holder: "Scores::get",
    edits: &[
        ("    bool get(int position, int& score) const;\n", ""),
        (
            "bool Scores::get(int position, int& score) const {
    if (position < 0 || position >= length_) return false;
    Cell* cell = front_;
    for (; position > 0; --position) cell = cell->rest;
    score = cell->held;
    return true;
}
",
            "",
        ),
    ],
};
const NO_PARAMETER: Fault = Fault {
    name: "no-parameter",
    holder: "Scores::Scores",
    edits: &[("explicit Scores(int expected = 0);", "Scores();"), ("Scores::Scores(int)", "Scores::Scores()")],
};

const TIE_GOES_LAST: Fault =
    Fault { name: "tie-goes-last", holder: "Names::insert", edits: &[("held < name", "held <= name")] };

const BUS_UNSET: Fault = Fault { name: "bus-unset", holder: "Bus::Bus", edits: &[(" : seats_(40)", "")] };
const TAXI_UNSET: Fault = Fault { name: "taxi-unset", holder: "Taxi::Taxi", edits: &[(" : fares_(0)", "")] };
const VAN_UNSET: Fault = Fault { name: "van-unset", holder: "Van::Van", edits: &[(" : doors_(3)", "")] };
const BUS_WRONG: Fault = Fault { name: "bus-wrong", holder: "Bus::Bus", edits: &[("seats_(40)", "seats_(4)")] };
const TAXI_WRONG: Fault = Fault { name: "taxi-wrong", holder: "Taxi::Taxi", edits: &[("fares_(0)", "fares_(1)")] };

/// A dir with the assignment in `task`, and what `init` said.
fn derive(solution: &Solution) -> (TestDir, String) {
    let dir = TestDir::new();
    let init = dir.referee(&["init", "task", "--solution"]).arg(fixture(solution.folder)).assert().success();
    let said = String::from_utf8_lossy(&init.get_output().stdout).into_owned();
    (dir, said)
}

/// Writes a student with these faults, and the twin, to `class`. Returns the student's name.
fn plant(dir: &TestDir, solution: &Solution, faults: &[Fault]) -> String {
    let name = faults.iter().map(|fault| fault.name).collect::<Vec<_>>().join("-and-");
    let folder = format!("class/{name}");
    dir.copy(solution.folder, &folder);
    let entries = fs::read_dir(dir.path(&folder)).unwrap();
    let files: Vec<_> = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())).collect();
    for (find, replace) in faults.iter().flat_map(|fault| fault.edits) {
        let file = files.iter().find(|file| dir.read(file).contains(find)).expect(find);
        dir.edit(file, find, replace);
    }
    twins::write(dir, &folder, solution.private_names);
    name
}

/// Grades the students and their twins as one class, asserts who pays, and returns the students' records.
fn assert_holders_pay_in(dir: &TestDir, solution: &Solution, students: &[&[Fault]]) -> Vec<Value> {
    let names: Vec<_> = students.iter().map(|faults| plant(dir, solution, faults)).collect();
    dir.grade_strictly("task", "grades", "class");
    let record_of = |name: &str| dir.json(&format!("grades/results/{name}.json"));
    let mut misses = Vec::new();
    for (name, faults) in names.iter().zip(students) {
        let mut holders: Vec<_> = faults.iter().map(|fault| fault.holder).collect();
        holders.sort_unstable();
        let record = record_of(name);
        if charged(&record) != holders {
            misses.push(format!("{name}: held by {holders:?}, paid by {:?}", charged(&record)));
        }
        let differences = twins::differences(&record, &record_of(&twin_of(name)));
        if !differences.is_empty() {
            misses.push(format!("{}: {differences:?}", twin_of(name)));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    names.iter().map(|name| record_of(name)).collect()
}

fn assert_holders_pay(solution: &Solution, students: &[&[Fault]]) -> Vec<Value> {
    assert_holders_pay_in(&derive(solution).0, solution, students)
}

#[test]
#[ignore = "exhaustive"]
fn the_faulty_members_of_a_list_pay() {
    assert_holders_pay(&LIST, &[&[ERASE_USES_FREED], &[SWAP_KEEPS_LENGTH, ASSIGN_DROPS_LAST, ERASE_ALLOWS_END]]);
}

#[test]
#[ignore = "accuracy"]
fn accuracy_on_the_faulty_members_of_a_list() {
    let students: [&[Fault]; 7] = [
        &[NO_PARAMETER],
        &[ERASE_LAST_DROPS_ALL],
        &[ASSIGN_DROPS_LAST],
        &[SELF_ASSIGN_EMPTIES],
        &[SWAP_KEEPS_LENGTH],
        &[FIND_MISSES_LAST, INSERT_GOES_FIRST],
        &[GET_IS_MISSING],
    ];
    let records = assert_holders_pay(&LIST, &students);
    // Every script needs that constructor, and yet the other members are still marked.
    assert!(records[0]["score"].as_f64().unwrap() >= 85.0, "{:?}", lost_ids(&records[0]));
}

fn assert_only_the_faulty_overload_pays(students: &[&[Fault]]) {
    for record in assert_holders_pay(&SORTED, students) {
        let mut lost = lost_ids(&record);
        lost.retain(|id| id.contains("Names::insert"));
        assert_eq!(lost, ["behaviour/Names::insert(name)"], "{}", record["submission"]);
    }
}

#[test]
#[ignore = "exhaustive"]
fn the_faulty_overload_pays_beside_another_fault() {
    assert_only_the_faulty_overload_pays(&[&[TIE_GOES_LAST, SELF_ASSIGN_EMPTIES.held_by("Names::operator=")]]);
}

#[test]
#[ignore = "accuracy"]
fn accuracy_on_a_faulty_overload_beside_other_faults() {
    assert_only_the_faulty_overload_pays(&[
        &[TIE_GOES_LAST],
        &[TIE_GOES_LAST, ERASE_LAST_DROPS_ALL.held_by("Names::erase")],
        &[TIE_GOES_LAST, SWAP_KEEPS_LENGTH.held_by("Names::swap"), ASSIGN_DROPS_LAST.held_by("Names::operator=")],
    ]);
}

#[test]
fn constructors_that_leave_a_field_unset_pay_and_their_base_does_not() {
    assert_holders_pay(&VEHICLES, &[&[BUS_UNSET, TAXI_UNSET, VAN_UNSET]]);
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_constructors_with_wrong_defaults_pay_and_their_base_does_not() {
    assert_holders_pay(&VEHICLES, &[&[BUS_WRONG], &[BUS_WRONG, TAXI_WRONG]]);
}

#[test]
fn a_solution_of_which_no_call_shows_anything_is_refused_with_the_reasons() {
    let dir = TestDir::new();
    let init = dir.referee(&["init", "task", "--solution"]).arg(fixture("blame/hollow")).assert().code(2);
    let said = String::from_utf8_lossy(&init.get_output().stderr);
    assert!(said.contains("Powers::Powers") && said.contains("Powers::table"), "{said}");
}
