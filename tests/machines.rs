//! The same mark with another compiler, processor or kernel, each of which is imitated here.

use landlock::{AccessFs, Ruleset, RulesetAttr};
use serde_json::Value;

use crate::support::{TestDir, lost_ids};

const COUNT: &str = "#include <stdio.h>
int main(void) {
    int c, n = 0;
    while ((c = getchar()) != EOF) n++;
    printf(\"%d\\n\", n);
    return 0;
}
";
/// It reads C23, and refuses old C unless it is given `-fpermissive`.
const LIKE_GCC_15: &str = r#"case "$*" in *-fpermissive*) exec gcc -std=c2x -w "$@" ;; esac
exec gcc -std=c2x -Werror=implicit-function-declaration -Werror=implicit-int "$@""#;
const LIKE_GCC_11: &str = r#"case "$*" in *-ftrivial-auto-var-init*) exit 1 ;; esac; exec gcc "$@""#;

fn counting() -> TestDir {
    let dir = TestDir::new();
    dir.write("mine/main.c", COUNT);
    dir.write("inputs/a.txt", "abc");
    dir.write("inputs/b.txt", "hello\n");
    dir.referee(&["init", "task", "--solution", "mine", "--scripts", "inputs", "--budget", "0"]).assert().success();
    dir
}

fn checked(dir: &TestDir, variable: &str, value: impl AsRef<std::ffi::OsStr>) -> Value {
    let output =
        dir.referee(&["check", "--format", "json", "-a", "task", "pat"]).env(variable, value).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
fn a_program_in_old_c_with_a_char_for_eof_earns_full_marks_everywhere() {
    let dir = counting();
    let old = COUNT.replace("int main(void)", "main()").replace("int c,", "char c; int").replace(", n)", ", abs(n))");
    dir.write("pat/main.c", format!("#if __STDC_VERSION__ != 201710\n#error\n#endif\n{old}"));
    assert_eq!(checked(&dir, "CC", "gcc -funsigned-char")["score"], 100.0);
    assert_eq!(checked(&dir, "CC", dir.compiler(LIKE_GCC_15))["score"], 100.0);
    assert_eq!(checked(&dir, "CC", "gcc -std=c99")["score"], 0.0);
}

#[test]
fn functions_in_old_c_earn_full_marks_with_a_new_compiler() {
    let dir = TestDir::new();
    dir.write("mine/gap.c", "int gap(int a, int b) { return a < b ? b - a : a - b; }");
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.write("pat/gap.c", "int gap(int a, int b) { return (char)255 < 0 ? abs(a - b) : 0; }");
    let first = format!("set -- -funsigned-char \"$@\"\ncase \"$*\" in *'-xc '*) {LIKE_GCC_15} ;; esac");
    assert_eq!(lost_ids(&checked(&dir, "CXX", dir.compiler(&first))), [""; 0]);
}

#[test]
fn an_unset_variable_costs_the_same_with_a_compiler_that_cannot_fill_it() {
    let dir = counting();
    // The second is right unless its variable starts at a number above the count.
    for (declared, printed) in [("n;", "n"), ("n = 0, most;", "most > n ? most : n")] {
        dir.write("pat/main.c", COUNT.replace("n = 0;", declared).replace("\", n)", &format!("\", {printed})")));
        let record = checked(&dir, "CC", dir.compiler(LIKE_GCC_11));
        assert_eq!((&record["score"], lost_ids(&record)), (&95.0.into(), vec!["scenario/memory/unset-variable"]));
    }
}

#[test]
fn a_rust_library_builds_where_no_file_can_move_to_another_folder() {
    let dir = counting();
    dir.write("pat/Cargo.toml", "[package]\nname = \"count\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    dir.write("pat/src/lib.rs", "pub fn all() -> usize { std::io::read_to_string(std::io::stdin()).unwrap().len() }");
    dir.write("pat/src/main.rs", "fn main() { println!(\"{}\", count::all()); }");
    // Any rules that say nothing of moves refuse them. They bind this thread and its children alone.
    let restricted = std::thread::spawn(move || {
        Ruleset::default().handle_access(AccessFs::MakeBlock).unwrap().create().unwrap().restrict_self().unwrap();
        checked(&dir, "REFEREE_SANDBOX_WITHOUT", "namespaces")
    });
    assert_eq!(restricted.join().unwrap()["score"], 100.0);
}
