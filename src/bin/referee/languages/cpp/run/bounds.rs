//! Gives the solution the bounds that a table implies, where it does not check them itself.
//!
//! A column beyond the width of a table that lies in one array is another cell, so the solution answers. No handout
//! promises that answer, and a right student may `assert` the bounds.

use super::poison;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{ClassAssignment, ClassId, Member, Passing, Returns, Role};
use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::model::Type;
use crate::source::{Sources, Span, edit, lexer};

/// Its label spares it C++'s linkage, which cannot be set within a function.
const RULE_OUT: &str = "void referee_rule_out(void) __asm__(\"referee_rule_out\");";

impl ClassAssignment {
    /// Whether a function of a table may change it, by its declaration. There is no answer for any other function.
    pub(super) fn writes_table(&self, member: &Member) -> Option<bool> {
        let (place, class) = member.opaque_receiver().filter(|_| member.role.is_none())?;
        self.side(class, "height").and(self.side(class, "width"))?;
        let takes_another = member.arguments().iter().any(|it| matches!(it.passing, Passing::Object(..)));
        (!takes_another).then(|| !self.types.is_const(&member.parameters[place].r#type.to_string()))
    }

    /// The function that tells the `height` or the `width` of an opaque struct.
    fn side(&self, class: ClassId, name: &str) -> Option<&Member> {
        self.members.iter().find(|it| {
            let takes_it_alone = it.parameters.len() == 1 && it.opaque_receiver() == Some((0, class));
            takes_it_alone
                && it.name.to_lowercase().ends_with(name)
                && matches!(it.returns(), Returns::Value(Type::Int(_)))
        })
    }
}

/// Whether a condition in some code names a variable.
fn tests(words: &[&str], name: &str) -> bool {
    let names_it = |at: usize| {
        let mut depth = 0;
        let mut condition = words[at + 1..].iter().take_while(|word| {
            depth += i32::from(**word == "(") - i32::from(**word == ")");
            depth > 0
        });
        condition.any(|word| *word == name)
    };
    words.contains(&"?") || (0..words.len()).any(|at| matches!(words[at], "if" | "assert") && names_it(at))
}

/// What must hold of the arguments of a function of a table. `names` and `words` are those of its definition.
fn conditions(assignment: &ClassAssignment, member: &Member, names: &[&str], words: &[&str]) -> Option<Vec<String>> {
    let (table, class) = member.opaque_receiver()?;
    let size = |side: &str| {
        let side = assignment.side(class, side).filter(|it| it.parameters[0].r#type.to_string().contains('*'))?;
        let is_pointer = member.parameters[table].r#type.to_string().contains('*');
        is_pointer.then(|| {
            format!("::{}({})", side.subject, names[table]).replacen("::", "", usize::from(assignment.is_in_c()))
        })
    };
    let (height, width) = (size("height")?, size("width")?);
    let initialises = |it: &Member| it.role == Some(Role::Initialises);
    let may_grow = assignment.members.iter().any(|it| it.created() == Some(class) && words.contains(&it.name.as_str()))
        || words.contains(&"return")
        || words.contains(&"throw");
    let picks_one = ["min", "max"].iter().any(|word| member.name.to_lowercase().contains(word));
    let mut conditions = Vec::new();
    for (place, (parameter, argument)) in member.parameters.iter().zip(member.arguments()).enumerate() {
        let (name, is_tested) = (names[place], tests(words, names[place]));
        conditions.push(match parameter.name.to_lowercase().replace('_', "").as_str() {
            _ if !matches!(argument.passing, Passing::Value(Type::Int(_))) => continue,
            "newheight" if !may_grow => format!("0 < {name} && {name} <= {height}"),
            "newwidth" if !may_grow => format!("0 < {name} && {name} <= {width}"),
            _ if is_tested => continue,
            "height" | "width" if initialises(member) => format!("0 < {name}"),
            _ if initialises(member) => continue,
            "row" => format!("0 <= {name} && {name} < {height}"),
            "col" | "column" => format!("0 <= {name} && {name} < {width}"),
            // An empty range has no least.
            end if end.ends_with("end") && picks_one && place > table + 1 => format!("{} < {name}", names[place - 1]),
            _ => continue,
        });
    }
    Some(conditions).filter(|it| !it.is_empty())
}

/// What is put into one definition.
fn checks(
    assignment: &ClassAssignment,
    member: &Member,
    function: &Function,
    source: &str,
) -> Option<Vec<(Span, String)>> {
    let Body::Block(body) = &function.body else { return None };
    let names: Vec<&str> = function.parameter_names().collect();
    if names.len() != member.parameters.len() || names.contains(&"") {
        return None;
    }
    let tokens = lexer::code(&source[body.clone()]);
    let words: Vec<&str> = tokens.iter().map(|token| token.text).collect();
    let all = conditions(assignment, member, &names, &words)?.join(" && ");
    let span = |at: usize| body.start + tokens[at].start..body.start + tokens[at].end();
    let mut edits = vec![(span(0), format!("{{ {RULE_OUT} if (!({all})) referee_rule_out();"))];
    // A pointer to a const cell is for reading it, so the cell must have been set.
    if function.returns.replace(' ', "") == "constint*" {
        for at in (0..words.len()).filter(|&at| words[at] == "return") {
            let end = (at..words.len()).find(|&end| words[end] == ";")?;
            let is_unset = poison::UNSET_INTS.map(|it| format!("*referee_cell == {it}")).join(" || ");
            edits.push((span(at), "{ const int* referee_cell =".to_owned()));
            edits.push((
                span(end),
                format!("; if (referee_cell && ({is_unset})) referee_rule_out(); return referee_cell; }}"),
            ));
        }
    }
    Some(edits)
}

/// The sources of a solution, in which a call beyond the bounds of a table is ruled out. Every line keeps its number.
pub fn with_bounds(assignment: &ClassAssignment, sources: &Sources) -> Sources {
    let mut bounded = sources.clone();
    // Without a header, the functions that tell the size may not have been declared yet.
    let members: Vec<_> =
        assignment.members.iter_enumerated().filter(|(_, it)| it.opaque_receiver().is_some()).collect();
    if members.is_empty() || assignment.classes.iter().any(|it| it.header == it.source && !it.is_test()) {
        return bounded;
    }
    let binding = Binding::new(assignment, sources.clone());
    for (file, source) in bounded.iter_mut().filter(|(file, _)| !assignment.is_header(file)) {
        let mut edits = Vec::new();
        for &(id, member) in &members {
            let Some(own) = binding.definition(id) else { continue };
            // One member stands for the overloads that differ only in `const`.
            for function in binding.outline.functions.iter().filter(|it| it.place.file == *file && it.overrides(own)) {
                edits.extend(checks(assignment, member, function, source).unwrap_or_default());
            }
        }
        edit::replace_all(source, edits);
    }
    bounded
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_condition_tests_a_variable() {
        let tests = |code: &str| super::tests(&code.split(' ').collect::<Vec<_>>(), "row");
        assert!(tests("if ( ! inside ( m , row ) ) return ;") && tests("assert ( row < 3 ) ;"));
        assert!(!tests("if ( m ) f ( row ) ;"));
    }
}
