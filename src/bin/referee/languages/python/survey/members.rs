//! Finds what a Python solution offers its callers.

use crate::languages::python::assignment::{Form, Function, Gives, TYPED_LINES};
use crate::languages::python::operators;
use crate::languages::python::outline::{Class, Definition, Outline, Parameter};
use crate::source::Sources;

/// Exceptions and enumerations are compared by their names, and have no calls of their own.
fn is_graded(class: &Class, outline: &Outline) -> bool {
    let mut bases = outline.lineage(&class.name).into_iter().flat_map(|it| &it.bases);
    !class.name.starts_with('_')
        && !bases.any(|base| {
            ["Error", "Exception", "Enum", "Flag", "TestCase", "Protocol"].iter().any(|it| base.ends_with(it))
        })
}

fn member_of(definition: &Definition, outline: &Outline, sources: &Sources) -> Option<Function> {
    let has = |name| definition.has_decorator(name);
    let form = if has("staticmethod") || has("classmethod") {
        Form::Static
    } else if has("property") || has("cached_property") {
        Form::Property
    } else if has("setter") {
        Form::Setter
    } else {
        Form::Call
    };
    let has_receiver = definition.class.is_some() && !has("staticmethod");
    let mut parameters = definition.parameters.get(usize::from(has_receiver)..)?.to_vec();
    let is_special = operators::spelt(&definition.name, "", &vec![String::new(); parameters.len()]).is_some();
    let is_public = !definition.name.starts_with('_') || is_special || definition.name == "__init__";
    let is_own_test = definition.class.is_none() && (definition.name == "main" || definition.name.starts_with("test_"));
    if !is_public || is_own_test || has("abstractmethod") || definition.heading.starts_with("async") {
        return None;
    }
    let reads = |it: &Definition| it.code.names.contains_key("input") && it.code.called.contains("input");
    if matches!(form, Form::Call | Form::Static)
        && !is_special
        && (reads(definition) || outline.reach(definition, |_| true).into_iter().any(reads))
    {
        parameters.push(Parameter { name: TYPED_LINES.to_owned(), ..Parameter::default() });
    }
    let mut member = Function::new(&definition.subject(), &definition.file, form, &parameters);
    if definition.name == "__iter__"
        || definition.code.kinds.contains_key("yield") && definition.returns_a_value && !definition.has_inner_function
    {
        member.result = Gives::Items;
    } else if !definition.returns_a_value && definition.name != "__init__" {
        member.result = Gives::Nothing;
    }
    let returned = definition.text(sources).lines().filter_map(|line| line.trim().strip_prefix("return "));
    let class_of = |value: &str| match value.split('(').next()? {
        "cls" | "self.__class__" | "type" if value.contains('(') => definition.class.clone(),
        name => outline
            .class(name)
            .filter(|class| value.contains('(') && is_graded(class, outline))
            .map(|it| it.name.clone()),
    };
    member.creates = returned.filter_map(class_of).next();
    Some(member)
}

/// The members that the objects of a class have, inherited ones too.
fn members_of(class: &Class, outline: &Outline, sources: &Sources) -> Vec<Function> {
    let mut members: Vec<Function> = Vec::new();
    let mut hidden: Vec<&Definition> = Vec::new();
    for owner in outline.lineage(&class.name) {
        for definition in outline.definitions.iter().filter(|it| it.class.as_ref() == Some(&owner.name)) {
            if !hidden.iter().any(|it| it.name == definition.name && it.class != definition.class) {
                if definition.has_decorator("abstractmethod") {
                    return Vec::new();
                }
                members.extend(member_of(definition, outline, sources));
            }
            hidden.push(definition);
        }
    }
    let fields = outline.record_fields(&class.name);
    let new =
        |name: &str, form, parameters| Function::new(&format!("{}.{name}", class.name), &class.file, form, parameters);
    if !members.iter().any(Function::is_constructor) {
        members.insert(0, new("__init__", Form::Call, &fields));
    }
    let set = hidden.iter().flat_map(|it| &it.fields);
    for name in fields.iter().map(|field| &field.name).chain(set).filter(|name| !name.starts_with('_')) {
        if hidden.iter().all(|it| it.name != *name) && members.iter().all(|member| member.own_name() != name) {
            members.push(new(name, Form::Attribute, &[]));
        }
    }
    members
}

pub fn members(outline: &Outline, sources: &Sources) -> Vec<Function> {
    let functions = outline.definitions.iter().filter(|it| it.class.is_none());
    let mut members: Vec<Function> = functions.filter_map(|it| member_of(it, outline, sources)).collect();
    for class in outline.classes.iter().filter(|class| is_graded(class, outline)) {
        for member in members_of(class, outline, sources) {
            let place = members.iter().position(|known| (&known.name, known.form) == (&member.name, member.form));
            let place = place.unwrap_or_else(|| {
                members.push(member);
                members.len() - 1
            });
            members[place].classes.push(class.name.clone());
        }
    }
    members
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::python::outline::tests::outline;

    #[test]
    fn an_inherited_method_is_one_member_of_each_class_that_can_be_made() {
        let source = "class Shape(ABC):\n    @abstractmethod\n    def area(self): pass\n    def __str__(self): return ''\n\
            @dataclass\nclass Dot(Shape):\n    x: int\n    def area(self): return 0\n    def _help(self): pass\nclass Bad(ValueError): pass\n";
        let found = members(&outline(source), &[("a.py".to_owned(), source.to_owned())].into());
        let names: Vec<_> = found.iter().map(Function::subject).collect();
        assert_eq!(names, ["Dot.__init__", "Dot.area", "Shape.__str__", "Dot.x"]);
        assert!(found.iter().all(|member| member.classes == ["Dot"]) && found[0].parameters.len() == 1);
    }
}
