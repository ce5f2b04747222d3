//! The built-in assignments are embedded, so a change to them must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=fixtures/assignments");
}
