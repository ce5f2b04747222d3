//! Derived assignments in C and C++ charge for what the solution promises, and for no more.

use serde_json::Value;

use crate::support::versions::graded;
use crate::support::{TestDir, check};

fn said<'a>(record: &'a Value, id: &str, field: &str) -> &'a str {
    check(record, id)[field].as_str().unwrap()
}

const IN_C: &str = r#"#include <stdio.h>
/* The place of the first largest item; n >= 1. */
int largest(const int a[], int n) { int best = 0; for (int i = 1; i < n; i++) if (a[i] > a[best]) best = i; return best; }
/* Drops the zeros. Returns the new length. */
int squeeze(int a[], int n) { int k = 0; for (int i = 0; i < n; i++) if (a[i]) a[k++] = a[i]; return k; }
void append(char *to, const char *from) { while (*to) to++; while (*from) *to++ = *from++; *to = 0; }
int save(const char *path, int n) { FILE *f = fopen(path, "w"); if (!f) return 0; fprintf(f, "%d\n", n); fclose(f); return 1; }
int load(const char *path) { int n = -1; FILE *f = fopen(path, "r"); if (f) { fscanf(f, "%d", &n); fclose(f); } return n; }
"#;

#[test]
#[ignore = "exhaustive"]
fn arrays_texts_and_files_in_c() {
    let dir = TestDir::new();
    dir.write("mine/util.c", IN_C);
    dir.write("mine/data.txt", "42\n");
    let records = graded(
        &dir,
        "util.c",
        &["--provided", "data.txt"],
        &[
            (" *to = 0;", "", &["behaviour/append"]),
            ("int best = 0;", "int best = a[0] - a[0] + n / n - 1;", &[]),
            ("return k;", "for (int i = k; i < n; i++) a[i] = 9; return k;", &[]),
            ("a[k++] = a[i]", "k++", &["behaviour/squeeze"]),
            ("\"w\"", "\"a\"", &["behaviour/save"]),
            ("%d\\n", "%d", &["behaviour/save"]),
            ("} return n;", "} return -1;", &["behaviour/load"]),
        ],
    );
    assert!(said(&records[0], "behaviour/append", "message").contains("'\\0'"));
    assert!(said(&records[0], "behaviour/append", "counterexample").contains("[512]"));
}

const RATIO: &str = r#"#pragma once
#include <iostream>
#include <vector>
class Ratio {
public:
    Ratio(int over, int under) { top = under < 0 ? -over : over; bottom = under < 0 ? -under : under; }
    int numerator() const { return top; }
    Ratio inverse() const { return {bottom, top}; }
    Ratio operator++(int) { Ratio old = *this; top += bottom; return old; }
    friend std::ostream& operator<<(std::ostream& out, const Ratio& r) { return out << r.top << '/' << r.bottom; }
    friend std::istream& operator>>(std::istream& in, Ratio& r) { char bar; return in >> r.top >> bar >> r.bottom; }
private:
    int top, bottom;
};
// Adds up a matrix.
inline int total(const std::vector<std::vector<int>>& m) {
    int all = 0;
    for (unsigned i = 0; i < m.size(); i++) for (unsigned j = 0; j < m[i].size(); j++) all += m[i][j];
    return all;
}
"#;

#[test]
#[ignore = "exhaustive"]
fn streams_operators_and_matrices_in_cpp() {
    let dir = TestDir::new();
    dir.write("mine/ratio.hpp", RATIO);
    let careful = "int a, b; if (in >> a >> bar >> b && bar == '/') { r.top = a; r.bottom = b; } return in;";
    let records = graded(
        &dir,
        "ratio.hpp",
        &[],
        &[
            ("<< '/'", "<< ':'", &["behaviour/operator<<"]),
            ("return old;", "return *this;", &["behaviour/Ratio::operator++"]),
            ("return in >> r.top >> bar >> r.bottom;", careful, &[]),
            (">> bar >> r.bottom", ">> bar", &["behaviour/operator>>"]),
            ("under < 0 ? -over : over", "over", &["behaviour/Ratio::Ratio"]),
            ("m[i].size()", "m[0].size()", &[]),
            ("m[i].size()", "m.size()", &["behaviour/total"]),
        ],
    );
    assert!(said(&records[0], "behaviour/operator<<", "message").starts_with("printed \"1:1\""));
    assert!(said(&records[0], "behaviour/operator<<", "counterexample").ends_with("out << a;\n"));
    let script = said(&records[1], "behaviour/Ratio::operator++", "counterexample");
    assert!(script.contains("= a++;"), "{script}");
    dir.write("try.calls", script);
    dir.referee(&["replay", "-a", "task", "try.calls"]).assert().success();
}
