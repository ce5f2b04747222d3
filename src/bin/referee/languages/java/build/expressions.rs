//! The class that works out the arguments which are no literals. It is compiled with the code that is graded.

use super::super::description::{Description, Expression};
use super::super::syntax::Outline;
use crate::model::Value;
use crate::source::diagnostics::Diagnostic;

pub const FILE: &str = "RefereeArguments.java";
const CLASS: &str = "RefereeArguments";
const USUAL_PACKAGES: [&str; 5] = ["java.util", "java.util.function", "java.util.stream", "java.math", "java.time"];

/// Each import and each expression has a line of its own, so that one which does not compile can be left out.
pub struct Expressions<'a> {
    package: String,
    lines: Vec<(String, Option<&'a Expression>)>,
    /// Those that were left out, each with the compiler's message.
    pub failed: Vec<(&'a Expression, String)>,
}

impl<'a> Expressions<'a> {
    pub fn new(description: &'a Description, outline: &Outline) -> Self {
        let package = outline.classes.first().map(|class| class.package.clone()).unwrap_or_default();
        let own = outline.classes.iter().map(|class| class.package.as_str()).filter(|it| !it.is_empty());
        let imports = USUAL_PACKAGES.into_iter().chain(own).map(|package| format!("import {package}.*;"));
        let first = (!package.is_empty()).then(|| format!("package {package};"));
        let head = first.into_iter().chain(imports).chain(description.imports.iter().map(|it| it.replace('\n', " ")));
        let mut lines: Vec<_> = head.chain([format!("class {CLASS} {{")]).map(|line| (line, None)).collect();
        for expression @ Expression { text, r#type } in &description.expressions {
            let method = format!("static Object a{}() throws Exception", lines.len());
            lines.push((
                format!("{method} {{ {type} referee_value = {text}; return referee_value; }}"),
                Some(expression),
            ));
        }
        Self { package, lines, failed: Vec::new() }
    }

    /// There is none if there is nothing to work out.
    pub fn source(&self) -> Option<String> {
        self.lines
            .iter()
            .any(|(_, expression)| expression.is_some())
            .then(|| self.lines.iter().map(|(line, _)| format!("{line}\n")).collect::<String>() + "}\n")
    }

    /// Says whether any of the errors was its own.
    pub fn leave_out(&mut self, errors: &[Diagnostic]) -> bool {
        let mut has_changed = false;
        for (error, place) in errors.iter().filter_map(|error| Some((error, error.location(|file| file == FILE)?))) {
            let at = place.line.clamp(1, self.lines.len()) - 1;
            let (line, expression) = std::mem::take(&mut self.lines[at]);
            self.failed.extend(expression.map(|expression| (expression, error.message.clone())));
            has_changed |= !line.is_empty();
        }
        has_changed
    }

    /// For the driver: each expression, with its class and its method.
    pub fn table(&self) -> Value {
        let class = if self.package.is_empty() { CLASS.to_owned() } else { format!("{}.{CLASS}", self.package) };
        let entry = |(place, (_, expression)): (usize, &(String, Option<&Expression>))| {
            Some(Value::List(vec![(*expression)?.value(), Value::text(&class), Value::text(&format!("a{place}"))]))
        };
        Value::List(self.lines.iter().enumerate().filter_map(entry).collect())
    }
}
