//! Shows that the snapshots are byte for byte.

use insta::TextSnapshotKind;
use insta::internals::{SnapshotContents, TextSnapshotContents};
use proptest::prelude::*;

use crate::support::{seeded, visible};

/// Whether insta takes `new` for the stored `old`.
fn accepted(old: &str, new: &str) -> bool {
    let contents =
        |text: &str| SnapshotContents::Text(TextSnapshotContents::new(text.to_owned(), TextSnapshotKind::File));
    contents(old) == contents(new)
}

#[test]
fn a_trailing_space_a_missing_newline_and_a_crlf_each_fail_a_snapshot() {
    let stored = "first\nlast\n";
    let rendered = |text: &str| visible::exact(text.as_bytes());
    assert!(accepted(&rendered(stored), &rendered(stored)));
    for changed in ["first\nlast \n", "first\nlast", "first\r\nlast\r\n"] {
        assert!(accepted(stored, changed), "plain text would let {changed:?} through");
        assert!(!accepted(&rendered(stored), &rendered(changed)), "{changed:?}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn different_bytes_never_share_a_snapshot(a in "[ \r\n\\\\rn¶·∎]{0,3}", b in "[ \r\n\\\\rn¶·∎]{0,3}") {
        prop_assert_eq!(accepted(&visible::exact(a.as_bytes()), &visible::exact(b.as_bytes())), a == b);
    }
}
