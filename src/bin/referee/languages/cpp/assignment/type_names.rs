//! Reads a C++ type as it is written.

use crate::source::lexer;

/// A type without its meaning: a name with arguments, under any pointers and references.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeName {
    /// Its words, without `std::`. Other scopes are kept.
    pub name: String,
    /// It was written with `std::`, so it is none of the assignment's own.
    pub is_standard: bool,
    pub arguments: Vec<TypeName>,
    /// Whether what the name stands for is const, under the pointers.
    pub is_const: bool,
    /// An array parameter is one of these too.
    pub pointers: usize,
    /// What stands between each pair of square brackets.
    pub extents: Vec<String>,
    pub reference: Reference,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reference {
    #[default]
    None,
    Lvalue,
    Rvalue,
}

const DEEPEST: usize = 16;
const IGNORED: [&str; 8] = ["struct", "class", "enum", "typename", "volatile", "restrict", "__restrict", "constexpr"];

/// A name without its namespaces and classes.
pub fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

impl TypeName {
    /// There is none for what is more than names, arguments, pointers and references, such as a function's type.
    pub fn parse(written: &str) -> Option<Self> {
        let words: Vec<&str> = lexer::tokens(written).iter().map(|token| token.text).collect();
        let mut rest = &words[..];
        Self::read(&mut rest, DEEPEST).filter(|_| rest.is_empty())
    }

    fn read(rest: &mut &[&str], depth: usize) -> Option<Self> {
        let mut read = Self::default();
        while let Some(&word) = rest.first().filter(|word| !matches!(**word, "," | ">")) {
            *rest = &rest[1..];
            match word {
                "const" => read.is_const |= read.pointers == 0,
                "*" => read.pointers += 1,
                "&" if read.reference == Reference::None => read.reference = Reference::Lvalue,
                "&" => read.reference = Reference::Rvalue,
                "[" => {
                    let end = rest.iter().position(|word| *word == "]")?;
                    read.extents.push(rest[..end].concat());
                    *rest = &rest[end + 1..];
                    read.pointers += 1;
                }
                "<" => loop {
                    read.arguments.push(Self::read(rest, depth.checked_sub(1)?)?);
                    if *rest.split_off_first()? == ">" {
                        break;
                    }
                },
                "::" if matches!(read.name.as_str(), "" | "std") => {
                    read.is_standard = std::mem::take(&mut read.name) == "std";
                }
                "::" => read.name += "::",
                _ if IGNORED.contains(&word) => {}
                _ if word.chars().all(|part| part.is_alphanumeric() || part == '_') => {
                    if !read.name.is_empty() && !read.name.ends_with("::") {
                        read.name.push(' ');
                    }
                    read.name += word;
                }
                _ => return None,
            }
        }
        Some(read).filter(|read| !read.name.is_empty())
    }

    pub fn last_part(&self) -> &str {
        last_part(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn const_belongs_to_what_is_pointed_to_and_arguments_nest() {
        let map = TypeName::parse("std::map<unsigned long, ::std::vector<geo::Point>> const&").unwrap();
        assert_eq!((map.name.as_str(), map.is_const, map.reference), ("map", true, Reference::Lvalue));
        assert_eq!(map.arguments[0].name, "unsigned long");
        assert_eq!(map.arguments[1].arguments[0].last_part(), "Point");
        let [fixed, reading] = ["int* const", "const int[]"].map(|written| TypeName::parse(written).unwrap());
        assert_eq!([(fixed.is_const, fixed.pointers), (reading.is_const, reading.pointers)], [(false, 1), (true, 1)]);
        assert_eq!(TypeName::parse("int (*)(int)"), None);
    }
}
