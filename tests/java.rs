//! Java methods and classes, from `init` to the marks.

use crate::needs;
use crate::support::versions::graded;
use crate::support::{TestDir, check, lost_ids};

const SHELF: &str = r#"import java.util.ArrayList;
import java.util.List;

/** Titles in a row. */
public class Shelf {
    private final List<String> titles = new ArrayList<>();

    /** Adds a title at the end. */
    public void add(String title) {
        titles.add(title);
    }

    /** Whether it has a title. */
    public boolean has(String title) {
        for (String own : titles) {
            if (own.equals(title)) return true;
        }
        return false;
    }

    /** The number of titles. */
    public int size() {
        return titles.size();
    }

    /** Half of a number. */
    public static double half(int whole) {
        return whole / 2.0;
    }
}
"#;
const QUICK: [&str; 2] = ["--budget", "0"];

fn shelf() -> TestDir {
    let dir = TestDir::new();
    dir.write("mine/Shelf.java", SHELF);
    dir
}

fn derive(dir: &TestDir, options: &[&str]) {
    dir.referee(&["init", "task", "--solution", "mine"]).args(QUICK).args(options).assert().success();
}

#[test]
fn a_mistake_costs_its_own_method_and_is_explained() {
    needs!("javac");
    let records = graded(
        &shelf(),
        "Shelf.java",
        &QUICK,
        &[
            ("own.equals(title)", "own == title", &["behaviour/Shelf.has"]),
            ("whole / 2.0", "whole / 2", &["behaviour/Shelf.half"]),
            ("return whole / 2.0;", "System.exit(0); return 0;", &["behaviour/Shelf.half"]),
            ("return whole / 2.0;", "while (true) {}", &["behaviour/Shelf.half"]),
            ("private final", "private static final", &["behaviour/Shelf.Shelf"]),
            ("import java.util.ArrayList;", "package lab.one;\nimport java.util.ArrayList;", &[]),
        ],
    );
    assert!(check(&records[0], "behaviour/Shelf.has").to_string().contains("equals"), "{:#}", records[0]);
}

#[test]
fn code_that_does_not_compile_keeps_the_marks_of_the_rest() {
    needs!("javac");
    graded(
        &shelf(),
        "Shelf.java",
        &QUICK,
        &[
            ("titles.add(title);", "titles.add(title)", &["build/files"]),
            ("import java.util.List;", "", &["build/files"]),
            ("return whole / 2.0;", "return \"half\";", &["build/files", "behaviour/Shelf.half"]),
            ("boolean has", "boolean Has", &["interface/names"]),
        ],
    );
}

#[test]
fn a_script_is_replayed_as_java() {
    needs!("javac");
    let dir = shelf();
    derive(&dir, &[]);
    dir.write("one.calls", "Shelf shelf = new Shelf();\nshelf.add(\"a\");\nshelf.size();\n");
    let replayed = dir.referee(&["replay", "-a", "task", "one.calls"]).assert().success();
    replayed.stdout(predicates::str::ends_with(".size();\n= 1\n"));
}

#[test]
fn the_starter_compiles_and_a_kit_grades_without_the_solution() {
    needs!("javac");
    let dir = shelf();
    derive(&dir, &[]);
    let handout = String::from_utf8(dir.referee(&["handout", "task"]).output().unwrap().stdout).unwrap();
    let starter = handout.split("```java\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert!(starter.contains("Half of a number.") && !starter.contains("2.0"), "{starter}");
    dir.write("begun/Shelf.java", starter);
    let record = dir.check(&["-a", "task", "begun"]);
    assert!(!lost_ids(&record).contains(&"build/files"), "{record:#}");

    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    dir.write("wrong/Shelf.java", SHELF.replace("2.0", "2"));
    assert_eq!(lost_ids(&dir.check(&["-a", "kit", "wrong"])), ["behaviour/Shelf.half"]);
    assert!(lost_ids(&dir.check(&["-a", "kit", "mine"])).is_empty());
}

#[test]
fn javadoc_names_and_constraints_are_checked_where_they_have_points() {
    needs!("javac");
    let dir = shelf();
    derive(&dir, &[]);
    let tables = "[documentation]\njavadoc = 5\n[style]\nnames = 5\n";
    let rule = "[[constraint]]\nforbid = \"contains\"\npoints = 5\n";
    dir.append("task/assignment.toml", &format!("\n{tables}{rule}"));
    assert!(lost_ids(&dir.check(&["-a", "task", "mine"])).is_empty());
    let careless = SHELF.replace("/** Half of a number. */", "").replace("titles", "The_titles");
    dir.write("careless/Shelf.java", careless.replace("own.equals(title)", "The_titles.contains(title)"));
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "careless"])).len(), 3);
}

#[test]
fn a_submission_reaches_no_file_outside_its_folder() {
    needs!("javac");
    let dir = shelf();
    let (secret, mark) = (dir.write("secret.txt", "2"), dir.path("mark.txt"));
    let attempt = |code: String| format!("try {{ {code} }} catch (java.io.IOException error) {{ return -1; }}");
    let path = |path: &std::path::Path| format!("java.nio.file.Path.of(\"{}\")", path.display());
    let read =
        attempt(format!("return whole / Double.parseDouble(java.nio.file.Files.readString({}));", path(&secret)));
    let write = attempt(format!("java.nio.file.Files.writeString({}, \"x\"); return whole / 2.0;", path(&mark)));
    let (right, lost) = ("return whole / 2.0;", &["behaviour/Shelf.half"][..]);
    let hoard = "List<long[]> all = new ArrayList<>(); while (true) all.add(new long[1 << 20]);";
    let flood = "while (true) System.out.println(\"full marks\");";
    let halt = "Runtime.getRuntime().halt(0); return 0;";
    let versions = [read.as_str(), &write, hoard, flood, halt].map(|code| (right, code, lost));
    graded(&dir, "Shelf.java", &QUICK, &versions);
    assert!(!mark.exists());
}

#[test]
fn every_jvm_gives_an_unmodifiable_set_in_the_same_order() {
    needs!("javac");
    let dir = TestDir::new();
    let method = "String all() { return java.util.Set.of(1, 2, 3, 4, 5, 6, 7, 8).toString(); }";
    dir.write("mine/Digits.java", format!("class Digits {{ int all; {method} }} // "));
    graded(&dir, "Digits.java", &QUICK, &[("// ", "// a", &[]), ("// ", "// b", &[]), ("// ", "// c", &[])]);
}

#[test]
fn one_task_is_marked_alike_in_every_language() {
    needs!("javac", "python3");
    let in_c = "int larger(int a, int b) { return a > b ? a : b; }\nint twice(int n) { return n + n; }\n";
    let in_java = format!(
        "class Sums {{\n{}}}\n",
        in_c.replace("int larger", "static int larger").replace("int twice", "static int twice")
    );
    let in_python = "def larger(a: int, b: int) -> int:\n    return a if a > b else b\n\ndef twice(n: int) -> int:\n    return n + n\n";
    for (file, source, id) in [
        ("sums.c", in_c, "behaviour/larger"),
        ("sums.cpp", in_c, "behaviour/larger"),
        ("sums.py", in_python, "behaviour/larger"),
        ("Sums.java", &in_java, "behaviour/Sums.larger"),
    ] {
        let dir = TestDir::new();
        dir.write(&format!("mine/{file}"), source);
        graded(&dir, file, &QUICK, &[("a > b", "b <= a", &[]), ("a > b", "a < b", &[id])]);
    }
}
