//! Finds what a Python solution offers its callers.

use crate::languages::python::assignment::{FollowUp, Form, Gives, TYPED_LINES};
use crate::languages::python::examples::Signature;
use crate::languages::python::operators;
use crate::languages::python::outline::{Class, Definition, Outline, Parameter};
use crate::model::Shape;

/// Something that may be graded, and all that is known of how to call it.
#[derive(Clone)]
pub struct Member {
    pub subject: String,
    pub file: String,
    pub form: Form,
    pub classes: Vec<String>,
    pub parameters: Vec<Input>,
    pub definition: Option<Definition>,
    pub result: Gives,
    pub creates: Option<String>,
    pub follow_ups: Vec<Vec<FollowUp>>,
    pub globals: Vec<String>,
    /// An attribute that is part of the task whether or not an example reads it.
    pub is_promised: bool,
}

#[derive(Clone, Default)]
pub struct Input {
    pub declared: Parameter,
    /// There is none unless something shows what data it takes.
    pub shape: Option<Shape>,
    pub object: Option<String>,
    /// What makes an array or a frame of it, if every example has the same.
    pub maker: Option<String>,
    pub is_by_name: bool,
}

impl Input {
    pub fn is_optional(&self) -> bool {
        self.declared.default.is_some() || self.declared.name.starts_with('*')
    }
}

impl Member {
    fn new(subject: String, file: &str, form: Form, parameters: &[Parameter]) -> Self {
        let input = |declared: &Parameter| Input { declared: declared.clone(), ..Input::default() };
        Self {
            subject,
            file: file.to_owned(),
            form,
            classes: Vec::new(),
            parameters: parameters.iter().map(input).collect(),
            definition: None,
            result: Gives::Value,
            creates: None,
            follow_ups: Vec::new(),
            globals: Vec::new(),
            is_promised: false,
        }
    }

    pub fn name(&self) -> &str {
        self.subject.rsplit('.').next().unwrap_or_default()
    }

    pub fn reads_input(&self) -> bool {
        self.parameters.last().is_some_and(|it| it.declared.name == TYPED_LINES)
    }

    /// As `[[function]]` names it.
    pub fn declaration(&self) -> String {
        let names = self.parameters.iter().map(|it| it.declared.name.as_str());
        let names: Vec<&str> = names.filter(|name| *name != TYPED_LINES).collect();
        match self.form {
            Form::Call | Form::Static => format!("{}({})", self.subject, names.join(", ")),
            Form::Property | Form::Attribute => self.subject.clone(),
            Form::Setter => format!("{} = {}", self.subject, names.join(", ")),
        }
    }

    pub fn signature(&self) -> Signature {
        Signature {
            name: self.name().to_owned(),
            form: self.form,
            classes: self.classes.clone(),
            parameters: self.parameters.iter().map(|it| it.declared.name.clone()).collect(),
            creates: self.creates.clone(),
        }
    }
}

fn is_dataclass(class: &Class) -> bool {
    class.decorators.iter().any(|it| it.ends_with("dataclass"))
        || class.bases.iter().any(|it| it.ends_with("NamedTuple"))
}

/// Exceptions and enumerations are compared by their names, and have no calls of their own.
fn is_graded(class: &Class, outline: &Outline) -> bool {
    let mut bases = outline.lineage(&class.name).into_iter().flat_map(|it| &it.bases);
    !class.name.starts_with('_')
        && !bases.any(|base| {
            ["Error", "Exception", "Enum", "Flag", "TestCase", "Protocol"].iter().any(|it| base.ends_with(it))
        })
}

fn member_of(definition: &Definition, outline: &Outline, source: &str) -> Option<Member> {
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
    let parameters = definition.parameters.get(usize::from(has_receiver)..)?;
    let is_special = operators::spelt(&definition.name, "", &vec![String::new(); parameters.len()]).is_some();
    let is_public = !definition.name.starts_with('_') || is_special || definition.name == "__init__";
    let is_own_test = definition.class.is_none() && (definition.name == "main" || definition.name.starts_with("test_"));
    if !is_public || is_own_test || has("abstractmethod") || definition.heading.starts_with("async") {
        return None;
    }
    let mut member = Member::new(definition.subject(), &definition.file, form, parameters);
    if definition.name == "__iter__"
        || definition.code.kinds.contains_key("yield") && definition.returns_a_value && !definition.has_inner_function
    {
        member.result = Gives::Items;
    } else if !definition.returns_a_value && definition.name != "__init__" {
        member.result = Gives::Nothing;
    }
    let returned = source[definition.code.span.clone()].lines().filter_map(|line| line.trim().strip_prefix("return "));
    let class_of = |value: &str| match value.split('(').next()? {
        "cls" | "self.__class__" | "type" if value.contains('(') => definition.class.clone(),
        name => outline
            .class(name)
            .filter(|class| value.contains('(') && is_graded(class, outline))
            .map(|it| it.name.clone()),
    };
    let reads = |it: &Definition| it.code.names.contains_key("input") && it.code.called.contains("input");
    if matches!(form, Form::Call | Form::Static)
        && !is_special
        && (reads(definition) || outline.reach(definition, |_| true).into_iter().any(reads))
    {
        let declared = Parameter { name: TYPED_LINES.to_owned(), ..Parameter::default() };
        member.parameters.push(Input { declared, ..Input::default() });
    }
    member.creates = returned.filter_map(class_of).next();
    member.definition = Some(definition.clone());
    Some(member)
}

/// The members that the objects of a class have, inherited ones too.
fn members_of(class: &Class, outline: &Outline, source_of: &dyn Fn(&str) -> String) -> Vec<Member> {
    let lineage = outline.lineage(&class.name);
    let mut members: Vec<Member> = Vec::new();
    let mut hidden: Vec<&Definition> = Vec::new();
    for owner in &lineage {
        for definition in outline.definitions.iter().filter(|it| it.class.as_ref() == Some(&owner.name)) {
            if !hidden.iter().any(|it| it.name == definition.name && it.class != definition.class) {
                if definition.has_decorator("abstractmethod") {
                    return Vec::new();
                }
                members.extend(member_of(definition, outline, &source_of(&definition.file)));
            }
            hidden.push(definition);
        }
    }
    let records = lineage.iter().rev().filter(|it| is_dataclass(it));
    let fields: Vec<Parameter> = records.flat_map(|it| &it.variables).filter(|it| it.hint.is_some()).cloned().collect();
    if members.iter().all(|member| member.name() != "__init__") {
        members.insert(0, Member::new(format!("{}.__init__", class.name), &class.file, Form::Call, &fields));
    }
    let set = hidden.iter().flat_map(|it| &it.fields);
    for name in fields.iter().map(|field| &field.name).chain(set).filter(|name| !name.starts_with('_')) {
        if hidden.iter().all(|it| it.name != *name) && members.iter().all(|member| member.name() != name) {
            let is_promised = fields.iter().any(|field| field.name == *name);
            members.push(Member {
                is_promised,
                ..Member::new(format!("{}.{name}", class.name), &class.file, Form::Attribute, &[])
            });
        }
    }
    members
}

pub fn members(outline: &Outline, source_of: &dyn Fn(&str) -> String) -> Vec<Member> {
    let functions = outline.definitions.iter().filter(|it| it.class.is_none());
    let mut members: Vec<Member> = functions.filter_map(|it| member_of(it, outline, &source_of(&it.file))).collect();
    for class in outline.classes.iter().filter(|class| is_graded(class, outline)) {
        for member in members_of(class, outline, source_of) {
            let place = members.iter().position(|known| (&known.subject, known.form) == (&member.subject, member.form));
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
        let found = members(&outline(source), &|_| source.to_owned());
        let names: Vec<_> = found.iter().map(|it| it.subject.as_str()).collect();
        assert_eq!(names, ["Dot.__init__", "Dot.area", "Shape.__str__", "Dot.x"]);
        assert!(found.iter().all(|member| member.classes == ["Dot"]) && found[0].parameters.len() == 1);
    }
}
