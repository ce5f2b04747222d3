//! An assignment of functions and classes, in any language: what is graded, and what is promised of it.
//!
//! Each language reads its own tables of the same file, such as `[build]` and `[style]`.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::checked::{Checked, Name, made_up, mistake};
use super::kit::Kit;
use super::{CHECKER, EXAMPLES, FOUND_CALLS, FREE, Files, Folder, MANIFEST, STARTER, files_in, solution_folder};
use crate::cache::Key;
use crate::model::Value;
use crate::points::Points;
use crate::spelling;

/// What `required` and `free` hold for the questions that are about no trait.
pub const MEMBER: &str = "member";
pub const ANSWER: &str = "answer";
pub const UNTRIED: &str = "untried";
pub const UNTESTED: &str = "untested";

/// One `[[function]]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    /// In the language's own words.
    pub declaration: Name,
    pub points: Points,
    /// It is shown with a failure, in place of the solution's comment.
    pub rule: Option<String>,
    /// The traits for which the solution has a branch of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub promised: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub free: Vec<Name>,
    /// The declaration of the instructor's function that says which other answers are right.
    pub checker: Option<Name>,
    /// Why no test can call it, or tell whether it is right. Its points count only if it is to be marked by hand.
    pub untested: Option<String>,
    /// The share of the usual number of tests that it gets, because its calls are slow.
    pub effort: Option<f64>,
    /// What it prints is part of its answer, in a language whose functions may print by mistake.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prints: bool,
    /// What is compared of a result that is not plain data.
    pub result: Option<Name>,
    /// The class of the object that it returns, where no declaration says so.
    pub creates: Option<String>,
    /// The arguments with which its template, or that of its class, is tried.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<Vec<String>>,
}

fn has(list: &[Name], key: &str) -> bool {
    list.iter().any(|name| name.get_ref() == key)
}

impl Function {
    pub fn new(declaration: &str, points: Points) -> Self {
        Self {
            declaration: made_up(declaration),
            points,
            rule: None,
            promised: Vec::new(),
            required: Vec::new(),
            free: Vec::new(),
            checker: None,
            untested: None,
            effort: None,
            prints: false,
            result: None,
            creates: None,
            instances: Vec::new(),
        }
    }

    /// Whether the instructor has said that something counts, if they have said anything.
    pub fn answer(&self, key: &str) -> Option<bool> {
        (has(&self.required, key) || has(&self.free, key)).then(|| !has(&self.free, key))
    }

    /// The name in its declaration, with that of its class.
    pub fn name(&self) -> &str {
        let declaration = self.declaration.get_ref();
        let after_operator = declaration.find("operator").map_or(0, |at| at + "operator(".len());
        let end = declaration.get(after_operator..).and_then(|rest| rest.find('(')).map(|at| after_operator + at);
        let head = &declaration[..end.or(declaration.find(" =")).unwrap_or(declaration.len())];
        let before_operator = head.find("operator").unwrap_or(head.len());
        &head[head[..before_operator].rfind([' ', '*', '&']).map_or(0, |at| at + 1)..]
    }

    pub fn is_marked_by_hand(&self) -> bool {
        self.untested.is_some() && self.answer(UNTESTED) == Some(true)
    }

    /// Spaces do not count.
    pub fn declares(&self, declaration: &str) -> bool {
        let bare = |text: &str| text.split_whitespace().collect::<String>();
        bare(self.declaration.get_ref()) == bare(declaration)
    }

    /// The place of this function among those that the solution declares.
    pub fn find_in(&self, declarations: &[String]) -> Checked<usize> {
        let wanted = self.declaration.get_ref();
        declarations.iter().position(|other| self.declares(other)).ok_or_else(|| {
            let hint = spelling::suggestion(wanted, declarations.iter().map(String::as_str));
            mistake(&self.declaration, format!("the solution has no `{wanted}` that can be graded{hint}"))
        })
    }
}

/// Converts format 1's `at_least`: leaves out each smaller number, and each shorter list or text.
pub fn at_least(mut values: Vec<Value>, least: Option<i64>) -> Vec<Value> {
    let size = |value: &Value| {
        value.number().or((value.is_container() || matches!(value, Value::Text(_))).then(|| value.length() as f64))
    };
    values.retain(|value| size(value).zip(least).is_none_or(|(size, least)| size >= least as f64));
    values
}

#[derive(Deserialize)]
struct File {
    language: Name,
    #[serde(default)]
    provided: Vec<Name>,
    total: Option<Spanned<Points>>,
    function: Spanned<Vec<Function>>,
}

#[derive(Clone)]
pub struct Calls {
    pub folder: Folder,
    pub language: Name,
    /// The file is of format 1, whose own tables describe the functions and list every value to try.
    pub is_described: bool,
    /// The functions of the instructor's checker are to be called, and not those of the solution.
    pub is_checker: bool,
    /// Those that are tested.
    pub functions: Vec<Function>,
    pub untested: Vec<Function>,
    /// The functions share what the other parts leave of this.
    pub total: Option<Spanned<Points>>,
    pub provided: Vec<Name>,
    /// The first gives the interface. With a kit it is the starter files.
    pub solutions: Vec<Files>,
    pub starter: Files,
    pub checker: Files,
    /// The text of each file of scripts. One that is absent is empty.
    pub examples: String,
    pub found: String,
    pub free: String,
    pub kit: Option<Arc<Kit>>,
}

/// In the proportions of their points.
pub fn share_out(total: Points, functions: &mut [Function]) {
    let weights: Vec<u32> = functions.iter().map(|it| (f64::from(it.points) * 100.0).round() as u32).collect();
    for (function, points) in functions.iter_mut().zip(total.split(&weights)) {
        function.points = points;
    }
}

/// The tested functions and the untested ones. Those that count share the points of those that do not.
fn counted(functions: Vec<Function>) -> (Vec<Function>, Vec<Function>) {
    let total: Points = functions.iter().map(|function| function.points).sum();
    let asked_for = functions.into_iter().filter(|function| function.answer(MEMBER) != Some(false));
    let (mut counting, others): (Vec<_>, Vec<_>) =
        asked_for.partition(|it| it.untested.is_none() || it.is_marked_by_hand());
    if counting.iter().map(|function| function.points).sum::<Points>() != total {
        share_out(total, &mut counting);
    }
    counting.into_iter().chain(others).partition(|function| function.untested.is_none())
}

fn listed(text: &str) -> Checked<File> {
    let file: File = toml::from_str(text)?;
    for (place, function) in file.function.get_ref().iter().enumerate() {
        if file.function.get_ref()[..place].iter().any(|earlier| earlier.declaration == function.declaration) {
            return Err(mistake(&function.declaration, "this function is listed twice"));
        }
        if function.effort.is_some_and(|effort| !(effort > 0.0 && effort <= 1.0)) {
            return Err(mistake(&function.declaration, "its `effort` must be above 0, and at most 1"));
        }
        if let Some(both) = function.required.iter().find(|it| has(&function.free, it.get_ref())) {
            return Err(mistake(both, format!("`{both}` is both required and free")));
        }
    }
    if file.function.get_ref().iter().all(|it| it.answer(MEMBER) == Some(false) || it.untested.is_some()) {
        return Err(mistake(&file.function, "there is no function left to grade"));
    }
    Ok(file)
}

impl Calls {
    fn with_files(folder: &Folder, kit: Option<Arc<Kit>>, file: File) -> Result<Self> {
        let files: Files = folder.files()?.into_iter().collect();
        let text = |file| if folder.has(file) { folder.read(file) } else { Ok(String::new()) };
        let solutions = (0..).map(|place| files_in(&files, &solution_folder(place)));
        let (functions, untested) = counted(file.function.into_inner());
        Ok(Self {
            folder: folder.clone(),
            language: file.language,
            is_described: false,
            is_checker: false,
            functions,
            untested,
            total: file.total,
            provided: file.provided,
            solutions: solutions
                .enumerate()
                .take_while(|(place, it)| *place == 0 || !it.is_empty())
                .map(|it| it.1)
                .collect(),
            starter: files_in(&files, STARTER),
            checker: files_in(&files, CHECKER),
            examples: text(EXAMPLES)?,
            found: text(FOUND_CALLS)?,
            free: text(FREE)?,
            kit,
        })
    }

    pub fn read(folder: &Folder, kit: Option<Arc<Kit>>) -> Result<Self> {
        Self::with_files(folder, kit, folder.parse(MANIFEST, listed)?)
    }

    /// Converts a file of format 1. Its lists count as the instructor's word.
    pub fn from_format_1(folder: &Folder, kit: Option<Arc<Kit>>, language: &str) -> Result<Self> {
        let file = File {
            language: made_up(language),
            provided: Vec::new(),
            total: None,
            function: Spanned::new(0..0, Vec::new()),
        };
        Ok(Self { is_described: true, ..Self::with_files(folder, kit, file)? })
    }

    /// The instructor's checker, as an assignment of its own whose functions can be called. It may use the solution.
    pub fn of_checker(&self) -> Option<Self> {
        let checkers = self.functions.iter().filter_map(|function| function.checker.clone());
        let functions: Vec<_> =
            checkers.map(|declaration| Function { declaration, ..Function::new("", Points::ZERO) }).collect();
        let files = self.solutions[0].clone().into_iter().chain(self.checker.clone()).collect();
        let (examples, found, free) = Default::default();
        (!functions.is_empty() && self.kit.is_none()).then(|| Self {
            is_checker: true,
            functions,
            solutions: vec![files],
            examples,
            found,
            free,
            ..self.clone()
        })
    }

    /// Adds all that decides a mark, but for the answers to questions.
    pub fn hashed(&self, key: Key) -> Result<Key> {
        let mut manifest: toml::Table = self.folder.read(MANIFEST)?.parse()?;
        let functions = manifest.get_mut("function").and_then(toml::Value::as_array_mut).into_iter().flatten();
        for function in functions.filter_map(toml::Value::as_table_mut) {
            function.retain(|key, _| key != "required" && key != "free");
        }
        let files =
            self.folder.files()?.into_iter().filter(|(path, _)| path != MANIFEST && !path.starts_with("handout"));
        let key = files.fold(key.with(manifest.to_string()), |key, (path, bytes)| key.with(path).with(bytes));
        Ok(key.with_all(self.functions.iter().map(|it| format!("{} {}", it.declaration, it.points))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_named_as_its_declaration_has_it() {
        for (declaration, name) in [
            ("const char *Box::text(int n) const", "Box::text"),
            ("bool Box::operator()(int n)", "Box::operator()"),
            ("Box& operator*(Box a, Box b)", "operator*"),
            ("Box.size = value", "Box.size"),
            ("mean(marks)", "mean"),
        ] {
            assert_eq!(Function::new(declaration, Points::ZERO).name(), name);
        }
    }

    #[test]
    fn an_untested_function_has_its_points_only_if_it_is_marked_by_hand() {
        let function = |points: f64| Function::new("f()", Points::try_from(points).unwrap());
        for (required, left) in [(Vec::new(), 80.0), (vec![made_up(UNTESTED)], 60.0)] {
            let untested = Function { untested: Some(String::new()), required, ..function(20.0) };
            assert_eq!(f64::from(counted(vec![function(60.0), untested]).0[0].points), left);
        }
    }
}
