//! Every way in which work arrives.

use std::fs;

use predicates::str::contains;

use crate::support::course::{self, NO_UNDO, RIGHT, marks, zip};
use crate::support::{TestDir, fixture, losses, lost_ids};

fn casey() -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(fixture("submissions/kings-gambit/casey")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn renamed(rename: impl Fn(&str) -> String) -> Vec<(String, Vec<u8>)> {
    casey().into_iter().map(|(name, bytes)| (rename(&name), bytes)).collect()
}

#[test]
fn the_same_work_gets_the_same_marks_through_every_kind_of_intake() {
    let dir = TestDir::new();
    let with = |mut files: Vec<(String, Vec<u8>)>, name: &str, text: &str| {
        files.push((name.to_owned(), text.into()));
        files
    };
    let metadata = "---\nsubmission_1:\n  :submitters:\n  - :name: Pat\n    :sid: 00123\n  :created_at: 2026-03-03 05:05:09.123456000 Z\n";
    let classes = [
        renamed(|name| format!("00123/{name}")),
        with(renamed(|name| format!("term/00123/project/src/{name}")), "term/00456/x.txt", ""),
        with(renamed(|name| format!("00123/{name}")), "00123/.git/Rook.cpp", "old"),
        vec![(
            "00123.zip".to_owned(),
            zip(with(renamed(|name| format!("work\\{name}")), "__MACOSX/work/Rook.cpp", "\0")),
        )],
        with(
            renamed(|name| format!("assignment_7_export/submission_1/{name}")),
            "assignment_7_export/submission_metadata.yml",
            metadata,
        ),
        renamed(|name| format!("éxample_2pat_LATE_00123_90210_{}", name.replace("Rook.", "Rook-1."))),
        vec![("anon_00123_7_work.zip".to_owned(), zip(casey()))],
        renamed(|name| format!("Pat Example_00123_assignsubmission_file_/{name}")),
        renamed(|name| format!("Pat Example_00123_assignsubmission_file_{name}")),
        with(vec![("00123/work.zip".to_owned(), zip(casey()))], "00123/main.cpp", "int main() {}"),
    ];
    let wanted = dir.check(&[fixture("submissions/kings-gambit/casey").to_str().unwrap()]);
    for (index, files) in classes.into_iter().enumerate() {
        for (name, bytes) in files.iter() {
            dir.write(&format!("class{index}/{name}"), bytes);
        }
        dir.write(&format!("class{index}.zip"), zip(files));
        for class in [format!("class{index}"), format!("class{index}.zip")] {
            dir.referee(&["grade", "--out", &format!("out-{class}"), &class]).assert().success();
            let record = dir.json(&format!("out-{class}/results/00123.json"));
            assert_eq!((&record["score"], &record["checks"]), (&wanted["score"], &wanted["checks"]), "{class}");
            assert_eq!(record["repairs"].to_string().contains("used Rook-1.cpp as Rook.cpp"), index == 5, "{class}");
        }
    }
    assert_eq!(dir.check(&["class3/00123.zip"])["checks"], wanted["checks"]);

    dir.write("class0/00123/Rook-1.cpp", "// another version");
    let record = dir.check(&["class0/00123"]);
    assert_eq!(lost_ids(&record)[0], "build/files");
    assert!(losses(&record)[0]["message"].as_str().unwrap().contains("both Rook.cpp and Rook-1.cpp"));
}

#[test]
fn a_bad_zip_fails_that_student_alone() {
    let dir = course::dir();
    let sound = zip([("main.sh", RIGHT)]);
    let inner = [
        ("cut.zip", sound[..sound.len() / 2].to_vec()),
        ("escapes.zip", zip([("main.sh", RIGHT), ("../../escaped", "")])),
        ("huge.zip", zip([("main.sh", RIGHT.into()), ("zeros", vec![0; 129 << 20])])),
        ("loose/main.sh", RIGHT.into()),
        ("rooted.zip", zip([("main.sh", RIGHT), ("/tmp/escaped", "")])),
        ("sneaks/main.sh", RIGHT.into()),
        ("sneaks/../loose/main.sh", NO_UNDO.into()),
        ("sound.zip", sound),
    ];
    dir.write("class.zip", zip(inner));
    dir.grade(&["class.zip"]).success();
    let wanted = [
        "cut graded 0",
        "escapes graded 0",
        "huge graded 0",
        "loose graded 100",
        "rooted graded 0",
        "sneaks graded 0",
        "sound graded 100",
    ];
    assert_eq!(marks(&dir, "grades"), wanted);
    for (id, cause) in
        [("cut", "cut.zip cannot be opened"), ("escapes", "escapes its folder"), ("huge", "limit of 128 MB")]
    {
        assert!(
            losses(&dir.json(&format!("grades/results/{id}.json")))[0]["message"].as_str().unwrap().contains(cause),
            "{id}"
        );
    }
    dir.write("class.zip", "not a zip");
    dir.grade(&["class.zip"]).code(2).stderr(contains("class.zip is neither a folder nor a sound zip"));
}

#[test]
fn each_member_of_a_group_gets_a_row_and_an_odd_id_stays_in_the_folder() {
    let dir = course::dir();
    course::export(
        &dir,
        &[("007", RIGHT, "2026-03-03 05:05:09 Z", "...\n"), ("../x", NO_UNDO, "2026-03-03 05:05:09.5 -08:00", "")],
    );
    dir.edit(
        "export/submission_metadata.yml",
        "'007'\n",
        "'007'\n  - :name: Sam\n    :sid:\n    :email: sam@example.edu\n",
    );
    dir.grade(&["export"]).success();
    assert_eq!(marks(&dir, "grades"), ["../x graded 70", "007 graded 100", "sam@example.edu graded 100"]);
    assert_eq!(fs::read_dir(dir.path("grades/results")).unwrap().count(), 3);
    assert!(!dir.read("grades/feedback/007.html").contains("Sam"));

    dir.edit("export/submission_metadata.yml", "05:05:09 Z", "noon");
    dir.grade(&["export"]).code(2).stderr(contains("submission_metadata.yml")).stderr(contains("not a time"));
}

#[test]
fn what_only_looks_like_an_export_and_what_a_real_one_holds_are_both_read() {
    let dir = course::dir();
    let work = zip([("main.sh", RIGHT)]);
    let entries = (0..120).map(|id| {
        format!(
            "submission_{id}:\n  :submitters:\n  :score: '7.5'\n  :results:\n    a: .nan\n    a: 2\n  :created_at: *t\n"
        )
    });
    let metadata = format!(
        "submission_x:\n  :submitters:\n  - :name: !binary |-\n      Wm/Dqw==\n    :sid: z\n  :created_at: &t 2026-03-03 05:05:09 Z\n{}",
        entries.collect::<String>()
    );
    for (index, (entries, wanted)) in [
        (
            vec![("hw_1_00123_final.zip", work.clone()), ("hw_1_00124_final.zip", work.clone())],
            "hw_1_00124_final,,graded,100",
        ),
        (vec![("smith_2_4413_90212_main-1-2.sh", RIGHT.into())], "4413,smith_2,graded,100"),
        (vec![("term/a.zip", work.clone()), ("term/b.zip", work.clone()), ("roster.csv", Vec::new())], "b,,graded,100"),
        (
            vec![("submission_x/main.sh", RIGHT.into()), ("submission_metadata.yml", metadata.into())],
            "z,Zoë,graded,100",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        dir.write("class.zip", zip(entries));
        dir.grade(&["--out", &index.to_string(), "class.zip"]).success();
        assert!(dir.read(&format!("{index}/gradebook.csv")).contains(wanted), "{wanted}");
    }
}

#[test]
fn canvas_numbering_is_undone_for_a_whole_program_and_its_gradebook_is_written() {
    let dir = course::dir();
    dir.write(
        "canvas.zip",
        zip([("pat_LATE_11_1_main-2.sh", RIGHT), ("sam_12_2_main.sh", RIGHT), ("sam_12_3_main-1.sh", NO_UNDO)]),
    );
    dir.write(
        "roster.csv",
        "Student,ID,SIS User ID\n    Points Possible,,\n\"Example, Pat\",11,x\n=Sam,12,y\nLee,13,z\n",
    );
    dir.grade(&["--roster", "roster.csv", "canvas.zip"]).success();
    assert_eq!(marks(&dir, "grades"), ["11 late 100", "12 graded 0", "13 missing"]);
    assert!(dir.read("grades/feedback/12.txt").contains("both main.sh and main-1.sh"));
    assert!(dir.read("grades/feedback/11.txt").contains("gives no time"));
    assert_eq!(
        dir.read("grades/canvas.csv"),
        "Student,ID,Section,first-moves\nPoints Possible,,,100\n\"Example, Pat\",11,,100\n'=Sam,12,,0\n"
    );
}
