//! Applies the rulings, each of which accepts something beside the reference's reading.

use regex::bytes::Regex;
use toml::Spanned;

use super::model::{ClassAssignment, ClassId, Condition, Constant, Member};
use super::schema::{self, Allowance};
use super::written::{ValueSets, value, value_set};
use crate::manifest::checked::{Checked, Name, find, mistake};

pub(super) fn drop_ungraded(sets: &mut ValueSets, name: &Name, matching: &Name) -> Checked<()> {
    let pattern = Regex::new(matching.get_ref()).map_err(|error| mistake(matching, error.to_string()))?;
    let is_graded = |literal: &&schema::Literal| {
        let written = literal.get_ref().as_str().map_or_else(|| literal.get_ref().to_string(), str::to_owned);
        !pattern.is_match(written.as_bytes())
    };
    let graded = value_set(sets, name)?.iter().filter(is_graded).cloned().collect();
    sets.insert(name.to_string(), graded);
    Ok(())
}

/// `T`, where `written` is `const T&` or `T const&`.
fn by_value(written: &str) -> Option<String> {
    let referred = written.strip_suffix('&').filter(|rest| !rest.ends_with('&'))?.trim_end();
    referred.strip_suffix(" const").or(referred.strip_prefix("const ")).map(str::to_owned)
}

fn is_plain(written: &str) -> bool {
    !written.contains(['*', '&', '['])
}

/// The other types that take whatever a parameter of this type does.
fn as_parameter(written: &str) -> Vec<String> {
    let value = by_value(written).unwrap_or(written.to_owned());
    let wider: &[&str] = match value.as_str() {
        "std::string" => &["std::string_view"],
        "int" => &["long", "long long", "size_t", "unsigned"],
        "unsigned" | "unsigned int" | "size_t" | "std::size_t" => &["int", "long", "size_t"],
        "float" => &["double"],
        _ => &[],
    };
    let own = if is_plain(&value) {
        vec![format!("{value} const&"), value.clone()]
    } else if written.split('*').next().is_some_and(|it| it.contains("const")) || written.ends_with("&&") {
        Vec::new()
    } else {
        vec![format!("const {written}")]
    };
    own.into_iter().chain(wider.iter().map(|&it| it.to_owned())).collect()
}

/// The other types of a result that a caller can use in the same way.
fn as_result(written: &str) -> Vec<String> {
    let value = by_value(written).unwrap_or(written.to_owned());
    let bare = value.trim_start_matches("const ");
    if is_plain(bare) { vec![bare.to_owned(), format!("{bare} const"), format!("{bare} const&")] } else { Vec::new() }
}

impl ClassAssignment {
    /// Accepts the other spellings with which every legal call compiles. The calls show whether they mean the same.
    pub(super) fn allow_what_means_the_same(&mut self) {
        for constant in &mut self.constants {
            constant.may_be_constexpr = true;
        }
        for member in &mut self.members {
            let is_copied = member.is_constructor
                && member.parameters.len() == 1
                && member.parameters[0].r#type.accepted[0].contains(&member.name);
            for parameter in member.parameters.iter_mut().filter(|_| !is_copied) {
                parameter.r#type.accepted.extend(as_parameter(&parameter.r#type.accepted[0]));
            }
            if !member.is_void() {
                member.return_type.accepted.extend(as_result(&member.return_type.accepted[0]));
            }
        }
    }

    fn member_named(&mut self, name: &Name) -> Checked<&mut Member> {
        let id = find("member", name, self.members.iter_enumerated().map(|(id, member)| (id, member.id.as_str())))?;
        Ok(&mut self.members[id])
    }

    fn condition(
        &self,
        class: ClassId,
        (name, literal): (&String, &schema::Literal),
        equal: bool,
    ) -> Checked<Condition> {
        let fields = self.fields_of(class).map(|id| (id, self.fields[id].name.as_str()));
        let field = find("field", &Spanned::new(literal.span(), name.clone()), fields)?;
        Ok(Condition { field, value: value(&self.types, literal, &self.fields[field].data)?, equal })
    }

    pub(super) fn allow(&mut self, allowance: &Allowance) -> Checked<()> {
        match allowance {
            Allowance::AnyResultForValue { .. } => {}
            Allowance::Output { member, replace, with } => {
                self.member_named(member)?.respellings.push((replace.clone(), with.clone()));
            }
            Allowance::AnyResultInState { member, is, is_not } => {
                let class = self.member_named(member)?.class;
                let all = is.iter().map(|pair| (pair, true)).chain(is_not.iter().map(|pair| (pair, false)));
                let state = all.map(|(pair, equal)| self.condition(class, pair, equal)).collect::<Checked<_>>()?;
                self.member_named(member)?.ungraded_states.push(state);
            }
            Allowance::ReturnType { member, r#type } => {
                self.member_named(member)?.return_type.accepted.push(r#type.clone());
            }
            Allowance::ParameterType { member, parameter, r#type } => {
                let parameters = &mut self.member_named(member)?.parameters;
                let index = find("parameter", parameter, parameters.iter().map(|p| p.name.as_str()).enumerate())?;
                parameters[index].r#type.accepted.push(r#type.clone());
            }
            Allowance::ByValue => {
                for parameter in self.members.iter_mut().flat_map(|member| &mut member.parameters) {
                    parameter.r#type.accepted.extend(by_value(&parameter.r#type.accepted[0]));
                }
            }
            Allowance::Constexpr { constant } => {
                let subject = |constant: &Constant| self.subject(constant.class, &constant.name);
                let subjects: Vec<_> = self.constants.iter().map(subject).collect();
                let id = find("constant", constant, subjects.iter().map(String::as_str).enumerate())?;
                self.constants[id].may_be_constexpr = true;
            }
        }
        Ok(())
    }
}
