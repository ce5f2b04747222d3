use predicates::str::contains;

use crate::support::{TestDir, fixture};

#[test]
fn each_handout_holds_the_references_own_transcripts_and_a_rubric_of_100() {
    let dir = TestDir::new();
    for assignment in ["kings-gambit", "san-chess", "console-chess", "battleships"] {
        let handout = String::from_utf8(dir.referee(&["handout", assignment]).output().unwrap().stdout).unwrap();
        assert!(handout.contains("| Total | 100 |") && !handout.contains("{{"), "{handout}");
        for script in std::fs::read_dir(fixture(&format!("assignments/{assignment}/handout"))).unwrap() {
            let transcript = dir.referee(&["replay"]).arg(script.unwrap().path()).unwrap().stdout;
            assert!(!transcript.is_empty());
            assert!(handout.contains(String::from_utf8(transcript).unwrap().trim_end_matches('\n')), "{assignment}");
        }
    }
}

#[test]
fn a_misspelt_placeholder_is_reported_with_its_line() {
    let dir = TestDir::new();
    dir.copy("assignments/battleships", "mine");
    dir.write("mine/handout.md", "# Ships\n{{rubrik}}\n");
    dir.referee(&["handout", "mine"]).assert().code(2).stderr(contains("mine/handout.md:2: expected {{rubric}}"));
}
