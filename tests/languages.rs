//! Building and starting programs in each language, on a terminal, in the sandbox.

use predicates::str::contains;
use serde_json::Value;

use crate::support::{TestDir, check, lost_ids};

const ASSIGNMENT: &str = r#"
format = 1
name = "first-moves"
kind = "console"
reference = "san-chess"
scala_style_notes = true
build = { points = 1 }
behaviour = { partial_credit = 0.5 }
wording = { points = 3, each_difference = 1 }
feature = [{ name = "movement", title = "Movement", points = 6 }, { name = "end-of-input", title = "Ending", points = 0 }]
limits = { run = { wall_seconds = 1 } }
"#;
const SCENARIOS: &str = r#"
[[scenario]]
title = "pawns and knights move"
feature = "movement"
steps = [["", "printed"], ["e4", "moved"], ["e4", "refused"], ["Nf6", "moved"]]
"#;

/// A dir with a small assignment in `short`, and the Python sample in `pat`.
fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.write("short/assignment.toml", ASSIGNMENT);
    dir.write("short/scenarios.toml", SCENARIOS);
    dir.copy("submissions/san-chess/avery", "pat");
    dir
}

fn graded(dir: &TestDir, folder: &str) -> Value {
    dir.check(&["-a", "short", folder])
}

fn assert_plays(record: &Value, language: &str) {
    assert_eq!(lost_ids(record), [""; 0], "{record:#}");
    assert_eq!(record["provenance"]["language"], language);
}

fn message<'a>(record: &'a Value, id: &str) -> &'a str {
    check(record, id)["message"].as_str().unwrap()
}

#[test]
fn java_and_rust_build_and_play_with_and_without_namespaces() {
    crate::needs!("javac");
    let dir = dir();
    dir.copy("programs", ".");
    // Under its real name, `cargo install --git` would take it for a second package.
    std::fs::rename(dir.path("rust/Cargo.toml.sample"), dir.path("rust/Cargo.toml")).unwrap();
    for (folder, language) in [("java", "Java"), ("rust", "Rust")] {
        for without in ["", "namespaces"] {
            let mut command = dir.referee(&["check", "--format", "json", "-a", "short", folder]);
            let output = command.env("REFEREE_SANDBOX_WITHOUT", without).assert().success();
            let record: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
            assert_plays(&record, language);
            assert_eq!(record["notes"].to_string().contains("Flush the output"), language == "Rust");
        }
    }
}

#[test]
fn python_plays_when_it_waits_in_readline_and_after_a_pause() {
    crate::needs!("python3");
    let dir = dir();
    dir.write("pat/main.py", format!("import readline, time\ntime.sleep(30)\n{}", dir.read("pat/main.py")));
    assert_plays(&graded(&dir, "pat"), "Python");
}

#[test]
fn a_script_comes_first_and_a_read_from_a_pipe_is_not_taken_for_waiting() {
    let dir = dir();
    dir.write("pat/run.sh", "(for n in {1..20000}; do :; done; echo) | cat >/dev/null\r\npython3 main.py\r\n");
    assert_plays(&graded(&dir, "pat"), "run.sh");
    dir.edit(
        "short/assignment.toml",
        "points = 1 }",
        "points = 1, command = \"mv main.py game.py\", run = \"python3 game.py\" }",
    );
    assert_plays(&graded(&dir, "pat"), "the assignment's commands");
}

#[test]
fn a_wrapper_folder_clutter_and_a_second_main_cost_nothing() {
    let dir = dir();
    dir.copy("submissions/console-chess/avery", "sam/my chess");
    dir.write("sam/my chess/tests.c", "int main(void) { return broken; }");
    dir.write("sam/__MACOSX/._main.c", "\0\x05");
    let record = dir.check(&["-a", "console-chess", "sam"]);
    assert_plays(&record, "C");
    assert_eq!(record["repairs"].as_array().unwrap().len(), 2, "{record:#}");
}

#[test]
fn a_program_that_cannot_be_played_is_told_why() {
    crate::needs!("javac", "python3");
    for (file, text, cause) in [
        ("main.c", "int main(void) {\n return missing;\n}", "main.c:2: "),
        ("main.cpp", "void f();\nint main() { f(); }", "undefined reference to f()"),
        ("Main.java", "class Main {\n int x = y;\n}", "Main.java:2: cannot find symbol"),
        ("main.py", "print(1 / 0)", "crashed with an uncaught error"),
        ("main.c", "int main(void) { for (;;) puts(\"again\"); }", "printed without end"),
        ("main.c", "#include <unistd.h>\nint main(void) { pause(); }", "neither answered nor read"),
        ("notes.txt", "soon", "there is no program to build"),
    ] {
        let dir = dir();
        dir.write(&format!("sam/{file}"), text);
        let record = graded(&dir, "sam");
        assert!(message(&record, "build/program").contains(cause), "{record:#}");
        assert_eq!(
            (&record["score"], &check(&record, "scenario/movement")["status"]),
            (&0.0.into(), &"blocked".into())
        );
    }
}

#[test]
fn a_missing_toolchain_is_the_graders_failure() {
    let dir = dir();
    dir.referee(&["check", "-a", "short", "pat"])
        .env("PATH", "/nowhere")
        .assert()
        .code(3)
        .stderr(contains("`python3` was not found"));
}

#[test]
fn a_program_on_a_terminal_is_contained_too() {
    crate::needs!("python3");
    let dir = dir();
    let secret = dir.write("secret.txt", "the marks");
    let probes = format!(
        "import glob, socket\nfor attempt in (lambda: open({secret:?}).read(), lambda: socket.socket(),\n        \
         lambda: socket.socketpair(type=socket.SOCK_DGRAM), lambda: open('/proc/{}/cmdline').read()):\n    \
         try:\n        print('reached', attempt())\n    except OSError:\n        pass\n",
        std::process::id()
    );
    dir.write("pat/main.py", probes + &dir.read("pat/main.py"));
    dir.write(
        "short/assignment.toml",
        ASSIGNMENT.replace("feature = [", "feature = [{ name = \"opening\", title = \"Opening\", points = 1 }, "),
    );
    dir.write(
        "short/scenarios.toml",
        format!("{SCENARIOS}[[scenario]]\ntitle = \"opens\"\nfeature = \"opening\"\nsteps = []"),
    );
    assert_plays(&graded(&dir, "pat"), "Python");
    let open = dir.check(&["-a", "short", "--no-sandbox", "pat"]);
    assert!(check(&open, "scenario/wording/extra-text")["actual"].as_str().unwrap().contains("reached the marks"));
}

#[test]
#[ignore = "matrix"]
fn matrix_of_a_game_in_scala_with_style_notes() {
    let dir = dir();
    dir.copy("submissions/san-chess/blake", "blake");
    let record = dir.check(&["-a", "san-chess", "blake"]);
    assert_plays(&record, "Scala");
    assert!(!record["notes"].to_string().contains("Style"));
    dir.write("blake/src/main/scala/Extra.scala", "object Extra {\n  var moves = 0\n}\n");
    assert!(graded(&dir, "blake")["notes"].to_string().contains("`var` at src/main/scala/Extra.scala:2"));
}
