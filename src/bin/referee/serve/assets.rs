//! The page's own files, which are in the binary, and the stored pages that it links to.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::reply::{HTML, Refusal, Reply};
use super::students;
use crate::files;
use crate::report::html;
use crate::results::live::Class;

pub const SIMILAR: &str = "similar/index.html";
/// The modules lie as they do in the source, so that their imports mean the same to the browser and to the linters.
const FOLDER: &str = "serve/page/";
static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/bin/referee/serve/page");

pub fn built_in(path: &str) -> Result<Reply, Refusal> {
    let text = match path {
        "" => return Ok(Reply::new(HTML, include_str!("page/index.html"))),
        "report/pages/style.css" => Some(html::STYLE),
        "report/pages/filter.js" => Some(html::FILTER),
        _ => path.strip_prefix(FOLDER).and_then(|name| PAGE.get_file(name)?.contents_utf8()),
    };
    match (text, files::extension(path).as_str()) {
        (Some(text), "css") => Ok(Reply::new("text/css; charset=utf-8", text)),
        (Some(text), "js") => Ok(Reply::new("text/javascript; charset=utf-8", text)),
        _ => Err(Refusal::not_found()),
    }
}

/// A link in the folder of results is not followed out of it.
fn stored(folder: &Path, name: &str) -> Result<Reply, Refusal> {
    let inside = |path: &PathBuf| folder.canonicalize().is_ok_and(|folder| path.starts_with(folder));
    let path = folder.join(name).canonicalize().ok().filter(inside);
    path.and_then(|path| fs::read(path).ok()).map(Reply::stored_page).ok_or_else(Refusal::not_found)
}

/// The page that a student gets.
pub fn feedback(class: &Class<'_>, key: &str) -> Result<Reply, Refusal> {
    stored(class.dir.out, &format!("feedback/{}.html", files::safe_name(&students::row_with(class, key)?.id)))
}

pub fn similar(class: &Class<'_>, name: &str) -> Result<Reply, Refusal> {
    let is_plain = |stem: &&str| stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let stem = name.strip_suffix(".html").filter(is_plain).ok_or_else(Refusal::not_found)?;
    stored(class.dir.out, &format!("similar/{stem}.html"))
}
