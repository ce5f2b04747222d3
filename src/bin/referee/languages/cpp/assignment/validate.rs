//! Checks an assignment file and resolves its names.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use toml::Spanned;

use super::model::*;
use super::rulings::drop_ungraded;
use super::schema::{self, Allowance};
use super::types::{Passing, Returns, Types};
use super::written::{data_type, identifier, literal, only, template, values};
use crate::manifest::calls::Calls;
use crate::manifest::checked::{Checked, Mistake, Name, amount, find, fraction, limits, mistake, own_tables};
use crate::points::Points;
use crate::sandbox::Limits;
use crate::source::paths;

const BUDGET_SECONDS: u64 = 60;
const TOLERANCE: f64 = 1e-6;
const LONGEST_RUN: u64 = 20;

fn file_name(name: &Name) -> Checked<String> {
    if !paths::is_plain(name.get_ref()) {
        return Err(mistake(name, format!("`{name}` is not a plain file name")));
    }
    Ok(name.to_string())
}

fn namespace(written: Option<&Name>) -> Checked<String> {
    let Some(written) = written else { return Ok(String::new()) };
    for part in written.get_ref().split("::") {
        identifier(&Spanned::new(written.span(), part.to_owned()))?;
    }
    Ok(written.to_string())
}

fn types(file: &schema::File) -> Checked<Types> {
    let mut types = Types { aliases: file.aliases.clone(), ..Types::default() };
    let opaque = file.module.iter().flat_map(|module| &module.opaque);
    types.classes = file.class.iter().map(|class| &class.name).chain(opaque).map(Name::to_string).collect();
    let of_modules = file.module.iter().flat_map(|module| &module.alias);
    for alias in file.class.iter().flat_map(|class| &class.alias).chain(of_modules) {
        types.aliases.insert(identifier(&alias.name)?, alias.r#type.to_string());
    }
    for written in &file.r#enum {
        if written.get_ref().values.is_empty() {
            return Err(mistake(written, "an enum needs at least one of `values`"));
        }
        types.enums.push(written.get_ref().clone());
    }
    types.records = file.r#struct.iter().cloned().collect();
    for field in file.r#struct.iter().flat_map(|written| &written.fields) {
        identifier(&field.name)?;
        if !data_type(&types, &field.r#type)?.classes().is_empty() {
            return Err(mistake(&field.r#type, "a struct cannot hold an object of a graded class"));
        }
    }
    Ok(types)
}

/// The `description` is empty where the file has its own. A checker takes nothing but its flags and limits from the file.
pub fn assignment(text: &str, description: String, calls: &Calls) -> Checked<ClassAssignment> {
    let mut file: schema::File = own_tables(text, &["language", "provided", "function"])?;
    let is_described = description.is_empty();
    if !is_described {
        let mut own = file.class.iter().map(|it| &it.name).chain(file.module.iter().map(|it| &it.header));
        if let Some(name) = own.next().or(file.reference.as_ref()) {
            return Err(mistake(
                name,
                "in format 2 the solution declares the classes; list each member as a [[function]]",
            ));
        }
        file.add(toml::from_str(&description)?);
    }
    if calls.is_checker {
        (file.test, file.constraint, file.ruling, file.total) = Default::default();
    }
    let references = [(Reference::Library, "kings-gambit"), (Reference::Solution, "solution")].into_iter();
    let reference = file.reference.as_ref().map_or(Ok(Reference::Solution), |it| find("reference", it, references))?;
    let partial_credit = fraction("partial_credit", &file.behaviour.partial_credit)?;
    let types = types(&file)?;
    for ruling in &file.ruling {
        if let Allowance::AnyResultForValue { values, matching } = &ruling.allow {
            drop_ungraded(&mut file.values, values, matching)?;
        }
    }
    // The sanitizer makes a build take up to this many times as long, which is none of the student's doing.
    let slowness = if file.behaviour.memory { 3 } else { 1 };
    let compile_limits = Limits { cpu_seconds: Limits::COMPILE.cpu_seconds * slowness, ..Limits::COMPILE };
    let mut assignment = ClassAssignment {
        seed: file.seed,
        reference,
        other_files: file.build.other_files.iter().map(file_name).collect::<Checked<_>>()?,
        provided: file.build.provided.iter().map(file_name).collect::<Checked<_>>()?,
        data: BTreeMap::new(),
        prescribes_declarations: is_described,
        other_solutions: Vec::new(),
        description,
        kit: None,
        checks_memory: file.behaviour.memory,
        checks_files: file.behaviour.files,
        types,
        tolerance: file.behaviour.tolerance.map_or(Ok(TOLERANCE), |written| fraction("tolerance", &written))?,
        longest_run: amount(&file.behaviour.longest_run, LONGEST_RUN)?.min(2000) as usize,
        flags: file.build.flags,
        build_points: file.build.points,
        interface_points: file.interface.points,
        interface_weights: file.interface.weights,
        partial_credit,
        documentation: file.documentation,
        style: file.style,
        solution: BTreeMap::new(),
        compile_limits: limits(&file.limits.compile, compile_limits)?,
        run_limits: limits(&file.limits.run, Limits::RUN)?,
        budget_seconds: amount(&file.limits.budget_seconds, BUDGET_SECONDS * slowness)?,
        classes: IndexVec::new(),
        members: IndexVec::new(),
        fields: IndexVec::new(),
        constants: Vec::new(),
        aliases: Vec::new(),
        constraints: Vec::new(),
        object_types: IndexVec::new(),
        operations: IndexVec::new(),
    };
    file.class.iter().try_for_each(|class| assignment.add_class(class))?;
    for module in &file.module {
        module.opaque.iter().try_for_each(|name| assignment.add_opaque(module, name))?;
    }
    for (id, class) in file.class.iter().enumerate() {
        let id = ClassId::new(id);
        assignment.add_members(id, &class.member, &file.values)?;
        assignment.add_aliases(id, &class.alias);
        class.field.iter().try_for_each(|field| assignment.add_field(id, field))?;
        class.constant.iter().try_for_each(|constant| assignment.add_constant(id, constant))?;
        if reference == Reference::Library && assignment.constructors_of(id).next().is_none() {
            return Err(mistake(&class.name, format!("{0} needs a constructor: a member named `{0}`", class.name)));
        }
    }
    for module in &file.module {
        let id = assignment.add_module(module)?;
        assignment.add_members(id, &module.function, &file.values)?;
        assignment.add_aliases(id, &module.alias);
    }
    if assignment.classes.is_empty() {
        return Err(Mistake { offset: 0, cause: "there is no [[class]] or [[module]] to grade".to_owned() });
    }
    file.test.iter().try_for_each(|test| assignment.add_test(test))?;
    file.ruling.iter().try_for_each(|ruling| assignment.allow(&ruling.allow))?;
    if !assignment.prescribes_declarations {
        assignment.allow_what_means_the_same();
    }
    assignment.constraints = assignment.read_constraints(&file.constraint)?;
    if let Some(total) = &file.total {
        let by_hand = calls.untested.iter().filter(|it| it.is_marked_by_hand()).map(|it| it.points).sum();
        assignment.rescale(total, by_hand)?;
    }
    assignment.object_types = assignment.list_object_types();
    assignment.operations = assignment.list_operations();
    Ok(assignment)
}

impl ClassAssignment {
    fn class_names(&self) -> impl Iterator<Item = (ClassId, &str)> {
        self.classes.iter_enumerated().map(|(id, class)| (id, class.name.as_str()))
    }

    /// A class or a module that has only its files. They are one file only where the assignment says so.
    fn in_files(&self, header: &Name, source: Option<&Name>) -> Checked<Class> {
        let is_header =
            |name: &Name| self.classes.iter().any(|it| it.header == *name.get_ref() && it.header != it.source);
        let is_source =
            |name: &Name| self.classes.iter().any(|it| it.source == *name.get_ref() && it.header != it.source);
        if let Some(name) = Some(header).filter(|name| is_source(name)).or(source.filter(|name| is_header(name))) {
            return Err(mistake(name, format!("`{name}` is already used")));
        }
        let header = file_name(header)?;
        let beside_header = format!("{}.cpp", paths::without_extension(&header));
        let is_source_optional = source.is_none() && header != beside_header;
        let source = source.map_or(Ok(beside_header), file_name)?;
        Ok(Class { header, source, is_source_optional, ..Class::default() })
    }

    fn new_class_name(&self, name: &Name) -> Checked<String> {
        if self.class_names().any(|(_, other)| other == name.get_ref()) {
            return Err(mistake(name, format!("`{name}` is already used")));
        }
        identifier(name)
    }

    fn add_class(&mut self, class: &schema::Class) -> Checked<()> {
        let name = self.new_class_name(&class.name)?;
        let files = self.in_files(&class.header, class.source.as_ref())?;
        let template = template(class.template.as_ref(), &class.instances)?;
        self.classes.push(Class {
            name,
            namespace: namespace(class.namespace.as_ref())?,
            base: class.base.as_ref().map(|base| find("earlier class", base, self.class_names())).transpose()?,
            is_source_optional: files.is_source_optional || template.is_some() && files.header != files.source,
            form: template.map_or(Form::Class, Form::Template),
            rule: class.rule.clone(),
            ..files
        });
        Ok(())
    }

    fn add_module(&mut self, module: &schema::Module) -> Checked<ClassId> {
        if self.reference == Reference::Library {
            return Err(mistake(&module.header, "the built-in reference has no free functions"));
        }
        let files = self.in_files(&module.header, module.source.as_ref())?;
        Ok(self.classes.push(Class { namespace: namespace(module.namespace.as_ref())?, form: Form::Module, ..files }))
    }

    fn add_opaque(&mut self, module: &schema::Module, name: &Name) -> Checked<()> {
        let name = self.new_class_name(name)?;
        let id = self.add_module(module)?;
        self.classes[id].name = name;
        self.classes[id].form = Form::Opaque;
        Ok(())
    }

    fn add_aliases(&mut self, class: ClassId, aliases: &[schema::Alias]) {
        for alias in aliases {
            let is_nested = alias.nested && self.classes[class].has_objects();
            self.aliases.push(Alias { class, name: alias.name.to_string(), meaning: only(&alias.r#type), is_nested });
        }
    }

    /// Shares among the members what the other parts leave of `total`, in the proportions of their points.
    fn rescale(&mut self, total: &Spanned<Points>, by_hand: Points) -> Checked<()> {
        let of_members: Points = self.members.iter().map(|member| member.points).sum();
        let of_others =
            self.points_by_part().into_iter().map(|(_, points)| points).sum::<Points>() + by_hand - of_members;
        if of_members == Points::ZERO || *total.get_ref() <= of_others {
            return Err(mistake(
                total,
                format!("the total must leave points for members, beyond the {of_others} of the rest"),
            ));
        }
        let hundredths = |member: &Member| (f64::from(member.points) * 100.0).round() as u32;
        let shares = (*total.get_ref() - of_others).split(&self.members.iter().map(hundredths).collect::<Vec<_>>());
        for (member, share) in self.members.iter_mut().zip(shares) {
            member.points = share;
        }
        Ok(())
    }

    fn add_field(&mut self, class: ClassId, field: &schema::Field) -> Checked<()> {
        if self.reference == Reference::Solution {
            return Err(mistake(&field.name, "with a solution as the reference, fields are the student's own choice"));
        }
        let data = data_type(&self.types, &field.r#type)?;
        let methods = |fits: &dyn Fn(&Member) -> bool| {
            let fitting: Vec<_> = self.methods_of(class).filter(|&id| fits(&self.members[id])).collect();
            fitting.into_iter().map(|id| (id, self.members[id].name.as_str()))
        };
        let stored = Passing::Value(data.clone());
        let getters =
            methods(&|member| member.parameters.is_empty() && *member.returns() == Returns::Value(data.clone()));
        let setters = methods(&|member| matches!(member.arguments(), [only] if only.passing == stored));
        let constructors = self.constructors_of(class).map(|id| &self.members[id]);
        let parameters = constructors.flat_map(|member| member.parameters.iter().zip(member.arguments()));
        let parameters = parameters.filter(|(_, it)| it.passing == stored).map(|(it, _)| (0, it.name.as_str()));
        find("constructor parameter of this type named", &field.parameter, parameters)?;
        self.fields.push(Field {
            class,
            name: identifier(&field.name)?,
            r#type: only(&field.r#type),
            access: field.access.unwrap_or(Access::Private),
            getter: find("getter of this type named", &field.getter, getters)?,
            setter: field.setter.as_ref().map(|name| find("setter of this type named", name, setters)).transpose()?,
            parameter: field.parameter.to_string(),
            states: values(&self.types, &field.name, &field.states, &data)?,
            data: data.clone(),
        });
        Ok(())
    }

    fn add_constant(&mut self, class: ClassId, constant: &schema::Constant) -> Checked<()> {
        self.constants.push(Constant {
            class,
            name: identifier(&constant.name)?,
            r#type: only(&constant.r#type),
            access: constant.access,
            value: literal(&self.types, &constant.value, &constant.r#type)?,
            may_be_constexpr: false,
        });
        Ok(())
    }
}
