//! Assignments that `init` derives: a template list, C programs, Python functions and Java methods.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::peers::in_each;
use super::{Bench, faults, fixture, row, run, seconds};

const LARGE_CLASS: usize = 300;
const STORED_RESULTS: usize = 3000;
const LIST_MAIN: &str = "#include <string>\n#include \"LinkedList.hpp\"\ntemplate class LinkedList<int>;\ntemplate class LinkedList<std::string>;\nint main() {}\n";
const PROGRAM: &str = "#include <stdio.h>\nint main(void) {\n    int count, total = 0;\n    scanf(\"%d\", &count);\n    for (int i = 1; i <= count; i++) total += i * i;\n    printf(\"Sum: %d\\n\", total);\n    return 0;\n}\n";
const UNIT_TESTS: [&str; 10] = [
    "letter(90), 'A'",
    "letter(59), 'F'",
    "mean([1, 2]), 1.5",
    "above_mean([1, 3]), [3]",
    "above_mean([]), []",
    "best([('a', 1), ('b', 2)]), 'b'",
    "best([]), None",
    "count_words('A a'), {'a': 2}",
    "with_bonus(1), [6]",
    "running_totals([1, 2]).__iter__().__next__(), 1",
];
const JUNIT: &str = "/usr/share/java/junit4.jar";
const JUNIT_TESTS: [&str; 10] = [
    "true, Tally.passes(60)",
    "false, Tally.passes(59)",
    "1.5, Tally.mean(new int[] {1, 2}), 1e-9",
    "List.of(3), Tally.aboveMean(new int[] {1, 3})",
    "List.of(), Tally.aboveMean(new int[] {})",
    r#"1, Tally.find(new String[] {"a", "b"}, "b")"#,
    r#"-1, Tally.find(new String[] {}, "b")"#,
    r#"Map.of("a", 2), Tally.count(List.of("a", "a"))"#,
    "Map.of(), Tally.count(List.of())",
    "2.0, Tally.mean(new int[] {2}), 1e-9",
];

fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn copy_files(from: &Path, to: &Path) {
    for file in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|it| it.path().is_file()) {
        write(&to.join(file.file_name()), fs::read(file.path()).unwrap());
    }
}

impl Bench {
    fn derive(&self, name: &str, solution: &Path, option: Option<(&str, PathBuf)>) -> String {
        let task = self.folder.path().join(format!("{name}-task"));
        let mut init = self.referee("init");
        init.arg("init").arg(&task).arg("--solution").arg(solution);
        if let Some((flag, path)) = option {
            init.arg(flag).arg(path);
        }
        run(&mut init);
        task.display().to_string()
    }

    /// Students' versions of one file of `fixtures/term`. Two of every three have a fault, and `own` makes each differ.
    fn term_class(&self, assignment: &str, file: &str, size: usize, own: impl Fn(usize) -> String) -> PathBuf {
        let class = self.folder.path().join(assignment);
        let mut samples = faults::load(&format!("term/{assignment}/faults.toml"));
        // The baseline would never end.
        samples.retain(|sample| !sample.name.contains("forever"));
        for student in 0..size {
            let sample = &samples[student % samples.len()];
            let text =
                fs::read_to_string(fixture(&format!("term/{assignment}/students/{}/{file}", sample.version))).unwrap();
            let text = if student % 3 == 0 { text } else { sample.applied(file, text) };
            write(&class.join(student.to_string()).join(file), text + &own(student));
        }
        class
    }

    pub fn list(&self) {
        let task = self.derive("chain", &fixture("term/chain/solution"), None);
        let class = self.term_class("chain", "LinkedList.hpp", 40, |student| format!("// {student}\n"));
        write(&self.folder.path().join("list.cpp"), LIST_MAIN);
        let build = "g++ -std=c++17 -g -Wall -O1 -fsanitize=address -I. ../../list.cpp -o ../../list-$$";
        let time = self.grade(&task, &class, "list").0;
        row("A derived template list, with memory checks", time, in_each(&class, 40, build));
        self.list_beside_googletest(&class, 40, time);
    }

    /// Three classes with 40 members between them.
    pub fn verify(&self) {
        let solution = self.folder.path().join("forty");
        for assignment in ["list", "map", "tree"] {
            copy_files(&fixture(&format!("term/{assignment}/solution")), &solution);
        }
        let task = self.derive("forty", &solution, None);
        let time = seconds(|| run(self.referee("verify").args(["verify", &task])));
        println!("| `verify` of a derived assignment with 40 members | {time:.0} s | | |");
    }

    pub fn programs(&self) {
        let [solution, inputs, class] = ["program", "inputs", "programs"].map(|name| self.folder.path().join(name));
        write(&solution.join("main.c"), PROGRAM);
        let case = |count: u32| (count.to_string(), format!("Sum: {}", (1..=count).map(|it| it * it).sum::<u32>()));
        let cases = [0, 1, 2, 10, 100].map(case);
        for (count, sum) in &cases {
            write(&inputs.join(format!("{count}.txt")), format!("{count}\n"));
            write(&inputs.join(format!("{count}.out")), format!("{sum}\n"));
        }
        for student in 0..LARGE_CLASS {
            let (find, replace) = [("", ""), ("i <= count", "i < count"), ("Sum: ", "sum = ")][student % 3];
            write(
                &class.join(format!("{student}/main.c")),
                PROGRAM.replacen(find, replace, 1) + &format!("int own{student};\n"),
            );
        }
        let task = self.derive("programs", &solution, Some(("--scripts", inputs)));
        let time = self.grade(&task, &class, "programs").0;
        let by_hand = "gcc -g -Wall -fsanitize=address main.c -lm && for f in ../../inputs/*.txt; do ./a.out <$f | diff - ${f%txt}out; done";
        row("300 small C programs of five scripts", time, in_each(&class, LARGE_CLASS, by_hand));
        self.beside_check50(&class, LARGE_CLASS, time, &cases);
    }

    pub fn python(&self) {
        let task = self.derive(
            "marks",
            &fixture("term/marks/solution"),
            Some(("--examples", fixture("term/marks/examples.calls"))),
        );
        let class = self.term_class("marks", "marks.py", LARGE_CLASS, |student| format!("\nOWN = {student}\n"));
        let time = self.grade(&task, &class, "python").0;
        let grades = class.with_extension("grades");
        run(self.referee("python").args(["answer", "-a", &task, "input-empty=required", "--out"]).arg(grades));
        let after_an_answer = self.grade(&task, &class, "python").0;
        let tests = UNIT_TESTS
            .iter()
            .enumerate()
            .map(|(number, test)| format!("    def test_{number}(self): self.assertEqual({test})\n"));
        let tests = format!(
            "import io, sys, unittest\nsys.stdin = io.StringIO('1\\n' * 9)\nfrom marks import *\nclass T(unittest.TestCase):\n{}",
            tests.collect::<String>()
        );
        for student in 0..LARGE_CLASS {
            write(&class.join(format!("{student}/test_marks.py")), &tests);
        }
        // The interpreter itself, and not a version manager's script in front of it.
        let python = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap().stdout;
        let baseline =
            in_each(&class, LARGE_CLASS, &format!("{} -m unittest", String::from_utf8_lossy(&python).trim()));
        row("300 Python submissions of nine functions", time, baseline);
        Self::beside_pytest(&class, LARGE_CLASS, time);
        row("The Python class after an answer, beside its first grading", after_an_answer, time);
    }

    /// The baseline needs Debian's `junit4`.
    pub fn java(&self) {
        const SIZE: usize = 40;
        if !Path::new(JUNIT).exists() {
            return println!("| Java is left out, since {JUNIT} is missing | | | |");
        }
        let task = self.derive("tally", &fixture("term/tally/solution"), None);
        let class = self.term_class("tally", "Tally.java", SIZE, |student| format!("class Own{student} {{}}\n"));
        let time = self.grade(&task, &class, "java").0;
        let test = |(number, test)| format!("@org.junit.Test public void t{number}() {{ assertEquals({test}); }}\n");
        let tests: String = JUNIT_TESTS.iter().enumerate().map(test).collect();
        let imports = "import static org.junit.Assert.assertEquals;\nimport java.util.*;";
        for folder in (0..SIZE).map(|student| class.join(student.to_string())) {
            let own = fs::read_to_string(folder.join("Tally.java")).unwrap();
            write(&folder.join("Tally.java"), own.replace("package homework;", ""));
            write(&folder.join("TallyTest.java"), format!("{imports}\npublic class TallyTest {{\n{tests}}}\n"));
        }
        let by_hand = format!("javac -cp {JUNIT} *.java && java -cp {JUNIT}:. org.junit.runner.JUnitCore TallyTest");
        row("40 Java submissions of seven methods", time, in_each(&class, SIZE, &by_hand));
    }

    pub fn report(&self) {
        let class = self.folder.path().join("stored");
        let authors: Vec<_> =
            fs::read_dir(fixture("submissions/kings-gambit")).unwrap().map(|it| it.unwrap().path()).collect();
        for student in 0..STORED_RESULTS {
            copy_files(&authors[student % authors.len()], &class.join(student.to_string()));
        }
        self.grade("kings-gambit", &class, "stored");
        let grades = class.with_extension("grades");
        let time = seconds(|| {
            run(self.referee("none").env("RAYON_NUM_THREADS", "1").arg("report").arg("--out").args([&grades, &grades]))
        });
        println!("| `report` on 3,000 stored results, on one core | {time:.2} s | | |");
        self.serve(&grades);
    }
}
