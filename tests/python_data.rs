//! Python that works on arrays, frames and data of real size.

use serde_json::json;

use crate::needs;
use crate::python::{graded, message};
use crate::support::{TestDir, check, has_packages, lost_ids};

/// With no search for more inputs, which takes long.
fn derived(dir: &TestDir, solution: &str, examples: &str, more: &[&str]) {
    dir.write("mine/sums.py", solution);
    dir.write("given.calls", examples);
    let init = ["init", "task", "--solution", "mine", "--examples", "given.calls", "--budget", "0"];
    dir.referee(&init).args(more).assert().success();
}

#[test]
#[ignore = "exhaustive"]
fn tables_are_compared_cell_by_cell_and_neither_an_import_nor_a_plot_costs_anything() {
    if !has_packages(&["pandas", "matplotlib"]) {
        return;
    }
    let solution = "import numpy as np\nimport pandas as pd\n\
        def thirds():\n    return pd.DataFrame({'n': range(200), 'third': [n / 3 for n in range(200)]})\n\
        def ramp():\n    return np.arange(3000)\n\
        def stock():\n    return {'fruit': pd.Series([4, None], index=['fig', 'yam'])}\n";
    let dir = TestDir::new();
    derived(&dir, solution, "thirds()\n", &[]);
    let drawing = solution.replace("n / 3", "n * (1 / 3)").replace("None]", "pd.NA]").replace(
        "def ramp():\n",
        "import matplotlib.pyplot as plt\ndef ramp():\n    plt.plot([1, 2]); plt.savefig('a.png'); plt.show()\n",
    );
    assert_eq!(graded(&dir, &drawing)["score"], json!(100.0));

    let wrong = solution
        .replace("n / 3", "n / 3 * (n != 90)")
        .replace("np.arange(3000)", "np.arange(3000) * (np.arange(3000) != 1500)")
        .replace("[4,", "[5,");
    let record = graded(&dir, &wrong);
    for (id, cell) in [
        ("behaviour/thirds", r#"result.loc[90, "third"] is 0.0, expected 30.0"#),
        ("behaviour/ramp", "result[1500] is 0, expected 1500"),
        ("behaviour/stock", r#"result["fruit"].loc["fig"] is 5.0, expected 4.0"#),
    ] {
        assert!(message(&record, id).contains(cell), "{record:#}");
    }
}

#[test]
#[ignore = "exhaustive"]
fn an_example_may_give_thousands_of_rows() {
    needs!("python3");
    let solution = "def rows():\n    return open('rows.txt').read().split()\n";
    let dir = TestDir::new();
    dir.write("mine/rows.txt", (0..5000).map(|row| format!("{row:080}\n")).collect::<String>());
    derived(&dir, solution, "rows()\n", &["--provided", "rows.txt"]);
    assert_eq!(graded(&dir, solution)["score"], json!(100.0));
    assert_eq!(
        lost_ids(&graded(&dir, &solution.replace(".read()", ".read().replace('2500', '0000')"))),
        ["behaviour/rows"]
    );
}

#[test]
#[ignore = "exhaustive"]
fn a_provided_file_may_be_large_and_no_script_spoils_it_for_the_next() {
    needs!("python3");
    let spoiling = "def rows():\n    return open('rows.txt').read(1)\ndef spoil():\n    return open('rows.txt', 'r+').write('x')\n";
    let dir = TestDir::new();
    dir.write("mine/rows.txt", "a".repeat(2 << 20));
    derived(&dir, spoiling, "rows()\n", &["--provided", "rows.txt"]);
    dir.write("try.calls", "spoil()\nrows()\n\nrows()\n");
    let replayed = dir.referee(&["replay", "-a", "task", "try.calls"]).assert().success();
    let said = String::from_utf8_lossy(&replayed.get_output().stdout).into_owned();
    assert!(said.contains("= \"x\"") && said.ends_with("= \"a\"\n"), "{said}");
}

#[test]
#[ignore = "exhaustive"]
fn a_table_that_is_an_argument_is_varied_and_compared_afterwards() {
    if !has_packages(&["pandas"]) {
        return;
    }
    let solution = "import numpy as np\nimport pandas as pd\n\
        def halve(row):\n    row /= 2\n\
        def cheap(stock):\n    return stock[stock['price'] < 5]['name'].tolist()\n";
    let examples =
        "halve(np.array([3.0, 1.0, 2.0]))\n\ncheap(pd.DataFrame({'name': ['fig', 'yam'], 'price': [2, 9]}))\n";
    let dir = TestDir::new();
    derived(&dir, solution, examples, &[]);
    assert_eq!(graded(&dir, &solution.replace("row /= 2", "row[:] = row * 0.5"))["score"], json!(100.0));
    let record = graded(&dir, &solution.replace("row /= 2", "row = row / 2").replace("< 5", "<= 5"));
    assert_eq!(lost_ids(&record), ["behaviour/halve", "behaviour/cheap"]);
    let shown = check(&record, "behaviour/cheap")["counterexample"].as_str().unwrap();
    assert!(shown.starts_with("cheap(pd.DataFrame([(") && shown.contains("5)], columns="), "{record:#}");
}

#[test]
#[ignore = "exhaustive"]
fn a_class_that_loads_a_long_list_has_all_its_methods_tested() {
    needs!("python3");
    let solution = "class Speller:\n    def __init__(self):\n        self._all = [it.upper() for it in open('words.txt')]\n    \
        def words(self):\n        return list(self._all)\n    def word(self, place: int):\n        return self._all[place]\n";
    let dir = TestDir::new();
    dir.write("mine/words.txt", (0..30_000).map(|number| format!("word-{number:08}\n")).collect::<String>());
    derived(&dir, solution, "s = Speller()\ns.word(3)\n", &["--provided", "words.txt"]);
    let wrong = solution.replace("list(self._all)", "self._all[1:]").replace("[place]", "[3]");
    assert_eq!(lost_ids(&graded(&dir, &wrong)), ["behaviour/Speller.words", "behaviour/Speller.word"]);
}
