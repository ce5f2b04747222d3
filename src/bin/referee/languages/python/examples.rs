//! Reads scripts of Python calls: examples, doctests and counterexamples.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::literal;
use super::operators;
use super::syntax::{self, children};
use crate::calls::Scripts;
use crate::languages::python::assignment::{FollowUp, Form, Function};
use crate::model::{Slot, Tag, Value};

/// The limits on one statement of a script.
const DEEPEST_NESTING: usize = 20;
const MOST_VALUES: usize = 20_000;
const LONGEST_EXPRESSION: usize = 4000;

/// What begins the comment that gives the lines which are typed to a call.
pub const TYPED: &str = "# input:";

/// One call of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The place of its function.
    pub function: usize,
    /// The class that it was called on.
    pub class: Option<String>,
    pub receiver: Option<Slot>,
    /// By the places of their parameters.
    pub arguments: BTreeMap<usize, Argument>,
    pub makes_an_object: bool,
    pub follow_ups: Vec<FollowUp>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub value: Value,
    /// Only an object has one.
    pub class: Option<String>,
    pub is_by_name: bool,
}

/// The place of a call in its script, and of one of its results, as a [`FollowUp`] counts them.
#[derive(Clone, Copy)]
struct Origin {
    call: usize,
    result: usize,
}

/// What an expression stands for.
#[derive(Clone)]
enum Term {
    Plain(Value),
    Object(Slot, String),
    /// What a call returned, and which, if it is known.
    Result(Option<Origin>),
}

struct Reader<'a> {
    functions: &'a [Function],
    ungraded: &'a [String],
    source: &'a str,
    variables: BTreeMap<&'a str, Term>,
    /// The expression that gave each variable which holds a result.
    expressions: BTreeMap<&'a str, String>,
    /// Each with its line.
    calls: Vec<(usize, Call)>,
    line: usize,
    has_met_an_ungraded_method: bool,
}

type Read<T> = Result<T, String>;
/// Each argument, with its keyword if it has one.
type Given<'a> = Vec<(Option<&'a str>, Term)>;

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    fn find(&self, class: Option<&str>, name: &str, forms: &[Form]) -> Option<usize> {
        self.functions.iter().position(|it| {
            let is_on = || class.map_or(it.class().is_none(), |class| it.all_classes().iter().any(|own| own == class));
            it.own_name() == name && forms.contains(&it.form) && is_on()
        })
    }

    fn bind(&self, function: usize, given: Given<'a>) -> Read<BTreeMap<usize, Argument>> {
        let (name, parameters) = (self.functions[function].own_name(), self.functions[function].parameter_names());
        let starred = |stars: usize| parameters.iter().position(|it| it.matches('*').count() == stars);
        let mut arguments: BTreeMap<usize, Argument> = BTreeMap::new();
        for (place, (keyword, term)) in given.into_iter().enumerate() {
            let (mut value, class) = match term {
                Term::Plain(value) => (value, None),
                Term::Object(slot, class) => (Value::Object(slot), Some(class)),
                Term::Result(_) => {
                    return Err(format!("what an object's method returns cannot be passed to {name}; write the value"));
                }
            };
            let found = match keyword {
                Some(keyword) => parameters.iter().position(|it| *it == keyword).or(starred(2)),
                None => starred(1).filter(|rest| *rest <= place).or(Some(place)),
            };
            let found = found.filter(|&at| at < parameters.len() && (keyword.is_some() || Some(at) != starred(2)));
            let at = found.ok_or_else(|| format!("{name} takes ({})", parameters.join(", ")))?;
            if parameters[at].starts_with('*') {
                if class.is_some() {
                    return Err(format!("an object cannot be passed for {}", parameters[at]));
                }
                let mut items = arguments.get(&at).map(|it| it.value.items().to_vec()).unwrap_or_default();
                items.push(keyword.map_or(value.clone(), |key| Value::List(vec![Value::text(key), value])));
                value = if keyword.is_some() { Value::Tagged(Tag::Dict, items) } else { Value::List(items) };
            }
            arguments.insert(at, Argument { value, class, is_by_name: keyword.is_some() });
        }
        Ok(arguments)
    }

    fn push(&mut self, function: usize, class: Option<&str>, receiver: Option<Slot>, given: Given<'a>) -> Read<Term> {
        let called = &self.functions[function];
        let made = if called.is_constructor() { class } else { called.creates.as_deref() };
        let made = made.filter(|class| self.find(Some(class), "__init__", &[Form::Call]).is_some());
        let result = made.map(|_| Slot::new(self.calls.iter().filter(|(_, call)| call.makes_an_object).count()));
        let arguments = self.bind(function, given)?;
        let class = class.map(str::to_owned);
        self.calls.push((
            self.line,
            Call { function, class, receiver, arguments, makes_an_object: made.is_some(), follow_ups: Vec::new() },
        ));
        let origin = Origin { call: self.calls.len() - 1, result: 0 };
        Ok(result.zip(made).map_or(Term::Result(Some(origin)), |(slot, class)| Term::Object(slot, class.to_owned())))
    }

    fn on_object(&mut self, object: &Term, name: &str, forms: &[Form], given: Given<'a>) -> Read<Term> {
        let Term::Object(slot, class) = object else { return Ok(Term::Result(None)) };
        let Some(function) = self.find(Some(class), name, forms) else {
            self.has_met_an_ungraded_method = true;
            return Err(format!("{class}.{name} is not graded"));
        };
        let receiver = Some(*slot).filter(|_| self.functions[function].form != Form::Static);
        self.push(function, Some(class), receiver, given)
    }

    /// The text of an expression with no variable in it. There is none if it uses one of the script's objects.
    fn expression(&self, node: Node<'_>) -> Option<String> {
        let mut text = String::new();
        let mut written = node.start_byte();
        let mut names = syntax::descendants(node);
        names.retain(|it| {
            it.kind() == "identifier" && !syntax::is_field(*it, "attribute") && !syntax::is_field(*it, "name")
        });
        names.sort_by_key(Node::start_byte);
        for name in names {
            let meaning = match self.variables.get(self.text(name)) {
                None => continue,
                Some(Term::Plain(value)) => literal::spell(value),
                Some(_) => self.expressions.get(self.text(name))?.clone(),
            };
            text += &(self.source[written..name.start_byte()].to_owned() + &meaning);
            written = name.end_byte();
        }
        text += &self.source[written..node.end_byte()];
        let is_plain = text.len() <= LONGEST_EXPRESSION && !text.contains(['#', '\t']) && !text.contains("\"\"\"");
        is_plain.then(|| text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
    }

    /// What a function returns is passed on as the call that makes it, so that a tree is built by the student's own `tree`.
    fn argument(&mut self, node: Node<'_>, is_graded: bool) -> Read<Term> {
        Ok(match self.term(node)? {
            Term::Result(_) if is_graded => {
                self.expression(node).map_or(Term::Result(None), |text| Term::Plain(literal::code(&text)))
            }
            other => other,
        })
    }

    fn arguments(&mut self, call: Node<'_>, is_graded: bool) -> Read<Given<'a>> {
        let mut given = Vec::new();
        for node in call.child_by_field_name("arguments").map(children).unwrap_or_default() {
            match (node.kind(), node.child_by_field_name("name"), node.child_by_field_name("value")) {
                ("keyword_argument", Some(name), Some(value)) => {
                    given.push((Some(self.text(name)), self.argument(value, is_graded)?))
                }
                ("list_splat", ..) => {
                    let Term::Plain(items) = self.part(node.named_child(0))? else {
                        return Err("write the values".into());
                    };
                    given.extend(items.items().iter().map(|item| (None, Term::Plain(item.clone()))));
                }
                _ => given.push((None, self.argument(node, is_graded)?)),
            }
        }
        Ok(given)
    }

    fn part(&mut self, node: Option<Node<'_>>) -> Read<Term> {
        self.term(node.ok_or("this is not a call")?)
    }

    fn call(&mut self, node: Node<'_>, callee: Node<'_>) -> Read<Option<Term>> {
        let (owner, name) = match (callee.child_by_field_name("object"), callee.child_by_field_name("attribute")) {
            (Some(owner), Some(name)) => (Some(owner), self.text(name)),
            _ => (None, self.text(callee)),
        };
        let class = owner.map(|owner| self.text(owner));
        // A function or a class may be named through its module.
        let is_plain = owner.is_none_or(|it| it.kind() == "identifier" && !self.variables.contains_key(self.text(it)));
        let on_class = self.find(class, name, &[Form::Static]).map(|function| (function, class));
        let function = self.find(None, name, &[Form::Call]).map(|function| (function, None));
        let constructor = self.find(Some(name), "__init__", &[Form::Call]).map(|function| (function, Some(name)));
        if let Some((function, class)) = on_class.or(function).or(constructor).filter(|_| is_plain) {
            let given = self.arguments(node, true)?;
            return self.push(function, class, None, given).map(Some);
        }
        let object = self.term(owner.unwrap_or(callee))?;
        let mut given = self.arguments(node, matches!(object, Term::Object(..)))?;
        if let (Term::Result(Some(origin)), None) = (&object, owner) {
            let list = node.child_by_field_name("arguments").and_then(|list| self.expression(list));
            let arguments = list.ok_or("an object cannot be passed to a function that a call returned")?;
            let follow_ups = &mut self.calls[origin.call].1.follow_ups;
            follow_ups.push(FollowUp { callee: origin.result, arguments });
            return Ok(Some(Term::Result(Some(Origin { result: follow_ups.len(), ..*origin }))));
        }
        if let Term::Object(..) = object {
            let name = if owner.is_some() { name } else { "__call__" };
            return self.on_object(&object, name, &[Form::Call, Form::Static], given).map(Some);
        }
        if let Some((_, Term::Object(_, class))) = given.first().filter(|_| owner.is_none())
            && let Some(method) =
                operators::behind_function(name).find(|it| self.find(Some(class), it, &[Form::Call]).is_some())
        {
            let (_, object) = given.remove(0);
            return self.on_object(&object, method, &[Form::Call], Vec::new()).map(Some);
        }
        let is_plain = |term: &Term| matches!(term, Term::Plain(_));
        Ok((!is_plain(&object) || !given.iter().all(|(_, term)| is_plain(term))).then_some(Term::Result(None)))
    }

    fn operator(&mut self, symbol: &str, left: Term, right: Term) -> Read<Option<Term>> {
        for (method, is_reflected) in operators::behind_symbol(symbol) {
            let (object, other) = if is_reflected { (&right, &left) } else { (&left, &right) };
            if let Term::Object(_, class) = object
                && self.find(Some(class), &method, &[Form::Call]).is_some()
                && !matches!(other, Term::Result(_))
            {
                return self.on_object(object, &method, &[Form::Call], vec![(None, other.clone())]).map(Some);
            }
        }
        Ok((!matches!((left, right), (Term::Plain(_), Term::Plain(_)))).then_some(Term::Result(None)))
    }

    /// What an expression does to graded code. It is `None` for one that has nothing to do with it.
    fn graded(&mut self, node: Node<'_>) -> Read<Option<Term>> {
        let field = |name| node.child_by_field_name(name);
        let parts = children(node);
        match (node.kind(), &parts[..]) {
            ("identifier", _) => Ok(self.variables.get(self.text(node)).cloned()),
            ("parenthesized_expression", [inner]) => self.graded(*inner),
            ("call", [callee, _]) => self.call(node, *callee),
            ("attribute", [owner, name]) => match self.term(*owner)? {
                Term::Plain(_) => Ok(None),
                object => {
                    self.on_object(&object, self.text(*name), &[Form::Property, Form::Attribute], Vec::new()).map(Some)
                }
            },
            ("binary_operator" | "comparison_operator" | "subscript", [left, right]) => {
                let between = self.source[left.end_byte()..right.start_byte()].trim();
                let left = self.term(*left)?;
                let right = self.term(*right)?;
                self.operator(between, left, right)
            }
            ("unary_operator", [inner]) if field("operator").is_some_and(|it| self.text(it) == "-") => {
                match self.term(*inner)? {
                    Term::Plain(_) => Ok(None),
                    object => self.on_object(&object, "__neg__", &[Form::Call], Vec::new()).map(Some),
                }
            }
            ("lambda", _) => Ok(None),
            _ => {
                let before = self.calls.len();
                let terms = parts.iter().map(|part| self.term(*part)).collect::<Read<Vec<_>>>()?;
                if terms.iter().all(|term| matches!(term, Term::Plain(_))) {
                    return Ok(None);
                }
                let names_a_variable =
                    syntax::descendants(node).into_iter().any(|it| self.variables.contains_key(self.text(it)));
                // A list of new objects is made by its own text.
                if !names_a_variable && terms.iter().all(|term| !matches!(term, Term::Result(_))) {
                    self.calls.truncate(before);
                    return Ok(None);
                }
                Ok(Some(Term::Result(None)))
            }
        }
    }

    fn term(&mut self, node: Node<'_>) -> Read<Term> {
        Ok(self.graded(node)?.unwrap_or_else(|| Term::Plain(literal::read(node, self.source))))
    }

    fn bind_variable(&mut self, name: Node<'_>, value: Term, expression: Option<String>) {
        self.variables.insert(self.text(name), value);
        self.expressions.remove(self.text(name));
        self.expressions.extend(expression.map(|expression| (self.text(name), expression)));
    }

    fn assignment(&mut self, left: Node<'_>, right: Option<Node<'_>>) -> Read<()> {
        let value = self.part(right)?;
        let expression = right.and_then(|node| self.expression(node)).filter(|_| !matches!(value, Term::Object(..)));
        match (left.kind(), &children(left)[..]) {
            ("identifier", _) => self.bind_variable(left, value, expression),
            ("pattern_list" | "tuple_pattern", names) if expression.is_some() => {
                for (place, name) in names.iter().enumerate() {
                    self.bind_variable(
                        *name,
                        Term::Result(None),
                        expression.as_ref().map(|whole| format!("{whole}[{place}]")),
                    );
                }
            }
            ("attribute", [owner, name]) => {
                let object = self.term(*owner)?;
                self.on_object(&object, self.text(*name), &[Form::Setter], vec![(None, value)])?;
            }
            ("subscript", [owner, key]) => {
                let object = self.term(*owner)?;
                let key = self.term(*key)?;
                self.on_object(&object, "__setitem__", &[Form::Call], vec![(None, key), (None, value)])?;
            }
            _ => return Err("only one variable can be assigned at a time".to_owned()),
        }
        Ok(())
    }

    /// A statement, with the comment that says what is typed to the last of its calls that reads.
    fn statement_with_input(&mut self, node: Node<'_>) -> Read<()> {
        let before = self.calls.len();
        self.statement(node)?;
        let rest = self.source[node.end_byte()..].lines().next().unwrap_or_default();
        let Some(written) = rest.trim_start().strip_prefix(TYPED) else { return Ok(()) };
        let reads = |call: &Call| self.functions[call.function].reads_input();
        // The comment is an ordinary one where nothing reads.
        let Some((_, call)) = self.calls.iter_mut().skip(before).rfind(|(_, call)| reads(call)) else { return Ok(()) };
        let is_line = |it: &Value| matches!(it, Value::Text(_) | Value::Int(_) | Value::Real(_));
        let lines =
            literal::parse(&format!("[{written}]")).filter(|it| it.is_container() && it.items().iter().all(is_line));
        let value = lines.ok_or(format!("expected texts in quotes or numbers, as in {TYPED} \"yes\", 3"))?;
        let at = self.functions[call.function].parameters.len() - 1;
        call.arguments.insert(at, Argument { value, class: None, is_by_name: false });
        Ok(())
    }

    fn statement(&mut self, node: Node<'_>) -> Read<()> {
        let first = node.named_child(0).filter(|_| !node.has_error()).ok_or("this is not Python")?;
        within_limits(node)?;
        match (node.kind(), first.child_by_field_name("left")) {
            ("expression_statement", Some(left)) if first.kind() == "assignment" => {
                self.assignment(left, first.child_by_field_name("right"))
            }
            ("delete_statement", _) if first.kind() == "subscript" => {
                let object = self.part(first.named_child(0))?;
                let key = self.part(first.named_child(1))?;
                self.on_object(&object, "__delitem__", &[Form::Call], vec![(None, key)]).map(drop)
            }
            ("expression_statement" | "assert_statement", _) => match self.term(first)? {
                Term::Plain(_) => {
                    let name = self.text(first).split('(').next().unwrap_or_default();
                    if self.ungraded.iter().any(|other| other == name) {
                        return Ok(());
                    }
                    let hint = crate::spelling::suggestion(name, self.functions.iter().map(Function::own_name));
                    Err(format!("this calls nothing that is graded{hint}"))
                }
                _ => Ok(()),
            },
            _ => Err("expected a call, or an assignment to a variable".to_owned()),
        }
    }
}

fn within_limits(statement: Node<'_>) -> Read<()> {
    if statement.descendant_count() > 2 * MOST_VALUES {
        return Err(format!("this holds more than {MOST_VALUES} values; write an expression such as list(range(n))"));
    }
    let mut depth = 0;
    for node in syntax::descendants(statement) {
        depth += usize::from(matches!(node.kind(), "(" | "[" | "{"));
        if depth > DEEPEST_NESTING {
            return Err(format!("its brackets are nested more than {DEEPEST_NESTING} deep"));
        }
        depth -= usize::from(matches!(node.kind(), ")" | "]" | "}"));
    }
    Ok(())
}

/// A blank line starts a new script. With the names of all that the solution defines, a call of an `ungraded` function
/// is passed over. With `spares_methods`, that of an ungraded method ends its script and is no error.
pub fn read(functions: &[Function], ungraded: &[String], spares_methods: bool, source: &str) -> Scripts<Call> {
    let mut examples = Scripts::new();
    let Some(tree) = syntax::parse(source) else { return examples };
    let new_reader = || Reader {
        functions,
        ungraded,
        source,
        variables: BTreeMap::new(),
        expressions: BTreeMap::new(),
        calls: Vec::new(),
        line: 0,
        has_met_an_ungraded_method: false,
    };
    let mut reader = new_reader();
    let mut end = 0;
    let mut has_failed = false;
    for node in children(tree.root_node()) {
        let between: Vec<&str> = source[end..node.start_byte()].split('\n').collect();
        if between.len() > 2 && between[1..between.len() - 1].iter().any(|line| line.trim().is_empty()) {
            examples.scripts.push(std::mem::replace(&mut reader, new_reader()).calls);
            has_failed = false;
        }
        (end, reader.line) = (node.end_byte(), syntax::line_of(node));
        if node.kind().contains("import") && !node.has_error() {
            examples.imports.push(reader.text(node).to_owned());
        } else if !has_failed && let Err(cause) = reader.statement_with_input(node) {
            let is_spared = spares_methods && reader.has_met_an_ungraded_method;
            examples.errors.extend((!is_spared).then_some((reader.line, cause)));
            has_failed = true;
        }
    }
    examples.scripts.push(reader.calls);
    examples.scripts.retain(|script| !script.is_empty());
    examples
}

/// The code of a docstring's examples, as one script.
pub fn of_docstring(docstring: &str) -> String {
    let lines = docstring.lines().map(str::trim);
    lines
        .filter_map(|line| line.strip_prefix(">>> ").or(line.strip_prefix("... ")))
        .map(|it| format!("{it}\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn functions() -> Vec<Function> {
        let source =
            "def total(first, *rest, tax): pass\nclass Bag:\n def __len__(self): pass\n def __eq__(self, other): pass";
        let sources = [("a.py".to_owned(), source.to_owned())].into();
        super::super::survey::members(&super::super::outline::Outline::of(&sources), &sources)
    }

    fn calls(source: &str) -> (Vec<Vec<String>>, Vec<(usize, String)>) {
        let functions = functions();
        let spell = |call: &Call| {
            let arguments = call.arguments.values().map(|it| it.class.clone().unwrap_or(literal::spell(&it.value)));
            format!("{}({})", functions[call.function].own_name(), arguments.collect::<Vec<_>>().join(", "))
        };
        let examples = read(&functions, &[], false, source);
        (examples.calls().iter().map(|script| script.iter().map(spell).collect()).collect(), examples.errors)
    }

    #[test]
    fn calls_are_found_in_what_people_write_around_them() {
        let (scripts, errors) = calls(
            "a = [1,\n\n 2]\nprint(total(a, 3, 4, tax=1))\n \nb = Bag()\n# Same.\nassert len(b) == 0\nb == Bag()",
        );
        assert_eq!(scripts[0], ["total([1, 2], [3, 4], 1)"]);
        assert_eq!(scripts[1], ["__init__()", "__len__()", "__init__()", "__eq__(Bag)"]);
        assert_eq!(errors, []);
    }

    #[test]
    fn a_call_of_what_was_returned_belongs_to_the_call_that_returned_it() {
        let read = read(&functions(), &[], false, "n = 2\nf = total(1)\ng = f(n, k=3)\ntotal(4)(5)\ng()\nf(6)");
        let spell = |call: &Call| call.follow_ups.iter().map(|it| format!("{}{}", it.callee, it.arguments)).collect();
        assert_eq!(read.calls()[0].iter().map(spell).collect::<Vec<String>>(), ["0(2, k=3)1()0(6)", "0(5)"]);
    }

    #[test]
    fn a_mistake_has_its_line_and_its_cause() {
        let errors = calls("totl(1)\n\nBag(1)\n\nb = Bag(); total(len(b))\n\ntotal(1").1;
        assert_eq!(errors.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [1, 3, 5, 7]);
        assert!(errors[0].1.contains("did you mean `total`"), "{errors:?}");
    }

    #[test]
    fn what_a_function_returns_is_passed_on_as_the_call_that_makes_it() {
        let (scripts, errors) = calls("a, b = total(1)\nc = [a, 2]\ntotal(c)");
        assert_eq!(
            (&scripts[0][..], &errors[..]),
            (&["total(1)".to_owned(), "total([total(1)[0], 2])".to_owned()][..], &[][..])
        );
    }
}
