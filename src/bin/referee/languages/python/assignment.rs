//! Assignments of Python functions and classes.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::notebook;
use super::outline::{self, Definition, Outline};
use crate::calls::is_identifier;
use crate::files::extension;
use crate::manifest::calls::Calls;
use crate::manifest::checked::{Checked, Name, find, made_up, mistake};
use crate::manifest::constraint::{self, Constraint, Construct, WrittenConstraint};
use crate::manifest::kit::Kit;
use crate::manifest::tables::Tables;
use crate::manifest::{Files, MANIFEST};
use crate::model::{CallableId, Shape, Value};
use crate::points::Points;
use crate::text;

/// The last parameter of a function that calls `input()` has this name. It holds what is typed, and is not passed.
pub const TYPED_LINES: &str = "typed_lines";

/// Finds the listed functions in the solution's modules.
type Describe = fn(&Calls, &BTreeMap<String, String>) -> Checked<Vec<Function>>;

pub struct PythonAssignment {
    /// The text of each module that students write, by its file.
    pub solution: BTreeMap<String, String>,
    /// The modules of each further solution.
    pub other_solutions: Vec<BTreeMap<String, String>>,
    /// The text of the instructor's scripts, and of those that `init` kept.
    pub examples: String,
    pub found: String,
    /// Its file lists the values to try, as format 1 does.
    pub is_listed: bool,
    /// With a kit, `solution` holds only the starter files.
    pub kit: Option<Arc<Kit>>,
    pub tables: Tables,
    pub functions: IndexVec<CallableId, Function>,
    pub constraints: Vec<Constraint>,
    /// Its name in messages, and its text.
    manifest: (String, String),
}

/// The functions as a file of format 1 has them. For format 2 they are made from the solution, and a kit stores them.
#[derive(Serialize, Deserialize)]
pub struct Description {
    pub function: Vec<Function>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    /// As `gcd` or `Stack.push`.
    pub name: Name,
    pub file: Name,
    pub points: Points,
    #[serde(default)]
    pub form: Form,
    /// The classes on whose objects it is called, or whose objects it makes. Left out, its own.
    #[serde(default)]
    pub classes: Vec<String>,
    #[serde(default)]
    pub result: Gives,
    /// The class of the object that it returns, which the rest of a script may use.
    pub creates: Option<String>,
    #[serde(default)]
    pub prints: bool,
    pub rule: Option<String>,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// Each way in which the examples go on to call the function that it returns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<Vec<FollowUp>>,
    /// The variables of the solution's modules that its examples need.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub globals: Vec<String>,
}

/// A call of a function that an earlier call returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    /// 0 is the graded function's result, 1 that of the first follow-up, and so on.
    pub callee: usize,
    /// As they are written, with their brackets.
    pub arguments: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A function, a method or a constructor.
    #[default]
    Call,
    /// It is called on its class.
    Static,
    Property,
    Setter,
    /// Data of an object, which has no code of its own.
    Attribute,
}

/// What is compared of a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gives {
    #[default]
    Value,
    Nothing,
    /// What it yields.
    Items,
    /// The start of what it yields without end.
    FirstItems,
    ItemsInAnyOrder,
    /// What holds over many calls.
    Random,
    /// The same, of its arguments afterwards too.
    RandomWithArguments,
}

impl Gives {
    pub fn is_random(self) -> bool {
        matches!(self, Self::Random | Self::RandomWithArguments)
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// With its stars, if it has any.
    pub name: Name,
    /// Python expressions, the plainest first.
    #[serde(default)]
    pub values: Vec<Name>,
    /// Values are made for it, in format 2.
    #[serde(default)]
    pub made: bool,
    /// What they are made from, where the examples do not say.
    #[serde(skip)]
    pub shape: Option<Shape>,
    /// What the solution declares of it.
    #[serde(skip)]
    pub hint: Option<String>,
    #[serde(skip)]
    pub default: Option<Value>,
    /// The code that makes an array or a frame of its value, which stands there as `_`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maker: Option<String>,
    /// The class whose objects are passed.
    pub object: Option<String>,
    #[serde(default)]
    pub optional: bool,
    /// It is passed by its name.
    #[serde(default)]
    pub keyword: bool,
    /// What a list, a set or a dict holds after the call is compared.
    #[serde(default)]
    pub compare_after: bool,
    /// A smaller number, or a shorter list or text, is put to no student.
    pub at_least: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Documentation {
    docstrings: Points,
}

impl Function {
    /// With no points, and with nothing yet known of what it takes.
    pub fn new(subject: &str, file: &str, form: Form, parameters: &[outline::Parameter]) -> Self {
        Self {
            name: made_up(subject),
            file: made_up(file),
            points: Points::ZERO,
            form,
            classes: Vec::new(),
            result: Gives::Value,
            creates: None,
            prints: false,
            rule: None,
            parameters: parameters.iter().map(Parameter::new).collect(),
            follow_ups: Vec::new(),
            globals: Vec::new(),
        }
    }

    pub fn subject(&self) -> &str {
        self.name.get_ref()
    }

    pub fn class(&self) -> Option<&str> {
        self.subject().split_once('.').map(|(class, _)| class)
    }

    /// Its name without its class.
    pub fn own_name(&self) -> &str {
        self.subject().rsplit('.').next().unwrap_or_default()
    }

    pub fn is_constructor(&self) -> bool {
        self.own_name() == "__init__"
    }

    pub fn reads_input(&self) -> bool {
        self.parameters.last().is_some_and(|it| it.name.get_ref() == TYPED_LINES)
    }

    /// The classes that it is called on, or that it constructs. A function has none.
    pub fn all_classes(&self) -> Vec<String> {
        if self.classes.is_empty() { Vec::from_iter(self.class().map(str::to_owned)) } else { self.classes.clone() }
    }

    /// The names of the parameters that a caller passes.
    pub fn parameter_names(&self) -> Vec<&str> {
        let count = self.parameters.len() - usize::from(self.reads_input());
        self.parameters[..count].iter().map(|it| it.name.get_ref().as_str()).collect()
    }

    /// As `[[function]]` names it.
    pub fn declaration(&self) -> String {
        match self.form {
            Form::Call | Form::Static => format!("{}({})", self.name, self.parameter_names().join(", ")),
            Form::Property | Form::Attribute => self.name.to_string(),
            Form::Setter => format!("{} = {}", self.name, self.parameter_names().join(", ")),
        }
    }

    /// What follows `behaviour/` in the id of its check.
    pub fn id(&self) -> String {
        format!("{}{}", self.name, if self.form == Form::Setter { "=" } else { "" })
    }

    fn check(&self, solution: &BTreeMap<String, String>) -> Checked<()> {
        find("module of the solution", &self.file, solution.keys().map(String::as_str).enumerate())?;
        let classes = self.classes.iter().chain(&self.creates).map(String::as_str);
        if !self.subject().splitn(2, '.').chain(classes).all(is_identifier) {
            return Err(mistake(&self.name, "expected names such as gcd or Stack.push"));
        }
        if self.form != Form::Call && self.class().is_none() {
            return Err(mistake(&self.name, "only a member of a class has a `form`"));
        }
        for parameter in &self.parameters {
            if !is_identifier(parameter.name.get_ref().trim_start_matches('*')) {
                return Err(mistake(&parameter.name, "expected the name of a parameter"));
            }
            if parameter.is_unknown() {
                return Err(mistake(&parameter.name, "a parameter needs `values`, or the class of an `object`"));
            }
        }
        Ok(())
    }
}

impl Outline {
    pub fn definition_of(&self, function: &Function) -> Option<&Definition> {
        self.find(function.subject(), function.form == Form::Setter)
    }
}

impl Parameter {
    pub fn new(declared: &outline::Parameter) -> Self {
        let is_starred = declared.name.starts_with('*');
        Self {
            name: made_up(&declared.name),
            values: Vec::new(),
            made: false,
            shape: None,
            hint: declared.hint.clone(),
            default: declared.default.clone(),
            maker: None,
            object: None,
            optional: declared.default.is_some() || is_starred,
            keyword: declared.is_keyword_only,
            compare_after: !is_starred && declared.name != TYPED_LINES,
            at_least: None,
        }
    }

    /// Whether a call needs it, and nothing shows what to pass.
    pub fn is_unknown(&self) -> bool {
        !self.takes_data() && self.object.is_none() && !self.optional
    }

    pub fn takes_data(&self) -> bool {
        self.made || !self.values.is_empty()
    }
}

fn constraints(tables: &[Spanned<WrittenConstraint>], functions: &[Function]) -> Checked<Vec<Constraint>> {
    let parts = functions.iter().flat_map(|it| [it.subject(), it.file.get_ref()].into_iter().chain(it.class()));
    constraint::read(tables, &parts.collect::<Vec<_>>(), |written| match written.split('.').all(is_identifier) {
        true => Ok(Construct::Name(written.to_owned())),
        false => Err("expected a name such as sorted, a module, loop, recursion or global"),
    })
}

/// Whether a file is a module that can be imported by its name alone.
pub fn is_module(path: &str) -> bool {
    extension(path) == "py" && !path.contains('/')
}

/// The text of each module among some files. A notebook stands for the module of its name, unless that is there too.
pub fn modules(files: &Files) -> BTreeMap<String, String> {
    let notebooks =
        files.iter().filter_map(|(path, bytes)| Some((notebook::module(path)?, notebook::code(bytes).ok()?)));
    let plain = files.iter().filter(|(path, _)| is_module(path));
    notebooks.chain(plain.map(|(path, bytes)| (path.clone(), text::decode(bytes)))).collect()
}

impl PythonAssignment {
    pub fn load(calls: &Calls, describe: Describe) -> Result<Self> {
        let mut assignment = calls.folder.parse(MANIFEST, |text| Self::from_manifest(text, calls, describe))?;
        assignment.manifest.0 = calls.folder.describe(MANIFEST);
        for files in &calls.solutions[1..] {
            let mut others = modules(files);
            if let ([file], 1) = (&assignment.graded_files()[..], others.len()) {
                others = others.into_values().map(|text| ((*file).to_owned(), text)).collect();
            }
            assignment.other_solutions.push(assignment.solution.clone().into_iter().chain(others).collect());
        }
        Ok(assignment)
    }

    fn from_manifest(text: &str, calls: &Calls, describe: Describe) -> Checked<Self> {
        let tables = Tables::read(text, calls, |it: Documentation| it.docstrings)?;
        let files = &calls.solutions[0];
        let mut solution = modules(files);
        solution.retain(|path, _| files.contains_key(path) && !tables.provided.contains_key(path));
        let functions = match &calls.kit {
            _ if calls.is_described => toml::from_str::<Description>(text)?.function,
            Some(kit) => toml::from_str::<Description>(&kit.description)?.function,
            None => describe(calls, &solution)?,
        };
        for (place, function) in functions.iter().enumerate() {
            function.check(&solution)?;
            if functions[..place].iter().any(|earlier| earlier.id() == function.id()) {
                return Err(mistake(&function.name, "this function is listed twice"));
            }
        }
        let constraints = if calls.is_checker { Vec::new() } else { constraints(&tables.constraints, &functions)? };
        Ok(Self {
            solution,
            other_solutions: Vec::new(),
            examples: calls.examples.clone(),
            found: calls.found.clone(),
            is_listed: calls.is_described,
            kit: calls.kit.clone(),
            tables,
            functions: functions.into(),
            constraints,
            manifest: (String::new(), text.to_owned()),
        })
    }

    /// The file and the line at which something was written.
    pub fn place_of(&self, written: &Name) -> String {
        format!("{}:{}", self.manifest.0, text::line_of(&self.manifest.1, written.span().start))
    }

    /// The files that hold graded functions, each once.
    pub fn graded_files(&self) -> Vec<&str> {
        let is_graded = |file: &&String| self.functions.iter().any(|function| function.file.get_ref() == *file);
        self.solution.keys().filter(is_graded).map(String::as_str).collect()
    }
}
