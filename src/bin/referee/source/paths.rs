//! The paths of a project's files, which have `/` between their parts.

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// It is empty for a file at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_test(path: &str) -> bool {
    path.to_lowercase().contains("test")
}

pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// The path that `target` leads to from a folder, unless it leaves the project.
pub fn joined(folder: &str, target: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(target.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/")).filter(|_| !target.starts_with('/'))
}

/// What the file `from` must write to include `to`.
pub fn relative(from: &str, to: &str) -> String {
    match to.strip_prefix(&format!("{}/", folder(from))) {
        Some(beside) => beside.to_owned(),
        None => "../".repeat(from.matches('/').count()) + to,
    }
}

/// Whether a path stays in its project, and can be given to a compiler and read back from its messages.
pub fn is_plain(path: &str) -> bool {
    let is_plain_part = |part: &str| part.starts_with(|first: char| first.is_alphanumeric() || first == '_');
    path.split('/').all(is_plain_part) && !path.contains(['\\', '"', ':', '\n']) && !path.starts_with("referee_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_is_followed_within_the_project_and_no_further() {
        assert_eq!(joined("shapes", "../Figure.hpp").as_deref(), Some("Figure.hpp"));
        assert_eq!([joined("", "../a.h"), joined("a", "/etc/a.h")], [None, None]);
        for (from, to) in [("a.cpp", "x/b.h"), ("x/a.cpp", "x/b.h"), ("x/y/a.cpp", "b.h"), ("a.cpp", "b.h")] {
            assert_eq!(joined(folder(from), &relative(from, to)).as_deref(), Some(to));
        }
        assert!(is_plain("parts/Wheel.hpp") && !["-o.cpp", "a/../b.h", "/a.h", "@a.cpp"].into_iter().any(is_plain));
    }
}
