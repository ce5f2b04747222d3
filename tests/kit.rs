//! Kits, with which students check their work without the solution.

use std::io::Read;

use predicates::str::contains;
use walkdir::WalkDir;

use crate::needs;
use crate::support::{TestDir, charged, lost_ids};

/// All the text of the kit, unpacked.
fn everything(dir: &TestDir) -> String {
    let mut text = String::new();
    for entry in WalkDir::new(dir.path("kit")).into_iter().map(Result::unwrap).filter(|it| it.path().is_file()) {
        text += &entry.path().to_string_lossy();
        let mut file = std::fs::File::open(entry.path()).unwrap();
        if entry.path().extension().is_some_and(|ending| ending == "gz") {
            flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
        } else {
            file.read_to_string(&mut text).unwrap();
        }
    }
    text
}

fn make_kit(dir: &TestDir, hidden: &str) {
    dir.edit("task/assignment.toml", "hidden = []", &format!("hidden = [{hidden}]"));
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    std::fs::remove_dir_all(dir.path("task")).unwrap();
}

#[test]
fn a_python_kit_has_no_body_and_no_answer_of_a_hidden_function() {
    needs!("python3");
    let dir = TestDir::new();
    let solution = "def twice(n: int):\n    'Double it.'\n    return _own(n)\ndef _own(n):\n    return n + n\ndef motto(n: int):\n    return 'confidential' * n\n";
    dir.write("mine/a.py", solution);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    make_kit(&dir, "\"motto\"");
    let text = everything(&dir);
    assert!(text.contains("Double it.") && !text.contains("_own") && !text.contains("confidential"), "{text}");
    let record = dir.check(&["-a", "kit", "mine"]);
    assert_eq!(lost_ids(&record), [""; 0]);
    assert!(!record["notes"].to_string().contains("motto"), "{record}");
    assert_eq!(lost_ids(&dir.check(&["-a", "kit", "kit/starter"])), ["behaviour/twice"]);
    dir.referee(&["kit", "kings-gambit", "-o", "kit"]).assert().code(2).stderr(contains("not empty"));
    dir.write("kit/recorded.json.gz", "cut");
    dir.referee(&["check", "-a", "kit", "mine"]).assert().code(2).stderr(contains("recorded.json.gz"));
}

#[test]
fn a_cpp_kit_has_no_private_design_and_names_the_faulty_member() {
    let dir = TestDir::new();
    let header = "#pragma once\nclass Tally {\npublic:\n    Tally() : notches(0) {}\n    void add(int n) { notches += bounded(n); }\n    int total() const { return notches; }\nprivate:\n    static int bounded(int n) { return n > 9 ? 9 : n; }\n    int notches;\n};\n";
    dir.write("mine/Tally.h", header);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    make_kit(&dir, "");
    let text = everything(&dir);
    assert!(text.contains("void add(int n) {") && !text.contains("notches") && !text.contains("bounded"), "{text}");
    assert_eq!(dir.check(&["-a", "kit", "mine"])["score"], 100.0);
    dir.write(
        "pat/Tally.h",
        header.replace("return notches;", "return notches > 0 ? notches : 1 / (notches - notches);"),
    );
    assert_eq!(charged(&dir.check(&["-a", "kit", "pat"])), ["Tally::total"]);
}

#[test]
fn a_kit_of_scripts_leaves_out_the_hidden_ones() {
    let dir = TestDir::new();
    dir.write("mine/run.sh", "read n; echo \"Twice: $((n + n))\" # own remark");
    dir.write("inputs/open.txt", "4\n");
    dir.write("inputs/also.txt", "5\n");
    dir.write("inputs/sealed.txt", "123456\n");
    dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs", "--budget", "0"]).assert().success();
    make_kit(&dir, "\"sealed\"");
    let text = everything(&dir);
    assert!(["sealed", "123456", "246912", "own remark"].iter().all(|secret| !text.contains(secret)), "{text}");
    dir.write("pat/run.sh", "read n; echo \"twice: $((2 * n))\"");
    let record = dir.check(&["-a", "kit", "pat"]);
    assert_eq!(lost_ids(&record), ["scenario/slip/case"]);
    assert!(record["notes"].to_string().contains("further checks"));
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_the_built_in_classes_have_a_kit_too() {
    let dir = TestDir::new();
    dir.referee(&["kit", "kings-gambit", "-o", "kit"]).assert().success();
    dir.copy("submissions/kings-gambit", "class");
    for student in ["class/avery", "class/casey"] {
        assert_eq!(charged(&dir.check(&["-a", "kit", student])), charged(&dir.check(&[student])));
    }
}

#[test]
fn a_kit_takes_a_wheel_of_the_program_and_no_other_file() {
    use std::io::Write;

    let dir = TestDir::new();
    let name = "referee-0.1.0-py3-none-manylinux2014_x86_64.whl";
    dir.write(name, "no archive");
    dir.referee(&["kit", "san-chess", "-o", "kit", "--wheel", name]).assert().code(2).stderr(contains("is no wheel"));
    assert!(!dir.path("kit").exists());
    let mut wheel = zip::ZipWriter::new(std::fs::File::create(dir.path(name)).unwrap());
    wheel.start_file("referee-0.1.0.data/scripts/referee", zip::write::SimpleFileOptions::default()).unwrap();
    wheel.write_all(b"program").unwrap();
    wheel.finish().unwrap();
    dir.referee(&["kit", "san-chess", "-o", "kit", "--wheel", name]).assert().success().stdout(contains("pip install"));
    assert_eq!(std::fs::read(dir.path("kit").join(name)).unwrap(), std::fs::read(dir.path(name)).unwrap());
}
