//! Writes a commented `assignment.toml` that works as it stands.

mod arguments;

use toml::Value as Literal;

use super::literals::{self, Literals};
use super::opaque::Opaque;
use super::plan::{Member, Owner, Plan, types_by_instance};
use super::survey::{Survey, length_parameter};
use super::value_lists::ValueLists;
use crate::assignment::{Access, Role, Template, Types};
use crate::languages::cpp::syntax::outline::{Alias, Class, Function};
use crate::model::Type;
use crate::points::Points;

const BEHAVIOUR_POINTS: f64 = 80.0;
const INTERFACE_POINTS: f64 = 15.0;

pub(super) fn quoted(text: &str) -> String {
    // On one line, so that it can stand in an inline table.
    serde_json::Value::from(text).to_string()
}

fn inline(literal: &Literal) -> String {
    match literal {
        Literal::String(text) => quoted(text),
        Literal::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

fn texts(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    inline(&Literal::Array(items.into_iter().map(|item| item.as_ref().into()).collect()))
}

pub(super) fn shares(total: f64, weights: &[u32]) -> Vec<Points> {
    Points::try_from(total).unwrap_or_default().split(weights)
}

fn template_keys(template: Option<&Template>) -> String {
    let Some(template) = template else { return String::new() };
    let instances: Vec<_> = template.instances.iter().map(texts).collect();
    format!("template = {}\ninstances = [{}]\n", quoted(&template.parameters), instances.join(", "))
}

/// Whether students declare an alias with this class or module.
fn is_home_of(owner: &Owner<'_>, alias: &Alias) -> bool {
    match &alias.class {
        Some(name) => alias.access == Access::Public && owner.class.is_some_and(|class| class.name == *name),
        None => (owner.header, owner.namespace) == (&alias.place.file, &alias.namespace),
    }
}

/// The ruling that lets a class's only `operator=` take its argument by value.
fn copy_and_swap(owner: &Owner<'_>) -> Option<String> {
    let assignments: Vec<_> = owner.members.iter().filter(|it| it.function.name == "operator=").collect();
    let [Member { function, is_implicit: false, .. }] = assignments[..] else { return None };
    let class = &owner.class?.name;
    let other = function.parameters.first().filter(|it| it.r#type.contains(class))?;
    let by_value = other.r#type.strip_prefix("const ")?.strip_suffix('&')?.trim_end();
    Some(format!(
        "\n[[ruling]]\ntext = \"An assignment may copy and swap.\"\n\
         allow.parameter_type = {{ member = \"{class}::operator=\", parameter = {}, type = {} }}\n",
        quoted(other.name.as_ref()?),
        quoted(by_value)
    ))
}

struct Drafter<'a> {
    survey: &'a Survey<'a>,
    lists: ValueLists<'a>,
    /// Those that no class or module has taken yet.
    aliases: Vec<&'a Alias>,
    /// Likewise.
    opaque: Vec<&'a Opaque>,
    rulings: String,
}

impl Drafter<'_> {
    fn evaluate(&self, written: &str, r#type: &str) -> Option<Literal> {
        let Survey { types, outline, project, .. } = self.survey;
        literals::evaluate(written, &types.of(r#type).ok()?, types, outline, &project.sources)
    }

    fn rule(&self, function: &Function) -> Option<String> {
        self.survey.comment_on(&function.place)
    }

    fn role(&self, function: &Function) -> Option<Role> {
        self.survey.opaque.iter().find_map(|opaque| opaque.role_of(function))
    }

    fn parameter(&mut self, member: &Member, place: usize, instances: &[Types]) -> String {
        let function = &member.function;
        let parameter = &function.parameters[place];
        let is_postfix = function.class.is_some() && ["operator++", "operator--"].contains(&function.name.as_str());
        let unnamed = |place: usize| if is_postfix { "postfix".to_owned() } else { format!("argument{}", place + 1) };
        let name = |place: usize| function.parameters[place].name.clone().unwrap_or_else(|| unnamed(place));
        let written = self.survey.with_std(&parameter.r#type);
        let mut keys = format!("name = {}, type = {}", quoted(&name(place)), quoted(&written));
        match (0..function.parameters.len()).find(|&other| length_parameter(function, other) == Some(place)) {
            _ if member.obstacle.is_some() => {}
            Some(array) => keys += &format!(", length_of = {}", quoted(&name(array))),
            None => keys += &self.arguments(function, place, instances),
        }
        if member.obstacle.is_none() {
            keys += &self.promised(function, place);
        }
        let mut remark = String::new();
        if let Some(default) = &parameter.default {
            match self.evaluate(default, &written) {
                Some(literal) => keys += &format!(", default = {}", inline(&literal)),
                None => {
                    remark = format!(
                        " # Its default, {default}, is no literal and is not checked; add `default` to check it."
                    );
                }
            }
        }
        format!("    {{ {keys} }},{remark}\n")
    }

    /// For each instance, the list of values to assign to a member's result. A whole row would change an object's shape.
    fn assigned(&mut self, function: &Function, instances: &[Types]) -> Option<Vec<String>> {
        let written = self.survey.returned_type(function).filter(|_| self.survey.is_assignable(function))?;
        let is_plain =
            |it: &Type| matches!(it, Type::Int(_) | Type::Real | Type::Bool | Type::Char | Type::Text | Type::Enum(_));
        instances.iter().map(|types| Some(self.lists.of(&types.of(&written).ok().filter(is_plain)?))).collect()
    }

    fn member(&mut self, owner: &Owner<'_>, member: &Member, points: Points) -> String {
        let survey = self.survey;
        let function = &member.function;
        let heading = match owner.class {
            Some(_) if member.is_implicit => "# The compiler may supply this one.\n[[class.member]]",
            Some(_) => "[[class.member]]",
            None => "[[module.function]]",
        };
        let mut text = format!("\n{heading}\nname = {}\n", quoted(&function.name));
        let instances = types_by_instance(&survey.types, member.template.as_ref().or(owner.template.as_ref()));
        text += &template_keys(member.template.as_ref());
        if !function.parameters.is_empty() {
            let places = 0..function.parameters.len();
            let parameters: String = places.map(|place| self.parameter(member, place, &instances)).collect();
            text += &format!("parameters = [\n{parameters}]\n");
        }
        text.extend(survey.returned_type(function).map(|returned| format!("returns = {}\n", quoted(&returned))));
        if member.obstacle.is_none() && !member.is_implicit && survey.reads_input(function) {
            text += &format!("input = {}\n", quoted(&self.lists.of_input()));
        } else if member.obstacle.is_none() {
            text.extend(self.assigned(function, &instances).map(|lists| format!("assigned = {}\n", texts(lists))));
        }
        if member.obstacle.is_none() {
            text += match self.role(function) {
                Some(Role::Creates) => "role = \"creates\"\n",
                Some(Role::Initialises) => "role = \"initialises\"\n",
                Some(Role::Destroys) => "role = \"destroys\"\n",
                None => "",
            };
        }
        let flags = [
            ("const = true\n", function.is_const),
            ("static = true\n", function.is_static),
            // In a derived class `virtual` is a matter of taste.
            ("virtual = true\n", function.is_virtual && !survey.is_override(function)),
            ("implicit = true\n", member.is_implicit),
            ("driven = false\n", member.obstacle.is_some()),
        ];
        text.extend(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(line, _)| line));
        text += &format!("points = {points}\n");
        let rule = self.rule(function);
        text.extend(rule.filter(|_| !member.is_implicit).map(|rule| format!("rule = {}\n", Literal::String(rule))));
        text
    }

    fn constants(&mut self, class: &Class) -> String {
        let survey = self.survey;
        let mut text = String::new();
        let own = survey.outline.variables.iter().filter(|found| found.class.as_ref() == Some(&class.name));
        for found in own.filter(|found| found.access == Access::Public && found.is_constant()) {
            let r#type = survey.with_std(found.r#type.replace("const", "").trim());
            let Some(value) = self.evaluate(&found.name, &r#type) else {
                text += &format!("# Not graded: the constant {}, whose value is no literal.\n", found.name);
                continue;
            };
            text += &format!(
                "\n[[class.constant]]\nname = {}\ntype = {}\naccess = \"public\"\nvalue = {}\n",
                quoted(&found.name),
                quoted(&r#type),
                inline(&value)
            );
            self.rulings += &format!(
                "\n[[ruling]]\ntext = \"A constant may be constexpr.\"\nallow.constexpr = {{ constant = \"{}::{}\" }}\n",
                class.name, found.name
            );
        }
        text
    }

    fn owner(&mut self, owner: &Owner<'_>, points: &mut impl Iterator<Item = Points>) -> String {
        let table = if owner.class.is_some() { "class" } else { "module" };
        let base = owner.class.and_then(|class| self.survey.base(class));
        let keys = [
            ("name", owner.class.map(|class| class.name.as_str())),
            ("namespace", Some(owner.namespace).filter(|namespace| !namespace.is_empty())),
            ("base", base.map(|base| base.name.as_str())),
            ("header", Some(owner.header)),
            ("source", owner.source),
        ];
        let mut text = format!("\n[[{table}]]\n");
        text.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", quoted(value?)))));
        text += &template_keys(owner.template.as_ref());
        let rule = owner.class.and_then(|class| self.survey.comment_on(&class.place));
        text.extend(rule.map(|rule| format!("rule = {}\n", Literal::String(rule))));
        self.rulings.extend(copy_and_swap(owner));
        let uses = |opaque: &Opaque, function: &Function| {
            opaque.is_in(&format!("{} {}", function.returns, function.parameter_types().join(" ")))
        };
        let opaque = self.opaque.extract_if(.., |opaque| owner.members.iter().any(|it| uses(opaque, &it.function)));
        let opaque: Vec<_> = opaque.map(|it| &it.name).collect();
        if !opaque.is_empty() {
            text += &format!("# Known only through the functions below.\nopaque = {}\n", texts(opaque));
        }
        for alias in self.aliases.extract_if(.., |alias| is_home_of(owner, alias)) {
            text +=
                &format!("\n[[{table}.alias]]\nname = {}\ntype = {}\n", quoted(&alias.name), quoted(&alias.meaning));
            text.extend(alias.class.as_ref().map(|_| "nested = true\n"));
        }
        text.extend(owner.class.map(|class| self.constants(class)));
        text.extend(owner.members.iter().zip(points).map(|(member, points)| self.member(owner, member, points)));
        text
    }

    /// All that the classes and modules refer to.
    fn definitions(&self) -> String {
        let mut text = String::new();
        for (name, values) in &self.lists.lists {
            text += &format!("{name} = {}\n", inline(&Literal::Array(values.clone())));
        }
        text.extend(self.aliases.first().map(|_| "\n[aliases]\n"));
        text.extend(self.aliases.iter().map(|alias| format!("{} = {}\n", alias.name, quoted(&alias.meaning))));
        for known in &self.survey.types.enums {
            text += &format!("\n[[enum]]\nname = {}\nvalues = {}\n", quoted(&known.name), texts(&known.values));
        }
        for record in &self.survey.types.records {
            text += &format!("\n[[struct]]\nname = {}\nfields = [\n", quoted(&record.name));
            for (name, r#type) in &record.fields {
                text += &format!("    {{ name = {}, type = {} }},\n", quoted(name), quoted(r#type));
            }
            text += "]\n";
        }
        text
    }
}

/// What a draft takes from elsewhere than the plan.
pub(super) struct Head<'a> {
    pub name: &'a str,
    pub flags: &'a [String],
    pub remarks: &'a [String],
}

pub(super) fn classes(head: &Head<'_>, survey: &Survey<'_>, plan: &Plan<'_>) -> String {
    let project = survey.project;
    // Declarations that students are given earn them nothing.
    let is_all_given = plan.owners.iter().all(|owner| project.provided.contains(owner.header));
    let interface_points = if is_all_given { 0.0 } else { INTERFACE_POINTS };
    let weights: Vec<_> = plan.members().map(|it| if it.obstacle.is_some() { 0 } else { it.weight }).collect();
    let mut points = shares(BEHAVIOUR_POINTS + INTERFACE_POINTS - interface_points, &weights).into_iter();
    let literals = Literals::of(&project.sources).with_file_names(project.data.keys());
    let lists = ValueLists::new(&survey.types, &literals);
    let mut drafter = Drafter {
        survey,
        lists,
        aliases: survey.aliases.iter().collect(),
        opaque: survey.opaque.iter().collect(),
        rulings: String::new(),
    };
    let owners: String = plan.owners.iter().map(|owner| drafter.owner(owner, &mut points)).collect();
    let is_taken = |file: &str| {
        project.provided.contains(file) || plan.owners.iter().any(|it| it.header == file || it.source == Some(file))
    };
    let remark = |remark: &String| format!("# {}\n", crate::visible::harmless(remark).replace('\n', " "));
    let remarks: String = head.remarks.iter().map(remark).collect();
    let start = include_str!("../classes.toml")
        .replace("\"@FLAGS@\"", &texts(head.flags))
        .replace("\"@OTHER_FILES@\"", &texts(project.sources.keys().filter(|file| !is_taken(file))))
        .replace("\"@PROVIDED@\"", &texts(&project.provided))
        .replace("\"@INTERFACE_POINTS@\"", &interface_points.to_string())
        .replace("\"@FILES@\"", &survey.can_compare_files().to_string())
        .replace("\"@LONGEST_RUN@\"", &literals.longest_run().to_string())
        .replace("\"@NAME@\"", &quoted(head.name));
    format!("{remarks}{start}{}{owners}{}", drafter.definitions(), drafter.rulings)
}
