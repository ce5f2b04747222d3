//! Types whose values the declaration alone does not tell: blocks of bytes, grids, large structs and templates' instances.

use serde_json::Value;

use crate::support::{TestDir, check, lost_ids};

fn derived(file: &str, solution: &str, examples: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write(&format!("mine/{file}"), solution);
    dir.write("examples.calls", examples);
    dir.referee(&["init", "task", "--solution", "mine", "--examples", "examples.calls", "--budget", "0"])
        .assert()
        .success();
    dir
}

fn graded(dir: &TestDir, file: &str, code: &str) -> Value {
    dir.write(&format!("theirs/{file}"), code);
    dir.check(&["-a", "task", "theirs"])
}

/// The counterexample of a check, which must replay.
fn replayed(dir: &TestDir, record: &Value, id: &str) -> String {
    let script = check(record, id)["counterexample"].as_str().unwrap();
    dir.write("shown.calls", script);
    dir.referee(&["replay", "-a", "task", "shown.calls"]).assert().success();
    script.to_owned()
}

const BLOCKS: &str = "#include <string.h>
void *block_copy(void *to, const void *from, size_t n) { return n ? memcpy(to, from, n) : to; }
void *block_find(const void *in, int byte, size_t n) { return n ? memchr(in, byte, n) : NULL; }
int block_cmp(const void *a, const void *b, size_t n) { return n ? memcmp(a, b, n) : 0; }
";
const BLOCKS_BY_HAND: &str = "#include <stddef.h>
void *block_copy(void *d, const void *s, size_t n) { while (n--) ((char *)d)[n] = ((const char *)s)[n]; return d; }
void *block_find(const void *s, int c, size_t n) {
    for (const unsigned char *p = s; n--; p++) if (*p == (unsigned char)c) return (void *)p;
    return NULL;
}
int block_cmp(const void *a, const void *b, size_t n) {
    const unsigned char *p = a, *q = b;
    for (; n--; p++, q++) if (*p != *q) return *p < *q ? -1000 : 1000;
    return 0;
}
";

#[test]
fn a_void_pointer_with_a_size_is_a_block_of_bytes() {
    let dir = derived("block.c", BLOCKS, "block_find(\"seven\", 'v', 5);\n");
    assert_eq!(graded(&dir, "block.c", BLOCKS_BY_HAND)["score"], 100.0);
    let wrong = BLOCKS_BY_HAND
        .replace("while (n--)", "while (n-- > 1)")
        .replace("return (void *)p", "return (void *)s")
        .replace("const unsigned char *p = a", "const signed char *p = a");
    let record = graded(&dir, "block.c", &wrong);
    assert_eq!(lost_ids(&record), ["behaviour/block_copy", "behaviour/block_find", "behaviour/block_cmp"]);
    assert!(replayed(&dir, &record, "behaviour/block_find").starts_with("unsigned char in[] = {"));
    assert!(record.to_string().contains("in + 1"), "{record}");
}

const GRIDS: &str = "#include <stdint.h>
typedef struct { uint8_t light, shade; } Dot;
void invert(int high, int wide, Dot dots[high][wide]) {
    for (int r = 0; r < high; r++) for (int c = 0; c < wide; c++) dots[r][c].light = 255 - dots[r][c].light;
}
int trace(int n, int cells[n][n]) { int sum = 0; for (int i = 0; i < n; i++) sum += cells[i][i]; return sum; }
void add(int h, int w, int to[h][w], int from[h][w]) {
    for (int r = 0; r < h; r++) for (int c = 0; c < w; c++) to[r][c] += from[r][c];
}
";

#[test]
fn an_array_may_have_parameters_as_its_height_and_width() {
    let dir = derived("grid.c", GRIDS, "Dot dots[1][2] = {{{0, 9}, {200, 255}}};\ninvert(1, 2, dots);\n");
    let right = GRIDS.replace("Dot dots[high][wide]", "Dot (*dots)[wide]").replace("wide", "columns");
    assert_eq!(graded(&dir, "grid.c", &right)["score"], 100.0);
    let wrong =
        GRIDS.replace("c < wide", "c < high").replace("cells[i][i]", "cells[i][0]").replace("+= from", "= from");
    let record = graded(&dir, "grid.c", &wrong);
    assert_eq!(lost_ids(&record), ["behaviour/invert", "behaviour/trace", "behaviour/add"]);
    assert!(replayed(&dir, &record, "behaviour/trace").starts_with("int cells[2][2] = {{"));
    dir.write("ragged.calls", "int cells[2][2] = {{1, 2}, {3}};\ntrace(2, cells);\n");
    dir.referee(&["replay", "-a", "task", "ragged.calls"])
        .assert()
        .failure()
        .stderr(predicates::str::contains("each row of `cells` must be written out"));
}

const LAYERS: &str = "#include <cassert>
struct Layer { int size; int cells[100 * 100]; };
struct Sheet { Layer front; Layer back; };
void Layer_init(Layer* layer, int size, int value) {
    assert(0 < size && size < 100);
    layer->size = size;
    for (int i = 0; i < size; i++) layer->cells[i] = value;
}
int Layer_sum(const Layer* layer) { int sum = 0; for (int i = 0; i < layer->size; i++) sum += layer->cells[i]; return sum; }
int Layer_place(const Layer* layer, const int* cell) { return cell - layer->cells; }
void Sheet_init(Sheet* sheet, int size) { Layer_init(&sheet->front, size, 1); Layer_init(&sheet->back, size, 2); }
void flatten(const Sheet* sheet, Layer* flat) {
    Layer_init(flat, sheet->front.size, sheet->front.cells[0] + sheet->back.cells[0]);
}
";

#[test]
fn a_struct_of_large_structs_is_opaque_and_a_function_may_initialise_its_result() {
    let dir =
        derived("sheet.cpp", LAYERS, "Sheet s;\nSheet_init(&s, 2);\nLayer f;\nflatten(&s, &f);\nLayer_sum(&f);\n");
    assert!(dir.read("task/assignment.toml").contains("it takes a pointer into a struct"));
    assert_eq!(graded(&dir, "sheet.cpp", &LAYERS.replace("front", "top"))["score"], 100.0);
    let record = graded(&dir, "sheet.cpp", &LAYERS.replace(" + sheet->back.cells[0]", ""));
    assert_eq!(lost_ids(&record), ["behaviour/flatten"]);
    assert!(replayed(&dir, &record, "behaviour/flatten").contains("Layer b;\nflatten(&a, &b);"));
}

const RACK: &str = "#include <vector>
class Coin {
    int cents;
  public:
    Coin(int worth) : cents(worth) {}
    int worth() const { return cents; }
};
template <class T> class Rack {
    std::vector<T> all;
  public:
    void add(const T& item) { all.push_back(item); }
    int total() const { int sum = 0; for (const T& it : all) sum += it.worth(); return sum; }
};
using Purse = Rack<Coin>;
";

#[test]
fn a_template_that_needs_one_of_the_solutions_classes_is_tried_with_it() {
    let dir = derived("Rack.hpp", RACK, "");
    assert_eq!(graded(&dir, "Rack.hpp", &RACK.replace("push_back(", "insert(all.begin(), "))["score"], 100.0);
    let record = graded(&dir, "Rack.hpp", &RACK.replace("sum += it", "sum = it"));
    assert_eq!(lost_ids(&record), ["behaviour/Rack::total"]);
    assert!(replayed(&dir, &record, "behaviour/Rack::total").contains("Rack<Coin> "));
}

const CRATES: &str = "#include <vector>
class Crate {
    int kilos;
  public:
    Crate(int weight) : kilos(weight) {}
    int weight() const { return kilos; }
    int lighter(const std::vector<Crate*>& others) const {
        int count = 0;
        for (Crate* other : others) if (other && other->kilos < kilos) count++;
        return count;
    }
};
inline int load(std::vector<Crate> crates) { int sum = 0; for (Crate& it : crates) sum += it.weight(); return sum; }
";

#[test]
fn a_list_of_objects_is_made_of_the_scripts_own() {
    let examples = "Crate a(2);\nCrate b(1);\nstd::vector<Crate*> all = {&b, nullptr};\na.lighter(all);\n";
    let dir = derived("Crate.hpp", CRATES, examples);
    assert_eq!(graded(&dir, "Crate.hpp", &CRATES.replace("other->kilos", "other->weight()"))["score"], 100.0);
    let record = graded(&dir, "Crate.hpp", &CRATES.replace("other && ", "").replace("sum += it", "sum = it"));
    assert_eq!(lost_ids(&record), ["behaviour/Crate::lighter", "behaviour/load"]);
    assert!(replayed(&dir, &record, "behaviour/Crate::lighter").contains("nullptr"));
    assert!(replayed(&dir, &record, "behaviour/load").contains("load({a, b});"));
}
