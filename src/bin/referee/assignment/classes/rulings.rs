//! Applies the rulings, each of which accepts something beside the reference's reading.

use regex::bytes::Regex;
use toml::Spanned;

use super::model::{ClassAssignment, ClassId, Condition, Constant, Member};
use super::schema::{self, Allowance};
use super::types::Types;
use super::validate::{ValueSets, value, value_set};
use crate::assignment::checked::{Checked, Name, find, mistake};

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

impl ClassAssignment {
    fn member_named(&mut self, name: &Name) -> Checked<&mut Member> {
        let id = find("member", name, self.members.iter_enumerated().map(|(id, member)| (id, member.id.as_str())))?;
        Ok(&mut self.members[id])
    }

    fn condition(
        &self,
        class: ClassId,
        (name, literal): (&String, &schema::Literal),
        equal: bool,
        types: &Types,
    ) -> Checked<Condition> {
        let fields = self.fields_of(class).map(|id| (id, self.fields[id].name.as_str()));
        let field = find("field", &Spanned::new(literal.span(), name.clone()), fields)?;
        Ok(Condition { field, value: value(types, literal, &self.fields[field].data)?, equal })
    }

    pub(super) fn allow(&mut self, allowance: &Allowance, types: &Types) -> Checked<()> {
        match allowance {
            Allowance::AnyResultForValue { .. } => {}
            Allowance::Output { member, replace, with } => {
                self.member_named(member)?.respellings.push((replace.clone(), with.clone()));
            }
            Allowance::AnyResultInState { member, is, is_not } => {
                let class = self.member_named(member)?.class;
                let all = is.iter().map(|pair| (pair, true)).chain(is_not.iter().map(|pair| (pair, false)));
                let state =
                    all.map(|(pair, equal)| self.condition(class, pair, equal, types)).collect::<Checked<_>>()?;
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
