//! `similar` on generated classes, beside SIM.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{Bench, REFEREE};

/// Everyone writes a tenth of the lines alike. One student in fifty has the next one's program, with other names.
fn program(student: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(student + u64::from(student.is_multiple_of(50)));
    let mut pick = |choices: &[&'static str]| choices[random.next_u32() as usize % choices.len()];
    let mut text = String::new();
    for function in 0..10 {
        text += &format!("int task{function}(int *items, int count) {{\n    int total = 0;\n");
        for _ in 0..8 {
            let mut term = || pick(&["total", "items[i]", "count", "(i + 1)", "2", "abs(total)", "*items", "-i"]);
            let [a, b, c] = [term(), term(), term()];
            let value = format!("{a} {} {b} {} {c}", pick(&["+", "-", "*", "/", "%"]), pick(&["+", "<", "&&", "=="]));
            let form = pick(&["total = @;", "if (@) return i;", "while (@) i++;", "for (int i = 0; @; i++) total++;"]);
            text += &format!("    {}\n", form.replace('@', &value));
        }
        text += "    return total;\n}\n";
    }
    text.replace("total", &format!("total{student}"))
}

/// Its CPU seconds and its peak memory in MB, as GNU time gives them.
fn cost(folder: &Path, program: &str, arguments: &[&str], files: &[PathBuf]) -> [f64; 2] {
    let mut command = Command::new("time");
    command.current_dir(folder).args(["-f", "%U %S %M", program]).args(arguments).args(files);
    let output = command.stdout(Stdio::null()).output().expect("GNU time is installed");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program}: {said}");
    let figures: Vec<f64> = said.lines().last().unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
    [figures[0] + figures[1], figures[2] / 1024.0]
}

impl Bench {
    pub fn similar(&self) {
        for size in [300, 3000] {
            let class = self.folder.path().join(format!("similar-{size}"));
            let files: Vec<_> = (0..size).map(|student| PathBuf::from(format!("{student}/task.c"))).collect();
            for (file, student) in files.iter().zip(0..) {
                fs::create_dir_all(class.join(student.to_string())).unwrap();
                fs::write(class.join(file), program(student)).unwrap();
            }
            let [own, memory] = cost(&class, REFEREE, &["similar", "."], &[]);
            let work = format!("`similar` on {size} programs in C, in CPU time; it takes {memory:.0} MB");
            if size == 300 {
                super::row(&work, own, cost(&class, "sim_c", &["-p", "-e", "-s", "-T"], &files)[0]);
            } else {
                println!("| {work} | {own:.2} s | | |");
            }
        }
    }
}
