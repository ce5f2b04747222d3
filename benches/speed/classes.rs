//! Classes of kings-gambit, beside the course's own build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rayon::prelude::*;

use super::{Bench, CLASS_ROUNDS, ROUNDS, faults, fixture, medians, middle, row, run, seconds};

const CLASS_SIZE: usize = 40;
const CLASSES: [&str; 3] = ["ChessPiece", "Pawn", "Rook"];
const AUTHORS: [&str; 4] = [
    "assignments/kings-gambit/solution",
    "submissions/kings-gambit/avery",
    "submissions/kings-gambit/blake",
    "submissions/kings-gambit/casey",
];
/// Each is added to a fifth of the class, on top of what its author includes.
const HEADERS: [&str; 5] = ["string", "algorithm", "vector", "sstream", "cmath"];
/// Each is a file, text in it, and what breaks the build in its place.
const SLIPS: [(&str, &str, &str); 4] = [
    ("Rook.cpp", "return ", "return undeclared + "),
    ("Pawn.cpp", ";\n}", "\n}"),
    ("ChessPiece.cpp", "ChessPiece::getRow", "getRow"),
    ("Pawn.hpp", "};", "}"),
];
const MAIN: &str = "#include \"Pawn.hpp\"\n#include \"Rook.hpp\"\nint main() {\n    Pawn pawn; Rook rook;\n}\n";
/// Students write these, and a shortcut that they switch off would be no shortcut.
const UNUSUAL: &str = "#define CHECKED(condition) static_assert(condition, #condition)\nCHECKED(sizeof(int) >= 2);\n";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variant {
    Usual,
    WithMacros,
    /// Three of every five do not build.
    Broken,
}

fn own_function(number: usize) -> String {
    format!(
        "/** Tells this version from the others. @return its number */\nint version{number}Number() {{ return {number}; }}\n"
    )
}

impl Bench {
    /// No two students share a file, and two of every three have a fault.
    fn class(&self, name: &str, size: usize, variant: Variant) -> PathBuf {
        let class = self.folder.path().join(name);
        let samples = faults::load("faults/kings-gambit/behaviour.toml");
        for student in 0..size {
            // The planted faults are edits of the solution.
            let fault = Some(&samples[student * 7 % samples.len()]).filter(|_| student % 3 != 0);
            let author = if fault.is_some() { AUTHORS[0] } else { AUTHORS[student / 3 % AUTHORS.len()] };
            let folder = class.join(student.to_string());
            fs::create_dir_all(&folder).unwrap();
            for file in CLASSES.iter().flat_map(|stem| [format!("{stem}.hpp"), format!("{stem}.cpp")]) {
                let bytes = fs::read(fixture(author).join(&file)).unwrap();
                let mut text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
                if let Some(fault) = fault {
                    text = fault.applied(&file, text);
                }
                let (slipped, right, wrong) = SLIPS[student / 5 % SLIPS.len()];
                if variant == Variant::Broken && student % 5 < 3 && file == slipped {
                    assert!(text.contains(right), "{file} should hold {right:?}");
                    text = text.replacen(right, wrong, 1);
                }
                if file == "ChessPiece.cpp" {
                    text = text.replacen(
                        "#include <",
                        &format!("#include <{}>\n#include <", HEADERS[student % HEADERS.len()]),
                        1,
                    );
                }
                if variant == Variant::WithMacros {
                    text +=
                        &UNUSUAL.replace("CHECKED", &file.replace('.', "_").to_uppercase().replace("PP", "PP_CHECK"));
                }
                // Code of its own too, so that no object file is shared either.
                let own = if file == "Rook.cpp" { own_function(student) } else { String::new() };
                fs::write(folder.join(&file), format!("{text}{own}// {name} {student}\n")).unwrap();
            }
        }
        class
    }

    fn course_build(&self, submission: &Path) {
        let main = self.folder.path().join("main.cpp");
        let program = self.folder.path().join(submission.file_name().unwrap());
        let mut command = Command::new(env::var("CXX").unwrap_or("g++".to_owned()));
        command.current_dir(submission).args([
            "-std=c++17",
            "-g",
            "-Wall",
            "-O2",
            "-I.",
            "ChessPiece.cpp",
            "Pawn.cpp",
            "Rook.cpp",
        ]);
        assert!(command.arg(main).arg("-o").arg(program).output().unwrap().status.success());
    }

    /// A student who has checked before edits each source in turn.
    fn edits(&self, work: &str, student: &Path) {
        let check = || run(self.referee("student").arg("check").arg(student));
        check();
        let edit_and_check = |round: usize| {
            let file = student.join(format!("{}.cpp", CLASSES[round % CLASSES.len()]));
            fs::write(&file, fs::read_to_string(&file).unwrap() + &own_function(1000 + round)).unwrap();
            check();
        };
        let [own, baseline] =
            medians(ROUNDS, |round| [seconds(|| edit_and_check(round)), seconds(|| self.course_build(student))]);
        row(work, own, baseline);
    }

    pub fn classes(&self, with_large: bool) {
        fs::write(self.folder.path().join("main.cpp"), MAIN).unwrap();
        let class = self.class("usual", CLASS_SIZE, Variant::Usual);
        let unusual = self.class("macros", CLASS_SIZE, Variant::WithMacros);
        let broken = self.class("broken", CLASS_SIZE, Variant::Broken);
        let build_all =
            || (0..CLASS_SIZE).into_par_iter().for_each(|student| self.course_build(&class.join(student.to_string())));
        let [baseline, time, memory, unusual_time, broken_time] = medians(CLASS_ROUNDS, |round| {
            let grade = |class: &Path, cache: &str| self.grade("kings-gambit", class, &format!("{cache}{round}"));
            let baseline = seconds(build_all);
            let (time, memory) = grade(&class, "sound");
            [baseline, time, memory, grade(&unusual, "macros").0, grade(&broken, "broken").0]
        });
        row("40 that build, two thirds with a fault, empty cache", time, baseline);
        self.pieces_beside_googletest(&class, CLASS_SIZE, time);
        row("The same with a macro and a `static_assert` in every file", unusual_time, baseline);
        row(
            "The same class again, unchanged, beside its first grading",
            middle((0..ROUNDS).map(|_| self.grade("kings-gambit", &class, "sound0").0)),
            time,
        );
        row("A class in which 60% do not build", broken_time, baseline);
        self.edits("One `check` after editing one `.cpp`", &class.join("0"));
        self.edits("The same, with two faults to explain", &class.join("9"));
        if with_large {
            let (large_time, large_memory) =
                self.grade("kings-gambit", &self.class("large", 10 * CLASS_SIZE, Variant::Usual), "large");
            let slower = large_time / time;
            let larger = large_memory / memory;
            println!(
                "| 400 submissions against 40 | {large_time:.1} s, {large_memory:.0} MB | {time:.1} s, {memory:.0} MB | {slower:.1} times as long, {larger:.1} times the memory |"
            );
        }
    }
}
