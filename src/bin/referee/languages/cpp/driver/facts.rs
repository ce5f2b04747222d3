//! The driver's code that has the compiler answer a question about a declaration.

use super::scope::Scope;
use super::{Code, Probe};
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{CallableId, ClassId, FieldId, Operation, Spelling, Template};
use crate::languages::cpp::syntax::parameters::{Parameter, with_fixed_extents};
use crate::source::{edit, lexer};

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
        self.with_keywords(edit::rename(&written, |word| {
            let class = self.assignment.classes.position(|class| class.name == word).and_then(|id| self.class(id));
            meanings.get(word).cloned().or(class.filter(|found| found.name != word).map(|found| found.path.clone()))
        }))
    }

    /// A type with the keyword before each class or enum in it. The solution may do without one that the student needs.
    fn with_keywords(&self, mut written: String) -> String {
        let tokens = lexer::code(&written);
        let mut edits = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let text = |offset| lexer::beside(&tokens, index, offset);
            let before = if text(-1) == "const" { text(-2) } else { text(-1) };
            let is_bare = matches!(before, "" | "(" | "," | "<") && !matches!(text(1), "::" | "<");
            // An alias may stand in front of the type, and no keyword can precede that.
            let is_alias = self.outline.aliases.iter().any(|alias| alias.name == token.text);
            if let Some(keyword) = self.keyword_of(token.text).filter(|_| is_bare && !is_alias) {
                edits.push((token.start..token.start, format!("{keyword} ")));
            }
        }
        edit::replace_all(&mut written, edits);
        written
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

    pub(super) fn public_base(&self, id: ClassId) -> Option<Code<'_>> {
        let own = self.instance(id, 0)?;
        let base = self.instance(self.assignment.classes[id].base?, 0)?;
        let test = format!("::std::is_convertible_v<{}*, {}*>", own.as_type(), base.as_type());
        Some(Code { scope: own, statements: format!("::referee::answerBool({test});") })
    }

    /// A template is asked in its last instance, where an `int` in place of its parameter shows.
    pub(super) fn of_member(&self, probe: Probe, id: CallableId) -> Option<Code<'_>> {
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
                    format!("::std::declval<{}{}&>()", if function.is_const { "const " } else { "" }, scope.as_type());
                let call = self.invocation(function, operation, &receiver, &values.join(", "));
                self.same_type("@", &format!("decltype({call})"), &member.return_type, template)
            }
        };
        Some(Code { scope, statements: bindings + &statements })
    }

    pub(super) fn field_type(&self, id: FieldId) -> Option<Code<'_>> {
        let (wanted, found) = (&self.assignment.fields[id], self.field(id)?);
        let statements = self.same_type("@", &format!("decltype({})", found.name), &wanted.r#type, None);
        Some(Code { scope: self.declaring(&found.class, wanted.class, 0)?, statements })
    }

    pub(super) fn of_constant(&self, probe: Probe, id: usize) -> Option<Code<'_>> {
        let (wanted, found) = (&self.assignment.constants[id], self.constant(id)?);
        let statements = if probe == Probe::ConstantType(id) {
            self.same_type("@", &format!("::std::remove_cv_t<decltype({})>", found.name), &wanted.r#type, None)
        } else if found.is_static {
            evaluate(&wanted.r#type.to_string(), &found.name)
        } else {
            let initialiser = &self.sources[&found.place.file][found.initialiser.clone()?];
            evaluate(&wanted.r#type.to_string(), &initialiser.replace('\n', " "))
        };
        Some(Code { scope: self.declaring(&found.class, wanted.class, 0)?, statements })
    }

    pub(super) fn alias_type(&self, id: usize) -> Option<Code<'_>> {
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
