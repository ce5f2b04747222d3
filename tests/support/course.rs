//! Classes as they arrive, for an assignment that is quick to grade.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::TestDir;

const ASSIGNMENT: &str = r#"
format = 1
name = "first-moves"
kind = "console"
reference = "console-chess"
build = { points = 10, run = "sh main.sh" }
behaviour = { partial_credit = 0 }
wording = { points = 0, each_difference = 0 }
feature = [{ name = "movement", title = "Movement", points = 60 }, { name = "undo", title = "Undo", points = 30 }]
"#;
const SCENARIOS: &str = r#"
scenario = [
  { title = "a pawn moves", feature = "movement", steps = [["E2E4", "moved"]] },
  { title = "a move is undone", feature = "undo", lead = ["E2E4"], steps = [["u", "shown"]] },
]
"#;
/// Earns 100.
pub const RIGHT: &str = "while read -r line; do echo done; done\n";
/// Earns 70.
pub const NO_UNDO: &str = "while read -r line; do [ $line = u ] && echo '<b>invalid</b> ]]>' || echo done; done\n";

/// A dir with the assignment in `quick`.
pub fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.write("quick/assignment.toml", ASSIGNMENT);
    dir.write("quick/scenarios.toml", SCENARIOS);
    dir
}

pub fn zip<Name: AsRef<str>, Bytes: AsRef<[u8]>>(entries: impl IntoIterator<Item = (Name, Bytes)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes a Gradescope export to `export`. Each submission is an id, a program, a time, and more of its metadata.
pub fn export(dir: &TestDir, submissions: &[(&str, &str, &str, &str)]) {
    let mut metadata = "---\n".to_owned();
    for (number, (id, program, time, more)) in submissions.iter().enumerate() {
        dir.write(&format!("export/submission_{number}/main.sh"), program);
        metadata += &format!(
            "submission_{number}:\n  :submitters:\n  - :name: Student {id}\n    :sid: '{id}'\n  :created_at: {time}\n{more}"
        );
    }
    dir.write("export/submission_metadata.yml", metadata);
}

/// Each row of a gradebook as `id status score`.
pub fn marks(dir: &TestDir, folder: &str) -> Vec<String> {
    let rows =
        csv::Reader::from_path(dir.path(folder).join("gradebook.csv")).unwrap().into_records().map(Result::unwrap);
    rows.map(|row| format!("{} {} {}", &row[0], &row[2], &row[3]).trim().to_owned()).collect()
}

impl TestDir {
    /// `grade` for the quick assignment.
    pub fn grade(&self, arguments: &[&str]) -> assert_cmd::assert::Assert {
        self.referee(&["grade", "-a", "quick"]).args(arguments).assert()
    }
}
