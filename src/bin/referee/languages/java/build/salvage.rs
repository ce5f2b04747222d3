//! Takes out of a source file what keeps the rest from compiling. Every line keeps its number.

use super::super::syntax::bodies::{self, Method};
use super::super::syntax::counters::HOOKS;
use super::super::syntax::{self, Class, Outline};
use crate::source::diagnostics::Diagnostic;
use crate::source::lexer::{self, Token};
use crate::source::{Sources, Span, edit};
use crate::text::line_of;

/// What stands in the place of a body that does not compile.
pub fn stand_in() -> String {
    format!("throw {HOOKS}.lost();")
}

/// One way to get past an error.
pub struct Cut {
    pub edits: Vec<(Span, String)>,
    /// The name of the method that it costs.
    pub lost: Option<String>,
}

impl Cut {
    fn of(span: Span, new: impl Into<String>) -> Self {
        Self { edits: vec![(span, new.into())], lost: None }
    }
}

pub struct Salvage<'a> {
    pub sources: &'a Sources,
    pub outline: &'a Outline,
    pub file: &'a str,
    pub line: usize,
    pub error: &'a Diagnostic,
}

/// The method that holds a line. Where the braces do not match, it is the one that has too few or too many.
pub fn method_at(source: &str, line: usize) -> Option<Method<'_>> {
    let mut methods = bodies::methods(source);
    let holds = |it: &Method<'_>| (line_of(source, it.heading.start)..=line_of(source, it.body.end)).contains(&line);
    let place = methods.iter().position(|it| !it.is_balanced).or_else(|| methods.iter().position(holds))?;
    Some(methods.swap_remove(place))
}

/// The source without its imports of a test library, and without the methods that are tests.
pub fn without_tests(source: &str) -> String {
    let lines = (1..)
        .zip(source.lines())
        .filter(|(_, it)| it.trim_start().starts_with("import") && syntax::is_test_library(it));
    let mut spans: Vec<Span> = lines.map(|(number, _)| edit::line_span(source, number)).collect();
    let tests = bodies::methods(source).into_iter().filter(|it| source[it.heading.clone()].contains("@Test"));
    spans.extend(tests.map(|method| method.heading.start..method.body.end));
    let mut kept = source.to_owned();
    edit::replace_all(&mut kept, spans.into_iter().map(|span| (span, String::new())).collect());
    kept
}

impl Salvage<'_> {
    fn source(&self) -> &str {
        &self.sources[self.file]
    }

    fn says(&self, phrase: &str) -> bool {
        self.error.message.contains(phrase)
    }

    fn token(&self, text: &str) -> Option<Token<'_>> {
        lexer::code(self.source()).into_iter().find(|token| token.line == self.line && token.text == text)
    }

    /// A wrong modifier costs no method.
    fn of_a_modifier(&self) -> Option<Cut> {
        let without = |word: &str| self.token(word).map(|token| Cut::of(token.span(), ""));
        if self.error.message.starts_with("method does not override") {
            Some(Cut::of(self.token("@")?.start..self.token("Override")?.end(), ""))
        } else if self.says("should be declared in a file named") {
            without("public")
        } else if self.says("not initialized in the default constructor") {
            without("final")
        } else if self.says(" cannot implement ") || self.says(" cannot override ") {
            let heading = method_at(self.source(), self.line)?.heading;
            let text = &self.source()[heading.clone()];
            let widened = format!("public {}", text.replace("private ", "").replace("protected ", ""));
            (!text.contains("public")).then(|| Cut::of(heading, widened))
        } else {
            None
        }
    }

    fn in_method(&self, method: &Method<'_>) -> Cut {
        let body = &self.source()[method.body.clone()];
        let tokens = lexer::code(body);
        let starts_a_constructor =
            matches!(&tokens[1..], [first, next, ..] if ["super", "this"].contains(&first.text) && next.text == "(");
        let first_end = tokens.iter().find(|token| token.text == ";").filter(|_| starts_a_constructor);
        // The call of another constructor must stay, unless it is what is wrong.
        let kept = first_end.filter(|end| line_of(self.source(), method.body.start + end.start) < self.line);
        let new = format!("{}{} }}", kept.map_or("{ ", |end| &body[..end.end()]), stand_in());
        let is_in_heading = self.line < line_of(self.source(), method.body.start) && method.is_balanced;
        let is_last_resort = body.split_whitespace().eq(new.split_whitespace()) || is_in_heading;
        let span = if is_last_resort { method.heading.start..method.body.end } else { method.body.clone() };
        Cut { lost: Some(method.name.to_owned()), ..Cut::of(span, if is_last_resort { String::new() } else { new }) }
    }

    /// A method that a class must have for one of its bases, and that only says that it is lost.
    fn missing_method(&self, class: &Class) -> Option<String> {
        let name = self.error.message.split("abstract method ").nth(1)?.split('(').next()?;
        let own = class.with(class.variables.iter().map(|it| syntax::Type::named(&it.name)).collect());
        let count = self.error.message.split('(').nth(1)?.split(')').next()?.split_terminator(',').count();
        self.outline.supertypes(&own).iter().find_map(|base| {
            let holder = self.outline.class(&base.name)?;
            let named = self.outline.definitions_in(holder).filter(|it| it.name == name && it.body.is_none());
            let wanted = named.min_by_key(|it| it.parameters.len().abs_diff(count))?;
            let actual = |it: &syntax::Type| it.substituted(&holder.variables, &base.arguments);
            let parameters: Vec<_> =
                wanted.parameters.iter().map(|it| format!("{} {}", actual(&it.r#type), it.name)).collect();
            Some(format!("public {} {name}({}) {{ {} }}", actual(&wanted.result), parameters.join(", "), stand_in()))
        })
    }

    fn in_class_heading(&self, class: &Class) -> Option<Cut> {
        if let Some(method) = self.missing_method(class).filter(|it| !self.source().contains(it)) {
            return Some(Cut::of(class.body.end - 1..class.body.end - 1, method));
        }
        let heading = &self.source()[class.span.start..class.body.start];
        let clause =
            heading.find(" implements ").or_else(|| heading.rfind(" extends ").filter(|_| !class.bases.is_empty()));
        Some(clause.map_or(Cut::of(class.span.clone(), ""), |at| Cut::of(class.span.start + at..class.body.start, " ")))
    }

    /// Its initialiser goes first, and then the field.
    fn in_field(&self) -> Option<Cut> {
        let holds =
            |span: &Span| (line_of(self.source(), span.start)..=line_of(self.source(), span.end)).contains(&self.line);
        let classes = self.outline.classes.iter().filter(|class| class.file == self.file);
        let field = classes.flat_map(|class| &class.fields).find(|field| holds(&field.span))?;
        let text = &self.source()[field.span.clone()];
        let declaration = text.split_once('=').map(|(declaration, _)| declaration.replace("final ", "") + ";");
        Some(Cut::of(field.span.clone(), declaration.unwrap_or_default()))
    }

    pub fn cut(&self) -> Cut {
        let source = self.source();
        let heads = |class: &&Class| {
            let lines = line_of(source, class.span.start)..=line_of(source, class.body.start);
            class.file == self.file && lines.contains(&self.line)
        };
        let in_class = || self.outline.classes.iter().rfind(heads).and_then(|class| self.in_class_heading(class));
        let in_method = || method_at(source, self.line).map(|method| self.in_method(&method));
        let is_about_the_class = self.says("is not abstract and does not override") || self.says("duplicate class");
        let line = edit::line_span(source, self.line);
        let excess = lexer::excess(&lexer::code(source), "{", "}");
        let cut = self.of_a_modifier().or_else(|| is_about_the_class.then(in_class).flatten()).or_else(in_method);
        let unclosed = || (excess > 0).then(|| Cut::of(source.len()..source.len(), "}".repeat(excess as usize)));
        cut.or_else(unclosed)
            .or_else(|| self.in_field())
            .or_else(in_class)
            .unwrap_or_else(|| Cut::of(if source[line.clone()].trim().is_empty() { 0..source.len() } else { line }, ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The source after one cut, with single spaces, and the method that is lost.
    fn cut(source: &str, line: usize, message: &str) -> (String, Option<String>) {
        let sources = Sources::from([("A.java".to_owned(), source.to_owned())]);
        let (outline, error) = (&Outline::of(&sources), &Diagnostic::new(message, Vec::new()));
        let Cut { edits, lost } = Salvage { sources: &sources, outline, file: "A.java", line, error }.cut();
        let mut after = source.to_owned();
        edit::replace_all(&mut after, edits);
        assert_eq!(after.lines().count(), source.lines().count());
        (after.replace(&stand_in(), "LOST").split_whitespace().collect::<Vec<_>>().join(" "), lost)
    }

    #[test]
    fn an_error_costs_a_body_and_then_its_method() {
        let source = "class A {\n  A() {\n    super(1);\n    x = y;\n  }\n  int f() { return z; }\n}\n";
        assert_eq!(
            cut(source, 4, ""),
            ("class A { A() { super(1);LOST } int f() { return z; } }".into(), Some("A".into()))
        );
        let twice = cut(&source.replace("return z;", &stand_in()), 6, "");
        assert_eq!(twice, ("class A { A() { super(1); x = y; } }".into(), Some("f".into())));
    }

    #[test]
    fn an_error_outside_a_body_costs_no_method() {
        let source = "interface B<T> { T get(T old); }\nclass A implements B<String> {\n  final int n = z;\n  @Override\n  int f() {}\n}\n";
        for (line, message, wanted) in [
            (
                2,
                "A is not abstract and does not override abstract method get(String) in B",
                "public String get(String old) { LOST }}",
            ),
            (2, "cannot find symbol", "class A { final"),
            (3, "cannot find symbol", "{ int n ; @Override"),
            (4, "method does not override or implement a method from a supertype", "z; int f() {}"),
        ] {
            let (after, lost) = cut(source, line, message);
            assert!(after.contains(wanted) && lost.is_none(), "{after}");
        }
    }
}
