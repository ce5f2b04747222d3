//! Every driver speaks the one protocol: what it is sent comes back unchanged.

use crate::needs;
use crate::support::TestDir;

struct Driver {
    file: &'static str,
    /// Each function returns its argument.
    source: &'static str,
    /// A function, and a value as the language writes it.
    values: &'static [(&'static str, &'static str)],
}

const IN_C: &str = r#"long long whole(long long value) { return value; }
unsigned long long natural(unsigned long long value) { return value; }
double real(double value) { return value; }
char letter(char value) { return value; }
const char* text(const char* value) { return value; }
"#;

const IN_CPP: &str = r#"#include <optional>
#include <string>
#include <vector>
enum class Side { left, right };
bool flag(bool value) { return value; }
Side side(Side value) { return value; }
std::string text(std::string value) { return value; }
std::optional<int> maybe(std::optional<int> value) { return value; }
std::vector<std::vector<int>> rows(std::vector<std::vector<int>> value) { return value; }
"#;

const IN_PYTHON: &str = "from fractions import Fraction\ndef same(value):\n    return value\n";

const IN_JAVA: &str = r#"class Echo {
    static long whole(long value) { return value; }
    static double real(double value) { return value; }
    static boolean flag(boolean value) { return value; }
    static char letter(char value) { return value; }
    static String text(String value) { return value; }
}
"#;

const DRIVERS: [Driver; 4] = [
    Driver {
        file: "Echo.java",
        source: IN_JAVA,
        values: &[
            ("Echo.whole", "-128"),
            ("Echo.whole", "-2147483647"),
            ("Echo.real", "-2.5"),
            ("Echo.flag", "true"),
            ("Echo.letter", "'a'"),
            ("Echo.text", "\"é\\n\""),
            ("Echo.text", "null"),
        ],
    },
    Driver {
        file: "echo.c",
        source: IN_C,
        values: &[
            ("whole", "-128"),
            ("whole", "128"),
            ("whole", "-9223372036854775807"),
            ("natural", "18446744073709551615"),
            ("real", "0.0"),
            ("real", "-2.5"),
            ("letter", "'a'"),
            ("text", "\"a\\n\""),
        ],
    },
    Driver {
        file: "echo.cpp",
        source: IN_CPP,
        values: &[
            ("flag", "true"),
            ("side", "Side::right"),
            ("text", "\"\""),
            ("maybe", "std::nullopt"),
            ("maybe", "7"),
            ("rows", "{{1, 300}, {}, {-1}}"),
        ],
    },
    Driver {
        file: "echo.py",
        source: IN_PYTHON,
        values: &[
            ("same", "[None, True, -128, 128, 0.0, -2.5, \"\", \"é\\x00\\n\"]"),
            ("same", "[-9223372036854775808, 18446744073709551615, -18446744073709551616]"),
            ("same", "1000000000000000000000000000000000000000000"),
            ("same", "((), (1,), {1, 2}, set())"),
            ("same", "{\"a\": {(1, 2): []}, \"b\": {}}"),
            ("same", "[Fraction(1, 3), range(0, 2)]"),
        ],
    },
];

#[test]
fn each_driver_gives_back_what_it_is_sent() {
    needs!("python3", "javac");
    for Driver { file, source, values } in DRIVERS {
        let dir = TestDir::new();
        dir.write(&format!("mine/{file}"), source);
        let calls: String = values.iter().map(|(function, value)| format!("{function}({value})\n")).collect();
        dir.write("echo.calls", calls);
        let init = ["init", "task", "--solution", "mine", "--examples", "echo.calls", "--budget", "0"];
        dir.referee(&init).assert().success();
        let echoed: String =
            values.iter().map(|(function, value)| format!("> {function}({value})\n= {value}\n")).collect();
        dir.referee(&["replay", "-a", "task", "echo.calls"]).assert().success().stdout(echoed);
    }
}
