//! Runs random scripts through both `pieces` and the C++ solution.

use std::fmt::Write;
use std::process::Command;

use pieces::calls::{Statement, Value, parse_line};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{SOLUTION, TestDir, seeded};

const COLOR: &str = r#""([a-zA-Z]{0,3}|white|[@-\[`-{0-9 ]{1,3}|a\\0b|\\351)""#;
const NUMBER: &str = "(-[12]|[0-9])";

/// Three objects, then calls on them.
fn script() -> impl Strategy<Value = Vec<String>> {
    let arguments = |last: &str| format!(r"(\({COLOR}(, {NUMBER}(, {NUMBER}(, (true|false){last})?)?)?\))?");
    let calls = [
        r"[abc]\.(getColor|getRow|getColumn|isMovingUp|display)\(\)".to_owned(),
        format!(r"[abc]\.set(Row|Column)\({NUMBER}\)|[abc]\.set(Row|Column)\([01]\)"),
        format!(r"[abc]\.setColor\({COLOR}\)|[abc]\.setMovingUp\((true|false)\)"),
        r"b\.(canDoubleJump|toggleDoubleJump|canPromote)\(\)|c\.getCastleMovesLeft\(\)|c\.canCastle\([abc]\)"
            .to_owned(),
    ];
    let matching = |pattern: String| proptest::string::string_regex(&pattern).unwrap();
    let objects = [
        matching(format!("ChessPiece a{}", arguments(""))),
        matching(format!("Pawn b{}", arguments("(, (true|false))?"))),
        matching(format!("Rook c{}", arguments(&format!("(, {NUMBER})?")))),
    ];
    let calls = prop::collection::vec(matching(calls.join("|")), 25);
    (objects, calls).prop_map(|(objects, calls)| [&objects[..], &calls].concat())
}

#[test]
fn the_library_and_the_solution_agree_on_random_scripts() {
    let dir = TestDir::new();
    dir.copy(SOLUTION, ".");
    let mut runner = TestRunner::new(seeded(1));
    let mut main = String::new();
    for index in 0..60 {
        let lines = script().new_tree(&mut runner).unwrap().current();
        dir.write(&format!("scripts/{index:02}.calls"), lines.join("\n"));
        write!(main, "{{ std::cout << \"==> scripts/{index:02}.calls <==\\n\";").unwrap();
        for line in lines {
            let canonical = line.parse::<Statement>().unwrap();
            let call = if line.contains('.') { format!("Shown(), {canonical}") } else { canonical.to_string() };
            writeln!(main, "std::cout << R\"x(> {canonical}\n)x\"; {call}").unwrap();
        }
        main.push('}');
    }
    dir.write("main.cpp", include_str!("support/oracle_main.cpp"));
    dir.write("scripts.inc", main);
    let sources = ["main.cpp", "ChessPiece.cpp", "Pawn.cpp", "Rook.cpp"];
    assert!(Command::new("g++").arg("-std=c++17").args(sources).current_dir(dir.path(".")).status().unwrap().success());
    let expected = Command::new(dir.path("a.out")).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&expected).contains("> c.canCastle(c);\n= true"));
    dir.referee(&["replay", "scripts"]).assert().success().stdout(expected);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_line_that_parses_reads_back_as_itself(line in r#"(Pawn p|p\.f)? ?\(?(["\\, )]|[-0-9xué;/a-c]|true){0,12}"#) {
        if let Ok(Some(statement)) = parse_line(&line) {
            prop_assert_eq!(statement.to_string().parse(), Ok(statement));
        }
    }

    #[test]
    fn any_bytes_survive_as_a_literal(bytes in any::<Vec<u8>>()) {
        let line = format!("p.f({});", Value::Text(bytes.clone()));
        let Ok(Statement::Call { arguments, .. }) = line.parse() else { panic!("{line}") };
        prop_assert_eq!(arguments, [pieces::calls::Argument::Value(Value::Text(bytes))]);
    }
}
