//! Free functions and templates in C and C++, with the types that they take.

use predicates::str::contains;

use crate::support::versions::graded;
use crate::support::{TestDir, check, lost_ids};

const ONE_FILE: &str = r#"#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>
namespace shop {
using Count = long;
struct Item { std::string name; int price; };
std::ostream& operator<<(std::ostream& out, const Item& item) { return out << item.name << ':' << item.price; }
Count count(const std::vector<Item>& items) { return items.size(); }
std::optional<Item> first(const std::vector<Item>& items) {
    if (items.empty()) return std::nullopt;
    return items.front();
}
std::unordered_set<int> distinct(const std::vector<int>& all) { return {all.begin(), all.end()}; }
void split(int number, int& tens, int* ones) { tens = number / 10; *ones = number % 10; }
int ask() { int number = 0; std::cin >> number; return number + 1; }
}
int main() { return shop::ask(); }
"#;

#[test]
#[ignore = "exhaustive"]
fn each_function_of_a_single_file_pays_for_its_own_fault() {
    let dir = TestDir::new();
    dir.write("mine/shop.cpp", ONE_FILE);
    let students: [(_, _, &[&str]); 7] = [
        ("all.begin(), all.end()", "all.rbegin(), all.rend()", &[]),
        ("return shop::ask();", "for (;;) {}", &[]),
        ("<< ':'", "<< ' '", &["behaviour/shop::operator<<"]),
        ("items.front()", "items.back()", &["behaviour/shop::first"]),
        ("*ones = number % 10;", "", &["behaviour/shop::split"]),
        ("number + 1", "1", &["behaviour/shop::ask"]),
        ("Count = long", "Count = int", &["interface/shop::Count/type"]),
    ];
    graded(&dir, "shop.cpp", &[], &students);
    dir.referee(&["handout", "task"]).assert().success().stdout(contains("`shop::Item` has `std::string name`"));
}

const IN_C: &str = "#include <stdlib.h>
#include <string.h>
char *copy(const char *text) { char *new = malloc(strlen(text) + 1); return strcpy(new, text); }
int sum(const int numbers[], int n) { int all = 0; for (int i = 0; i < n; i++) all += numbers[i]; return all; }
";

#[test]
fn an_overflow_or_a_leak_in_c_never_passes_by_luck() {
    let dir = TestDir::new();
    dir.write("mine/text.c", IN_C);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    assert_eq!(dir.check(&["-a", "task", "mine"])["score"], 100.0);
    dir.edit("mine/text.c", " + 1", "");
    dir.edit("mine/text.c", "int all = 0;", "int all = 0; char *volatile lost = malloc(9); (void)lost;");
    let record = dir.check(&["-a", "task", "mine"]);
    assert_eq!(lost_ids(&record), ["behaviour/copy", "behaviour/sum"]);
    let message = |id| check(&record, id)["message"].as_str().unwrap();
    assert!(message("behaviour/copy").contains("out of range"), "{record:#}");
    assert!(message("behaviour/sum").contains("leak"), "{record:#}");
}

#[test]
fn a_name_of_the_c_library_is_the_students_to_use() {
    let dir = TestDir::new();
    let text = "int length(const char *text) { int n = 0; while (text[n]) n++; return n; }
const char *rest(const char *text) { return *text ? text + 1 : text; }";
    dir.write("mine/text.c", text);
    let globals = "int read, open, stdout, free; int fork(void) { return read; } enum { system, rename };
int strlen(const char *text) { return 99; } int length(";
    graded(&dir, "text.c", &[], &[("int length(", globals, &[])]);
    let dir = TestDir::new();
    dir.write("mine/twice.cpp", "int twice(int n) { return 2 * n; }");
    let globals = "int write, remove; int twice(int n) { write = remove = n; return write + remove; }";
    graded(&dir, "twice.cpp", &[], &[("int twice(int n) { return 2 * n; }", globals, &[])]);
}

#[test]
fn a_variable_is_called_uninitialised_only_if_the_failing_call_reads_it_so() {
    let dir = TestDir::new();
    dir.write("mine/sign.c", "int sign(int n) { return (n > 0) - (n < 0); }");
    let version = |body| ("return (n > 0) - (n < 0);", body, &["behaviour/sign"][..]);
    let always = version("int found; if (n < 0) found = -1; else found = 1; return found;");
    let not_for_0 =
        version("int low, found; if (n < 0) low = 1; else low = 0; if (n) found = 1 - 2 * low; return found;");
    let records = graded(&dir, "sign.c", &[], &[always, not_for_0]);
    let message = |index: usize| check(&records[index], "behaviour/sign")["message"].to_string();
    assert!(!message(0).contains("uninitialised"), "{}", message(0));
    assert!(message(1).contains("`found` starts uninitialised"), "{}", message(1));
}

const BOX_HEADER: &str = "#pragma once
template <class T> class Box {
public:
    explicit Box(const T& item);
    T get() const;
    T twice() const;
    bool holds(const T& item) const;
private:
    T item_;
};
#include \"Box.cpp\"
";
const BOX_SOURCE: &str = "template <class T> Box<T>::Box(const T& item) : item_(item) {}
template <class T> T Box<T>::get() const { return item_; }
template <class T> T Box<T>::twice() const { return item_ + item_; }
template <class T> bool Box<T>::holds(const T& item) const { return item == item_; }
";

#[test]
fn an_error_in_one_member_of_a_template_costs_that_member() {
    let dir = TestDir::new();
    dir.write("mine/Box.hpp", BOX_HEADER);
    dir.write("mine/Box.cpp", BOX_SOURCE);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    // The draft's own sections work once their lines are no comments.
    let draft = dir.read("task/assignment.toml");
    let is_wanted = |part: &&str| ["# [style]", "# [documentation]"].iter().any(|heading| part.starts_with(heading));
    let sections: Vec<_> = draft.split("\n\n").filter(is_wanted).map(|part| part.replace("# ", "")).collect();
    dir.write("task/assignment.toml", format!("{draft}\n{}\n", sections.join("\n")));
    assert_eq!(check(&dir.check(&["-a", "task", "mine"]), "style/included-source")["status"], "passed");

    dir.write("task/assignment.toml", draft);
    dir.edit("mine/Box.cpp", "item_ + item_", "item_ * 2");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "mine"])), ["build/files", "behaviour/Box::twice"]);
}

/// Ways to count the tickets issued. Each keeps the count in another place, where no script may find an earlier one's.
const COUNTERS: [(&str, &str); 6] = [
    ("solution", "static int made;\nint issue() { return ++made; }\nint issued() { return made; }"),
    ("thread", "static thread_local int made;\nint issue() { return ++made; }\nint issued() { return made; }"),
    ("heap", "static int* made = new int(0);\nint issue() { return ++*made; }\nint issued() { return *made; }"),
    (
        "first-use",
        "#include <vector>\nstatic std::vector<int>& all() { static std::vector<int> kept; return kept; }\n\
        int issued() { return all().size(); }\nint issue() { all().push_back(0); return issued(); }",
    ),
    (
        "library",
        "#include <getopt.h>\n#include <stdlib.h>\nint issued() { return optind - 1; }\n\
        int issue() { static const int first = rand(); srand(1); return first == rand() ? optind++ : 0; }",
    ),
    (
        "open-files",
        "#include <fcntl.h>\n#include <unistd.h>\n\
        static int inUse() { int all = 0; for (int it = 0; it < 128; it++) all += fcntl(it, F_GETFD) >= 0; return all; }\n\
        static const int first = inUse();\nint issued() { return inUse() - first; }\n\
        int issue() { return dup(2) < 0 ? 0 : issued(); }",
    ),
];

#[test]
#[ignore = "exhaustive"]
fn every_script_has_a_fresh_start_wherever_the_state_is_kept() {
    let dir = TestDir::new();
    for (name, code) in COUNTERS {
        dir.write(&format!("class/{name}/tickets.hpp"), "int issue();\nint issued();\n");
        dir.write(&format!("class/{name}/tickets.cpp"), format!("#include \"tickets.hpp\"\n{code}\n"));
    }
    dir.referee(&["init", "task", "--solution", "class/solution"]).assert().success();
    assert!(dir.read("task/assignment.toml").contains("\nmemory = true"));
    for (name, _) in COUNTERS {
        let record = dir.check(&["-a", "task", &format!("class/{name}")]);
        assert_eq!(lost_ids(&record), [""; 0], "{name}: {record:#}");
    }
    dir.edit("class/solution/tickets.cpp", "++made", "made++");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "class/solution"])), ["behaviour/issue"]);
}

const PAIR: &str = "class Pair {
    int cells[2] = {0, 0};
public:
    int& operator[](bool second) { return cells[second]; }
    int operator[](bool second) const { return second ? cells[1] : cells[0]; }
    int sum() const { return cells[0] + cells[1]; }
};
";

#[test]
#[ignore = "exhaustive"]
fn an_object_is_filled_through_its_subscript_and_both_overloads_are_tried() {
    let dir = TestDir::new();
    dir.write("mine/Pair.hpp", PAIR);
    dir.write("examples.calls", "Pair a;\na[true] = 41;\na.sum();\n");
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls"]).assert().success();
    for (find, replace, wanted) in [
        ("cells[0] + cells[1]", "cells[0] + cells[0]", "behaviour/Pair::sum"),
        ("return cells[second]", "return cells[0]", "behaviour/Pair::operator[]"),
        ("? cells[1]", "? cells[0]", "behaviour/Pair::operator[]"),
    ] {
        dir.write("student/Pair.hpp", PAIR.replace(find, replace));
        assert_eq!(lost_ids(&dir.check(&["-a", "task", "student"])), [wanted], "{find}");
    }
}

const PETS: &str = "#include <string>
class Pet { public: Pet() {} virtual ~Pet() {} virtual int legs() const { return 0; } };
class Dog : public Pet { std::string name; public: Dog() {} int legs() const { return 4; } };
class Home {
    Pet* pet = nullptr;
public:
    ~Home() { delete pet; }
    void adopt(Pet* other) { delete pet; pet = other; }
    int legs() const { return pet ? pet->legs() : 0; }
};
";

#[test]
#[ignore = "exhaustive"]
fn a_destructor_that_is_not_virtual_pays_and_those_that_delete_through_it_do_not() {
    let dir = TestDir::new();
    dir.write("mine/pets.hpp", PETS);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.edit("mine/pets.hpp", "virtual ~Pet", "~Pet");
    let record = dir.check(&["-a", "task", "mine"]);
    assert_eq!(lost_ids(&record), ["interface/Pet::~Pet/virtual", "behaviour/Pet::~Pet"]);
}

const HEAP: &str = "#include <utility>
#include <vector>
class Heap {
    std::vector<int> all;
public:
    explicit Heap(const std::vector<int>& items) { for (int item : items) push(item); }
    void push(int item) {
        all.push_back(item);
        for (int at = size() - 1; at > 0 && all[at] < all[(at - 1) / 2]; at = (at - 1) / 2) {
            std::swap(all[at], all[(at - 1) / 2]);
        }
    }
    int top() const { return all.empty() ? 0 : all[0]; }
    bool isLeast(int item) const { return all.empty() || item <= all[0]; }
    int size() const { return all.size(); }
    bool has(int item) const { for (int own : all) if (own == item) return true; return false; }
};
";

#[test]
#[ignore = "exhaustive"]
fn a_heap_that_is_built_wrongly_does_not_cost_the_members_that_read_it() {
    let dir = TestDir::new();
    dir.write("mine/Heap.hpp", HEAP);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.edit("mine/Heap.hpp", "at = (at - 1) / 2)", "at = 0)");
    dir.edit("mine/Heap.hpp", "std::vector<int> all;", "std::vector<int> all; long spare[2] = {};");
    assert_eq!(lost_ids(&dir.check(&["-a", "task", "mine"])), ["behaviour/Heap::push"]);
}

const TABLES: &str = "#include <string.h>
#define COLS 3
typedef struct { int id, mark; } Row;
int largest(const int all[], int n) { int most = n > 0 ? all[0] : 0; while (n-- > 0) if (all[n] > most) most = all[n]; return most; }
int corner(int m[][COLS], int rows) { return rows > 0 ? m[rows - 1][COLS - 1] : 0; }
void flip(char m[COLS][COLS]) { char first = m[0][1]; m[0][1] = m[1][0]; m[1][0] = first; }
int letters(char names[][12], int n) { return n > 0 ? strlen(names[n - 1]) : 0; }
void sort_rows(Row all[], int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j + 1 < n; j++)
            if (all[j].id > all[j + 1].id) { Row kept = all[j]; all[j] = all[j + 1]; all[j + 1] = kept; }
}
";

#[test]
#[ignore = "exhaustive"]
fn tables_and_negative_lists_are_tried_and_a_sort_need_not_be_stable() {
    let dir = TestDir::new();
    dir.write("mine/lab.c", TABLES);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.referee(&["answer", "-a", "task", "input-negative=required"]).assert().success();
    let students: [(_, _, &[&str]); 6] = [
        (".id > all", ".id >= all", &[]),
        ("j + 1 < n", "j + 2 < n", &["behaviour/sort_rows"]),
        ("n > 0 ? all[0] : 0", "0", &["behaviour/largest"]),
        ("[COLS - 1]", "[1]", &["behaviour/corner"]),
        ("m[1][0] = first;", "(void)first;", &["behaviour/flip"]),
        ("names[n - 1]", "names[0]", &["behaviour/letters"]),
    ];
    for (find, replace, wanted) in students {
        dir.write("student/lab.c", TABLES.replace(find, replace));
        assert_eq!(lost_ids(&dir.check(&["-a", "task", "student"])), wanted, "{find}");
    }
}

const ORDERED: &str = "typedef struct Node { int key; struct Node *left, *right; } Node;
int has(const Node *root, int key) {
    if (!root) return 0;
    return key == root->key || (key < root->key ? has(root->left, key) : has(root->right, key));
}
int binary_search(const int all[], int n, int key) {
    for (int low = 0, high = n - 1; low <= high;) {
        int middle = (low + high) / 2;
        if (all[middle] == key) return middle;
        if (all[middle] < key) low = middle + 1; else high = middle - 1;
    }
    return -1;
}
int is_full(char board[2][2]) {
    for (int at = 0; at < 4; at++) if (board[at / 2][at % 2] == '.') return 0;
    return 1;
}
int starts(char board[2][2]) { return board[0][0] == 'X' ? 1 : board[0][0] == 'O' ? 2 : 0; }
";

#[test]
#[ignore = "exhaustive"]
fn trees_lists_and_boards_keep_what_the_solution_takes_for_granted() {
    let dir = TestDir::new();
    dir.write("mine/find.c", ORDERED);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.write("student/find.c", ORDERED);
    let edit = |find, replace| dir.edit("student/find.c", find, replace);
    edit("key < root->key ? has(root->left, key) :", "has(root->left, key) ||");
    edit("(low + high) / 2", "(low + high + 1) / 2");
    edit("board[at / 2][at % 2] == '.'", "board[at / 2][at % 2] != 'X' && board[at / 2][at % 2] != 'O'");
    assert_eq!(dir.check(&["-a", "task", "student"])["score"], 100.0);
    edit("has(root->left, key) ||", "");
    edit("low <= high", "low < high");
    edit("at < 4", "at < 3");
    let record = dir.check(&["-a", "task", "student"]);
    assert_eq!(lost_ids(&record), ["behaviour/has", "behaviour/binary_search", "behaviour/is_full"]);
}
