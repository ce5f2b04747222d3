use std::fs;

use predicates::str::contains;

use crate::assert_exact;
use crate::support::{TestDir, fixture};

const SCRIPT: &str = "// café\nPawn p(\"white\", 6, 4, true);\n\np.display();\np.setColor(\"r3d\");\n";
const TRANSCRIPT: &str = "> Pawn p(\"white\", 6, 4, true);\n> p.display();\nWHITE piece at (6,4) is moving UP\n\
                          > p.setColor(\"r3d\");\n= false\n";

#[test]
fn every_script_in_the_fixtures_matches_its_snapshot() {
    insta::glob!(fixture("assignments"), "*/scripts/*", |script| {
        let played = TestDir::new().referee(&["replay"]).arg(script).assert().success().stderr("");
        assert_exact!("replay", &played.get_output().stdout);
    });
}

/// The same text as different editors save it.
pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \t\n  ").trim_end().into(),
        text.chars().map(|latin| u8::try_from(latin).unwrap()).collect(),
    ]
}

#[test]
fn a_script_gives_the_same_transcript_however_it_was_saved() {
    let dir = TestDir::new();
    let loose = "Pawn   p ( \"white\" ,6,+ 4 , true )\np . display ( ) ; // shown\np.setColor(\"r\\x33\\144\")";
    for bytes in as_people_save(SCRIPT).into_iter().chain([loose.into()]) {
        dir.write("a.CALLS", bytes);
        dir.referee(&["replay", "a.CALLS"]).assert().success().stdout(TRANSCRIPT);
    }
}

#[test]
fn no_echo_prints_only_what_the_program_would() {
    let dir = TestDir::new();
    dir.write("a.calls", SCRIPT);
    dir.referee(&["replay", "--no-echo", "a.calls"]).assert().stdout("WHITE piece at (6,4) is moving UP\n");
    dir.referee(&["replay", "-a", "kings-gambit", "-"]).write_stdin(SCRIPT).assert().success().stdout(TRANSCRIPT);
}

#[test]
fn several_scripts_are_headed_or_written_to_a_folder() {
    let dir = TestDir::new();
    dir.write("in/a.calls", "Rook r");
    dir.write("in/deeper/b.calls", SCRIPT);
    dir.write("in/notes.md", "not a script");
    let both = format!("==> in/a.calls <==\n> Rook r;\n==> in/deeper/b.calls <==\n{TRANSCRIPT}");
    dir.referee(&["replay", "in"]).assert().success().stdout(both);
    dir.referee(&["replay", "--out", "out", "in"]).assert().success().stdout("");
    assert_eq!(dir.read("out/deeper/b.txt"), TRANSCRIPT);
    dir.write("other/a.calls", "Pawn p");
    dir.referee(&["replay", "--out", "twins", "in/a.calls", "other/a.calls"]).assert().success();
    assert_eq!(fs::read_dir(dir.path("twins")).unwrap().count(), 2);
}

#[test]
fn a_bad_line_names_its_file_its_line_and_its_cause() {
    let dir = TestDir::new();
    for (line, cause) in [
        ("q.display()", "no object `q`"),
        ("Bishop b", "unknown class `Bishop`"),
        ("Pawn p", "`p` is already declared"),
        ("p.canCastle(p)", "Pawn has no member `canCastle`"),
        ("p.setRow()", "argument 1 of setRow must be an integer"),
        ("p.setRow(99999999999)", "fits an int"),
        ("p.setRow(1, 2)", "too many arguments"),
        ("p.setColor(\"red)", "no closing quote"),
        ("p.setColor(\"\\q\")", "not a C escape"),
        ("p.setColor(“red”)", "straight double quotes"),
        ("p.display(); p.display();", "one statement"),
        ("\x1b[2J", "\\u{1b}[2J"),
    ] {
        dir.write("bad.calls", format!("Pawn p;\n\n{line}\n"));
        dir.referee(&["replay", "bad.calls"])
            .assert()
            .code(2)
            .stderr(contains("bad.calls:3: "))
            .stderr(contains(cause));
    }
}

#[test]
fn a_bad_script_does_not_stop_the_next() {
    let dir = TestDir::new();
    dir.write("a.calls", "nonsense");
    dir.write("b.calls", SCRIPT);
    dir.referee(&["replay", "a.calls", "b.calls"]).assert().code(2).stdout(contains(TRANSCRIPT));
}

#[test]
fn an_unknown_extension_asks_for_the_assignment() {
    let dir = TestDir::new();
    dir.write("a.txt", SCRIPT);
    dir.referee(&["replay", "a.txt"]).assert().code(2).stderr(contains("-a"));
    dir.referee(&["replay", "-a", "kings-gambit", "a.txt"]).assert().success().stdout(TRANSCRIPT);
    dir.referee(&["replay", "absent.calls"]).assert().code(2).stderr(contains("cannot read absent.calls"));
}

#[test]
fn typed_scripts_give_the_same_transcript_however_they_were_saved() {
    let dir = TestDir::new();
    for (name, script) in
        [("a.SAN", "# é\ne4\n\n\\\né\n"), ("a.Moves", "E2E4\n\\\nu\n"), ("a.ships", "1\n1\n# é\nb7\n")]
    {
        dir.write(name, script);
        let clean = dir.referee(&["replay", name]).output().unwrap().stdout;
        for bytes in as_people_save(script) {
            dir.write(name, bytes);
            dir.referee(&["replay", name]).assert().success().stdout(clean.clone());
        }
    }
}

#[test]
fn lines_after_the_end_get_a_warning() {
    let dir = TestDir::new();
    dir.write("a.moves", "F2F3\nE7E5\nG2G4\nD8H4\n\n# fine\nA2A3\n");
    dir.referee(&["replay", "a.moves"]).assert().success().stderr(contains("warning: a.moves:7: the game has ended"));
}

#[test]
fn final_describes_the_last_position_of_a_chess_script() {
    let dir = TestDir::new();
    for (script, state) in [
        ("console-chess/scripts/stalemate.moves", "stalemate"),
        ("console-chess/scripts/dead-bishops.moves", "dead-position"),
        ("san-chess/scripts/checkmate-by-white.san", "checkmate"),
        ("san-chess/scripts/opening.san", "unfinished"),
    ] {
        let line = predicates::str::is_match(format!("^[^\t\n]+ \\d+\t{state}\n$")).unwrap();
        dir.referee(&["replay", "--final"]).arg(fixture("assignments").join(script)).assert().success().stdout(line);
    }
    dir.write("a.ships", "");
    dir.referee(&["replay", "--final", "a.ships"]).assert().code(2).stderr(contains("only for chess"));
}
