//! What a solution offers: its classes and modules, how each member is tried, and what it is worth.

use super::{Survey, has_word};
use crate::languages::cpp::assignment::{Access, Handle, Passing, Template, Types};
use crate::languages::cpp::author::trial::RefusedCall;
use crate::languages::cpp::syntax::outline::{Body, Class, Function, Parameter};
use crate::languages::cpp::syntax::{parameters, templates};
use crate::model::Type;
use crate::source::{edit, kinds, paths};

/// A template is tried with these, which its type parameters take in turn.
const FIRST_TYPES: [[&str; 2]; 2] = [["int", "std::string"], ["std::string", "int"]];
/// A function that compiles with none of them is tried with these.
const SPARE_TYPES: [[&str; 2]; 2] = [["int", "int"], ["std::vector<int>", "std::vector<int>"]];
/// The argument of a template parameter that is a number, mostly a capacity.
const NUMBER: &str = "4";
const HEAVIEST: usize = 6;

pub struct Plan<'s> {
    /// The classes come first.
    pub owners: Vec<Owner<'s>>,
}

/// A class, or the free functions of one header and namespace.
#[derive(Default)]
pub struct Owner<'s> {
    pub class: Option<&'s Class>,
    pub namespace: &'s str,
    pub header: &'s str,
    pub source: Option<&'s str>,
    pub template: Option<Template>,
    /// The same with the solution's own types, for a class that has a member which compiles with no usual type.
    spare_template: Option<Template>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub function: Function,
    pub declaration: String,
    /// The compiler supplies it for the solution.
    pub is_supplied: bool,
    /// It is a free function's own.
    pub template: Option<Template>,
    has_spare_types: bool,
    /// Why it cannot be driven, if it cannot.
    pub obstacle: Option<String>,
    pub weight: u32,
}

/// As `[[function]]` names it.
pub fn declaration(function: &Function) -> String {
    let parameter = |it: &Parameter| parameters::declaration(&it.r#type, it.name.as_deref().unwrap_or_default());
    let parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
    let constness = if function.is_const { " const" } else { "" };
    format!("{} {}({}){constness}", function.returns, function.qualified_name(), parameters.join(", "))
        .trim_start()
        .to_owned()
}

/// Whether it is a class's only constructor, and neither takes nor does anything.
fn does_what_the_compiler_would(survey: &Survey<'_>, function: &Function) -> bool {
    let constructors = survey.outline.constructors(&function.name, None);
    function.class.as_ref() == Some(&function.name)
        && constructors.iter().all(|constructor| constructor.parameters.is_empty())
        && survey.definition(function).is_some_and(|definition| survey.words_of(definition) == ["{", "}"])
}

fn template(list: &str, choices: &[[&str; 2]]) -> Template {
    let parameters = templates::parameters(list);
    let mut instances = Vec::new();
    for types in choices {
        let mut arguments: Vec<String> = Vec::new();
        for (place, parameter) in parameters.iter().enumerate() {
            let earlier = |word: &str| arguments.get(parameters.iter().position(|it| it.name == word)?).cloned();
            arguments.push(match &parameter.default {
                Some(default) if place > 0 || !parameter.is_type => edit::rename(default, earlier),
                _ if parameter.is_type => types[place % 2].to_owned(),
                _ => NUMBER.to_owned(),
            });
        }
        if !instances.contains(&arguments) {
            instances.push(arguments);
        }
    }
    Template { parameters: list.to_owned(), instances }
}

/// A class template with the first of the solution's own types that the solution gives it, if its members can take that.
fn spare_template(survey: &Survey<'_>, class: &Class, members: &[Member]) -> Option<Template> {
    let list = class.template.as_ref()?;
    // Another template that takes its objects would have to change with it.
    let names_it = |it: &&Function| has_word(&declaration(it), &class.name);
    let is_template = |it: &Function| {
        it.template.is_some()
            || it.class.iter().filter_map(|name| survey.outline.class(name)).any(|it| it.template.is_some())
    };
    let others = survey.outline.functions.iter().filter(|it| it.class.as_ref() != Some(&class.name));
    if others.filter(names_it).any(is_template) {
        return None;
    }
    let is_own = |written: &String| {
        matches!(survey.types.of(written), Ok(Type::Object(_) | Type::Record(_) | Type::Enum(_)))
            && !written.contains('<')
    };
    let used = survey.project.sources.values().flat_map(|source| templates::uses(source, &class.name));
    let mut spares = used.filter(|arguments| arguments.iter().any(is_own)).map(|arguments| {
        let [first, second] = [0, arguments.len().min(2) - 1].map(|place| survey.with_std(&arguments[place]));
        template(list, &[[&first, &second]])
    });
    let driven = || members.iter().filter(|it| it.obstacle.is_none() && !it.is_supplied);
    spares.find(|spare| driven().all(|it| obstacle(survey, &it.function, Some(spare)).is_none()))
}

fn obstacle(survey: &Survey<'_>, function: &Function, template: Option<&Template>) -> Option<String> {
    if survey.takes_pointer_into_struct(function) {
        return Some("it takes a pointer into a struct, whose fields no test knows".to_owned());
    }
    let check = |types: &Types| {
        let has_items = survey.handles_items(function);
        for (place, parameter) in function.parameters.iter().enumerate() {
            match survey.passing(function, place, types)? {
                Passing::Callback(all) if !has_items && all[0].lambda().contains("void*") => {
                    return Err("it takes a function of a `void*` to memory of unknown size".to_owned());
                }
                _ if !has_items
                    && types.has_void_pointer(&parameter.r#type)
                    && survey.length_parameter(function, place).is_none() =>
                {
                    return Err("a `void*` needs one parameter that is named as its size".to_owned());
                }
                Passing::Objects(_, Handle::Pointer) if survey.takes_over(function) => {
                    return Err("it may take over the objects in a list".to_owned());
                }
                Passing::Objects(class, _) if survey.opaque.iter().any(|it| it.name == types.classes[class]) => {
                    return Err("it takes a list of opaque structs".to_owned());
                }
                _ => {}
            }
        }
        let reading = survey.reading(function);
        if types.has_void_pointer(&function.returns) && reading.is_none() && !has_items {
            return Err("it returns a `void*` to memory of unknown size".to_owned());
        }
        survey.returned_type(function).map_or(Ok(()), |written| types.returns(&written, reading).map(drop))
    };
    survey.types.by_instance(template).iter().try_for_each(check).err()
}

/// A member with more decisions and more code is worth more. What students are given is worth nothing.
fn weight(survey: &Survey<'_>, function: &Function) -> u32 {
    let Some(defined) = survey.definition(function) else { return 0 };
    if survey.project.provided.contains(&defined.place.file) {
        return 0;
    }
    let words = survey.words_of(defined);
    let decisions = words.iter().filter(|word| matches!(**word, "if" | "for" | "while" | "case" | "?")).count();
    (1 + decisions + words.len() / 30).min(HEAVIEST) as u32
}

impl Member {
    fn is_constructor(&self) -> bool {
        self.function.class.as_ref() == Some(&self.function.name)
    }

    /// Whether scripts make or end objects with it, though the assignment does not list it.
    pub fn is_always_there(&self) -> bool {
        self.function.name.starts_with('~') || self.is_supplied && self.function.parameters.is_empty()
    }

    /// Whether the compiler's own will do for a student, if it does the right thing.
    pub fn may_be_supplied(&self) -> bool {
        let Function { class, name, parameters, is_virtual, .. } = &self.function;
        let is_copy = |it: &Parameter| {
            class.as_ref().is_some_and(|class| has_word(&it.r#type, class))
                && !it.r#type.contains("&&")
                && !it.r#type.contains('*')
        };
        let is_special = match &parameters[..] {
            [] => self.is_constructor() || name.starts_with('~'),
            [only] => is_copy(only) && (self.is_constructor() || name == "operator="),
            _ => false,
        };
        self.is_supplied || is_special && !is_virtual
    }

    fn declared(survey: &Survey<'_>, function: &Function, of_class: Option<&Template>) -> Self {
        let own = function.template.as_ref().filter(|_| function.class.is_none());
        let template = own.map(|list| template(list, &FIRST_TYPES));
        Self {
            function: function.clone(),
            declaration: declaration(function),
            is_supplied: function.body == Body::Defaulted && !function.is_virtual
                || does_what_the_compiler_would(survey, function),
            obstacle: obstacle(survey, function, template.as_ref().or(of_class)),
            has_spare_types: template.is_some(),
            template,
            weight: weight(survey, function),
        }
    }

    /// `other` is the type of its one parameter.
    fn implicit(class: &Class, name: &str, other: Option<&str>, returns: &str, weight: u32) -> Self {
        let parameter = |r#type: &str| Parameter { r#type: r#type.into(), name: Some("other".into()), default: None };
        let function = Function {
            class: Some(class.name.clone()),
            namespace: class.namespace().to_owned(),
            name: name.to_owned(),
            template: None,
            access: Some(Access::Public),
            parameters: other.map(parameter).into_iter().collect(),
            returns: returns.to_owned(),
            is_const: false,
            is_static: false,
            is_virtual: false,
            is_outside: false,
            parameter_list: 0..0,
            head_end: 0,
            body: Body::Defaulted,
            place: class.place.clone(),
        };
        let declaration = declaration(&function);
        Self {
            function,
            declaration,
            is_supplied: true,
            template: None,
            has_spare_types: false,
            obstacle: None,
            weight,
        }
    }
}

/// What the compiler supplies for the solution, and a student may have to write.
fn implicit_members(survey: &Survey<'_>, class: &Class, is_given: bool) -> Vec<Member> {
    let name = class.name.as_str();
    let mut members = Vec::new();
    let has_fields = survey.outline.fields_of(&class.name).next().is_some();
    let is_static_alone = !has_fields && survey.outline.declared_in(class).all(|function| function.is_static);
    if survey.is_abstract(class) || is_static_alone && class.bases.is_empty() {
        return members;
    }
    if survey.outline.declared_in(class).all(|function| function.name != name) {
        members.push(Member::implicit(class, name, None, "", u32::from(has_fields && !is_given)));
    }
    // Where the solution has a container, a student may have memory to copy and to free.
    let holds_many =
        survey.outline.fields_of(&class.name).any(|field| survey.project.text(&field.place).contains(['<', '[']));
    let takes_its_like = |function: &Function| matches!(&function.parameters[..], [only] if only.r#type.contains(name));
    let is_special =
        |it: &Function| it.name.starts_with('~') || it.name == "operator=" || it.name == name && takes_its_like(it);
    let manages_memory = holds_many && !is_given && !survey.outline.declared_in(class).any(is_special);
    // A copy of a pointer shares what it points to, which no student should be made to imitate.
    let has_pointers =
        survey.outline.fields_of(&class.name).any(|it| it.r#type.contains(['*', '&']) || it.r#type.contains("_ptr"));
    if manages_memory && !has_pointers {
        let other = format!("const {name}&");
        members.push(Member::implicit(class, name, Some(&other), "", 1));
        members.push(Member::implicit(class, "operator=", Some(&other), &format!("{name}&"), 1));
    }
    let is_destructor = |function: &&Function| function.name.starts_with('~');
    let mut inherited =
        survey.lineage(class).skip(1).flat_map(|base| survey.outline.declared_in(base)).filter(is_destructor);
    if survey.outline.declared_in(class).find(is_destructor).is_none() && !inherited.any(|it| it.is_virtual) {
        members.push(Member::implicit(class, &format!("~{name}"), None, "", u32::from(manages_memory)));
    }
    members
}

/// The file that defines the members, or else the one that is named after their header.
fn source_of<'s>(survey: &'s Survey<'_>, header: &'s str, members: &[Member]) -> Option<&'s str> {
    if !kinds::is_header(header) {
        return Some(header);
    }
    let defined = members.iter().filter_map(|member| survey.definition(&member.function)).map(|it| &it.place.file);
    let stem = |file: &'s str| paths::without_extension(paths::file_name(file));
    let namesakes = survey.project.sources.keys().filter(|file| stem(file) == stem(header));
    defined.chain(namesakes).map(String::as_str).find(|file| kinds::is_unit(file))
}

impl<'s> Owner<'s> {
    /// Changes to its spare template if a member was refused in every instance, and says whether it did.
    fn takes_spare_template(&mut self, refused_calls: &[RefusedCall]) -> bool {
        let count = self.template.as_ref().map_or(0, |template| template.instances.len());
        let fits_none = |member: &Member| {
            let own = refused_calls.iter().filter(|it| it.declaration == member.declaration);
            (0..count).all(|instance| own.clone().any(|it| it.instance == instance))
        };
        let changes = self.spare_template.is_some() && self.members.iter().any(fits_none);
        if changes {
            self.template = self.spare_template.take();
        }
        changes
    }

    fn of_class(survey: &'s Survey<'_>, class: &'s Class) -> Self {
        let template = class.template.as_ref().map(|list| template(list, &FIRST_TYPES));
        let mut members = Vec::new();
        for function in survey.members(class) {
            let mut member = Member::declared(survey, function, template.as_ref());
            if function.name == class.name && survey.is_abstract(class) {
                member.obstacle = Some("its class is abstract, so it is tried through the derived classes".to_owned());
                member.weight = 0;
            }
            members.push(member);
        }
        let header = class.place.file.as_str();
        let source = source_of(survey, header, &members);
        let is_given = [Some(header), source].into_iter().flatten().all(|file| survey.project.provided.contains(file));
        let (mut before, after): (Vec<_>, Vec<_>) = implicit_members(survey, class, is_given)
            .into_iter()
            .partition(|member| member.function.name == class.name && member.function.parameters.is_empty());
        before.extend(members.into_iter().chain(after));
        Self {
            class: Some(class),
            namespace: class.namespace(),
            header,
            source,
            spare_template: spare_template(survey, class, &before),
            template,
            members: before,
        }
    }
}

impl<'s> Plan<'s> {
    pub fn of(survey: &'s Survey<'_>) -> Self {
        let mut owners: Vec<_> = survey.classes.iter().map(|class| Owner::of_class(survey, class)).collect();
        for function in survey.functions() {
            let header = function.place.file.as_str();
            let namespace = function.namespace.as_str();
            let is_home = |it: &Owner<'_>| it.class.is_none() && (it.header, it.namespace) == (header, namespace);
            let place = owners.iter().position(is_home).unwrap_or_else(|| {
                owners.push(Owner { namespace, header, ..Owner::default() });
                owners.len() - 1
            });
            owners[place].members.push(Member::declared(survey, function, None));
        }
        for place in survey.classes.len()..owners.len() {
            let of_class = owners.iter().find(|it| it.header == owners[place].header).and_then(|it| it.source);
            owners[place].source = source_of(survey, owners[place].header, &owners[place].members).or(of_class);
        }
        Self { owners }
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.owners.iter().flat_map(|owner| &owner.members)
    }

    /// Whether any code of the students' can be called.
    pub fn drives_anything(&self) -> bool {
        self.members().any(|member| !member.is_supplied && member.obstacle.is_none() && member.weight > 0)
    }

    /// Changes the plan so that it has none of these calls. A template loses an instance before it loses a member.
    pub fn avoid(&mut self, refused_calls: &[RefusedCall]) {
        if self.owners.iter_mut().any(|owner| owner.takes_spare_template(refused_calls)) {
            return;
        }
        let mut unfit_instances = Vec::new();
        for owner in &mut self.owners {
            for member in &mut owner.members {
                let own: Vec<_> = refused_calls.iter().filter(|it| it.declaration == member.declaration).collect();
                let Some(first) = own.first() else { continue };
                let fits = |instance: &usize| own.iter().all(|refused| refused.instance != *instance);
                let count = member.template.as_ref().or(owner.template.as_ref()).map_or(1, |it| it.instances.len());
                let (fit, unfit): (Vec<_>, Vec<_>) = (0..count).partition(fits);
                match &mut member.template {
                    Some(own) if !fit.is_empty() => {
                        own.instances = fit.iter().map(|&it| own.instances[it].clone()).collect()
                    }
                    Some(own) if member.has_spare_types => {
                        (*own, member.has_spare_types) = (template(&own.parameters, &SPARE_TYPES), false);
                    }
                    None if !fit.is_empty() && !member.is_supplied => unfit_instances.extend(unfit),
                    _ => member.obstacle = Some(format!("a call of it does not compile: {}", first.error)),
                }
            }
        }
        // Class templates use each other, so they keep the same instances.
        if let Some(&unfit) = unfit_instances.iter().max() {
            let templates = self.owners.iter_mut().filter_map(|owner| owner.template.as_mut());
            for template in templates.filter(|it| it.instances.len() > 1) {
                template.instances.remove(unfit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::cpp::survey::project::tests::project;

    fn refused(declaration: &str, instance: usize) -> RefusedCall {
        RefusedCall { declaration: declaration.to_owned(), instance, error: "no".to_owned() }
    }

    #[test]
    fn a_default_template_argument_follows_the_others() {
        let instances = template("class T, class C = std::less<T>, int N", &FIRST_TYPES).instances;
        assert_eq!(instances, [["int", "std::less<int>", "4"], ["std::string", "std::less<std::string>", "4"]]);
    }

    #[test]
    fn a_template_loses_an_instance_before_it_loses_a_member() {
        let header = "template <class T> class Box { T item; public: T half() { return item / 2; } void bad() {} };";
        let project = project(&[("Box.h", header)], &[]);
        let survey = Survey::of(&project);
        let mut plan = Plan::of(&survey);
        plan.avoid(&[refused("T Box::half()", 1), refused("void Box::bad()", 0), refused("void Box::bad()", 1)]);
        assert_eq!(plan.owners[0].template.as_ref().unwrap().instances, [["int"]]);
        let obstacles: Vec<_> = plan.members().filter_map(|member| member.obstacle.as_deref()).collect();
        assert_eq!(obstacles, ["a call of it does not compile: no"]);
    }

    #[test]
    fn a_copy_that_would_share_its_contents_is_not_asked_for() {
        let project = project(&[("A.h", "class A { std::shared_ptr<int> p; public: void add(int) {} };")], &[]);
        let survey = Survey::of(&project);
        assert_eq!(Plan::of(&survey).members().map(|it| &it.function.name).collect::<Vec<_>>(), ["A", "add", "~A"]);
    }

    #[test]
    fn a_class_that_holds_a_container_must_be_copied_and_destroyed_rightly() {
        let project = project(&[("Bag.h", "class Bag { std::vector<int> all; public: void add(int) {} };")], &[]);
        let survey = Survey::of(&project);
        let members: Vec<_> = Plan::of(&survey).members().map(|it| (it.function.name.clone(), it.weight)).collect();
        assert_eq!(members, ["Bag", "add", "Bag", "operator=", "~Bag"].map(|name| (name.to_owned(), 1)));
    }
}
