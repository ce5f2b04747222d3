use predicates::str::contains;

use crate::replay::as_people_save;
use crate::support::course::{self, NO_UNDO, RIGHT, marks};

#[test]
fn a_roster_is_read_however_it_was_saved() {
    let dir = course::dir();
    for id in ["007", "pat", "stranger"].iter() {
        dir.write(&format!("class/{id}/main.sh"), RIGHT);
    }
    let plain = "id,name,email\n007,Zoé Example,\n12,Pat Example,pat@example.edu\n0042,Lee Example,\n";
    let others = [
        "Roster, spring\n\n;;\nE-mail;NAME;Student ID\n;Zoé Example;7\n;;\npat@example.edu; Pat Example ;12\n;Lee Example;\"=\"\"0042\"\"\"\n",
        "sep=|\nSID|First name|Last name|Email\n007|Zoé|Example\n12|Pat|Example|PAT@example.edu\n0042|Lee|Example\n",
    ];
    for bytes in as_people_save(plain).into_iter().chain(others.map(Vec::from)).chain([plain.replace(',', "\t").into()])
    {
        dir.write("roster.csv", &bytes);
        dir.grade(&["--roster", "roster.csv", "class"]).success().stdout(contains("not on the roster: stranger\n"));
        assert_eq!(marks(&dir, "grades"), ["0042 missing", "007 graded 100", "pat graded 100", "stranger graded 100"]);
        assert!(dir.read("grades/gradebook.csv").contains("007,Zoé Example,"), "{bytes:?}");
    }
}

#[test]
fn an_address_is_an_id_and_an_accent_may_be_written_in_either_way() {
    let dir = course::dir();
    dir.write("moodle/Zoe\u{301} Example_31_assignsubmission_file/main.sh", RIGHT);
    dir.write("roster.csv", "id,name\nzoe+cs@example.edu,Zo\u{e9} Example\n");
    dir.grade(&["--roster", "roster.csv", "moodle"]).success();
    assert_eq!(marks(&dir, "grades"), ["31 graded 100"]);
}

#[test]
fn a_bad_roster_is_refused_with_its_line_before_anything_is_graded() {
    let dir = course::dir();
    dir.write("class/pat/main.sh", RIGHT);
    for (text, cause) in [
        ("name,email\nPat,\n", "roster.csv:1: a roster needs a column"),
        ("id,name\n1,Pat\n\n1,Sam\n", "roster.csv:4: the id `1` is already used on line 2"),
        ("id,name\n,Pat\n", "roster.csv:2: this row has no id"),
        ("id,name\n1,Example, Pat\n", "roster.csv:2: this row does not fit"),
        ("id,name\n1,\"Pat\n2,Sam\n", "roster.csv:2: a quote opens a cell"),
        ("id,name\n1.23E+11,Pat\n", "roster.csv:2: a spreadsheet has rounded"),
    ] {
        dir.write("roster.csv", text);
        dir.grade(&["--roster", "roster.csv", "class"]).code(2).stderr(contains(cause));
    }
    assert!(!dir.path("grades").exists());
}

#[test]
fn moodles_worksheet_is_filled_in_whatever_its_language() {
    let dir = course::dir();
    dir.write("moodle/Pat Example_31_assignsubmission_file/main.sh", NO_UNDO);
    dir.grade(&["moodle"]).success().stderr(contains("pass its grading worksheet"));
    for (header, participant, most, filled) in [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments",
            "Participant ",
            "100.00",
            "70.00",
        ),
        (
            "ID Teilnehmer,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert,Feedback als Kommentar",
            "Teilnehmer/in",
            "\"20,00\"",
            "\"14,00\"",
        ),
        ("Identifier,Full name,Status,Grade,Maximum Grade,Modified,Feedback", "Participant ", "\"1,000.00\"", "700.00"),
        ("Identifier,Full name,Status,Grade,Maximum Grade,Modified,Feedback", "Participant ", "10.000", "7.00"),
    ] {
        let sheet = |grade: &str, comment: &str| {
            format!("{header}\n{participant}31,Pat Example,x,{grade},{most},-,{comment}\n")
        };
        dir.write("sheet.csv", sheet("", "") + &format!("{participant}32,Sam,x,,{most},-,\n"));
        dir.grade(&["--roster", "sheet.csv", "moodle"]).success();
        assert_eq!(dir.read("grades/moodle.csv"), sheet(filled, "undo (-30)"));
        assert_eq!(marks(&dir, "grades"), ["31 graded 70", "32 missing"]);
    }
}

#[test]
fn a_roster_with_unknown_headers_is_read_once_its_id_column_is_named() {
    let dir = course::dir();
    dir.write("class/Al Lee/main.sh", RIGHT);
    dir.write("roster.csv", "Matrikelnummer;Vorname;Nachname\n007;Al;Lee\n008;Bo;Birch\nTotal;2;\n");
    dir.grade(&["--roster", "roster.csv", "class"]).code(2).stderr(contains("--id-column"));
    dir.grade(&["--roster", "roster.csv", "--id-column", "Nr", "class"]).code(2).stderr(contains("headed `Nr`"));
    dir.grade(&["--roster", "roster.csv", "--id-column", "Matrikelnummer", "class"]).success();
    // The stored roster keeps its column.
    dir.grade(&["class"]).success();
    dir.referee(&["report", "grades"]).assert().success();
    assert_eq!(marks(&dir, "grades"), ["008 missing", "Al Lee graded 100"]);
}
