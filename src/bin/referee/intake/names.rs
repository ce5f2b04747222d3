//! Recognises the copies and the names that file managers and editors leave in a project.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::source::kinds;
use crate::source::paths::file_name;
use crate::text::pattern;

const COPY: &str = "copy|kopie|copie|copia|cópia|kopia|kopi|копия|副本|コピー|복사본";

/// `Rook.cpp` for `Rook.cpp.txt`.
pub fn without_txt(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("txt").then_some(stem)
}

/// The path of which this is a file manager's copy, as `board - Copy.cpp` and `src copy 2/board.cpp` are.
pub fn copied_from(path: &str) -> Option<String> {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        let mark = format!(r"(?: -)? (?:{COPY})(?: \d+)?| ?\((?:\d+|[^()/]*(?:{COPY})[^()/]*)\)");
        pattern(&format!(r"(?i)(?:{mark})+(?<end>/|\.[^./]+$)"))
    });
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?<start>^|/)(?:copy of )+"));
    let original = PREFIX.replace_all(&SUFFIX.replace_all(path, "$end"), "$start").into_owned();
    (original != path).then_some(original)
}

/// The path of which this may be a backup. The name alone proves nothing: `string_copy.c` may be a file of its own.
pub fn backed_up_from(path: &str) -> Option<String> {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)[-_. ](?:old|backup|bak|orig|copy)\d*(?<end>/|\.[^./]+$)"));
    let original = MARK.replace_all(path, "$end").into_owned();
    (original != path).then_some(original)
}

/// Whether most lines of `copy` are in `original`. Lines of punctuation alone are in every file, and do not count.
pub fn is_mostly_from(copy: &str, original: &str) -> bool {
    let known: HashSet<_> = original.lines().map(str::trim).collect();
    let lines: Vec<_> = copy.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).collect();
    let shared = lines.iter().filter(|line| known.contains(*line)).count();
    shared * 3 > lines.len() * 2
}

/// `Rook-1.cpp` and `Rook (2).cpp` without their number.
pub fn unnumbered(name: &str) -> Option<String> {
    let (stem, extension) = name.rsplit_once('.')?;
    let (stem, opening) = stem.strip_suffix(')').map_or((stem, '-'), |stem| (stem, '('));
    let plain = stem.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
    if plain == stem {
        return None;
    }
    let once = format!("{}.{extension}", plain.strip_suffix(opening)?.trim_end());
    unnumbered(&once).or(Some(once))
}

/// Whether `name` is `wanted` in another case, or with another extension of the same meaning.
fn stands_for(name: &str, wanted: &str) -> bool {
    usual_spelling(name) == usual_spelling(wanted)
}

pub(super) fn usual_spelling(name: &str) -> String {
    let name = name.to_lowercase();
    match name.rsplit_once('.') {
        Some((stem, _)) if kinds::is_header(&name) => format!("{stem}.hpp"),
        Some((stem, _)) if kinds::is_cpp_unit(&name) => format!("{stem}.cpp"),
        _ => name,
    }
}

pub fn could_be(path: &str, wanted: &str) -> bool {
    let wanted = file_name(wanted);
    stands_for(file_name(path), wanted) || unnumbered(file_name(path)).is_some_and(|plain| stands_for(&plain, wanted))
}

/// Whether `path` could be `wanted` with the `.txt` that Notepad and some browsers add.
pub fn could_be_as_text(path: &str, wanted: &str) -> bool {
    let name = unnumbered(file_name(path)).unwrap_or(file_name(path).to_owned());
    without_txt(&name).is_some_and(|name| could_be(name, wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_managers_copy_is_traced_to_its_original() {
        for copy in [
            "src/board - Copy.cpp",
            "src/board - Copy (2).cpp",
            "src/board - Kopie - Kopie.cpp",
            "src/board copy 2.cpp",
            "src/board (1).cpp",
            "src/board (another copy).cpp",
            "src/Copy of board.cpp",
            "src - Copy/board.cpp",
        ] {
            assert_eq!(copied_from(copy).as_deref(), Some("src/board.cpp"), "{copy}");
        }
        for own in ["copy.cpp", "deep_copy.cpp", "board2.cpp", "board copyright.cpp"] {
            assert_eq!(copied_from(own), None, "{own}");
        }
    }

    #[test]
    fn a_backup_has_a_telling_name_and_the_same_lines() {
        assert_eq!(backed_up_from("board_old.c").as_deref(), Some("board.c"));
        assert_eq!(backed_up_from("threshold.c"), None);
        assert!(is_mostly_from("a\nb\nc\nnew\n", "a\nb\nc\n"));
        assert!(!is_mostly_from("int f()\n{\n}\n;\n", "int g()\n{\n}\n;\n"));
    }
}
