//! Scratch copies of a submission in which the solution's definitions take the place of some members.

use super::binding::Binding;
use super::field_match::Renaming;
use crate::languages::cpp::syntax::names::Meaning;
use crate::languages::cpp::syntax::outline::{Body, Class, Function, Variable};
use crate::languages::cpp::syntax::{preprocessor, templates};
use crate::model::{CallableId, Callables};
use crate::source::edit::{self, Edit};
use crate::source::{Sources, Span, graph, lexer};

/// The solution's locals and helpers get this before their names, so that they hide nothing of the student's.
const PREFIX: &str = "referee_";

/// Writes the solution's code with the student's names.
struct Translator<'a> {
    solution: &'a Binding<'a>,
    student: &'a Binding<'a>,
    renaming: Renaming,
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// `code` with the parameters of one template called as those of another.
fn renamed_parameters(code: &str, from: Option<&str>, to: Option<&str>) -> String {
    let [from, to] = [from, to].map(|list| templates::parameters(list.unwrap_or_default()));
    edit::rename(code, |word| from.iter().zip(&to).find(|(old, _)| old.name == word).map(|(_, new)| new.name.clone()))
}

impl<'a> Binding<'a> {
    /// The sources with the solution's definitions of `members`, unless those cannot be written for the student's class.
    pub fn with_substitutes(&self, solution: &Binding<'a>, members: &Callables) -> Option<Sources> {
        let translator = Translator { solution, student: self, renaming: Renaming::between(solution, self)? };
        let mut edits = Vec::new();
        let mut additions = Vec::new();
        let mut helpers: Vec<&Function> = Vec::new();
        for &id in members {
            let model = solution.definition(id)?;
            let class = &self.assignment.classes[self.assignment.members[id].class];
            if !class.has_objects() || class.template().is_some() || class.header == class.source {
                edits.extend(translator.in_place(id, model, &mut helpers)?);
                continue;
            }
            edits.extend(translator.make_room(id, model)?);
            let mut addition = translator.includes(model);
            for helper in translator.new_helpers(id, &mut helpers) {
                let declaration = translator.helper_head(helper) + ";";
                edits.extend(translator.students_class(helper).map(|class| class.adding(&declaration)));
                addition += &translator.definition(helper, &format!("{PREFIX}{}", helper.name))?;
            }
            addition += &translator.definition(model, &translator.name(&model.name))?;
            additions.push((class, addition));
        }
        let mut sources = edit::applied(&self.sources, &edits);
        for (class, addition) in additions {
            let source = sources.entry(class.source.clone()).or_default();
            if preprocessor::includes(source).is_empty() {
                source.push_str(&(preprocessor::include_of(&class.source, &class.header) + "\n"));
            }
            source.push_str(&addition);
        }
        Some(sources)
    }
}

impl<'a> Translator<'a> {
    /// The student's spelling of a class or a graded member.
    fn name(&self, word: &str) -> String {
        let member = self.student.assignment.members.position(|member| member.name == word);
        let declared = member.and_then(|id| self.student.member(id)).map(|found| &found.name);
        self.renaming.class(word).or(declared).map_or(word, String::as_str).to_owned()
    }

    fn r#type(&self, written: &str) -> String {
        edit::rename(written, |word| self.renaming.class(word).cloned())
    }

    fn variable(&self, variable: &Variable) -> Option<String> {
        if !variable.is_constant() {
            let assignment = self.student.assignment;
            let is_prescribed = !assignment.fields.is_empty() || assignment.is_provided(&variable.place.file);
            return self.renaming.field(variable).or(is_prescribed.then_some(&variable.name)).cloned();
        }
        // The student's constant may be wrong or missing, so its value is written out.
        let value = lexer::join(&lexer::code(self.solution.initialiser_of(variable)?));
        let r#type = variable.r#type.replace("const", "");
        Some(format!("(({type})({}))", value.trim_start_matches('{').trim_end_matches('}')))
    }

    /// The initialisers and the body of a function.
    fn code(&self, function: &Function) -> Option<String> {
        let code = self.solution.code_of(function);
        let mut edits = Vec::new();
        for (index, token) in code.tokens.iter().enumerate() {
            let new = match code.meaning(index) {
                Meaning::Local => format!("{PREFIX}{}", token.text),
                Meaning::Variable(variable) => self.variable(variable)?,
                Meaning::Functions(callees) if callees.iter().all(|it| self.solution.graded(it).is_none()) => {
                    format!("{PREFIX}{}", token.text)
                }
                Meaning::Functions(_) | Meaning::Class(_) => self.name(token.text),
                Meaning::Other => continue,
            };
            // A value has no scope to be written before it.
            let is_scoped_value = new.starts_with('(') && code.beside(index, -1) == "::" && index >= 2;
            let start = if is_scoped_value { code.tokens[index - 2].start } else { token.start };
            edits.retain(|(span, _): &(Span, String)| span.end <= start);
            edits.push((start..token.end(), new));
        }
        let mut text = function.code(&self.solution.sources).to_owned();
        edit::replace_all(&mut text, edits);
        Some(text)
    }

    fn parameters(&self, function: &Function) -> String {
        let mut list = Vec::new();
        for parameter in &function.parameters {
            let name = parameter.name.as_ref().map(|name| format!("{PREFIX}{name}")).unwrap_or_default();
            list.push(format!("{} {name}", self.r#type(&parameter.r#type)));
        }
        format!("({}){}", list.join(", "), if function.is_const { " const" } else { "" })
    }

    /// A function as it would be defined after everything else, in no namespace and no class.
    fn definition(&self, function: &Function, name: &str) -> Option<String> {
        let owner = self.students_class(function);
        let head = match owner {
            _ if function.is_outside => return None,
            Some(owner) => format!("{}::{name}", owner.qualified_name()),
            None => name.to_owned(),
        };
        let is_constructor = function.returns.is_empty();
        if self.has_unwritten_initialisers(function) {
            return None;
        }
        let parameters = self.parameters(function);
        let code = self.code(function)?;
        if is_constructor {
            return Some(format!("{head}{parameters}{code}\n"));
        }
        // A trailing return type is looked up in the class.
        Some(format!("auto {head}{parameters} -> {}{code}\n", self.r#type(&function.returns)))
    }

    /// Puts the solution's code under the student's own head, which suits a free function, a template and a file with no
    /// header. `known` are the helpers that have been added already.
    fn in_place(&self, id: CallableId, model: &Function, known: &mut Vec<&'a Function>) -> Option<Vec<Edit>> {
        let own = self.student.definition(id).filter(|own| own.parameters.len() == model.parameters.len())?;
        if own.is_outside || self.has_unwritten_initialisers(model) {
            return None;
        }
        let file = own.place.file.as_str();
        let rest = format!("{}{}", self.parameters(model), self.code(model)?);
        let models = self.solution.outline.template_of(model);
        let rest = renamed_parameters(&rest, models, self.student.outline.template_of(own));
        let mut edits = vec![
            Edit::insert(file, 0, self.includes(model)),
            Edit::new(file, own.parameter_list.start..own.place.span.end, rest),
        ];
        let mut before = String::new();
        for helper in self.new_helpers(id, known) {
            let definition = format!("{}{}\n", self.helper_head(helper), self.code(helper)?);
            match &helper.class {
                None if helper.template.is_some() || own.access.is_some() => return None,
                None => before += &definition,
                Some(_) => {
                    let class = self.students_class(helper)?;
                    let models = self.solution.outline.template_of(helper);
                    edits.push(class.adding(&renamed_parameters(&definition, models, class.template.as_deref())));
                }
            }
        }
        edits.push(Edit::insert(file, own.place.span.start, before));
        Some(edits)
    }

    /// The student's version of the class of one of the solution's functions.
    fn students_class(&self, function: &Function) -> Option<&'a Class> {
        self.student.outline.class(self.renaming.class(function.class.as_ref()?)?)
    }

    /// Whether a constructor relies on values that stand in the solution's class, and not in its own code.
    fn has_unwritten_initialisers(&self, function: &Function) -> bool {
        let mut fields = self.solution.outline.fields_of(&function.name);
        function.class.as_ref() == Some(&function.name) && fields.any(|field| field.initialiser.is_some())
    }

    /// The solution's own functions that a member calls, in the order of their definitions. Those that are `known`
    /// are left out, and the others become known.
    fn new_helpers(&self, id: CallableId, known: &mut Vec<&'a Function>) -> Vec<&'a Function> {
        let mut helpers = self.solution.reach(id).functions;
        helpers.retain(|it| it.body != Body::None && !it.returns.is_empty() && self.solution.graded(it).is_none());
        helpers.retain(|helper| !graph::has(known, helper));
        helpers.sort_by_key(|helper| (&helper.place.file, helper.place.span.start));
        known.extend(&helpers);
        helpers
    }

    /// What stands before a helper's code, inside its class if it has one.
    fn helper_head(&self, helper: &Function) -> String {
        let is_static = helper.class.is_none() || self.solution.outline.namesakes(helper).any(|it| it.is_static);
        let specifier = if is_static { "static " } else { "" };
        format!("{specifier}{} {PREFIX}{}{}", self.r#type(&helper.returns), helper.name, self.parameters(helper))
    }

    /// The standard headers and the `using` that a definition may rely on.
    fn includes(&self, model: &Function) -> String {
        let source = &self.solution.sources[&model.place.file];
        let mut text = "\n".to_owned();
        for include in preprocessor::includes(source) {
            if include.is_angled {
                text += &format!("{}\n", &source[include.span]);
            }
        }
        if lexer::join(&lexer::code(source)).contains("using namespace std") {
            text += "using namespace std;\n";
        }
        text
    }

    /// Whether the solution's definition fits the student's declaration as it stands.
    fn fits(&self, declared: &Function, model: &Function) -> bool {
        let types = |function: &Function| function.parameter_types().into_iter().map(squeezed).collect::<Vec<_>>();
        let suffix = &self.student.sources[&declared.place.file][declared.parameter_list.end..declared.head_end];
        declared.body == Body::None
            && types(declared) == types(model)
            && squeezed(&declared.returns) == squeezed(&model.returns)
            && squeezed(suffix).replace("override", "") == if model.is_const { "const" } else { "" }
    }

    /// Takes the student's definition of a member away, and declares it as the assignment does where that is needed.
    fn make_room(&self, id: CallableId, model: &Function) -> Option<Vec<Edit>> {
        let student = self.student;
        let member = &self.student.assignment.members[id];
        let class = student.class(member.class)?;
        let signature = edit::rename(&member.signature(), |word| Some(self.name(word)));
        let has_same_shape = |found: &&Function| {
            found.parameters.len() == member.parameters.len() && found.class.as_ref() == Some(&class.name)
        };
        let Some(declared) = student.member(id).filter(has_same_shape) else {
            // Beside another overload, default arguments would make the student's calls ambiguous.
            let signature = if student.member(id).is_some() { member.signature_without_defaults() } else { signature };
            return Some(vec![class.adding(&format!("{signature};"))]);
        };
        if declared.is_outside {
            return None;
        }
        let mut edits = Vec::from_iter(student.separate_definition(id).map(|defined| defined.place.replaced_by("")));
        if !self.fits(declared, model) {
            let new = format!("{}{signature};", if declared.is_virtual { "virtual " } else { "" });
            edits.push(declared.place.replaced_by(new));
        }
        Some(edits)
    }
}
