//! Turns the expressions of a script into steps.

use tree_sitter::Node;

use super::super::description::{Form, Member, simple_name};
use super::super::operations::Operations;
use super::super::syntax::{Kind, Outline, Type};
use super::values::{Values, arguments, bare};
use crate::calls::{Binder, mentions};
use crate::model::{Domain, OperationId, Slot, Value};
use crate::source::tree::children;
use crate::spelling;

pub type Read<T> = Result<T, String>;

/// What an expression stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    /// It has nothing to do with graded code.
    Plain,
    Object(Slot),
    Result,
}

/// Which arguments may be taken as code. Overloads are tried with each of these in turn.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Leniency {
    /// A lambda, or an expression that names its type.
    Evident,
    /// Any for a type that has no literals.
    Needed,
    Any,
}

pub struct Reader<'a, 's> {
    pub operations: &'a Operations,
    pub binder: &'s mut Binder<'a>,
    pub values: Values<'s>,
    /// The type that the statement declares, which says what `<>` stands for.
    pub declared: Option<Type>,
    /// The lines that are typed to it.
    pub typed: Value,
    /// Where nothing else decides, the type arguments are the last that are tried, and not the first.
    pub prefers_texts: bool,
}

impl Reader<'_, '_> {
    pub fn r#type(&self, node: Node<'_>) -> Type {
        let paths: Vec<String> = self.operations.description.classes.iter().map(|it| it.path.clone()).collect();
        Outline::type_in(&paths, node, self.values.source)
    }

    fn object(&mut self, node: Node<'_>) -> Option<Value> {
        match self.term(node).ok()? {
            Term::Object(slot) => Some(Value::Object(slot)),
            _ => (bare(node).kind() == "null_literal").then_some(Value::Null),
        }
    }

    fn items(&mut self, nodes: &[Node<'_>], domain: &Domain, r#type: &Type) -> Option<Value> {
        let item = |node: &Node<'_>| match domain {
            Domain::ObjectList { .. } => self.object(*node),
            _ => self.values.item(*node, &r#type.argument(0)),
        };
        nodes.iter().map(item).collect::<Option<_>>().map(Value::List)
    }

    fn argument(&mut self, node: Node<'_>, domain: &Domain, r#type: &Type, leniency: Leniency) -> Option<Value> {
        let written = match domain {
            Domain::Objects { .. } => self.object(node),
            Domain::ObjectList { .. } => self.values.items(node).and_then(|(_, it)| self.items(&it, domain, r#type)),
            _ => self.values.read(node, r#type),
        };
        let text = self.values.text(node);
        let is_evident = text.contains("->") || text.contains("::") || mentions(text, r#type.simple_name());
        let needed = match self.values.needs_code(r#type) && matches!(domain, Domain::Shaped(_)) {
            true if is_evident => Leniency::Evident,
            true => Leniency::Needed,
            false => Leniency::Any,
        };
        let is_code = || leniency >= needed && !self.values.is_literal(node) && !self.binder.is_object(text);
        written.or_else(|| is_code().then(|| self.values.expression(node, r#type)))
    }

    fn arguments(&mut self, operation: OperationId, nodes: &[Node<'_>], leniency: Leniency) -> Option<Vec<Value>> {
        let (usage, member) = (&self.operations.usages[operation], self.operations.member(operation));
        let count = member.inputs.len() - usize::from(member.is_typed_to);
        if nodes.len() != count && !(member.has_rest && nodes.len() + 1 >= count) {
            return None;
        }
        let mut values = Vec::new();
        for place in 0..count {
            let (domain, r#type) = (&usage.domains[place], &usage.way.inputs[place]);
            let is_array = |node: Node<'_>| self.values.items(node).is_some_and(|(kind, _)| kind == Kind::Array);
            if member.has_rest && place + 1 == count && !(nodes.len() == count && is_array(nodes[place])) {
                values.push(self.items(&nodes[place..], domain, r#type)?);
            } else {
                values.push(self.argument(nodes[place], domain, r#type, leniency)?);
            }
        }
        values.extend(member.is_typed_to.then(|| self.typed.clone()));
        Some(values)
    }

    /// Adds a call of the first of some overloads that takes the arguments.
    fn call(&mut self, mut overloads: Vec<OperationId>, on: Option<Slot>, nodes: &[Node<'_>]) -> Read<Term> {
        let operations = self.operations;
        if self.prefers_texts {
            overloads.reverse();
        }
        overloads.sort_by_key(|id| operations.usages[*id].way.inputs.iter().filter(|it| !it.is_primitive()).count());
        for leniency in [Leniency::Evident, Leniency::Needed, Leniency::Any] {
            for &id in &overloads {
                let before = self.binder.clone();
                if self.arguments(id, nodes, leniency).is_some_and(|values| self.binder.add(id, on, values, None)) {
                    let made = self.binder.script.last().and_then(|step| step.result);
                    let object = made.or(on.filter(|_| operations.member(id).returns_this));
                    return Ok(object.map_or(Term::Result, Term::Object));
                }
                *self.binder = before;
            }
        }
        let mut all: Vec<String> = overloads.iter().map(|id| operations.member(*id).declaration()).collect();
        all.dedup();
        Err(format!("these arguments do not fit `{}`", all.join("` or `")))
    }

    fn named(&self, name: &str, wanted: impl Fn(&Member, &Type) -> bool) -> Vec<OperationId> {
        let fits = |id: &OperationId| {
            let member = self.operations.member(*id);
            member.name == name && wanted(member, &self.operations.usages[*id].way.class)
        };
        self.operations.usages.indices().filter(fits).collect()
    }

    fn on_object(&mut self, slot: Slot, name: &str, form: Form, nodes: &[Node<'_>]) -> Read<Term> {
        let class = &self.operations.objects[self.binder.type_of(slot).ok_or("there is no such object")?];
        let overloads = self.named(name, |member, on| member.form == form && on == class);
        let statics = self.named(name, |member, on| member.form == Form::Static && on.name == class.name);
        match overloads.first() {
            Some(&only) if nodes.is_empty() && self.operations.member(only).is_hash() => {
                self.binder.add(only, Some(slot), vec![Value::Object(slot)], None);
                Ok(Term::Result)
            }
            Some(_) => self.call(overloads, Some(slot), nodes),
            None if statics.is_empty() => Err(format!("{}.{name} is not graded{}", class.name, self.suggestion(name))),
            None => self.call(statics, None, nodes),
        }
    }

    pub fn suggestion(&self, name: &str) -> String {
        spelling::suggestion(name, self.operations.members.iter().map(|it| it.name.as_str()).filter(|it| *it != name))
    }

    fn construction(&mut self, node: Node<'_>) -> Read<Term> {
        let written = self.r#type(node.child_by_field_name("type").ok_or("this is not Java")?);
        let declared = self.declared.clone().filter(|_| written.arguments.is_empty());
        let is_it = |member: &Member, class: &Type| member.form == Form::Constructor && class.name == written.name;
        let all = self.named(written.simple_name(), is_it);
        let wanted = declared.map_or(written.arguments.clone(), |it| it.arguments);
        let fits = |id: &&OperationId| self.operations.usages[**id].way.class.arguments == wanted;
        let fitting: Vec<OperationId> = all.iter().filter(fits).copied().collect();
        match all.is_empty() || children(node).iter().any(|it| it.kind() == "class_body") {
            true => self.parts(&arguments(node)),
            false => self.call(if fitting.is_empty() { all } else { fitting }, None, &arguments(node)),
        }
    }

    fn invocation(&mut self, node: Node<'_>) -> Read<Term> {
        let name = node.child_by_field_name("name").map_or("", |it| self.values.text(it));
        let (object, arguments) = (node.child_by_field_name("object"), &arguments(node)[..]);
        let owner = object.map_or("", |it| self.values.text(it));
        let is_on = |class: &Type| owner.is_empty() || simple_name(owner) == class.simple_name();
        let statics = self.named(name, |member, class| member.form == Form::Static && is_on(class));
        if !statics.is_empty() {
            return self.call(statics, None, arguments);
        }
        let Some(object) = object else { return self.parts(arguments) };
        let is_its_constant = |class: &Type| self.values.read(object, class).is_some();
        let of_constants = self.named(name, |member, class| member.form == Form::OnConstant && is_its_constant(class));
        if !of_constants.is_empty() {
            return self.call(of_constants, None, &[&[object], arguments].concat());
        }
        match self.term(object)? {
            Term::Object(slot) => self.on_object(slot, name, Form::Method, arguments),
            Term::Plain => self.parts(arguments),
            Term::Result => self.parts(arguments).map(|_| Term::Result),
        }
    }

    /// `a.equals(b) && a.hashCode() == b.hashCode()` is one call, of `hashCode`.
    fn agreement_of_hashes(&mut self, node: Node<'_>) -> Option<Read<Term>> {
        let (one, rest) = self.values.text(node).split_once(".equals(")?;
        let (other, _) = rest.split_once(')')?;
        let is_it = rest == format!("{other}) && {one}.hashCode() == {other}.hashCode()");
        let slot = self.binder.object(one).ok().filter(|_| is_it)?;
        Some(self.on_object(slot, "hashCode", Form::Method, &arguments(node.child_by_field_name("left")?)))
    }

    fn parts(&mut self, nodes: &[Node<'_>]) -> Read<Term> {
        let terms = nodes.iter().map(|node| self.term(*node)).collect::<Read<Vec<_>>>()?;
        Ok(if terms.iter().all(|term| *term == Term::Plain) { Term::Plain } else { Term::Result })
    }

    pub fn term(&mut self, node: Node<'_>) -> Read<Term> {
        let node = bare(node);
        match (node.kind(), &children(node)[..]) {
            ("identifier", _) => Ok(self.binder.object(self.values.text(node)).map_or(Term::Plain, Term::Object)),
            ("object_creation_expression", _) => self.construction(node),
            ("method_invocation", _) => self.invocation(node),
            ("field_access", [object, name]) => match self.term(*object)? {
                Term::Object(slot) => self.on_object(slot, self.values.text(*name), Form::Field, &[]),
                other => Ok(other),
            },
            ("assignment_expression", _) => Err("only a variable can be given a value, and only by `=`".to_owned()),
            ("lambda_expression", _) => Ok(Term::Plain),
            (_, parts) => self.agreement_of_hashes(node).unwrap_or_else(|| self.parts(parts)),
        }
    }
}
