//! Writes a commented `assignment.toml` that works as it stands.

use std::collections::BTreeMap;

use toml::Value as Literal;

use super::literals::{self, Literals};
use super::survey::{Survey, qualified};
use crate::assignment::{Access, CallableId, Scalar, Shape};
use crate::languages::cpp::syntax::kinds::is_header;
use crate::languages::cpp::syntax::lexer;
use crate::languages::cpp::syntax::outline::{Class, Function, Parameter};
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
    fn list_for(&mut self, shape: Shape) -> String {
        let scalar = match shape.scalar {
            Scalar::Enum(id) => self.survey.types.enums[id].name.replace("::", "_"),
            other => format!("{other:?}").to_lowercase(),
        };
        let name = if shape.is_list { format!("{scalar}_list") } else { scalar };
        self.lists.entry(name.clone()).or_insert_with(|| self.literals.values(shape, &self.survey.types));
        name
    }

    fn parameter(&mut self, index: usize, parameter: &Parameter) -> String {
        let (survey, r#type) = (self.survey, qualified(&parameter.r#type));
        let name = parameter.name.clone().unwrap_or_else(|| format!("argument{}", index + 1));
        let (mut keys, mut remark) = (format!("name = {}, type = {}", quoted(&name), quoted(&r#type)), String::new());
        if let Some(shape) = survey.types.shape(&r#type).ok().filter(|shape| !matches!(shape.scalar, Scalar::Object(_)))
        {
            keys += &format!(", values = {}", quoted(&self.list_for(shape)));
            match parameter.default.as_ref().map(|written| {
                (written, literals::evaluate(written, shape, &survey.types, &survey.outline, &survey.sources))
            }) {
                Some((_, Some(default))) => keys += &format!(", default = {}", inline(&default)),
                Some((written, None)) => {
                    remark = format!(
                        " # Its default, {written}, is no literal and is not checked; add `default` to check it."
                    )
                }
                None => {}
            }
        }
        format!("    {{ {keys} }},{remark}\n")
    }

    fn member(&mut self, function: &Function, points: Points) -> String {
        let mut text = format!("\n[[class.member]]\nname = {}\n", quoted(&function.name));
        if !function.parameters.is_empty() {
            text += &format!(
                "parameters = [\n{}]\n",
                function
                    .parameters
                    .iter()
                    .enumerate()
                    .map(|(index, parameter)| self.parameter(index, parameter))
                    .collect::<String>()
            );
        }
        text.extend(
            (!matches!(function.returns.as_str(), "" | "void"))
                .then(|| format!("returns = {}\n", quoted(&qualified(&function.returns)))),
        );
        // In a derived class `virtual` is a matter of taste.
        let is_first_virtual = function.is_virtual && !self.survey.is_override(function);
        let flags = [("const", function.is_const), ("static", function.is_static), ("virtual", is_first_virtual)];
        text.extend(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| format!("{flag} = true\n")));
        text + &format!("points = {points}\n")
            + &self.survey.comment(function).map_or(String::new(), |rule| format!("rule = {}\n", quoted(&rule)))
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
            let value = survey.types.shape(&r#type).ok().and_then(|shape| {
                literals::evaluate(&found.name, shape, &survey.types, &survey.outline, &survey.sources)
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
                "\n# The compiler supplies this one.\n[[class.member]]\nname = {}\nimplicit = true\npoints = 0\n",
                quoted(&class.name)
            );
        }
        text.extend(
            self.survey.members(class).into_iter().zip(points).map(|(function, points)| self.member(function, points)),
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

/// `untried` are the members that no case can call. They get no points.
pub fn classes(name: &str, survey: &Survey, remarks: &[String], untried: &[CallableId]) -> String {
    let (mut weights, mut place) = (Vec::new(), CallableId::new(0));
    for class in &survey.classes {
        place += usize::from(survey.has_implicit_constructor(class));
        for function in survey.members(class) {
            weights.push(if untried.contains(&place) { 0 } else { weight(survey, function) });
            place += 1;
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
    let aliases: String =
        survey.types.aliases.iter().map(|(name, meaning)| format!("{name} = {}\n", quoted(meaning))).collect();
    let aliases = if aliases.is_empty() { aliases } else { format!("\n[aliases]\n{aliases}") };
    let remarks: String =
        remarks.iter().map(|remark| format!("# {}\n", crate::visible::harmless(remark).replace('\n', " "))).collect();
    let head = include_str!("classes.toml")
        .replace("\"@NAME@\"", &quoted(name))
        .replace("\"@OTHER_FILES@\"", &texts(survey.sources.keys().filter(|file| !is_taken(file))))
        .replace("\"@LONGEST_RUN@\"", &drafter.literals.longest_run().to_string());
    format!("{remarks}{head}{lists}{aliases}{}{classes}{}", enums.collect::<String>(), drafter.rulings)
}

pub fn scripts(name: &str, files: &[&String]) -> String {
    let scripts = files.iter().zip(shares(SCRIPT_POINTS, &vec![1; files.len()]));
    let scripts: String =
        scripts.map(|(file, points)| format!("\n[[script]]\nfile = {}\npoints = {points}\n", quoted(file))).collect();
    include_str!("scripts.toml").replace("\"@NAME@\"", &quoted(name)) + &scripts
}
