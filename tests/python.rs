//! Python functions and classes, from `init` to the feedback.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::needs;
use crate::support::{TestDir, check, lost_ids};

const GCD: &str = "def gcd(a: int, b: int):\n    return a if b == 0 else gcd(b, a % b)\n";
const LCM: &str = "def lcm(a: int, b: int):\n    assert a > 0\n    return a * b // gcd(a, b)\n";
const EVENS: &str = "def evens(numbers):\n    \"\"\"Keep the even ones.\n\n    >>> evens([4, 1, 2])\n    [4, 2]\n    \"\"\"\n    return [n for n in numbers if n % 2 == 0]\n";

pub fn derived(solution: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("mine/sums.py", solution);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir
}

pub fn graded(dir: &TestDir, source: &str) -> Value {
    dir.write("pat/sums.py", source);
    dir.check(&["-a", "task", "pat"])
}

pub fn message<'a>(record: &'a Value, id: &str) -> &'a str {
    check(record, id)["message"].as_str().unwrap()
}

#[test]
fn broken_work_costs_only_what_holds_it() {
    needs!("python3");
    let whole = [GCD, LCM, EVENS].concat();
    let dir = derived(&whole);
    let cases: [(String, &[&str]); 9] = [
        (whole.replace("b: int):\n    return a if", "b: int)\n    return a if"), &["build/files"]),
        (whole.replace("a % b)", "a % % b)"), &["build/files", "behaviour/gcd"]),
        (whole.replace("    return [n", "  return [n for"), &["build/files", "behaviour/evens"]),
        (format!("import nowhere\nn = input()\n{whole}assert gcd(1, 1) == 2\nprint(lcm(n, 1))\nexit()\n"), &[]),
        (whole.replace("a if b == 0", "exit() if b == 0"), &["behaviour/gcd"]),
        (whole.replace("a % b", "math.fmod(a, b)"), &["behaviour/gcd"]),
        (whole.replace("    return [n", "    while len(numbers) == 1: pass\n    return [n"), &["behaviour/evens"]),
        (whole.replace("def evens", "def Evens"), &["interface/names"]),
        ([GCD, LCM].concat(), &["behaviour/evens"]),
    ];
    for (source, lost) in cases {
        let record = graded(&dir, &source);
        assert_eq!(lost_ids(&record), lost, "{source}\n{record:#}");
    }
}

#[test]
fn feedback_has_the_shortest_call_the_students_line_and_plain_words() {
    needs!("python3");
    let dir = derived(&[EVENS, "def pile(item: int, onto=None):\n    return (onto or []) + [item]\n"].concat());
    let record = graded(
        &dir,
        "def evens(a):\n    print(a)\n\ndef pile(item, onto=[]):\n    onto.append(item)\n    return onto\n",
    );
    assert!(message(&record, "behaviour/evens").contains("prints instead of returning"), "{record:#}");
    assert!(message(&record, "behaviour/pile").contains("made only once"), "{record:#}");
    assert_eq!(check(&record, "behaviour/pile")["counterexample"], "pile(1)\npile(1)\n");

    let record = graded(&dir, "def evens(a):\n    pass\n");
    assert_eq!((message(&record, "behaviour/evens"), &record["score"]), ("is not written yet", &json!(10.0)));

    let record = graded(&dir, "def evens(a):\n    first = a[0]\n    return [n for n in a if n % 2 == 0]\n");
    let found = &record["differences"][0];
    assert_eq!(
        (&found["counterexample"], &found["locations"][0]["source"]),
        (&json!("evens([])\n"), &json!("first = a[0]"))
    );

    let record = graded(&dir, "def evens(a):\n    print('here')\n    return [n for n in a if n % 2 == 0]\n");
    let found = check(&record, "behaviour/evens");
    assert!((found["score"].as_f64().unwrap() / found["max_score"].as_f64().unwrap() - 0.75).abs() < 0.01, "{found:#}");
}

#[test]
fn only_what_the_solution_means_is_demanded() {
    needs!("python3");
    let dir = derived(
        "def first(a: list[int]):\n    return a[0]\n\ndef root(n: int):\n    if n < 0:\n        raise ValueError\n    return n ** 0.5\n\n\
         def words(text: str):\n    return list(set(text.split()))\n",
    );
    let own = "import math\ncalls = []\ndef first(a):\n    return a[0] if a else None\ndef root(n):\n    return math.sqrt(n)\n\
               def words(text):\n    return sorted(set(text.split()), reverse=True)\n";
    assert_eq!(lost_ids(&graded(&dir, own)), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, &own.replace("sqrt(n)", "sqrt(abs(n))"))), ["behaviour/root"]);
    assert_eq!(graded(&dir, &own.replace("a[0] if", "a.pop(0) if"))["open"], json!(["side-effect"]));
}

#[test]
fn init_asks_for_an_example_by_name_and_places_a_mistake_in_one() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/sums.py", "def total(orders):\n    return sum(count for _, count in orders)\n");
    let init = |examples: &[&str]| dir.referee(&["init", "task", "--solution", "mine/sums.py"]).args(examples).assert();
    init(&[]).code(2).stderr(contains("Not graded: total: no example shows what `orders` holds"));
    dir.write("given.calls", "\ntotl([])\n");
    init(&["--examples", "given.calls"]).code(2).stderr(contains("given.calls:2: this calls nothing that is graded"));
    dir.write("given.calls", "\u{feff}total([(\"tea\", 3), (\"jam\", 0)])\r\n");
    init(&["--examples", "given.calls"]).success().stdout(contains("Graded: total."));
    dir.referee(&["replay", "-a", "task", "given.calls"])
        .assert()
        .success()
        .stdout("> total([(\"tea\", 3), (\"jam\", 0)])\n= 3\n");
}

#[test]
fn a_notebook_is_a_submission_and_provided_files_are_the_instructors() {
    needs!("python3");
    let dir = TestDir::new();
    dir.write("mine/rates.py", "RATE = 3\n");
    dir.write("mine/sums.py", "from rates import RATE\ndef cost(n: int):\n    return n * RATE\n");
    dir.referee(&["init", "task", "--solution", "mine", "--provided", "rates.py"]).assert().success();
    let cells = ["%time\nimport rates", "def cost(n):\n    return rates.RATE * n", "cost(int(input()))"];
    dir.write(
        "pat/Week 1.ipynb",
        json!({ "cells": cells.map(|it| json!({ "cell_type": "code", "source": it })) }).to_string(),
    );
    dir.write("pat/rates.py", "RATE = 4\n");
    let record = dir.check(&["-a", "task", "pat"]);
    assert_eq!(
        (&record["score"], &record["repairs"][0]),
        (&json!(100.0), &json!("used the code cells of Week 1.ipynb as sums.py"))
    );
}

#[test]
fn constraints_and_style_are_judged_and_mutants_are_caught() {
    needs!("python3");
    let dir = derived(GCD);
    dir.referee(&["verify", "task"]).assert().success();
    let tables = "[[constraint]]\nrequire = \"recursion\"\nin = \"gcd\"\npoints = 1\n[[constraint]]\nforbid = \"math\"\npoints = 1\n";
    dir.append("task/assignment.toml", &format!("{tables}[documentation]\ndocstrings = 1\n[style]\nnames = 1\n"));
    let record = graded(&dir, "from math import gcd as quick\ndef gcd(a, firstB):\n    return quick(a, firstB)\n");
    let lost =
        ["constraint/require/recursion/gcd", "constraint/forbid/math", "documentation/docstrings", "style/names"];
    assert_eq!(lost_ids(&record), lost);
}

#[test]
#[ignore = "exhaustive"]
fn code_that_ends_its_interpreter_or_fills_memory_costs_its_own_function() {
    needs!("python3");
    let dir = derived(&[GCD, EVENS].concat());
    for statement in ["os._exit(0)", "os.kill(os.getppid(), 9); os._exit(0)", "[0] * 10**10", "os.abort()"] {
        let evens = format!(
            "import os\ndef evens(a):\n    if len(a) == 1: {statement}\n    return [n for n in a if n % 2 == 0]\n"
        );
        assert_eq!(lost_ids(&graded(&dir, &[GCD, &evens].concat())), ["behaviour/evens"], "{statement}");
    }
}

const ACCOUNTS: &str = r#"class Account:
    def __init__(self, balance):
        self.balance = balance
    def withdraw(self, amount):
        self.balance -= min(amount, self.balance)
        return self.balance > 0
    def __lt__(self, other):
        return self.balance < other.balance
    def __str__(self):
        return f"{self.balance:.2f}"

class Savings(Account):
    def __init__(self, balance, rate):
        super().__init__(balance)
        self.rate = rate
    def add_interest(self):
        self.balance += self.balance * self.rate
    def withdraw(self, amount):
        return super().withdraw(amount + 2)
    def __str__(self):
        return super().__str__() + " saved"
"#;

#[test]
fn faults_in_a_subclass_and_its_base_are_kept_apart() {
    let dir = TestDir::new();
    dir.write("mine/bank.py", ACCOUNTS);
    let examples =
        "a = Account(100)\ns = Savings(215.5, 0.1)\na.withdraw(30)\ns.withdraw(5)\ns.add_interest()\na < s\n";
    dir.write("examples.calls", examples);
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    let lost = |edits: &[(&str, &str)]| {
        dir.write("student/bank.py", edits.iter().fold(ACCOUNTS.to_owned(), |text, (old, new)| text.replace(old, new)));
        lost_ids(&dir.check(&["-a", "task", "student"])).into_iter().map(str::to_owned).collect::<Vec<_>>()
    };
    assert!(lost(&[("+= self.balance * self.rate", "*= 1 + self.rate")]).is_empty());
    assert_eq!(
        lost(&[("{self.balance:.2f}", "{int(self.balance * 100 + 1) / 100:.2f}")]),
        ["behaviour/Account.__str__"]
    );
    assert_eq!(lost(&[("__init__(self, balance, rate)", "_init_(self, balance, rate)")]), ["interface/names"]);
    assert!(
        !lost(&[("__init__(balance)", "__init__(self, balance)")]).contains(&"behaviour/Account.__lt__".to_owned())
    );
    let two =
        [("return f\"{self.balance:.2f}\"", "print(self.balance)"), ("return super().withdraw", "super().withdraw")];
    // The subclass's `__str__` calls the broken one, so it is never seen to work.
    assert_eq!(lost(&two), ["behaviour/Account.__str__", "behaviour/Savings.withdraw", "behaviour/Savings.__str__"]);
}

#[test]
fn a_list_that_all_objects_share_costs_only_the_constructor_whatever_is_put_in_it() {
    const SHELF: &str = "class Book:\n    def __init__(self, pages):\n        self.pages = pages\nclass Shelf:
    def __init__(self):\n        self.books = []
    def add(self, book):\n        self.books.append(book)
    def count(self):\n        return len(self.books)
    def pages(self):\n        return sum(book.pages for book in self.books)\n";
    let dir = TestDir::new();
    dir.write("mine/shelf.py", SHELF);
    dir.write("examples.calls", "b = Book(9)\ns = Shelf()\ns.add(b)\ns.pages()\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    dir.edit(
        "mine/shelf.py",
        "def __init__(self):\n        self.books = []",
        "books = []\n    def __init__(self):\n        pass",
    );
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "mine"])), ["behaviour/Shelf.__init__"]);
}

#[test]
fn files_are_compared_and_no_script_sees_those_of_another() {
    needs!("python3");
    let solution = "def load(name):\n    with open(name) as file:\n        return file.read().split()\n\n\
                    def save(name, words):\n    with open(name, 'w') as file:\n        file.write('\\n'.join(words))\n";
    let dir = TestDir::new();
    dir.write("mine/sums.py", solution);
    dir.write("mine/words.txt", "Tea jam\n");
    dir.write("examples.calls", "load('words.txt')\n\nsave('words.txt', ['a', 'b'])\n");
    let options = ["--examples", "examples.calls", "--provided", "words.txt"];
    dir.referee(&["init", "task", "--solution", "mine"]).args(options).assert().success();
    let cases: [(_, _, &[&str]); 4] = [
        ("'w')", "'w', newline='\\r\\n')", &[]),
        ("'w'", "'a'", &["behaviour/save"]),
        ("open(name, 'w')", "open('words.txt', 'w')", &["behaviour/save"]),
        ("read()", "read().lower()", &["behaviour/load"]),
    ];
    for (find, replace, lost) in cases {
        let record = graded(&dir, &solution.replace(find, replace));
        assert_eq!(lost_ids(&record), lost, "{replace}\n{record:#}");
    }
}

const PROMISES: &str = r#"def gcd(a: int, b: int):
    """The greatest common divisor of two positive integers."""
    return a if b == 0 else gcd(b, a % b)

def hour(time):
    """The hour on a clock's face.

    >>> hour("14:05")
    2
    """
    return int(time.split(":")[0]) % 12 or 12

def grid(size: int):
    return [[0] * size for _ in range(size)]
"#;

#[test]
fn inputs_keep_to_what_the_examples_and_the_branches_promise() {
    needs!("python3");
    let dir = derived(PROMISES);
    let cases: [(_, _, &[&str]); 4] = [
        ("a if b == 0 else gcd(b, a % b)", "max(d for d in range(1, a + 1) if a % d == b % d == 0)", &[]),
        ("time.split(\":\")[0]", "time[:2]", &[]),
        (" or 12", "", &["behaviour/hour"]),
        ("[[0] * size for _ in range(size)]", "[[0] * size] * size", &["behaviour/grid"]),
    ];
    for (find, replace, lost) in cases {
        let record = graded(&dir, &PROMISES.replace(find, replace));
        assert_eq!(lost_ids(&record), lost, "{replace}\n{record:#}");
    }
}

const QUEUE: &str = "class Queue:
    def __init__(self):
        self.front = self.back = None
    def put(self, item: int):
        node = [item, None]
        if self.back:
            self.back[1] = node
        else:
            self.front = node
        self.back = node
    def take(self):
        if not self.front:
            raise IndexError
        item, self.front = self.front
        self.back = self.front and self.back
        return item
    def __str__(self):
        items, node = [], self.front
        while node:
            items.append(node[0])
            node = node[1]
        return str(items)
";

#[test]
fn a_lost_item_is_charged_to_the_method_that_put_it_in() {
    needs!("python3");
    let dir = derived(QUEUE);
    let own = QUEUE.replace("        self.back = node", "            self.back = node").replace("front", "head");
    let record = graded(&dir, &format!("{own}\nq = Queue()\nq.put(1)\nprint(q.take())\n"));
    assert_eq!(lost_ids(&record), ["behaviour/Queue.put"], "{record:#}");
    assert!(!record.to_string().contains("NameError"), "{record:#}");

    let record = graded(&dir, &QUEUE.replace("return str(items)", "print(items)"));
    assert!(message(&record, "behaviour/Queue.__str__").contains("prints instead of returning"), "{record:#}");
}

#[test]
#[ignore = "exhaustive"]
fn the_time_that_the_grader_takes_to_copy_a_large_module_is_no_functions_fault() {
    needs!("python3");
    let dir = derived(QUEUE);
    let counting = QUEUE.replace("self.front = self.back = None", "self.front = self.back = MADE.append(1)");
    let record = graded(&dir, &format!("MADE = []\nTABLE = b'x' * 60_000_000\n{counting}"));
    assert_eq!(lost_ids(&record), [""; 0], "{record:#}");
}

#[test]
fn a_notebook_can_be_the_solution() {
    needs!("python3");
    let dir = TestDir::new();
    let cell = |source: &str| json!({"cell_type": "code", "source": source});
    dir.write(
        "sums.ipynb",
        json!({"cells": [cell("%pip install x"), cell(EVENS), cell("print(evens([2]))")]}).to_string(),
    );
    dir.referee(&["init", "task", "--solution", "sums.ipynb"]).assert().success().stdout(contains("Graded: evens."));
    assert_eq!(lost_ids(&graded(&dir, EVENS)), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, &EVENS.replace("== 0", "== 1"))), ["behaviour/evens"]);
    dir.write("sums.ipynb", "{");
    let init = dir.referee(&["init", "other", "--solution", "sums.ipynb"]).assert();
    init.code(2).stderr(contains("sums.ipynb: this is no notebook"));
}

#[test]
fn a_returned_function_is_called_as_the_examples_call_it() {
    needs!("python3");
    let adder = "def adder(n):\n    \"\"\"\n    >>> adder(2)(5)\n    7\n    \"\"\"\n    return lambda x: x + n\n";
    let purse = "def purse(total):\n    \"\"\"\n    >>> pay = purse(9)\n    >>> pay(2)\n    7\n    >>> pay(3)\n    4\n    \"\"\"\n    \
                 def pay(cost):\n        nonlocal total\n        total -= cost\n        return total\n    return pay\n";
    let dir = derived(&[adder, purse, "def unshown(n: int):\n    return lambda: n\n"].concat());
    assert!(dir.read("task/assignment.toml").contains("no example calls the function that it returns"));
    let partial = "import functools, operator\ndef adder(n):\n    return functools.partial(operator.add, n)\n";
    assert_eq!(lost_ids(&graded(&dir, &[partial, purse].concat())), [""; 0]);
    let record = graded(
        &dir,
        "def adder(n):\n    return lambda x: 'no'\ndef purse(total):\n    return lambda cost: total - cost\n",
    );
    assert_eq!(record["score"], json!(10.0), "{record:#}");
    let shown = |id| check(&record, id)["counterexample"].as_str().unwrap();
    assert!(
        shown("behaviour/adder").ends_with(")(5)\n") && shown("behaviour/purse").ends_with("\nf0(2)\nf0(3)\n"),
        "{record:#}"
    );
}

#[test]
fn a_function_that_reads_is_graded_on_typed_lines_and_its_prompts_are_one_slip() {
    needs!("python3");
    let area = "def area():\n    return int(input('Width? ')) * int(input('Height? '))\n";
    let agrees = "def agrees(question):\n    \"\"\"\n    >>> agrees('Go?')  # input: 'what', 'yes'\n    True\n    >>> agrees('Stay?')  # input: 'no'\n    False\n    \"\"\"\n    \
                  while (said := input(question)) not in ('yes', 'no'):\n        print('Again.')\n    return said == 'yes'\n";
    let dir = derived(&[area, agrees, "def name():\n    return input().title()\n"].concat());
    assert!(dir.read("task/assignment.toml").contains("it calls input(), and no example"));
    let own = "def area():\n    print('Two numbers:')\n    a = int(input())\n    return int(input()) * a\n";
    let record = graded(&dir, &[own, &agrees.replace("input(question)", "input('> ')")].concat());
    assert_eq!(record["score"], json!(98.0), "{record:#}");
    assert!(message(&record, "behaviour/area").contains("other prompts"), "{record:#}");
    let printing =
        area.replace("    return int(input('Width? '))", "    print('Width? ', end='')\n    return int(input())");
    assert_eq!(graded(&dir, &[&printing, agrees].concat())["score"], json!(100.0));
    let record = graded(&dir, &[area.replace(") * int", ") + int"), agrees.replace("while", "if")].concat());
    assert_eq!(lost_ids(&record), ["behaviour/area", "behaviour/agrees"]);
    assert!(
        check(&record, "behaviour/area")["counterexample"].as_str().unwrap().starts_with("area()  # input: "),
        "{record:#}"
    );
}

#[test]
#[ignore = "exhaustive"]
fn a_random_function_may_draw_in_any_way_that_gives_the_same_spread() {
    needs!("python3");
    let dir = derived(
        "import random\ndef die():\n    return random.randint(1, 20)\n\
         def mix(cards: list[int]):\n    random.shuffle(cards)\n\
         def take(cards: list[int]):\n    return cards.pop(random.randrange(len(cards)))\n",
    );
    let own = "from random import *\ndef die():\n    return 20 - int(random() * 20)\n\
               def mix(cards):\n    cards.sort(key=lambda _: random())\n    return cards\n\
               def take(cards):\n    return cards.pop(-1 - randrange(len(cards)))\n";
    assert_eq!(graded(&dir, own)["score"], json!(100.0));
    let wrong = own.replace("* 20", "* 19").replace("sort(key=lambda _: random())", "reverse()");
    let record = graded(&dir, &wrong.replace("cards.pop(-1 - randrange(len(cards)))", "choice(cards)"));
    assert_eq!(lost_ids(&record), ["behaviour/die", "behaviour/mix", "behaviour/take"]);
    assert!(message(&record, "behaviour/die").contains("the result equals 1 is 0.0%"), "{record:#}");
}

#[test]
#[ignore = "exhaustive"]
fn a_generated_call_whose_numbers_grow_without_bound_is_left_out() {
    needs!("python3");
    let solution = "def tower(n: int):\n    return 3 if n <= 0 else tower(n - 1) ** 2\n";
    let dir = derived(solution);
    let up_to_the_limit = solution.replace("    return", "    assert n < 15\n    return");
    assert_eq!(graded(&dir, &up_to_the_limit)["score"], json!(100.0));
}

#[test]
fn a_variable_that_an_example_passes_is_no_test_of_the_modules_own() {
    needs!("python3");
    let solution = "def pair(a: int):\n    return [a, a + 1]\nSMALL = pair(2)\n\
                    def total(p):\n    \"\"\"\n    >>> total(SMALL)\n    5\n    \"\"\"\n    return p[0] + p[1]\n";
    let dir = derived(solution);
    assert_eq!(lost_ids(&graded(&dir, solution)), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, &solution.replace("p[0] + p[1]", "p[0]"))), ["behaviour/total"]);
}

#[test]
#[ignore = "exhaustive"]
fn a_random_method_may_draw_when_its_object_is_made() {
    needs!("python3");
    let solution = "import random\nclass Hat:\n    def __init__(self):\n        self._left = [1, 2, 3]\n    \
                    def count(self):\n        return len(self._left)\n    \
                    def take(self):\n        return self._left.pop(random.randrange(len(self._left)))\n";
    let dir = derived(solution);
    let in_order = solution.replace("random.randrange(len(self._left))", "");
    assert_eq!(lost_ids(&graded(&dir, &in_order.replace("[1, 2, 3]", "random.sample([1, 2, 3], 3)"))), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, &in_order)), ["behaviour/Hat.take"]);
}

#[test]
fn a_function_of_the_starter_with_no_example_is_tried_as_the_solution_calls_it() {
    needs!("python3");
    let total = "def total(boxes):\n    \"\"\"\n    >>> total([('tea', 2), ('jam', 5)])\n    7\n    \"\"\"\n    return sum(map(weight, boxes))\n";
    let with_weight = |body: &str| format!("def weight(box):\n    {body}\n{total}");
    let dir = TestDir::new();
    dir.write("mine/sums.py", with_weight("return box[1]"));
    dir.write("start/sums.py", with_weight("pass"));
    dir.referee(&["init", "task", "--solution", "mine", "--starter", "start", "--budget", "0"]).assert().success();
    assert!(dir.read("task/examples.calls").contains("weight(('jam', 5))"));
    assert_eq!(lost_ids(&graded(&dir, &with_weight("return box[-1]"))), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, &with_weight("return len(box[0])"))), ["behaviour/weight"]);
}

#[test]
fn a_returned_function_that_an_example_only_passes_on_is_called_as_the_solution_calls_it() {
    needs!("python3");
    let count = "def count(test, numbers):\n    \"\"\"\n    >>> count(above(3), [3, 8])\n    1\n    \"\"\"\n    return sum(map(test, numbers))\n";
    let with_above = |body: &str| format!("def above(least):\n    {body}\n{count}");
    let dir = TestDir::new();
    dir.write("mine/sums.py", with_above("return lambda n: n > least"));
    dir.write("start/sums.py", with_above("pass"));
    dir.referee(&["init", "task", "--solution", "mine", "--starter", "start", "--budget", "0"]).assert().success();
    assert_eq!(lost_ids(&graded(&dir, &with_above("return lambda n: n >= least"))), ["behaviour/above"]);
}

#[test]
fn what_a_closure_keeps_does_not_reach_the_next_script() {
    needs!("python3");
    let counter = "def _counter():\n    count = 0\n    def more():\n        nonlocal count\n        count += 1\n        \
                   return count\n    return more\n_more = _counter()\ndef ticket():\n    return _more()\n";
    let dir = derived("_all = []\ndef ticket():\n    _all.append(0)\n    return len(_all)\n");
    assert_eq!(lost_ids(&graded(&dir, counter)), [""; 0]);
}
