//! Structs in C that are known only through their functions.

use crate::support::{TestDir, check, lost_ids};

const BAG_HEADER: &str = "typedef struct { char name[8]; int count; } Entry;
typedef struct bag Bag;
Bag *bag_new(void);
void bag_add(Bag *bag, Entry entry);
int bag_size(const Bag *bag);
const Entry *bag_last(const Bag *bag);
void bag_free(Bag *bag);
";
const IN_AN_ARRAY: &str = r#"#include <stdlib.h>
#include "bag.h"
struct bag { Entry *all; int size; };
Bag *bag_new(void) { return calloc(1, sizeof(Bag)); }
void bag_add(Bag *bag, Entry entry) {
    bag->all = realloc(bag->all, (bag->size + 1) * sizeof(Entry));
    bag->all[bag->size++] = entry;
}
int bag_size(const Bag *bag) { return bag->size; }
const Entry *bag_last(const Bag *bag) { return bag->size > 0 ? &bag->all[bag->size - 1] : NULL; }
void bag_free(Bag *bag) { free(bag->all); free(bag); }
"#;
const IN_A_CHAIN: &str = r#"#include <stdlib.h>
#include "bag.h"
struct link { Entry entry; struct link *older; };
struct bag { struct link *newest; };
Bag *bag_new(void) { Bag *b = malloc(sizeof *b); b->newest = NULL; return b; }
void bag_add(Bag *b, Entry e) { struct link *l = malloc(sizeof *l); l->entry = e; l->older = b->newest; b->newest = l; }
int bag_size(const Bag *b) { int n = 0; for (struct link *l = b->newest; l; l = l->older) n++; return n; }
const Entry *bag_last(const Bag *b) { return b->newest ? &b->newest->entry : NULL; }
void bag_free(Bag *b) { while (b->newest) { struct link *l = b->newest; b->newest = l->older; free(l); } free(b); }
"#;

#[test]
#[ignore = "exhaustive"]
fn a_student_may_choose_the_fields_and_each_function_pays_for_its_own_fault() {
    let dir = TestDir::new();
    dir.write("mine/bag.h", BAG_HEADER);
    dir.write("mine/bag.c", IN_AN_ARRAY);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    let students: [(_, _, &[&str]); 5] = [
        ("int n = 0;", "int n = 0;", &[]),
        ("l->older = b->newest;", "l->older = NULL;", &["behaviour/bag_add"]),
        ("l; l = l->older", "l && l->older; l = l->older", &["behaviour/bag_size"]),
        ("free(l);", "", &["behaviour/bag_free"]),
        ("b->newest = NULL; return", "return", &["behaviour/bag_new"]),
    ];
    for (index, (find, replace, _)) in students.iter().enumerate() {
        dir.write(&format!("class/{index}/bag.h"), BAG_HEADER);
        dir.write(&format!("class/{index}/bag.c"), IN_A_CHAIN.replace(find, replace));
    }
    dir.referee(&["grade", "-a", "task", "class"]).assert().success();
    for (index, (find, _, wanted)) in students.iter().enumerate() {
        let record = dir.json(&format!("grades/results/{index}.json"));
        assert_eq!(lost_ids(&record), *wanted, "{find}: {}", dir.read(&format!("grades/feedback/{index}.txt")));
    }
    dir.referee(&["kit", "--out", "kit", "task"]).assert().success();
    assert!(!dir.read("kit/starter/bag.c").contains("struct bag"));
    assert_eq!(lost_ids(&dir.check(&["-a", "kit", "class/3"])), ["behaviour/bag_free"]);
}

const RING: &str = "typedef struct { int items[3]; int first, count; } Ring;
int ring_init(Ring *ring) { ring->first = 0; ring->count = 0; return 0; }
int ring_put(Ring *ring, int item) {
    if (ring->count == 3) return 0;
    ring->items[(ring->first + ring->count++) % 3] = item;
    return 1;
}
int ring_take(Ring *ring) {
    if (ring->count == 0) return -1;
    int item = ring->items[ring->first];
    ring->first = (ring->first + 1) % 3;
    ring->count--;
    return item;
}
int ring_count(const Ring *ring) { return ring->count; }
";

#[test]
fn a_struct_that_the_caller_holds_is_initialised_and_its_counterexample_replays() {
    let dir = TestDir::new();
    dir.write("mine/ring.c", RING);
    dir.referee(&["init", "task", "--solution", "mine"]).assert().success();
    dir.edit("mine/ring.c", "ring->count == 3", "ring->count == 2");
    let record = dir.check(&["-a", "task", "mine"]);
    assert_eq!(lost_ids(&record), ["behaviour/ring_put"]);
    let script = check(&record, "behaviour/ring_put")["counterexample"].as_str().unwrap();
    assert_eq!(script, "Ring a;\nring_init(&a);\nring_put(&a, 1);\nring_put(&a, 2);\nring_put(&a, 3);\n");
    dir.write("shown.calls", format!("{script}ring_count(&a);\n"));
    dir.referee(&["replay", "-a", "task", "shown.calls"])
        .assert()
        .success()
        .stdout(predicates::str::ends_with("= 3\n"));
}

#[test]
#[ignore = "exhaustive"]
fn a_function_that_makes_a_wrong_struct_pays_and_not_those_that_read_it() {
    let header = "struct Row { int size; int cells[500]; };\nvoid Row_init(Row* row, int size);\n\
        int Row_at(const Row* row, int place);\nint Row_max(const Row* row);\nvoid Row_next(const Row* row, Row* next);\n";
    let source = "#include <cassert>\n#include \"row.h\"\n\
        void Row_init(Row* row, int size) { assert(size > 0 && size < 9); row->size = size; \
        for (int i = 0; i < size; i++) row->cells[i] = i; }\n\
        int Row_at(const Row* row, int place) { assert(place >= 0 && place < row->size); return row->cells[place]; }\n\
        int Row_max(const Row* row) { int most = Row_at(row, 0); \
        for (int i = 1; i < row->size; i++) if (Row_at(row, i) > most) most = Row_at(row, i); return most; }\n\
        void Row_next(const Row* row, Row* next) { Row_init(next, row->size); \
        for (int i = 0; i < row->size; i++) next->cells[i] = row->cells[i] + 1; }\n";
    let dir = TestDir::new();
    dir.write("mine/row.h", header);
    dir.write("mine/row.cpp", source);
    dir.referee(&["init", "task", "--solution", "mine", "--provided", "row.h", "--budget", "1"]).assert().success();
    // Its reader is written otherwise, so that equal code clears nobody.
    let other =
        source.replace("> most)", ">= most)").replace("return row->cells[place]", "return *(row->cells + place)");
    dir.write("work/row.cpp", other.replace("+ 1;", "+ 2;"));
    let record = dir.check(&["-a", "task", "work"]);
    assert_eq!(lost_ids(&record), ["behaviour/Row_next"]);
    assert!(check(&record, "behaviour/Row_next")["suspects"].is_null(), "{record}");
}
