//! The students whom the page lists, and the keys by which it knows them.

use super::reply::Refusal;
use crate::report::row::{Row, RowStatus};
use crate::results::live::Class;

/// What stands for a student in an address, so that it holds neither a name nor a path.
pub fn key_of(id: &str) -> String {
    blake3::hash(id.as_bytes()).to_hex()[..12].to_owned()
}

pub fn present<'c>(class: &'c Class<'_>) -> impl Iterator<Item = &'c Row> {
    class.rows.iter().filter(|row| row.status != RowStatus::Missing)
}

pub fn row_with<'c>(class: &'c Class<'_>, key: &str) -> Result<&'c Row, Refusal> {
    present(class).find(|row| key_of(&row.id) == key).ok_or_else(|| Refusal::new(404, "there is no such student"))
}
