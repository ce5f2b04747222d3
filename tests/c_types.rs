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

const CHAIN: &str = "#include <stdlib.h>
#include <string.h>
#include <unistd.h>
typedef struct chain { void *item; struct chain *next; } Link;
Link *link_new(void *item) { Link *made = malloc(sizeof *made); made->item = item; made->next = NULL; return made; }
void link_each(Link *first, void (*visit)(void *)) { for (; first; first = first->next) visit(first->item); }
void link_drop(Link **first, void (*del)(void *)) {
    while (*first) { Link *gone = *first; *first = gone->next; del(gone->item); free(gone); }
}
void *zeroed(size_t count, size_t size) { return calloc(count, size); }
void say(char const *text, int fd) { write(fd, text, strlen(text)); }
char **halves(const char *text) {
    char **both = calloc(3, sizeof *both);
    both[0] = strndup(text, strlen(text) / 2);
    both[1] = strdup(text + strlen(text) / 2);
    return both;
}
void *slide(void *to, const void *from, size_t n) { return memmove(to, from, n); }
";

#[test]
fn the_customs_of_a_library_in_c_are_understood() {
    let dir = derived("chain.c", CHAIN, "unsigned char all[] = {1, 2, 3};\nslide(all + 1, all, 2);\n");
    // The cast must not be taken for a declaration of the arguments after it.
    let right = CHAIN
        .replace("calloc(count, size)", "memset(malloc(count * size), 0, count * size)")
        .replace("return memmove(to, from, n);", "if ((unsigned char *)to) return (memmove(to, from, n)); return to;");
    assert_eq!(graded(&dir, "chain.c", &right)["score"], 100.0);
    let wrong = CHAIN
        .replace("made->item = item", "made->item = NULL")
        .replace("for (; first;", "for (; first && first->next;")
        .replace("del(gone->item)", "free(gone->item)")
        .replace("calloc(count, size)", "malloc(count * size)")
        .replace("write(fd", "write(1")
        .replace("strdup(text + strlen(text) / 2)", "strdup(text)")
        .replace(
            "return memmove(to, from, n)",
            "for (size_t i = 0; i < n; i++) ((char *)to)[i] = ((char *)from)[i]; return to",
        );
    let record = graded(&dir, "chain.c", &wrong);
    let all = ["link_new", "link_each", "link_drop", "zeroed", "say", "halves", "slide"];
    let ids = all.map(|name| format!("behaviour/{name}"));
    assert_eq!(lost_ids(&record), ids);
    let shown = ids.map(|id| replayed(&dir, &record, &id));
    assert!(shown[2].contains("free(a); }") && shown[6].contains("slide(to + 1, to, "), "{shown:?}");
}

const FOLDS: &str = "#include <functional>
#include <vector>
using namespace std;
typedef int (*Step)(int, int);
int fold(const vector<int>& all, Step step) { int sum = 0; for (int it : all) sum = step(sum, it); return sum; }
int count_where(const vector<int>& all, const function<bool(int)>& keep) {
    int count = 0;
    for (int it : all) count += keep(it);
    return count;
}
void exchange(int& one, int& other) { int kept = one; one = other; other = kept; }
";

#[test]
fn a_function_is_an_argument_and_one_variable_for_two_is_a_question() {
    let dir = derived("fold.cpp", FOLDS, "");
    let right = FOLDS.replace("const function<bool(int)>&", "function<bool(int)>");
    assert_eq!(graded(&dir, "fold.cpp", &right)["score"], 100.0);
    let wrong = FOLDS
        .replace("step(sum, it)", "step(it, sum)")
        .replace("keep(it)", "it % 2 == 0")
        .replace("int kept = one; one = other; other = kept;", "one ^= other; other ^= one; one ^= other;");
    let record = graded(&dir, "fold.cpp", &wrong);
    assert_eq!(lost_ids(&record), ["behaviour/fold", "behaviour/count_where"]);
    assert!(replayed(&dir, &record, "behaviour/fold").contains("auto mixed = [](int a, int b)"));
    assert_eq!(record["differences"][0]["topics"][0]["key"], "one variable is passed twice");
}

const FIELD_HEADER: &str = "struct Field { int width, height; int cells[200 * 200]; };
void Field_init(Field* field, int width, int height);
int Field_width(const Field* field);
int Field_height(const Field* field);
int* Field_at(Field* field, int row, int column);
int Field_along(const Field* field, const int path[]);
";
const FIELD: &str = "#include <cassert>
#include \"field.h\"
void Field_init(Field* f, int width, int height) {
    f->width = width;
    f->height = height;
    for (int i = 0; i < width * height; i++) f->cells[i] = i;
}
int Field_width(const Field* f) { return f->width; }
int Field_height(const Field* f) { return f->height; }
int* Field_at(Field* f, int row, int column) { return &f->cells[row * f->width + column]; }
int Field_along(const Field* f, const int path[]) {
    int sum = 0;
    for (int r = 0; r < f->height; r++) sum += *Field_at(const_cast<Field*>(f), r, path[r]);
    return sum;
}
";

#[test]
fn a_table_is_tried_only_within_its_bounds() {
    let dir = TestDir::new();
    dir.write("mine/field.h", FIELD_HEADER);
    dir.write("mine/field.cpp", FIELD);
    dir.write("theirs/field.h", FIELD_HEADER);
    dir.referee(&["init", "task", "--solution", "mine", "--budget", "0"]).assert().success();
    let strict =
        FIELD.replace("{ return &f->cells", "{ assert(row < f->height && column < f->width); return &f->cells");
    assert_eq!(graded(&dir, "field.cpp", &strict)["score"], 100.0);
    let record = graded(&dir, "field.cpp", &strict.replace("path[r]", "path[0]"));
    assert_eq!(lost_ids(&record), ["behaviour/Field_along"]);
    assert!(replayed(&dir, &record, "behaviour/Field_along").contains("int path[] = {"));
}

const TAGS: &str = "enum clock { SLOW, FAST };
struct random { int value; struct random *next; };
typedef struct div { int top; enum clock pace; } Div;
typedef struct { int x; } Dot;
int first(const struct random *head) { return head ? head->value : 0; }
enum clock other(enum clock pace) { return pace == SLOW ? FAST : SLOW; }
Div moved(Div by, Dot dot) { by.top = dot.x; return by; }
";

#[test]
fn a_struct_or_an_enum_may_have_the_name_of_a_function_of_the_library() {
    let dir = derived("tags.c", TAGS, "");
    assert!(!dir.read("task/assignment.toml").contains("untested"));
    assert_eq!(graded(&dir, "tags.c", TAGS)["score"], 100.0);
    let wrong = TAGS.replace("head->value", "1").replace("FAST : SLOW", "FAST : FAST").replace("dot.x", "0");
    assert_eq!(lost_ids(&graded(&dir, "tags.c", &wrong)), ["behaviour/first", "behaviour/other", "behaviour/moved"]);
}

#[test]
fn a_function_that_is_marked_by_hand_has_its_part_of_a_fixed_total() {
    let code =
        "#include <stdio.h>\nint twice(int n) { return 2 * n; }\nint show(FILE *to) { return fputs(\"x\", to); }\n";
    let dir = derived("two.c", code, "");
    dir.edit("task/assignment.toml", "# total = 100", "total = 90");
    dir.edit("task/assignment.toml", "untested = ", "required = [\"untested\"]\nuntested = ");
    let record = graded(&dir, "two.c", code);
    assert_eq!(record["manual"][0]["max_score"], 40.0);
    assert_eq!(check(&record, "behaviour/twice")["max_score"], 30.0);
    assert_eq!(record["max_score"], 90.0);
}

const CLOCK: &str = "class clock {
public:
    clock(int start) : ticks(start % 100) {}
    ~clock() {}
    void advance(int by) { ticks += by % 100; }
    int shown() const { return ticks; }
    clock doubled() const { return clock(ticks % 50 * 2); }
private:
    int ticks;
};
inline int gap(const clock& early, const clock& late) { return late.shown() - early.shown(); }
";

#[test]
fn a_class_may_have_the_name_of_a_function_of_the_library() {
    let dir = derived("clock.hpp", CLOCK, "");
    assert!(!dir.read("task/assignment.toml").contains("untested"));
    let hidden = format!("#include <ctime>\n{}", CLOCK.replace("const clock&", "const class clock&"));
    assert_eq!(lost_ids(&graded(&dir, "clock.hpp", &hidden)), [""; 0]);
    assert_eq!(lost_ids(&graded(&dir, "clock.hpp", &hidden.replace("* 2", "* 3"))), ["behaviour/clock::doubled"]);
}
