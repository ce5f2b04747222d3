//! The mark in an LMS's export reaches the right student.

use predicates::prelude::*;
use predicates::str::contains;

use crate::replay::as_people_save;
use crate::support::course::{self, NO_UNDO, RIGHT, marks, zip};

const TEAMS: &str = "\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Feedback comments
Participant 5,Ada Amber,ada@example.edu,Submitted,Team Red,,100.00,
Participant 6,Bo Birch,bo@example.edu,Submitted,Team Red,,100.00,
Participant 7,Cy Cedar,cy@example.edu,No submission,Team Green,,100.00,
Participant 9,Di Dune,di@example.edu,Submitted,Blue: A/B,,100.00,
Participant 10,Ed Elm,ed@example.edu,No submission,Default group,,100.00,
";

fn grades_in(sheet: &str, column: usize) -> Vec<&str> {
    sheet.lines().skip(1).map(|row| row.split(',').nth(column).unwrap()).collect()
}

#[test]
fn a_moodle_teams_mark_goes_to_its_members_and_not_to_the_participant_with_its_number() {
    let dir = course::dir();
    dir.write("export/Team Red_7_assignsubmission_file/main.sh", RIGHT);
    dir.write("export/Blue AB_5_assignsubmission_file/main.sh", NO_UNDO);
    dir.write("export/Disbanded_10_assignsubmission_file/main.sh", RIGHT);
    let wanted = ["10 missing", "5 graded 100", "6 graded 100", "7 missing", "9 graded 70", "team-10 graded 100"];
    let german = TEAMS.replace("Identifier,Full name", "ID,Vollständiger Name").replace(",Group,", ",Gruppe,");
    for sheet in [TEAMS, &german] {
        dir.write("sheet.csv", sheet);
        dir.grade(&["--roster", "sheet.csv", "export"]).success().stdout(contains("not on the roster: team-10\n"));
        dir.referee(&["report", "grades"]).assert().success();
        assert_eq!(marks(&dir, "grades"), wanted);
        assert_eq!(grades_in(&dir.read("grades/moodle.csv"), 5), ["100.00", "100.00", "70.00"]);
    }

    dir.grade(&["--out", "bare", "export"]).success();
    dir.referee(&["report", "--roster", "sheet.csv", "--out", "bare", "bare"]).assert().code(2);
    assert!(!dir.path("bare/moodle.csv").exists());

    dir.write("other.csv", "Identifier,Full name,Grade,Maximum grade\nParticipant 7,Cy Cedar,,100.00\n");
    dir.grade(&["--roster", "other.csv", "export"]).code(2).stderr(contains("other.csv:2: participant 7 is Cy Cedar"));
}

#[test]
fn a_blind_worksheet_gives_no_name_and_keeps_the_teachers_comments() {
    let dir = course::dir();
    dir.write("export/Participant_5_assignsubmission_file/main.sh", RIGHT);
    let sheet = |grade: &str| {
        format!(
            "Identifier,Status,Grade,Maximum grade,Feedback comments\nParticipant 5,Submitted,{grade},100.00,'1 up \n"
        )
    };
    dir.write("sheet.csv", sheet("") + "Participant 6,No submission,12.00,100.00,- see me\n");
    dir.grade(&["--roster", "sheet.csv", "export"]).success();
    assert_eq!(dir.read("grades/moodle.csv"), sheet("100.00"));
    let gradebook = dir.read("grades/gradebook.csv");
    assert!(gradebook.contains("\n5,,graded,100,") && gradebook.contains("\n6,,missing,"), "{gradebook}");
}

#[test]
fn an_anonymous_canvas_export_gets_no_file_to_import_and_no_names() {
    let dir = course::dir();
    dir.write("export/anon_12aBc_70000_main.sh", RIGHT);
    dir.write("export/LATE_anon_12345_70001_main.sh", NO_UNDO);
    dir.write("roster.csv", "Student,ID\nAda Amber,12345\nBo Birch,12\n");
    dir.write("grades/canvas.csv", "from an earlier run");
    dir.grade(&["--roster", "roster.csv", "export"])
        .success()
        .stderr(contains("no canvas.csv, because this export is anonymous"))
        .stdout(contains("Amber").not());
    assert_eq!(marks(&dir, "grades"), ["12345 late 70", "12aBc graded 100"]);
    assert!(!dir.path("grades/canvas.csv").exists());
}

#[test]
fn blackboards_latest_attempts_are_graded_and_its_sheet_is_the_roster() {
    let dir = course::dir();
    for (username, time, program) in
        [("20000001", "01-21-26-05", NO_UNDO), ("20000001", "02-08-00-00", RIGHT), ("bo_2", "01-09-00-00", NO_UNDO)]
    {
        dir.write(&format!("export/Project_1_{username}_attempt_2026-03-{time}_main.sh"), program);
    }
    dir.grade(&["export"]).success().stderr(contains("20000001 made 2 uploads"));
    assert_eq!(marks(&dir, "grades"), ["20000001 graded 100", "bo_2 graded 70"]);

    let sheet = "Last Name\tFirst Name\tUsername\tStudent ID\tProject 1 [Total Pts: 100 Score] |2715291\n\
        Amber\tAda\t20000001\t1\t\nBirch\tBo\tbo_2\t\t\nCedar\tCy\tcy\t20000001\t\n";
    for bytes in as_people_save(sheet) {
        dir.write("sheet.xls", bytes);
        dir.grade(&["--roster", "sheet.xls", "export"]).success().stdout(contains("20000001  Ada Amber"));
        assert_eq!(marks(&dir, "grades"), ["20000001 graded 100", "bo_2 graded 70", "cy missing"]);
    }

    // Only the receipt says where the title ends. The last attempt was a comment alone.
    dir.write("one/Lab_2_bo_2_attempt_2026-03-01-09-00-00_main.sh", RIGHT);
    dir.write("one/Lab_2_bo_2_attempt_2026-03-02-09-00-00.txt", "Nom : Bo Birch (bo_2)\r\n");
    dir.grade(&["--out", "single", "one"])
        .success()
        .stdout(contains("100  bo_2  Bo Birch"))
        .stderr(contains("no file"));
}

#[test]
fn brightspaces_latest_attempts_are_graded_and_its_sheet_is_the_roster() {
    let dir = course::dir();
    dir.write(
        "sheet.csv",
        "OrgDefinedId,Username,Last Name,First Name,P1 Points Grade <Numeric MaxPoints:100>,End-of-Line Indicator\n\
         #40002,#ada,Amber,Ada,,#\n#2,#bo,Birch-Oak,Bo,,#\n#3,#cy,Cedar,Cy,,#\n",
    );
    for (export, separator) in [("folders", "/"), ("flat", " - ")] {
        dir.write(&format!("{export}/index.html"), "");
        for (attempt, program) in [
            ("40001-9001 - Ada Amber - Mar 2, 2026 926 AM", NO_UNDO),
            ("40001-9001 - Ada Amber - Mar 2, 2026 1105 AM", RIGHT),
            ("40002-9001 - Bo Birch-Oak - Mar 1, 2026 800 PM", NO_UNDO),
        ] {
            dir.write(&format!("{export}/{attempt}{separator}main.sh"), program);
        }
        dir.grade(&["--roster", "sheet.csv", export])
            .success()
            .stdout(contains("40002  Bo Birch-Oak").and(contains("not on the roster").not()))
            .stderr(contains("index.html").not());
        assert_eq!(marks(&dir, "grades"), ["3 missing", "40001 graded 100", "40002 graded 70"]);
    }
}

#[test]
fn a_format_that_is_not_understood_is_refused_by_name() {
    let attempt = "attempt_2026-03-01-21-26-05_main.sh";
    for (names, cause) in [
        (["1-9 - Ada Amber - 1 mars 2026 2126/main.sh".to_owned(), "index.html".to_owned()], "like Brightspace's"),
        ([".txt", "_main.sh"].map(|end| format!("P_1_200_Versuch_2026-03-01-21-26-05{end}")), "like Blackboard's"),
        (["Lab_ada", "Quiz_ada"].map(|start| format!("{start}_{attempt}")), "more than one assignment"),
        (["123", "124"].map(|id| format!("hw_1_{id}_main.sh")), "hw_1_123_main.sh is not named as in any export"),
    ] {
        let dir = course::dir();
        for name in names {
            dir.write(&format!("export/{name}"), RIGHT);
        }
        dir.grade(&["export"]).code(2).stderr(contains(cause));
        assert!(!dir.path("grades").exists());
    }
}

#[test]
fn a_run_on_which_the_grader_failed_does_not_count_in_gradescopes_export() {
    let dir = course::dir();
    let history = "  :history:\n  - :created_at: 2026-03-03 04:00:00.5 Z\n    :score: 0.0\n";
    let ledger =
        "  :results:\n    extra_data:\n      ledger:\n      - at: '2026-03-03T04:00:00.5Z'\n        outcome: failed\n";
    let time = "2026-03-03 05:00:00 Z";
    course::export(&dir, &[("a", RIGHT, time, &format!("{ledger}{history}")), ("b", RIGHT, time, history)]);
    dir.write("policy.toml", "submissions_per_day = 1");
    dir.grade(&["--policy", "policy.toml", "export"]).success();
    assert_eq!(marks(&dir, "grades"), ["a graded 100", "b graded 0"]);
}

#[test]
fn a_report_that_is_sent_after_the_code_neither_hides_it_nor_makes_it_late() {
    let dir = course::dir();
    dir.write("policy.toml", "timezone = \"UTC\"\ndue = \"2026-03-02\"\nlate_percent_per_day = 10\n");
    for export in ["brightspace", "blackboard"] {
        let send = |id: u8, day: u8, file: &str, bytes: &[u8]| {
            let path = match export {
                "brightspace" => format!("{id}-9 - Student {id} - Mar {day}, 2026 926 PM/{file}"),
                _ => format!("Lab_{id}_attempt_2026-03-0{day}-21-26-05_{file}"),
            };
            dir.write(&format!("{export}/{path}"), bytes);
        };
        send(1, 1, "main.sh", RIGHT.as_bytes());
        send(1, 3, "report.txt", b"It works.");
        send(2, 1, "main.sh", NO_UNDO.as_bytes());
        send(2, 3, "fixed.zip", &zip([("lab/main.sh", RIGHT)]));
        send(3, 1, "lab.zip", &zip([("lab/main.sh", ". ./game.sh\n"), ("lab/game.sh", NO_UNDO)]));
        send(3, 2, "game.sh", RIGHT.as_bytes());
        send(3, 3, "report.rar", b"Rar!");
        dir.grade(&["--policy", "policy.toml", "--out", "out", export])
            .success()
            .stderr(contains("3: report.rar cannot be opened"));
        assert_eq!(marks(&dir, "out"), ["1 graded 100", "2 late 90", "3 graded 100"], "{export}");
    }
}

#[test]
fn an_upload_has_the_ids_and_the_one_column_that_was_meant() {
    let dir = course::dir();
    dir.write("blackboard/Lab_al_attempt_2026-03-01-21-26-05_main.sh", NO_UNDO);
    dir.write("brightspace/4-9 - Al Lee - Mar 1, 2026 926 PM/main.sh", NO_UNDO);
    dir.write("canvas/leeal_411_900_main.sh", NO_UNDO);
    let cases = [
        (
            "blackboard",
            "Name\tUsername\tExam [Total Pts: 50 Score] |1\tMoves up to e4 [Total Pts: 1.005 Score] |2\nLee\tal\t-2,00\t\n",
            "Username,Moves up to e4 [Total Pts: 1.005 Score] |2\nal,\"703,5\"\n",
        ),
        (
            "brightspace",
            "OrgDefinedId,Last Name,First Name,Moves up to e4 Points Grade <Numeric MaxPoints:1005>,Exam Points Grade,\
             End-of-Line Indicator\n#07,Lee,Al,,-2,#\n",
            "OrgDefinedId,Moves up to e4 Points Grade <Numeric MaxPoints:1005>,End-of-Line Indicator\n#07,703.5,#\n",
        ),
        (
            "canvas",
            "Student,ID,Exam (1),Moves up to e4 (2)\n  Points Possible,,50.00,\"1,005.00\"\nAl Lee,411,41.00,\n",
            "Student,ID,Section,Moves up to e4 (2)\nPoints Possible,,,1005\nAl Lee,411,,703.5\n",
        ),
    ];
    for (system, sheet, upload) in cases {
        dir.write("sheet.csv", sheet);
        let grade = |column| dir.grade(&["--roster", "sheet.csv", "--grade-column", column, "--out", "out", system]);
        grade("moves up to e4").success().stdout(contains("It fills `Moves up to e4").and(contains("out of 1005.")));
        assert_eq!(dir.read(&format!("out/{system}.csv")), upload);
        grade("Moves").success().stderr(contains("sheet.csv:1: no column is titled `Moves`"));
        assert!(!dir.path(&format!("out/{system}.csv")).exists());
    }

    dir.write("sheet.csv", "Username,Exam [Total Pts: 50 Score] |1\nal,41\n");
    dir.grade(&["--roster", "sheet.csv", "blackboard"]).success().stdout(contains("no blackboard.csv to upload"));
    assert!(!dir.path("grades/blackboard.csv").exists());
}
