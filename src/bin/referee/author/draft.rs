//! Writes a commented `assignment.toml` that works as it stands.

use std::collections::BTreeMap;

use toml::Value as Literal;

use super::literals::{self, Literals};
use super::survey::{Member, Survey, length_parameter, qualified, returned_type};
use crate::assignment::{Access, Passing};
use crate::languages::cpp::syntax::kinds::is_header;
use crate::languages::cpp::syntax::lexer;
use crate::languages::cpp::syntax::outline::{Class, Function};
use crate::model::{CallableId, Callables, Type, Width};
use crate::points::Points;

const BEHAVIOUR_POINTS: f64 = 80.0;
const SCRIPT_POINTS: f64 = 90.0;

fn quoted(text: &str) -> String {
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

fn shares(total: f64, weights: &[u32]) -> Vec<Points> {
    Points::try_from(total).unwrap_or_default().split(weights)
}

struct Drafter<'a> {
    survey: &'a Survey,
    literals: Literals,
    /// The lists of arguments that have been asked for, by name.
    lists: BTreeMap<String, Vec<Literal>>,
    rulings: String,
}

impl Drafter<'_> {
    /// A name for the list of a type's values, such as `int` or `text_list`.
    fn list_name(&self, r#type: &Type) -> String {
        let types = &self.survey.types;
        match r#type {
            Type::Int(Width::Int) => "int".to_owned(),
            Type::Int(Width::Long) => "long".to_owned(),
            Type::Int(Width::Unsigned) => "unsigned".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Char => "char".to_owned(),
            Type::Real => "real".to_owned(),
            Type::Text => "text".to_owned(),
            Type::Enum(id) => types.enums[*id].name.replace("::", "_"),
            Type::Record(id) => types.records[*id].name.replace("::", "_"),
            Type::Object(id) => types.classes[*id].clone(),
            Type::List(item) => format!("{}_list", self.list_name(item)),
            Type::Array(item, length) => format!("{}_{length}", self.list_name(item)),
            Type::Set(item) => format!("{}_set", self.list_name(item)),
            Type::Map(key, value) => format!("{}_to_{}", self.list_name(key), self.list_name(value)),
            Type::Tuple(parts) => parts.iter().map(|part| self.list_name(part)).collect::<Vec<_>>().join("_and_"),
            Type::Optional(inner) => format!("optional_{}", self.list_name(inner)),
            Type::Pointer(inner) => format!("{}_pointer", self.list_name(inner)),
        }
    }

    fn list_for(&mut self, r#type: &Type) -> String {
        let name = self.list_name(r#type);
        self.lists.entry(name.clone()).or_insert_with(|| self.literals.values(r#type, &self.survey.types));
        name
    }

    fn parameter(&mut self, member: &Member<'_>, place: usize) -> String {
        let (survey, function) = (self.survey, member.function);
        let parameter = &function.parameters[place];
        let name =
            |place: usize| function.parameters[place].name.clone().unwrap_or_else(|| format!("argument{}", place + 1));
        let written = qualified(&parameter.r#type);
        let mut keys = format!("name = {}, type = {}", quoted(&name(place)), quoted(&written));
        let array = (0..place).find(|&earlier| length_parameter(function, earlier) == Some(place));
        match (array, survey.types.passing(&written, length_parameter(function, place).is_some())) {
            _ if member.obstacle.is_some() => {}
            (Some(array), _) => keys += &format!(", length_of = {}", quoted(&name(array))),
            (_, Ok(Passing::Value(data) | Passing::Variable(data))) => {
                keys += &format!(", values = {}", quoted(&self.list_for(&data)))
            }
            (_, Ok(Passing::InStream)) => keys += &format!(", values = {}", quoted(&self.list_for(&Type::Text))),
            _ => {}
        }
        let mut remark = String::new();
        if let Some(default) = &parameter.default {
            let data = survey.types.of(&written).ok();
            match data
                .and_then(|data| literals::evaluate(default, &data, &survey.types, &survey.outline, &survey.sources))
            {
                Some(literal) => keys += &format!(", default = {}", inline(&literal)),
                None => {
                    remark = format!(
                        " # Its default, {default}, is no literal and is not checked; add `default` to check it."
                    )
                }
            }
        }
        format!("    {{ {keys} }},{remark}\n")
    }

    fn member(&mut self, member: &Member<'_>, points: Points) -> String {
        let function = member.function;
        let mut text = format!("\n[[class.member]]\nname = {}\n", quoted(&function.name));
        if !function.parameters.is_empty() {
            let parameters: String =
                (0..function.parameters.len()).map(|place| self.parameter(member, place)).collect();
            text += &format!("parameters = [\n{parameters}]\n");
        }
        if let Some(returned) = returned_type(function) {
            text += &format!("returns = {}\n", quoted(&returned));
        }
        // In a derived class `virtual` is a matter of taste.
        let is_first_virtual = function.is_virtual && !self.survey.is_override(function);
        for (flag, is_set) in
            [("const", function.is_const), ("static", function.is_static), ("virtual", is_first_virtual)]
        {
            if is_set {
                text += &format!("{flag} = true\n");
            }
        }
        if member.obstacle.is_some() {
            text += "driven = false\n";
        }
        text += &format!("points = {points}\n");
        if let Some(rule) = self.survey.comment(function) {
            text += &format!("rule = {}\n", quoted(&rule));
        }
        text
    }

    fn constants(&mut self, class: &Class) -> String {
        let (survey, mut text) = (self.survey, String::new());
        for found in survey.outline.variables.iter().filter(|found| {
            found.class.as_ref() == Some(&class.name)
                && found.access == Access::Public
                && found.is_static
                && found.is_const
        }) {
            let r#type = qualified(found.r#type.replace("const", "").trim());
            let value = survey.types.of(&r#type).ok().and_then(|data| {
                literals::evaluate(&found.name, &data, &survey.types, &survey.outline, &survey.sources)
            });
            let Some(value) = value else {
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

    fn class(&mut self, class: &Class, points: &mut impl Iterator<Item = Points>) -> String {
        let mut text = format!("\n[[class]]\nname = {}\n", quoted(&class.name));
        text.extend(class.bases.iter().map(|base| format!("base = {}\n", quoted(base))));
        text += &format!("header = {}\n", quoted(&class.place.file));
        text.extend(source_of(self.survey, class).map(|source| format!("source = {}\n", quoted(source))));
        text += &self.constants(class);
        if self.survey.has_implicit_constructor(class) {
            text += &format!(
                "\n# The compiler supplies this one.\n[[class.member]]\nname = {}\nimplicit = true\npoints = {}\n",
                quoted(&class.name),
                points.next().unwrap_or_default()
            );
        }
        text.extend(
            self.survey.members(class).into_iter().zip(points).map(|(member, points)| self.member(&member, points)),
        );
        text
    }
}

/// The file that defines a class's members, or else the one that is named after its header.
fn source_of<'a>(survey: &'a Survey, class: &Class) -> Option<&'a str> {
    let defined = survey
        .outline
        .functions
        .iter()
        .filter(|function| function.class.as_ref() == Some(&class.name))
        .map(|function| &function.place.file);
    let stem = |file: &str| file.rsplit_once('.').map(|(stem, _)| stem.to_owned());
    defined
        .chain(survey.sources.keys().filter(|file| stem(file) == stem(&class.place.file)))
        .find(|file| !is_header(file))
        .map(String::as_str)
}

/// A member with more decisions and more code is worth more.
fn weight(survey: &Survey, function: &Function) -> u32 {
    let Some(defined) = survey.definition(function) else { return 0 };
    let code = lexer::code(defined.code(&survey.sources));
    let decisions = code.iter().filter(|token| matches!(token.text, "if" | "for" | "while" | "case" | "?")).count();
    (1 + decisions + code.len() / 30).min(6) as u32
}

/// The `unobserved` members get no points.
pub fn classes(name: &str, survey: &Survey, remarks: &[String], unobserved: &Callables) -> String {
    let mut weights = Vec::new();
    for class in &survey.classes {
        if survey.has_implicit_constructor(class) {
            weights.push(u32::from(survey.has_fields(class)));
        }
        for member in survey.members(class) {
            weights.push(if member.obstacle.is_some() { 0 } else { weight(survey, member.function) });
        }
    }
    for (place, weight) in weights.iter_mut().enumerate() {
        if unobserved.contains(&CallableId::new(place)) {
            *weight = 0;
        }
    }
    let mut drafter =
        Drafter { survey, literals: Literals::of(&survey.sources), lists: BTreeMap::new(), rulings: String::new() };
    let mut points = shares(BEHAVIOUR_POINTS, &weights).into_iter();
    let classes: String = survey.classes.iter().map(|class| drafter.class(class, &mut points)).collect();
    let is_taken = |file: &&String| {
        survey.classes.iter().any(|class| class.place.file == **file || source_of(survey, class) == Some(file))
    };
    let lists: String = drafter
        .lists
        .iter()
        .map(|(name, values)| format!("{name} = {}\n", inline(&Literal::Array(values.clone()))))
        .collect();
    let enums = survey
        .types
        .enums
        .iter()
        .map(|known| format!("\n[[enum]]\nname = {}\nvalues = {}\n", quoted(&known.name), texts(&known.values)));
    let mut records = String::new();
    for record in &survey.types.records {
        records += &format!("\n[[struct]]\nname = {}\nfields = [\n", quoted(&record.name));
        for (name, r#type) in &record.fields {
            records += &format!("    {{ name = {}, type = {} }},\n", quoted(name), quoted(r#type));
        }
        records += "]\n";
    }
    let aliases: String =
        survey.types.aliases.iter().map(|(name, meaning)| format!("{name} = {}\n", quoted(meaning))).collect();
    let aliases = if aliases.is_empty() { aliases } else { format!("\n[aliases]\n{aliases}") };
    let remarks: String =
        remarks.iter().map(|remark| format!("# {}\n", crate::visible::harmless(remark).replace('\n', " "))).collect();
    let head = include_str!("classes.toml")
        .replace("\"@NAME@\"", &quoted(name))
        .replace("\"@OTHER_FILES@\"", &texts(survey.sources.keys().filter(|file| !is_taken(file))))
        .replace("\"@LONGEST_RUN@\"", &drafter.literals.longest_run().to_string());
    format!("{remarks}{head}{lists}{aliases}{}{records}{classes}{}", enums.collect::<String>(), drafter.rulings)
}

pub fn scripts(name: &str, files: &[&String]) -> String {
    let scripts = files.iter().zip(shares(SCRIPT_POINTS, &vec![1; files.len()]));
    let scripts: String =
        scripts.map(|(file, points)| format!("\n[[script]]\nfile = {}\npoints = {points}\n", quoted(file))).collect();
    include_str!("scripts.toml").replace("\"@NAME@\"", &quoted(name)) + &scripts
}
