//! Keeps the names that a student defines apart from those of the C library.
//!
//! A global named `read` is harmless in the student's own program. Linked as it is with the grader's code, it would take
//! the place of the library's function there, and in the libraries themselves.

use std::collections::BTreeSet;

use elf::ElfBytes;
use elf::abi::{SHT_SYMTAB, STB_LOCAL};
use elf::endian::NativeEndian;
use elf::file::Class;

/// It is put before each of the student's names.
pub const OWN: &str = "referee_own_";
/// Where a section's header has its offset, which its size follows.
const EXTENT_IN_HEADER: usize = 24;

struct Symbol<'a> {
    name: &'a str,
    is_defined: bool,
    /// Where its entry stands in the file. An entry begins with the offset of its name.
    entry: usize,
}

/// The global symbols of an object file.
struct Table<'a> {
    symbols: Vec<Symbol<'a>>,
    /// The section that holds their names, and where its header stands in the file.
    names: &'a [u8],
    names_header: usize,
}

impl<'a> Table<'a> {
    fn of(object: &'a [u8]) -> Option<Self> {
        let file = ElfBytes::<NativeEndian>::minimal_parse(object).ok().filter(|it| it.ehdr.class == Class::ELF64)?;
        let sections = file.section_headers()?;
        let section = sections.iter().find(|section| section.sh_type == SHT_SYMTAB)?;
        let (entries, strings) = file.symbol_table().ok()??;
        let mut symbols = Vec::new();
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.st_bind() != STB_LOCAL) {
            symbols.push(Symbol {
                name: strings.get(entry.st_name as usize).ok()?,
                is_defined: !entry.is_undefined(),
                entry: section.sh_offset as usize + index * section.sh_entsize as usize,
            });
        }
        let names_index = section.sh_link as usize;
        let (names, _) = file.section_data(&sections.get(names_index).ok()?).ok()?;
        let names_header = file.ehdr.e_shoff as usize + names_index * usize::from(file.ehdr.e_shentsize);
        Some(Self { symbols, names, names_header })
    }
}

/// Whether a name is one that a student chose. The compiler's have a point, or begin with `__` or like `_Z`.
fn is_chosen(name: &str) -> bool {
    let is_reserved = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
    !is_reserved && !name.contains('.') && !name.starts_with("referee_") && name != "main"
}

/// The longer names go into a copy of the section of names, at the end of the file.
fn renamed(object: &[u8], own: &BTreeSet<&str>) -> Option<Vec<u8>> {
    let table = Table::of(object)?;
    let mut bytes = object.to_vec();
    let mut names = table.names.to_vec();
    for symbol in table.symbols.iter().filter(|symbol| own.contains(symbol.name)) {
        bytes.get_mut(symbol.entry..symbol.entry + 4)?.copy_from_slice(&(names.len() as u32).to_ne_bytes());
        names.extend(format!("{OWN}{}\0", symbol.name).bytes());
    }
    let extent = [object.len(), names.len()].map(|number| (number as u64).to_ne_bytes()).concat();
    bytes[table.names_header + EXTENT_IN_HEADER..][..extent.len()].copy_from_slice(&extent);
    bytes.extend(names);
    Some(bytes)
}

/// The objects, with `OWN` before each name that one of them defines. They still find each other's definitions.
pub fn set_apart(objects: &[&[u8]]) -> Vec<Vec<u8>> {
    let symbols = objects.iter().filter_map(|object| Table::of(object)).flat_map(|table| table.symbols);
    let defined = symbols.filter(|symbol| symbol.is_defined).map(|symbol| symbol.name);
    let own = defined.map(|name| name.strip_prefix(OWN).unwrap_or(name)).filter(|name| is_chosen(name)).collect();
    objects.iter().map(|object| renamed(object, &own).unwrap_or_else(|| object.to_vec())).collect()
}

/// A tool's messages, with the names that the student wrote.
pub fn as_written(messages: &str) -> String {
    messages.replace(OWN, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_students_names_are_set_apart() {
        assert!(["read", "_exit", "stdout", "größe"].into_iter().all(is_chosen));
        let others = ["main", "_Z5twicei", "__odr_asan", "DW.ref.__gxx_personality_v0", "referee_students_main"];
        assert!(!others.into_iter().any(is_chosen));
    }
}
