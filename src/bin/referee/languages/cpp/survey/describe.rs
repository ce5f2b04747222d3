//! Describes the functions that an assignment lists, with the classes and types that they need.

use std::collections::BTreeMap;

use toml::Spanned;

use super::opaque::Opaque;
use super::plan::{Member, Owner, Plan};
use super::project::Project;
use super::{Survey, formats, has_word, literals};
use crate::languages::cpp::assignment::schema::{self, Description};
use crate::languages::cpp::assignment::{Access, Handle, Meaning, Passing, Role, Template, Types};
use crate::languages::cpp::syntax::outline::{Alias, Class, Function};
use crate::manifest::calls::{self, Calls};
use crate::manifest::checked::{Checked, Mistake, Name, made_up};
use crate::manifest::provided_files;
use crate::model::Type;
use crate::points::Points;

const BAD_INPUTS: [&str; 2] = ["a\n", "\n"];
/// Any container can have these.
const SIZES: [i64; 6] = [1, 2, 3, 4, 7, 10];

/// They are longer than any ordinary table, and keep near its edge so that they fit narrow ones too.
const PATHS: [[i64; 13]; 5] = [
    [0; 13],
    [1; 13],
    [0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 0],
    [2, 1, 0, 1, 2, 2, 1, 0, 0, 1, 2, 1, 0],
    [4, 3, 3, 2, 1, 0, 1, 2, 3, 4, 4, 3, 2],
];

struct Describer<'a> {
    survey: &'a Survey<'a>,
    entries: &'a [calls::Function],
    lists: BTreeMap<String, Vec<schema::Literal>>,
    /// Those that no class or module has taken yet.
    aliases: Vec<&'a Alias>,
    /// Likewise.
    opaque: Vec<&'a Opaque>,
}

fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// Whether students declare an alias with this class or module.
fn is_home_of(owner: &Owner<'_>, alias: &Alias) -> bool {
    match &alias.class {
        Some(name) => alias.access == Access::Public && owner.class.is_some_and(|class| class.name == *name),
        None => (owner.header, owner.namespace) == (&alias.place.file, &alias.namespace),
    }
}

fn parameter_name(function: &Function, place: usize) -> Name {
    let is_postfix = function.class.is_some() && ["operator++", "operator--"].contains(&function.name.as_str());
    let unnamed = if is_postfix { "postfix".to_owned() } else { format!("argument{}", place + 1) };
    made_up(function.parameters[place].name.clone().unwrap_or(unnamed))
}

impl Describer<'_> {
    fn list(&mut self, values: impl IntoIterator<Item = impl Into<toml::Value>>) -> Name {
        let values: Vec<_> = values.into_iter().map(|value| unplaced(value.into())).collect();
        let known = self.lists.iter().find(|(_, other)| **other == values).map(|(name, _)| name.clone());
        let name = known.unwrap_or(format!("list{}", self.lists.len()));
        self.lists.insert(name.clone(), values);
        made_up(name)
    }

    fn evaluate(&self, written: &str, r#type: &str) -> Option<schema::Literal> {
        let Survey { types, outline, project, .. } = self.survey;
        literals::evaluate(written, &types.of(r#type).ok()?, types, outline, &project.sources).map(unplaced)
    }

    /// The texts that a function is given to read. Those of an `operator>>` are in the form that `operator<<` prints.
    fn inputs(&mut self, function: &Function) -> Name {
        let survey = self.survey;
        let class =
            function.parameters.last().and_then(|it| it.r#type.split(['<', '&', ' ']).next()).unwrap_or_default();
        let prints_it = |it: &&Function| {
            it.name == "operator<<" && it.parameters.last().is_some_and(|it| it.r#type.contains(class))
        };
        let printer = survey.outline.functions.iter().find(prints_it).filter(|_| function.name == "operator>>");
        match formats::inputs(survey.code_of(function), printer.map_or("", |it| survey.code_of(it))) {
            texts if texts.is_empty() => self.list(literals::inputs(&survey.constants(function))),
            texts => self.list(texts.into_iter().chain(BAD_INPUTS.map(str::to_owned))),
        }
    }

    /// The values of a parameter for which none can be made from its type.
    fn values(&mut self, function: &Function, place: usize, passing: &Passing) -> Option<Name> {
        let survey = self.survey;
        let name = parameter_name(function, place).get_ref().to_lowercase();
        let names_a_file = survey.opens_files() && ["file", "path", "fname"].iter().any(|it| name.contains(it));
        Some(match passing {
            Passing::InStream => self.inputs(function),
            _ if survey.meaning(function, place) == Some(Meaning::Path) => self.list(PATHS.map(Vec::from)),
            // Nothing says which status is a failure, and a struct is of no use after one.
            Passing::Value(Type::Int(_))
                if survey.role_of(function) == Some(Role::Initialises) && function.returns != "void" =>
            {
                self.list(SIZES)
            }
            Passing::Value(Type::Text) | Passing::Variable(Type::Text) if names_a_file => {
                match survey.writes_a_file(function) {
                    true => self.list(["out.txt", "other.txt", "no/such/folder.txt"]),
                    // A reader is not given what a writer made, since random fields need not be fit for the file's format.
                    false => self.list(survey.project.data.keys().map(String::as_str).chain(["missing.txt"])),
                }
            }
            _ => return None,
        })
    }

    fn parameter(&mut self, function: &Function, place: usize, types: &Types, is_supplied: bool) -> schema::Parameter {
        let survey = self.survey;
        let written = survey.parameter_type(function, place);
        let first_with = |length: usize| {
            (0..function.parameters.len()).find(|&at| survey.length_parameter(function, at) == Some(length))
        };
        let length = survey.length_parameter(function, place);
        let passing = survey.passing(function, place, types).unwrap_or(Passing::OutStream);
        let words = survey.words_reached(function);
        schema::Parameter {
            name: parameter_name(function, place),
            values: self.values(function, place, &passing),
            values_by_instance: Vec::new(),
            length_of: first_with(place).map(|array| parameter_name(function, array)),
            as_long_as: length
                .and_then(first_with)
                .filter(|&first| first != place)
                .map(|first| parameter_name(function, first)),
            meaning: survey.meaning(function, place),
            taken_over: matches!(passing, Passing::Object(_, Handle::Pointer)) && survey.takes_over(function),
            // What the solution's own move leaves behind is an open trait.
            left_empty: !is_supplied && survey.code_of(function).contains('{'),
            free_ties: false,
            shortened: matches!(passing, Passing::Variable(_)) && survey.returns_new_length(function, place),
            may_fail: function.name == "operator>>" && ["setstate", "failbit"].iter().any(|word| words.contains(word)),
            never_null: match passing {
                Passing::Objects(..) => !survey.expects_null_items(function),
                _ => !survey.expects_null(function, place),
            },
            at_least: None,
            default: function.parameters[place].default.as_ref().and_then(|default| self.evaluate(default, &written)),
            r#type: made_up(written),
        }
    }

    fn member(&mut self, owner: &Owner<'_>, member: &Member) -> schema::Member {
        let survey = self.survey;
        let function = &member.function;
        let entry = self.entries.iter().find(|entry| entry.declares(&member.declaration));
        let instances = survey.types.by_instance(member.template.as_ref().or(owner.template.as_ref()));
        let returns = survey.returned_type(function);
        let reads_input = !member.is_supplied && survey.reads_input(function);
        // A whole row would change an object's shape.
        let is_plain = |types: &Types| {
            let returned = types.of(returns.as_deref().unwrap_or_default());
            let returned = match returned {
                Ok(Type::Pointer(cell)) if function.class.is_none() => Ok(*cell),
                other => other,
            };
            matches!(returned, Ok(Type::Int(_) | Type::Real | Type::Bool | Type::Char | Type::Text | Type::Enum(_)))
        };
        let own_rule = || survey.comment_on(&function.place).filter(|_| !member.is_supplied);
        schema::Member {
            name: made_up(&function.name),
            parameters: (0..function.parameters.len())
                .map(|place| self.parameter(function, place, &instances[0], member.is_supplied))
                .collect(),
            input: reads_input.then(|| self.list(literals::inputs(&survey.constants(function)))),
            assigned: Vec::new(),
            assignable: !reads_input && survey.is_assignable(function) && instances.iter().all(is_plain),
            returns: returns.map(made_up),
            role: survey.role_of(function).map(unplaced),
            reading: survey.reading(function),
            template: member.template.as_ref().map(|it| made_up(&it.parameters)),
            instances: member.template.as_ref().map(|it| it.instances.clone()).unwrap_or_default(),
            r#const: function.is_const,
            r#static: function.is_static,
            // In a derived class `virtual` is a matter of taste.
            r#virtual: function.is_virtual && !survey.is_override(function),
            implicit: member.may_be_supplied(),
            driven: None,
            points: entry.map_or(Points::ZERO, |entry| entry.points),
            rule: entry.and_then(|entry| entry.rule.clone()).or_else(own_rule).unwrap_or_default(),
            declaration: member.declaration.clone(),
        }
    }

    fn constants(&self, class: &Class) -> Vec<schema::Constant> {
        let mut constants = Vec::new();
        for found in self.survey.public_data(class).filter(|found| found.is_constant()) {
            let r#type = self.survey.with_std(found.r#type.replace("const", "").trim());
            let Some(value) = self.evaluate(&found.name, &r#type) else { continue };
            constants.push(schema::Constant {
                name: made_up(&found.name),
                r#type: made_up(r#type),
                access: Access::Public,
                value,
            });
        }
        constants
    }

    fn add(&mut self, owner: &Owner<'_>, description: &mut Description) {
        let survey = self.survey;
        let namespace = Some(owner.namespace).filter(|namespace| !namespace.is_empty()).map(made_up);
        let (header, source) = (made_up(owner.header), owner.source.map(made_up));
        let written = |it: &Alias| schema::Alias {
            name: made_up(&it.name),
            r#type: made_up(&it.meaning),
            nested: it.class.is_some(),
        };
        let alias = self.aliases.extract_if(.., |alias| is_home_of(owner, alias)).map(written).collect();
        let members = owner.members.iter().map(|member| self.member(owner, member)).collect();
        let Some(class) = owner.class else {
            let is_used = |opaque: &Opaque| owner.members.iter().any(|it| opaque.is_in(&it.declaration));
            let opaque = self.opaque.extract_if(.., |it| is_used(it)).map(|it| made_up(&it.name)).collect();
            description.module.push(schema::Module { namespace, header, source, opaque, alias, function: members });
            return;
        };
        description.class.push(schema::Class {
            name: made_up(&class.name),
            template: owner.template.as_ref().map(|it| made_up(&it.parameters)),
            instances: owner.template.as_ref().map(|it| it.instances.clone()).unwrap_or_default(),
            base: survey.base(class).map(|base| made_up(&base.name)),
            rule: survey.comment_on(&class.place).unwrap_or_default(),
            constant: self.constants(class),
            field: Vec::new(),
            member: members,
            namespace,
            header,
            source,
            alias,
        });
    }
}

/// Keeps the members that are listed, with the instances that are given for them, and the classes that they need.
fn keep_listed(survey: &Survey<'_>, plan: &mut Plan<'_>, calls: &Calls) -> Checked<()> {
    let entries = &calls.functions;
    let is_untested = |member: &Member| calls.untested.iter().any(|it| it.declares(&member.declaration));
    let declarations: Vec<String> = plan.members().map(|member| member.declaration.clone()).collect();
    for entry in entries {
        entry.find_in(&declarations)?;
    }
    let entry = |member: &Member| entries.iter().find(|entry| entry.declares(&member.declaration));
    let mut mentioned = String::new();
    for owner in &mut plan.owners {
        owner
            .members
            .retain(|it| it.obstacle.is_none() && (entry(it).is_some() || it.is_always_there() && !is_untested(it)));
        for member in &mut owner.members {
            let Some(entry) = entry(member) else { continue };
            mentioned += &format!("{} ", entry.declaration);
            if let Some(Template { instances, .. }) =
                member.template.as_mut().or(owner.template.as_mut()).filter(|_| !entry.instances.is_empty())
            {
                instances.clone_from(&entry.instances);
            }
        }
    }
    mentioned.extend(survey.aliases.iter().map(|alias| format!(" {}", alias.meaning)));
    let is_mentioned = |class: &&Class| has_word(&mentioned, &class.name);
    let needed: Vec<&String> =
        survey.classes.iter().filter(is_mentioned).flat_map(|it| survey.lineage(it)).map(|it| &it.name).collect();
    plan.owners.retain(|owner| owner.class.map_or(!owner.members.is_empty(), |class| needed.contains(&&class.name)));
    Ok(())
}

/// The text of a [`Description`].
pub fn describe(calls: &Calls) -> Checked<String> {
    let files = &calls.solutions[0];
    let mut project = Project::of(files.clone(), &provided_files(&calls.provided, files)?);
    project.is_without_headers |= calls.is_checker;
    let survey = Survey::of(&project);
    let mut plan = Plan::of(&survey);
    let is_listed =
        |it: &&Member| calls.functions.iter().chain(&calls.untested).any(|entry| entry.declares(&it.declaration));
    let definitions = plan.members().filter(is_listed).filter_map(|it| survey.definition(&it.function));
    let sources = plan.owners.iter().filter_map(|it| it.source);
    let unwanted = project.unwanted(&definitions.map(|it| it.place.file.as_str()).chain(sources).collect());
    keep_listed(&survey, &mut plan, calls)?;
    let is_taken = |file: &str| {
        project.provided.contains(file) || plan.owners.iter().any(|it| it.header == file || it.source == Some(file))
    };
    let other_files = project.sources.keys().filter(|file| !is_taken(file) && !unwanted.contains(*file));
    let all_code: String = project.sources.values().cloned().collect();
    let mut description = Description {
        other_files: other_files.map(made_up).collect(),
        provided: project.provided.iter().map(made_up).collect(),
        longest_run: literals::longest_run(&literals::constants(&all_code)),
        r#enum: survey.types.enums.iter().cloned().map(unplaced).collect(),
        r#struct: survey.types.records.raw.clone(),
        ..Description::default()
    };
    let mut describer = Describer {
        survey: &survey,
        entries: &calls.functions,
        lists: BTreeMap::new(),
        aliases: survey.aliases.iter().collect(),
        opaque: survey.opaque.iter().collect(),
    };
    plan.owners.iter().for_each(|owner| describer.add(owner, &mut description));
    description.aliases = describer.aliases.iter().map(|alias| (alias.name.clone(), alias.meaning.clone())).collect();
    description.values = describer.lists;
    toml::to_string(&description).map_err(|error| Mistake { offset: 0, cause: error.to_string() })
}
