//! Looks for what an assignment forbids or requires, in the student's code and in whatever of their own that leads to.

use std::collections::BTreeSet;

use super::binding::Binding;
use crate::languages::cpp::assignment::Part;
use crate::languages::cpp::syntax::outline::{Body, Function, Place, Variable};
use crate::languages::cpp::syntax::preprocessor;
use crate::manifest::constraint::{Constraint, Construct};
use crate::record::{Check, Location};
use crate::source::graph;
use crate::source::lexer::{self, Kind as TokenKind, Token};
use crate::text::line_of;

/// All the code that a constraint is about.
#[derive(Default)]
struct Scope<'a> {
    functions: Vec<&'a Function>,
    places: Vec<Place>,
}

pub fn checks(binding: &Binding<'_>) -> Vec<Check> {
    let check = |constraint: &Constraint| {
        let scope = binding.scope(&binding.assignment.part_of(constraint));
        constraint.check(
            scope.functions.first().map(|it| it.place.location()),
            binding.uses_of(&constraint.construct, &scope),
        )
    };
    binding.assignment.constraints.iter().map(check).collect()
}

impl Binding<'_> {
    /// Whether a function has code that the student wrote, and that is not set aside.
    fn is_students_code(&self, function: &Function) -> bool {
        function.has_code() && !function.is_main() && !self.assignment.is_provided(&function.place.file)
    }

    fn scope(&self, part: &Part) -> Scope<'_> {
        let members = &self.assignment.members;
        let definitions = |wanted: &dyn Fn(crate::model::CallableId) -> bool| -> Vec<&Function> {
            members.indices().filter(|&id| wanted(id)).filter_map(|id| self.definition(id)).collect()
        };
        let mut scope = Scope::default();
        match part {
            Part::Members(ids) => scope.functions = definitions(&|id| ids.contains(&id)),
            Part::Class(class) => {
                let name = self.class(*class).map(|class| &class.name);
                scope.functions =
                    self.outline.functions.iter().filter(|it| name.is_some() && it.class.as_ref() == name).collect();
                scope.places.extend(self.class(*class).map(|class| class.place.clone()));
            }
            // What only a `main` that is set aside uses is not graded.
            Part::Everything if self.assignment.allows_main() => scope.functions = definitions(&|_| true),
            Part::Everything => scope.functions = self.outline.functions.iter().collect(),
            Part::File(file) => {
                scope.functions = self.outline.functions.iter().filter(|it| it.place.file == *file).collect()
            }
        }
        if let Part::Everything | Part::File(_) = part {
            let is_inside = |place: &&Place| !matches!(part, Part::File(file) if *file != place.file);
            let classes = self.outline.classes.iter().map(|class| &class.place);
            let places = classes.chain(self.outline.variables.iter().map(|variable| &variable.place));
            scope.places.extend(places.filter(is_inside).cloned());
        }
        scope.functions.retain(|function| self.is_students_code(function));
        self.add_helpers(&mut scope);
        self.add_definitions(&mut scope);
        scope.places.retain(|place| !self.assignment.is_provided(&place.file));
        scope
    }

    /// The functions with code that one may call. Another graded one has constraints of its own.
    fn helpers_of<'s>(&'s self, function: &'s Function) -> Vec<&'s Function> {
        let mut callees = self.uses(function).functions;
        callees.retain(|callee| self.is_students_code(callee) && self.graded(callee).is_none());
        callees
    }

    fn add_helpers<'s>(&'s self, scope: &mut Scope<'s>) {
        scope.functions = graph::reachable(scope.functions.clone(), |function| self.helpers_of(function));
        for function in &scope.functions {
            scope.places.push(function.place.clone());
            scope.places.extend(self.uses(function).variables.iter().map(|variable| variable.place.clone()));
        }
    }

    /// Adds the aliases, the macros and the fields of the student's own structs that the code names.
    fn add_definitions(&self, scope: &mut Scope<'_>) {
        let mut definitions: Vec<(&str, Place)> = Vec::new();
        definitions.extend(self.outline.aliases.iter().map(|alias| (alias.name.as_str(), alias.place.clone())));
        for field in &self.outline.variables {
            let owner =
                field.class.as_deref().filter(|owner| self.assignment.classes.iter().all(|it| it.name != *owner));
            definitions.extend(owner.map(|owner| (owner, field.place.clone())));
        }
        for (file, source) in &self.sources {
            for directive in lexer::tokens(source) {
                let Some(("define", rest)) = lexer::parts(&directive) else { continue };
                let Some(name) = lexer::code(rest).first().map(|token| token.text) else { continue };
                let end = directive.start + directive.text.trim_end().len();
                let span = end - rest.len() + name.len()..end;
                definitions.push((name, Place { file: file.clone(), span, line: directive.line }));
            }
        }
        let named_in = |place: &Place| {
            let words = BTreeSet::from_iter(lexer::words(place.text(&self.sources)));
            definitions.iter().filter(|(name, _)| words.contains(name)).map(|(_, definition)| definition).collect()
        };
        scope.places = graph::reachable(&scope.places, named_in).into_iter().cloned().collect();
    }

    fn uses_of(&self, construct: &Construct, scope: &Scope<'_>) -> Vec<Location> {
        match construct {
            Construct::Loop => self.where_tokens(scope, &is_loop),
            Construct::Goto => self.where_tokens(scope, &|tokens, at| tokens[at].text == "goto"),
            Construct::Name(name) => self.where_tokens(scope, &|tokens, at| self.is_name(name, tokens, at)),
            Construct::Recursion => {
                let recursive = scope.functions.iter().filter(|function| self.is_recursive(function));
                recursive.map(|function| function.place.location()).collect()
            }
            Construct::Global => {
                let is_global = |it: &&Variable| it.class.is_none() && !it.is_const && !it.name.contains("::");
                let globals = self.outline.variables.iter().filter(is_global).map(|global| &global.place);
                let is_inside = |own: &&Place| scope.places.iter().any(|it| it.file == own.file && it.span == own.span);
                globals.filter(is_inside).map(Place::location).collect()
            }
            Construct::Header(name) => self.inclusions(name, scope),
        }
    }

    fn where_tokens(&self, scope: &Scope<'_>, is_use: &dyn Fn(&[Token<'_>], usize) -> bool) -> Vec<Location> {
        let mut lines = BTreeSet::new();
        for place in &scope.places {
            let tokens = lexer::code(place.text(&self.sources));
            for at in (0..tokens.len()).filter(|&at| tokens[at].kind == TokenKind::Word && is_use(&tokens, at)) {
                lines.insert((&place.file, line_of(&self.sources[&place.file], place.span.start + tokens[at].start)));
            }
        }
        lines.into_iter().map(|(file, line)| Location::new(file, line)).collect()
    }

    /// Whether a word stands for `wanted`, and not for something of the student's own that is called the same.
    fn is_name(&self, wanted: &str, tokens: &[Token<'_>], at: usize) -> bool {
        let (namespace, name) = wanted.rsplit_once("::").unwrap_or(("", wanted));
        let beside = |offset: isize| lexer::beside(tokens, at, offset);
        if tokens[at].text != name {
            return false;
        }
        let outline = &self.outline;
        if beside(-1) == "::" && outline.class(beside(-2)).is_none() {
            return true;
        }
        // A graded function may be asked for by its name, as may a class.
        if self.assignment.members.iter().any(|member| member.subject == wanted) {
            return beside(1) == "(" && !is_declared_at(tokens, at);
        }
        let is_member = matches!(beside(-1), "." | "->" | "::");
        let is_graded_class = self.assignment.classes.iter().any(|class| class.name == wanted);
        let is_own = outline.functions.iter().any(|function| function.name == name && function.body != Body::None)
            || outline.variables.iter().any(|variable| variable.name == name)
            || outline.class(name).is_some() && !is_graded_class
            || (0..tokens.len()).any(|other| tokens[other].text == name && is_declared_at(tokens, other));
        // With `using namespace std`, `vector<int> vector` has both meanings.
        let is_template = beside(1) == "<" && outline.class(name).is_none() && is_type_argument(beside(2));
        (!is_member || namespace.is_empty()) && (!is_own || is_template)
    }

    /// Whether a function may come back to itself. A call from one overload to another is no recursion.
    fn is_recursive(&self, function: &Function) -> bool {
        let calls_it = |caller: &Function| {
            graph::has(&self.uses(caller).functions, function) && self.names(caller, &function.name)
        };
        graph::reachable([function], |caller| self.uses(caller).functions).into_iter().any(calls_it)
    }

    /// Whether a function's code calls something of this name, and does not merely mention a class of that name.
    fn names(&self, caller: &Function, name: &str) -> bool {
        let tokens = lexer::code(caller.code(&self.sources));
        self.outline.class(name).is_none()
            && tokens.windows(2).any(|pair| pair[0].text == name && matches!(pair[1].text, "(" | "<"))
    }

    /// Where the files of the scope include a header, in either spelling of one that comes from C.
    fn inclusions(&self, header: &str, scope: &Scope<'_>) -> Vec<Location> {
        let in_c =
            |name: &str| if name.contains('.') { name.to_owned() } else { format!("{}.h", name.replacen('c', "", 1)) };
        let is_it = |target: &str| {
            let is_twin = [target, header].iter().all(|name| name.starts_with('c') || name.ends_with(".h"));
            target == header || is_twin && in_c(target) == in_c(header) || target == "bits/stdc++.h"
        };
        let files: BTreeSet<&str> =
            scope.places.iter().flat_map(|it| preprocessor::reachable(&self.sources, &it.file)).collect();
        let mut found = Vec::new();
        for file in files.into_iter().filter(|file| !self.assignment.is_provided(file)) {
            let includes = preprocessor::includes(&self.sources[file]).into_iter().filter(|it| is_it(it.target));
            found.extend(includes.map(|include| Location::new(file, include.line)));
        }
        found
    }
}

/// Whether a word follows a type, as the name in a declaration does.
fn is_declared_at(tokens: &[Token<'_>], at: usize) -> bool {
    const NO_TYPES: [&str; 10] =
        ["return", "const", "new", "else", "do", "throw", "static", "typename", "typedef", "struct"];
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let Some(before) = (0..at).rfind(|&index| !matches!(text(index), "&" | "*")) else { return false };
    let is_type = tokens[before].kind == TokenKind::Word && !NO_TYPES.contains(&text(before)) || text(before) == ">";
    // In `a * f(x)` and `a > f(x)` a call follows an operand.
    let is_operand = text(at + 1) == "(" && (before + 1 < at || text(before) == ">");
    is_type && !is_operand && !matches!(text(at), "new" | "delete" | "goto" | "break" | "continue")
}

/// The `while (0)` with which a macro ends is no loop.
fn is_loop(tokens: &[Token<'_>], at: usize) -> bool {
    let is_never = matches!([2, 3].map(|offset| lexer::beside(tokens, at, offset)), ["0" | "false", ")"]);
    tokens[at].text == "for" || tokens[at].text == "while" && !is_never
}

fn is_type_argument(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        || ["int", "char", "bool", "long", "double", "float", "unsigned", "std", "string", "const"].contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::calls::Calls;
    use crate::manifest::{Folder, MANIFEST};
    use crate::record::Verdict;

    const HEAD: &str = r#"format = 1
        name = "t"
        kind = "classes"
        reference = "solution"
        build = { flags = [], points = 0 }
        behaviour = { partial_credit = 0.5 }
        [interface]
        points = 0
        weights = { name = 1, parameter = 1, return = 1, const = 1, default = 1, access = 1, type = 1, static = 1, value = 1, base = 1 }
        [[module]]
        header = "a.cpp"
        source = "a.cpp"
        function = [{ name = "f", points = 1 }, { name = "g", points = 1 }]
        [[constraint]]
        points = 1
        in = "f"
    "#;

    /// Whether `f` uses the construct in this code.
    fn uses(construct: &str, code: &str) -> bool {
        let files = [(MANIFEST, format!("{HEAD}forbid = \"{construct}\"")), ("solution/a.cpp", String::new())];
        let folder = Folder::InMemory(files.map(|(name, text)| (name.to_owned(), text.into_bytes())).into());
        let assignment =
            crate::languages::cpp::survey::load(&Calls::from_format_1(&folder, None, "cpp").unwrap()).unwrap();
        let status = checks(&Binding::new(&assignment, [("a.cpp".to_owned(), code.to_owned())].into()))[0].status;
        assert_ne!(status, Verdict::Blocked, "{code}");
        status == Verdict::Failed
    }

    #[test]
    fn a_construct_is_seen_through_aliases_macros_and_helpers() {
        for (construct, code) in [
            ("std::vector", "void f() { std::vector<int> v; }"),
            ("std::vector", "using namespace std; void f() { vector<int> vector; }"),
            ("std::vector", "namespace s = std; void f() { s::vector<int> v; }"),
            ("std::vector", "using A = std::vector<int>; typedef A B; void f() { B v; }"),
            ("std::vector", "struct Box { std::vector<int> v; }; void f() { Box b; }"),
            ("std::vector", "#define V std::vector<int>\nvoid f() { V v; }"),
            ("std::sort", "using std::sort; void h(int* a) { sort(a, a); } void f() { h(0); }"),
            ("strlen", "int f() { return 2 * strlen(\"\"); }"),
            ("new", "void f() { int* p = new int; }"),
            ("loop", "static void spin() { do {} while (1); } void f() { spin(); }"),
            ("recursion", "int h(int); int k(int n) { return h(n); } int h(int n) { return k(n); } void f() { h(1); }"),
            ("global", "int n; void f() { n++; }"),
            ("goto", "void f() { end: goto end; }"),
            ("<cstring>", "#include <string.h>\nvoid f() {}"),
        ] {
            assert!(uses(construct, code), "{construct} in {code}");
        }
    }

    #[test]
    fn comments_strings_and_the_students_own_names_are_no_use() {
        for (construct, code) in [
            ("std::vector", "void f() { /* std::vector<int> v; */ puts(\"std::vector\"); }"),
            ("std::vector", "void f() { int vector = 0; vector++; }"),
            ("std::vector", "void g() { std::vector<int> v; } void f() { g(); }"),
            ("std::sort", "void sort(int*) {} void f() { sort(0); }"),
            ("std::find", "void f() { std::string s; s.find('a'); }"),
            ("loop", "#define DO(x) do { x; } while (0)\nvoid f() { DO(1); }\nint main() { for (;;) f(); }"),
            ("recursion", "int h(int, int) { return 0; } int h(int n) { return h(n, n); } void f() { h(1); }"),
            ("global", "const int n = 1; int other; int f() { return n; }"),
            ("<cstring>", "#include <string>\nvoid f() {}"),
        ] {
            assert!(!uses(construct, code), "{construct} in {code}");
        }
    }
}
