//! The driver's code that has the compiler answer a question about a declaration.

use super::calls::invocation;
use super::{Code, Probe};
use crate::assignment::Spelling;
use crate::languages::cpp::binding::Binding;
use crate::languages::cpp::syntax::edit;

fn evaluate(wanted: &Spelling, expression: &str) -> String {
    format!("::referee::Bare<{wanted}> referee_value = {expression}; ::referee::give(referee_value);")
}

impl Binding<'_> {
    /// A type of the assignment, with the names that the student gave its classes.
    fn in_students_names(&self, written: &str) -> String {
        edit::rename(written, |word| {
            let found = self.class(self.assignment.classes.position(|class| class.name == word)?)?;
            (found.name != word).then(|| found.path.clone())
        })
    }

    /// Whether `actual` is one of the accepted types, when both stand for `@` in `pattern`.
    fn same_type(&self, pattern: &str, actual: &str, wanted: &Spelling) -> String {
        let mut tests = Vec::new();
        for accepted in &wanted.accepted {
            tests.push(format!(
                "::std::is_same_v<{actual}, {}>",
                pattern.replace('@', &self.in_students_names(accepted))
            ));
        }
        format!("::referee::answerBool({});", tests.join(" || "))
    }

    pub(super) fn fact(&self, probe: Probe) -> Option<Code<'_>> {
        let assignment = self.assignment;
        let (owner, statements) = match probe {
            Probe::ParameterType(id, index) => {
                let function = self.member(id)?;
                let actual = format!("void({})", function.parameters.get(index)?.r#type);
                (&function.class, self.same_type("void(@)", &actual, &assignment.members[id].parameters[index].r#type))
            }
            Probe::DefaultValue(id, index) => {
                let function = self.member(id)?;
                let wanted =
                    Some(&assignment.members[id].parameters[index]).filter(|wanted| wanted.default.is_some())?;
                (&function.class, evaluate(&wanted.r#type, function.parameters.get(index)?.default.as_ref()?))
            }
            Probe::ReturnType(id) => {
                let function = self.member(id)?;
                let values: Vec<_> = function
                    .parameters
                    .iter()
                    .map(|it| format!("::std::declval<::referee::Passed<{}>>()", it.r#type))
                    .collect();
                let receiver =
                    format!("{}{}&", if function.is_const { "const " } else { "" }, self.scope(&function.class)?.path);
                let call = invocation(function, &format!("::std::declval<{receiver}>()"), &values.join(", "));
                (
                    &function.class,
                    self.same_type("@", &format!("decltype({call})"), &assignment.members[id].return_type),
                )
            }
            Probe::FieldType(id) => {
                let variable = self.field(id)?;
                let actual = format!("decltype({})", variable.name);
                (&variable.class, self.same_type("@", &actual, &assignment.fields[id].r#type))
            }
            Probe::ConstantType(id) => {
                let variable = self.constant(id)?;
                let actual = format!("::std::remove_cv_t<decltype({})>", variable.name);
                (&variable.class, self.same_type("@", &actual, &assignment.constants[id].r#type))
            }
            Probe::ConstantValue(id) => {
                let variable = self.constant(id)?;
                let mut value = variable.name.clone();
                if !variable.is_static {
                    value = self.sources[&variable.place.file][variable.initialiser.clone()?].replace('\n', " ");
                }
                (&variable.class, evaluate(&assignment.constants[id].r#type, &value))
            }
            Probe::PublicBase(id) => {
                let (own, base) = (self.class(id)?, self.class(assignment.classes[id].base?)?);
                let statements =
                    format!("::referee::answerBool(::std::is_convertible_v<{}*, {}*>);", own.path, base.path);
                return Some(Code { scope: own, statements });
            }
            _ => return None,
        };
        Some(Code { scope: self.scope(owner)?, statements })
    }
}
