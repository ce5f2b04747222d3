//! Every language and kind of build, at every level of the sandbox.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::scripts::assignment;
use crate::support::{SOLUTION, TestDir, binary};

const LAYERS: [&str; 4] = ["namespaces", "landlock", "seccomp", "user"];
const ORDINARY_USER: u32 = 65534;
/// With every layer; root in Docker; an ordinary user on Ubuntu 24.04.
const COMMON_LEVELS: [&str; 3] = ["namespaces+landlock+seccomp+user", "landlock+seccomp+user", "landlock+seccomp"];

const C: &str = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", 2 * n); }";
const CPP: &str = "#include <iostream>\nint main() { int n; std::cin >> n; std::cout << 2 * n << '\\n'; }";
const PYTHON: &str = "print(2 * int(input()))";
const JAVA: &str = "public class Main { public static void main(String[] words) {
    System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }";
const SCALA: &str = "object Main { def main(words: Array[String]): Unit = println(2 * scala.io.StdIn.readInt()) }";
const RUST: &str = "fn main() { let line = std::io::stdin().lines().next().unwrap().unwrap();
    println!(\"{}\", 2 * line.parse::<i32>().unwrap()); }";
const CARGO: &str = "[package]\nname = \"double\"\nversion = \"0.1.0\"\nedition = \"2021\"";
const MAKEFILE: &str =
    "double: main.c\n\tcc main.c -o made\n\ttouch -d 2001-01-01 made\n\tcp -p made copy\n\tinstall copy double";

/// Programs that double a number: each one's name and files.
type Programs = [(&'static str, &'static [(&'static str, &'static str)])];

const QUICK: &Programs = &[
    ("c", &[("main.c", C)]),
    ("python", &[("main.py", PYTHON)]),
    ("script-c", &[("main.c", C), ("run.sh", "gcc main.c -o double && ./double")]),
    ("script-make", &[("main.c", C), ("Makefile", MAKEFILE), ("run.sh", "make -s && ./double")]),
];
const SLOW: &Programs = &[
    ("cpp", &[("main.cpp", CPP)]),
    ("java", &[("Main.java", JAVA)]),
    ("scala", &[("Main.scala", SCALA)]),
    ("cargo", &[("Cargo.toml", CARGO), ("src/main.rs", RUST)]),
    ("script-python", &[("main.py", PYTHON), ("run.sh", "python3 main.py; exit")]),
    ("script-java", &[("Main.java", JAVA), ("run.sh", "javac Main.java && java Main; exit")]),
    ("script-rust", &[("main.rs", RUST), ("run.sh", "rustc main.rs && ./main")]),
];

fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

/// Each combination of layers that this user could have, by its name in a record.
fn all_levels() -> Vec<String> {
    let level = |bits: usize| {
        let layers = LAYERS.iter().enumerate().filter(|(index, _)| bits & 1 << index != 0);
        layers.map(|(_, layer)| *layer).collect::<Vec<_>>().join("+")
    };
    (0..1 << LAYERS.len()).map(level).filter(|level| is_root() || !level.contains("user")).collect()
}

/// Switches off the other layers. With none left, grading must be insisted on.
fn at_level(command: &mut Command, level: &str) {
    let without: Vec<_> = LAYERS.into_iter().filter(|layer| !level.contains(layer)).collect();
    command.env("REFEREE_SANDBOX_WITHOUT", without.join(","));
    if level.is_empty() {
        command.arg("--no-sandbox");
    }
}

fn record(dir: &TestDir, arguments: &[&str], level: &str) -> Result<Value, String> {
    let mut command = dir.process(binary(), &[&["check", "--format", "json"], arguments].concat());
    at_level(&mut command, level);
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    if matches!(output.status.code(), Some(0 | 1)) {
        Ok(serde_json::from_slice(&output.stdout).unwrap())
    } else {
        Err(said)
    }
}

/// Under `user`, a toolchain in root's home folder may be out of reach. That must be said, and give no mark.
fn is_documented_refusal(level: &str, said: &str) -> bool {
    let can_search = level.contains("namespaces") || level.contains("landlock+seccomp");
    level.contains("user") && !can_search && said.contains("cannot be graded here") && said.contains("/root/")
}

fn assert_all_run(programs: &Programs, levels: &[impl AsRef<str>]) {
    let dir = TestDir::new();
    assignment(&dir, "", "run.sh", "read n; echo $((2 * n))", "21\n");
    let mut failures = Vec::new();
    for (name, files) in programs {
        for (file, text) in files.iter() {
            dir.write(&format!("{name}/{file}"), text);
        }
        for level in levels.iter().map(AsRef::as_ref) {
            match record(&dir, &["-a", "task", name], level) {
                Ok(record) if record["score"] == 10.0 => {}
                Err(said) if is_documented_refusal(level, &said) => println!("{name} at {level}: {said}"),
                other => failures.push(format!("{name} at {level}: {other:?}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn assert_commands_build(levels: &[impl AsRef<str>]) {
    let dir = TestDir::new();
    assignment(&dir, "command = \"gcc main.c -o double\"\nrun = \"./double\"", "main.c", C, "21\n");
    dir.write("wrong/main.c", C.replace("2 *", "3 *"));
    for level in levels.iter().map(AsRef::as_ref) {
        for (folder, score) in [("task/solution", 10.0), ("wrong", 1.0)] {
            assert_eq!(record(&dir, &["-a", "task", folder], level).unwrap()["score"], score, "{folder} at {level}");
        }
    }
}

#[test]
fn quick_builds_run_at_the_common_levels() {
    crate::needs!("python3");
    assert_all_run(QUICK, &COMMON_LEVELS);
    assert_commands_build(&COMMON_LEVELS);
}

#[test]
#[ignore = "matrix"]
fn matrix_of_quick_builds_and_every_level() {
    assert_all_run(QUICK, &all_levels());
    assert_commands_build(&all_levels());
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_slow_builds_run_at_the_common_levels() {
    assert_all_run(SLOW, &COMMON_LEVELS);
}

#[test]
#[ignore = "matrix"]
fn matrix_of_slow_builds_and_every_level() {
    assert_all_run(SLOW, &all_levels());
}

fn assert_classes_are_graded(levels: &[impl AsRef<str>]) {
    let dir = TestDir::new();
    dir.copy(SOLUTION, "pat");
    for level in levels.iter().map(AsRef::as_ref) {
        assert_eq!(record(&dir, &["pat"], level).unwrap()["score"], 100.0, "{level}");
    }
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_classes_are_graded_at_the_common_levels() {
    assert_classes_are_graded(&COMMON_LEVELS);
}

#[test]
#[ignore = "matrix"]
fn matrix_of_classes_and_every_level() {
    assert_classes_are_graded(&all_levels());
}

#[test]
fn without_namespaces_a_program_changes_the_mode_and_times_of_its_own_files_alone() {
    let dir = TestDir::cold();
    let outside = dir.write("outside/file", "");
    fs::set_permissions(&outside, Permissions::from_mode(0o600)).unwrap();
    let before = fs::metadata(&outside).unwrap();
    assignment(&dir, "", "run.sh", "read line; echo 751 1000000000", "a\n");
    let others = format!("{0} link ../../../../outside/file", outside.display());
    let script = format!(
        "read line; ln -s {} link; mkdir sub; cd sub; : > own; chmod 751 own; touch -d @1000000000 \"$PWD/own\"; cd ..
         {{ chmod 777 {others}; touch -c -d @5 {others}; }} 2>/dev/null; stat -c '%a %Y' sub/own",
        outside.display()
    );
    dir.write("pat/run.sh", script);
    fs::create_dir(dir.path("tmp")).unwrap();
    // Another process writes the copy, so that no child of this one can hold it open.
    Command::new("cp").arg(binary()).arg(dir.path("referee")).assert().success();
    if is_root() {
        Command::new("chown").args(["-R", &ORDINARY_USER.to_string()]).arg(dir.path(".")).assert().success();
    }
    for level in ["landlock+seccomp", "seccomp"] {
        let mut command = dir.process(&dir.path("referee"), &["check", "-a", "task", "pat"]);
        if is_root() {
            command.uid(ORDINARY_USER).gid(ORDINARY_USER);
        }
        at_level(&mut command, level);
        command.env("TMPDIR", dir.path("tmp")).assert().success();
        let after = fs::metadata(&outside).unwrap();
        assert_eq!((after.mode(), after.mtime()), (before.mode(), before.mtime()), "{level}");
    }
}

#[test]
fn a_compiler_finds_its_libraries_through_origin() {
    let dir = TestDir::new();
    dir.write("tools/lib/gcc/.keep", "");
    dir.write(
        "tools/start.c",
        "#include <unistd.h>\nint start(char **words) { *words = \"gcc\"; return execvp(*words, words); }",
    );
    dir.write("tools/bin/cc.c", "int start(char **);\nint main(int count, char **words) { return start(words); }");
    let build = "gcc -shared -fPIC start.c -o lib/libstart.so && gcc bin/cc.c -Llib -lstart '-Wl,-rpath,$ORIGIN/../lib' -o bin/own";
    Command::new("sh").args(["-c", build]).current_dir(dir.path("tools")).assert().success();
    assignment(&dir, "", "main.c", C, "21\n");
    dir.referee(&["check", "-a", "task", "task/solution"]).env("CC", dir.path("tools/bin/own")).assert().success();
}
