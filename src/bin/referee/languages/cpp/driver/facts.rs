//! The driver's code that has the compiler answer a question about a declaration.

use super::scope::Scope;
use super::{Code, Probe};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{CallableId, ClassId, Operation, Spelling, Template};
use crate::languages::cpp::syntax::parameters::{Parameter, with_fixed_extents};
use crate::source::edit;

fn evaluate(wanted: &str, expression: &str) -> String {
    format!("::referee::Bare<{wanted}> referee_value = {expression}; ::referee::give(referee_value);")
}

impl Binding<'_> {
    /// A type of the assignment, with the names that the student gave its classes. A template's parameters are replaced
    /// by the arguments of its last instance, and an alias that the student lacks by its meaning.
    fn in_students_names(&self, written: &str, template: Option<&Template>) -> String {
        let aliases = &self.assignment.aliases;
        let mut written = written.to_owned();
        // One alias may be declared by another.
        for _ in aliases {
            written = edit::rename(&written, |word| {
                let id = aliases.iter().position(|alias| alias.name == word).filter(|&id| self.alias(id).is_none())?;
                Some(format!("::referee::Same<{}>", aliases[id].meaning))
            });
        }
        let meanings = template.map(|template| template.meanings(usize::MAX)).unwrap_or_default();
        edit::rename(&written, |word| {
            let class = self.assignment.classes.position(|class| class.name == word).and_then(|id| self.class(id));
            meanings.get(word).cloned().or(class.filter(|found| found.name != word).map(|found| found.path.clone()))
        })
    }

    /// Whether `actual` is one of the accepted types, when both stand for `@` in `pattern`.
    fn same_type(&self, pattern: &str, actual: &str, wanted: &Spelling, template: Option<&Template>) -> String {
        let mut tests = Vec::new();
        for accepted in &wanted.accepted {
            let accepted = pattern.replace('@', &self.in_students_names(accepted, template));
            tests.push(format!("::std::is_same_v<{actual}, {accepted}>"));
        }
        format!("::referee::answerBool({});", tests.join(" || "))
    }

    pub(super) fn fact(&self, probe: Probe) -> Option<Code<'_>> {
        match probe {
            Probe::ParameterType(id, _) | Probe::DefaultValue(id, _) | Probe::ReturnType(id) => {
                self.of_member(probe, id)
            }
            Probe::FieldType(id) => self.of_variable(probe, self.assignment.fields[id].class),
            Probe::ConstantType(id) | Probe::ConstantValue(id) => {
                self.of_variable(probe, self.assignment.constants[id].class)
            }
            Probe::AliasType(id) => self.of_alias(id),
            Probe::PublicBase(id) => {
                let own = self.instance(id, 0)?;
                let base = self.instance(self.assignment.classes[id].base?, 0)?;
                let test = format!("::std::is_convertible_v<{}*, {}*>", own.path(), base.path());
                Some(Code { scope: own, statements: format!("::referee::answerBool({test});") })
            }
            _ => None,
        }
    }

    /// A template is asked in its last instance, where an `int` in place of its parameter shows.
    fn of_member(&self, probe: Probe, id: CallableId) -> Option<Code<'_>> {
        let member = &self.assignment.members[id];
        let function = self.member(id)?;
        let template = self.assignment.template_of(member.class, id);
        let instance = template.map_or(0, |template| template.instances.len() - 1);
        let operation =
            Operation { class: member.class, member: id, instance, is_assignment: false, is_aliased: false };
        let (scope, bindings) = self.scope_of(function, operation)?;
        let statements = match probe {
            Probe::ParameterType(_, index) => {
                let actual = format!("void({})", function.parameters_in_cpp().get(index)?.r#type);
                let fixed = |it: &String| with_fixed_extents(it, member.parameters.iter().map(|it| it.name.as_str()));
                let wanted =
                    Spelling { accepted: member.parameters[index].r#type.accepted.iter().map(fixed).collect() };
                self.same_type("void(@)", &actual, &wanted, template)
            }
            Probe::DefaultValue(_, index) => {
                let wanted = Some(&member.parameters[index]).filter(|wanted| wanted.default.is_some())?;
                let wanted = self.in_students_names(&wanted.r#type.to_string(), template);
                evaluate(&wanted, function.parameters.get(index)?.default.as_ref()?)
            }
            _ => {
                let value = |it: &Parameter| format!("::std::declval<::referee::Passed<{}>>()", it.r#type);
                let values: Vec<String> = function.parameters_in_cpp().iter().map(value).collect();
                let receiver =
                    format!("::std::declval<{}{}&>()", if function.is_const { "const " } else { "" }, scope.path());
                let call = self.invocation(function, operation, &receiver, &values.join(", "));
                self.same_type("@", &format!("decltype({call})"), &member.return_type, template)
            }
        };
        Some(Code { scope, statements: bindings + &statements })
    }

    fn of_variable(&self, probe: Probe, class: ClassId) -> Option<Code<'_>> {
        let assignment = self.assignment;
        let (variable, statements) = match probe {
            Probe::FieldType(id) => {
                let variable = self.field(id)?;
                (
                    variable,
                    self.same_type("@", &format!("decltype({})", variable.name), &assignment.fields[id].r#type, None),
                )
            }
            Probe::ConstantType(id) => {
                let variable = self.constant(id)?;
                let actual = format!("::std::remove_cv_t<decltype({})>", variable.name);
                (variable, self.same_type("@", &actual, &assignment.constants[id].r#type, None))
            }
            Probe::ConstantValue(id) => {
                let variable = self.constant(id)?;
                let mut value = variable.name.clone();
                if !variable.is_static {
                    value = self.sources[&variable.place.file][variable.initialiser.clone()?].replace('\n', " ");
                }
                (variable, evaluate(&assignment.constants[id].r#type.to_string(), &value))
            }
            _ => return None,
        };
        Some(Code { scope: self.declaring(&variable.class, class, 0)?, statements })
    }

    fn of_alias(&self, id: usize) -> Option<Code<'_>> {
        let wanted = &self.assignment.aliases[id];
        let found = self.alias(id)?;
        let class = &self.assignment.classes[wanted.class];
        let scope = match &found.class {
            Some(_) => self.declaring(&found.class, wanted.class, class.instance_count() - 1)?,
            None => Scope::Namespace(&found.namespace),
        };
        Some(Code { scope, statements: self.same_type("@", &found.name, &wanted.meaning, class.template()) })
    }
}
