//! Programs that read and print: what each kind of difference costs.

use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;
use serde_json::Value;

use crate::needs;
use crate::support::{TestDir, check, lost_ids};

const SUM: &str = "#include <stdio.h>\nint main(void) {\n    int a, b;\n    scanf(\"%d %d\", &a, &b);\n    int total = a + b;\n    printf(\"Sum: %d\\n\", total);\n    return 0;\n}\n";

fn derived(file: &str, solution: &str, scripts: &[(&str, &str)]) -> TestDir {
    let dir = TestDir::new();
    dir.write(&format!("mine/{file}"), solution);
    for (name, text) in scripts.iter() {
        dir.write(&format!("inputs/{name}"), text);
    }
    dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs", "--budget", "0"]).assert().success();
    dir
}

fn sums() -> TestDir {
    derived("main.c", SUM, &[("a.txt", "1 2"), ("b.txt", "10 -30\n"), ("c.txt", "0 7\n")])
}

fn graded(dir: &TestDir, file: &str, source: &str) -> Value {
    let folder = file.replace('.', "-");
    dir.write(&format!("{folder}/{file}"), source);
    dir.check(&["-a", "task", &folder])
}

#[test]
fn a_slip_is_charged_once_and_a_wrong_value_is_never_one() {
    let dir = sums();
    for (find, replace, score, first_loss) in [
        ("%d\\n", "%d", 98.0, "scenario/slip/last-newline"),
        ("    scanf", "    printf(\"Two numbers: \");\n    scanf", 98.0, "scenario/slip/prompts"),
        ("return 0", "return 1", 98.0, "scenario/slip/exit-status"),
        ("a + b", "a > 9 ? 20 : a + b", 70.0, "scenario/b"),
        ("a + b", "3", 10.0, "scenario/a"),
        ("int total = a + b", "int total; total += a + b", 95.0, "scenario/memory/unset-variable"),
    ] {
        let record = graded(&dir, "main.c", &SUM.replace(find, replace));
        assert_eq!((record["score"].as_f64().unwrap(), lost_ids(&record)[0]), (score, first_loss), "{record:#}");
    }
    assert_eq!(
        graded(&dir, "main.c", &SUM.replace("    return", "    fputs(\"debug\", stderr);\n    return"))["score"],
        100.0
    );
}

#[test]
fn extra_output_beside_right_answers_is_a_question() {
    let solution = "a, b = map(int, input().split())\nprint('Sum:', a + b)\n";
    let dir = derived("main.py", solution, &[("a.txt", "1 2\n"), ("b.txt", "10 -30\n"), ("c.txt", "0 7\n")]);
    for (student, find, replace) in [
        ("debugs", "print(", "print('DEBUG', a)\nprint("),
        ("remarks", "a + b)", "a + b, f'(from {a} and {b})')"),
        ("guesses", "print(", "print('Sum:', a - b)\nprint("),
        ("is-wrong", "print('Sum:', a + b)", "print('step', b)\nprint('Result', a * b)"),
    ] {
        dir.write(&format!("class/{student}/main.py"), solution.replace(find, replace));
    }
    let grade = || {
        dir.referee(&["grade", "-a", "task", "class", "--out", "grades"]).assert().success();
        ["debugs", "remarks", "guesses", "is-wrong"].map(|student| {
            let record: Value = serde_json::from_str(&dir.read(&format!("grades/results/{student}.json"))).unwrap();
            (record["score"] == 100.0, record["open"].is_array())
        })
    };
    let (full, pending, wrong) = ((true, false), (true, true), (false, false));
    assert_eq!(grade(), [pending, pending, wrong, wrong]);
    dir.referee(&["answer", "-a", "task"]).assert().stdout(contains("[extra-output]").and(contains("debugs, remarks")));
    dir.referee(&["answer", "-a", "task", "extra-output=free"]).assert().success();
    assert_eq!(grade(), [full, full, wrong, wrong]);
    dir.referee(&["answer", "-a", "task", "extra-output=required"]).assert().success();
    assert_eq!(grade(), [wrong; 4]);
}

#[test]
fn a_last_digit_is_forgiven_at_a_half_and_not_at_a_boundary() {
    let solution = "#include <stdio.h>\nint main(void) {\n    int n;\n    while (scanf(\"%d\", &n) == 1)
        printf(\"%.1f\\n\", n == 7 ? 70.25 : n * 1.1 - (n >= 30) * 0.1);\n}\n";
    let numbers: String = (1..=30).map(|n| format!("{n}\n")).collect();
    let dir = derived("main.c", solution, &[("a.txt", &numbers), ("b.txt", "1\n")]);
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    for (find, replace, lost) in [("70.25", "70.2500001", &[][..]), (">= 30", "> 30", &["scenario/a"])] {
        assert_eq!(lost_ids(&graded(&dir, "main.c", &solution.replace(find, replace))), lost, "{replace}");
        assert_eq!(lost_ids(&dir.check(&["-a", "kit", "main-c"])), lost, "{replace}");
    }
}

#[test]
fn other_words_for_the_same_failure_are_a_slip() {
    let program = |few: &str, many: &str| format!("case $# in 0) {few} ;; 1) echo \"$1\" ;; *) {many} ;; esac");
    let (few, many) = ("echo 'Too few' >&2; exit 1", "echo \"Too many: $#\" >&2; exit 1");
    let dir = derived("run.sh", &program(few, many), &[("none.args", ""), ("one.args", "hi"), ("two.args", "a b")]);
    for (instead, score) in [
        ("echo 'Usage: say WORD' >&2; exit 1", 98.0),
        ("echo 'Usage: say WORD'; exit 1", 98.0),
        ("echo 'Usage: say WORD' >&2", 70.0),
        ("exit 1", 70.0),
        (few, 70.0),
        ("echo 'You gave 3 words' >&2; exit 1", 70.0),
    ] {
        assert_eq!(graded(&dir, "run.sh", &program(few, instead))["score"], score, "{instead}");
    }
}

#[test]
fn init_says_which_files_it_took_and_an_echo_does_not_squeeze_spaces() {
    let dir = TestDir::new();
    dir.write("mine/run.sh", "tr -s ' '");
    for (name, text) in [("Makefile", "all:\n"), ("a.txt", "to   be\n"), ("b.txt", "or not\n")] {
        dir.write(&format!("inputs/{name}"), text);
    }
    let init = dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs"]).assert().success();
    init.stdout(contains("Taken for inputs: a.txt, b.txt.\nLeft out: Makefile."));
    assert_eq!(lost_ids(&graded(&dir, "run.sh", "cat")), ["scenario/a"]);
}

#[test]
fn a_typo_in_c_or_cpp_costs_the_build_points() {
    let dir = sums();
    let cpp = "#include <iostream>\nint main() {\n    std::vector<int> n(2);\n    std::cin >> n[0] >> n[1];\n    std::cout << \"Sum: \" << n[0] + n[1] << '\\n';\n}\n";
    for (file, source) in [
        ("main.c", SUM.replace("a + b;", "a + b")),
        ("main.c", SUM.replace(", total)", ", totl)")),
        ("main.c", SUM.replace("}\n", "")),
        ("main.c", format!("#include <conio.h>\n{SUM}")),
        ("main.cpp", cpp.to_owned()),
    ] {
        let record = graded(&dir, file, &source);
        assert_eq!((&record["score"], lost_ids(&record)), (&90.0.into(), vec!["build/program"]), "{record:#}");
    }
}

#[test]
#[ignore = "exhaustive"]
fn exhaustive_a_typo_in_python_or_java_costs_the_build_points() {
    let dir = sums();
    let java = "public class Main {\n    public static void main(String[] words) {\n        Scanner in = new Scanner(System.in);\n        System.out.println(\"Sum: \" + (in.nextInt() + in.nextInt()))\n    }\n}\n";
    for (file, source) in [
        ("main.py", "total = 0\nfor word in input().split()\n    total += int(word)\nprint('Sum:', total)\n"),
        ("main.py", "total = sum(map(int, input().split()))\nprint('Sum:', totl)\n"),
        ("Main.java", java),
    ] {
        let record = graded(&dir, file, source);
        assert_eq!((&record["score"], lost_ids(&record)), (&90.0.into(), vec!["build/program"]), "{record:#}");
    }
}

#[test]
fn a_program_gets_its_arguments_and_must_write_its_files() {
    let solution = "echo \"$1\" > copy.txt; wc -c";
    let dir = derived("run.sh", solution, &[("a.txt", &"x".repeat(9000)), ("a.args", "'two words'"), ("b.txt", "")]);
    assert_eq!(graded(&dir, "run.sh", solution)["score"], 100.0);
    for wrong in ["wc -c", "echo two > copy.txt; wc -c"] {
        assert!(lost_ids(&graded(&dir, "run.sh", wrong)).contains(&"scenario/a"), "{wrong}");
    }
}

#[test]
fn a_program_that_uses_the_clock_prints_the_same_on_every_run() {
    let dir = sums();
    let source = SUM
        .replace("a + b", "rand() + time(0) % 1000")
        .replace("    int a", "    srand(time(0) + clock());\n    int a");
    let source = format!("#include <stdlib.h>\n#include <time.h>\n{source}");
    let printed = |comment: &str| {
        check(&graded(&dir, "main.c", &format!("{source}// {comment}\n")), "scenario/a")["actual"].clone()
    };
    let first = printed("first");
    assert!(first.is_string() && first == printed("second"), "{first}");
}

#[test]
fn verify_offers_an_input_for_a_survivor_and_does_not_use_it() {
    needs!("python3");
    let dir = derived(
        "main.py",
        "print('pass' if int(input()) >= 50 else 'fail')\n",
        &[("a.txt", "70\n"), ("b.txt", "10\n")],
    );
    dir.referee(&["verify", "task"]).assert().code(1).stdout(contains("suggested/"));
    let offered: Vec<_> = std::fs::read_dir(dir.path("task/suggested"))
        .unwrap()
        .map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap())
        .collect();
    assert!(offered.iter().any(|input| input.trim() == "50"), "{offered:?}");
    assert_eq!(graded(&dir, "main.py", "print('pass' if int(input()) > 50 else 'fail')\n")["score"], 100.0);
}

#[test]
fn random_numbers_may_be_drawn_in_another_way() {
    let solution = "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main(void) {\n    srand(time(0));
    for (int i = 0; i < 10; i++) {\n        int a = rand() % 6 + 1, b = rand() % 6 + 1;
        printf(\"Rolled %d and %d: %d\\n\", a, b, a + b);\n    }\n}\n";
    let dir = derived("main.c", solution, &[("a.txt", "")]);
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    let other_way = solution.replace("rand() % 6 + 1", "6 - rand() / 7 % 6");
    for (find, replace, score, says) in [
        ("Rolled", "Rolled", 100.0, ""),
        ("Rolled", "rolled", 98.0, "capital and small letters"),
        ("a + b)", "a + b + 1)", 10.0, "is the sum of numbers 1 and 2"),
        ("% 6", "% 5", 10.0, "equals 1"),
        ("i < 10", "i < 9", 10.0, "something is missing"),
        ("time(0)", "1", 10.0, "the same on every run"),
    ] {
        let record = graded(&dir, "main.c", &other_way.replace(find, replace));
        assert!(record["score"] == score && record.to_string().contains(says), "{record:#}");
        assert!(!record.to_string().contains("\"held\""), "{record:#}");
    }
    dir.write("pat/main.c", other_way);
    assert_eq!(dir.check(&["-a", "kit", "pat"])["score"], 100.0);
}

#[test]
fn random_words_are_counted_and_what_cannot_be_told_is_held() {
    let program = |body: &str| {
        format!(
            "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main(void) {{ srand(time(0)); {body} }}\n"
        )
    };
    let coin = |test: &str| program(&format!("puts(rand() {test} ? \"Heads\" : \"Tails\");"));
    let dir = derived("main.c", &coin("% 2"), &[("a.txt", "")]);
    assert_eq!(graded(&dir, "main.c", &coin("> RAND_MAX / 2"))["score"], 100.0);
    assert_eq!(graded(&dir, "main.c", &coin("% 9"))["score"], 10.0);

    let password = |letter: &str| program(&format!("for (int i = 0; i < 8; i++) putchar({letter}); puts(\"\");"));
    let dir = derived("main.c", &password("'a' + rand() % 26"), &[("a.txt", "")]);
    assert_eq!(graded(&dir, "main.c", &password("'z' - rand() % 26"))["score"], 100.0);
    assert!(check(&graded(&dir, "main.c", &password("'a' + rand() % 25")), "scenario/a")["held"].is_string());
}

#[test]
fn init_tests_the_scripts_and_offers_an_input() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/main.py", "print(int(input()) >= 50)\n");
    dir.write("inputs/a.txt", "70\n");
    dir.write("inputs/b.txt", "10\n");
    let said =
        contains("The scripts catch 2 of 5 small changes").and(contains("catch 3 more")).and(contains(".txt: 50"));
    dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs", "--budget", "600"])
        .assert()
        .stdout(said);
    assert_eq!(std::fs::read_dir(dir.path("task/suggested")).unwrap().count(), 2);
    assert_eq!(graded(&dir, "main.py", "print(int(input()) > 50)\n")["score"], 100.0);
}

#[test]
fn a_provided_file_may_be_larger_than_a_submission() {
    let dir = TestDir::new();
    dir.write("mine/run.sh", "grep -c \"$(cat)\" words.txt");
    dir.write("mine/words.txt", "pear\n".repeat(4 << 20));
    dir.write("inputs/a.txt", "pear");
    dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs", "--provided", "words.txt"])
        .assert()
        .success();
    assert_eq!(graded(&dir, "run.sh", "wc -l < words.txt")["score"], 100.0);
    assert_eq!(graded(&dir, "run.sh", "echo 0")["score"], 10.0);
}

/// Derives functions and scripts together, and grades a fault in `twice` and one in `main`.
fn charges_each_fault_once(file: &str, solution: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write(&format!("mine/{file}"), solution);
    dir.write("inputs/a.txt", "3\n");
    dir.write("inputs/b.txt", "10\n");
    let options = ["--solution", "mine", "--scripts", "inputs", "--functions", "--budget", "0"];
    dir.referee(&[&["init", "task"], &options[..]].concat()).assert().success();
    let record = graded(&dir, file, solution);
    assert_eq!((&record["score"], &check(&record, "scenario/a")["score"]), (&100.0.into(), &20.0.into()), "{record:#}");
    assert_eq!(lost_ids(&graded(&dir, file, &solution.replace("2 * n", "n + 2"))), ["behaviour/twice"]);
    assert_eq!(lost_ids(&graded(&dir, file, &solution.replace("twice(x)", "x"))), ["scenario/a", "scenario/b"]);
    dir
}

#[test]
fn functions_in_c_may_have_scripts_for_their_main() {
    let main = "int main(void) {\n    int x;\n    scanf(\"%d\", &x);\n    printf(\"%d\\n\", twice(x));\n}\n";
    charges_each_fault_once("main.c", &format!("#include <stdio.h>\nint twice(int n) {{ return 2 * n; }}\n{main}"));
}

#[test]
fn functions_and_scripts_share_a_kit_a_handout_and_their_questions() {
    needs!("python3");
    let solution = "def twice(n: int) -> int:\n    return 2 * n\n\n\nif __name__ == '__main__':\n    x = int(input())\n    print(twice(x))\n";
    let dir = charges_each_fault_once("main.py", solution);
    dir.referee(&["handout", "task"]).assert().stdout(contains("twice").and(contains("The script `a` | 20")));
    dir.write("pat/main.py", solution.replace("    print(", "    print('DEBUG', x)\n    print("));
    assert_eq!(dir.check(&["-a", "task", "pat"])["open"][0], "extra-output");
    dir.referee(&["answer", "-a", "task", "extra-output=required"]).assert().success();
    assert_eq!(dir.check(&["-a", "task", "pat"])["score"], 60.0);
    dir.edit("task/assignment.toml", "hidden = []", "hidden = [\"scenario/b\"]");
    dir.referee(&["kit", "task", "-o", "kit"]).assert().success();
    assert_eq!(lost_ids(&dir.check(&["-a", "kit", "pat"])), ["scenario/a"]);
    assert!(!dir.path("kit/scripts/b.txt").exists());
}
