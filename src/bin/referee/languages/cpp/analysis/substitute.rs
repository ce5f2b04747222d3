//! Scratch copies of a submission in which the solution's definitions take the place of some members.

use std::ptr;

use super::binding::Binding;
use super::field_match::Renaming;
use crate::languages::cpp::syntax::names::Meaning;
use crate::languages::cpp::syntax::outline::{Body, Function, Variable};
use crate::languages::cpp::syntax::{preprocessor, templates};
use crate::model::{CallableId, Callables};
use crate::source::{Sources, Span, edit, lexer, paths};

/// The solution's locals and helpers get this before their names, so that they hide nothing of the student's.
const PREFIX: &str = "referee_";

struct Edit<'a> {
    file: &'a str,
    span: Span,
    new: String,
}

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
fn renamed_parameters(code: &str, from: Option<&String>, to: Option<&String>) -> String {
    let [from, to] = [from, to].map(|list| templates::parameters(list.map_or("", String::as_str)));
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
            for helper in translator.helpers(id) {
                if !helpers.iter().any(|known| ptr::eq(*known, helper)) {
                    helpers.push(helper);
                    edits.extend(translator.helper_declaration(helper));
                    addition += &translator.definition(helper, &format!("{PREFIX}{}", helper.name))?;
                }
            }
            addition += &translator.definition(model, &translator.name(&model.name))?;
            additions.push((class, addition));
        }
        let mut sources = self.sources.clone();
        for (file, source) in &mut sources {
            let own = edits.iter().filter(|edit| edit.file == file);
            edit::replace_all(source, own.map(|edit| (edit.span.clone(), edit.new.clone())).collect());
        }
        for (class, addition) in additions {
            let source = sources.entry(class.source.clone()).or_default();
            if preprocessor::includes(source).is_empty() {
                source.push_str(&format!("#include \"{}\"\n", paths::relative(&class.source, &class.header)));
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
        let owner = function.class.as_ref().and_then(|class| self.student.outline.class(self.renaming.class(class)?));
        let head = match owner {
            _ if function.is_outside => return None,
            Some(owner) => format!("{}::{name}", owner.path.trim_start_matches("::")),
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
    fn in_place(&self, id: CallableId, model: &Function, known: &mut Vec<&'a Function>) -> Option<Vec<Edit<'a>>> {
        let own = self.student.definition(id).filter(|own| own.parameters.len() == model.parameters.len())?;
        if own.is_outside || self.has_unwritten_initialisers(model) {
            return None;
        }
        let file = own.place.file.as_str();
        let start = own.place.span.start;
        let rest = format!("{}{}", self.parameters(model), self.code(model)?);
        let mut edits = vec![
            Edit { file, span: 0..0, new: self.includes(model) },
            Edit {
                file,
                span: own.parameter_list.start..own.place.span.end,
                new: self.with_template_names(&rest, model, own),
            },
        ];
        let mut before = String::new();
        for helper in self.helpers(id) {
            if known.iter().any(|other| ptr::eq(*other, helper)) {
                continue;
            }
            known.push(helper);
            let returns = self.r#type(&helper.returns);
            let parameters = self.parameters(helper);
            let definition = format!("{returns} {PREFIX}{}{parameters}{}\n", helper.name, self.code(helper)?);
            match &helper.class {
                None if helper.template.is_some() || own.access.is_some() => return None,
                None => before += &format!("static {definition}"),
                Some(class) => edits.push(self.member_helper(class, helper, &definition)?),
            }
        }
        edits.push(Edit { file, span: start..start, new: before });
        Some(edits)
    }

    /// Adds a helper's definition to the student's version of its class.
    fn member_helper(&self, class: &str, helper: &Function, definition: &str) -> Option<Edit<'a>> {
        let own = self.student.outline.class(self.renaming.class(class)?)?;
        let models = helper.template.as_ref().or(self.solution.outline.class(class)?.template.as_ref());
        let is_static = self.solution.outline.namesakes(helper).any(|declared| declared.is_static);
        let definition = renamed_parameters(definition, models, own.template.as_ref());
        let new = format!("public: {}{definition}", if is_static { "static " } else { "" });
        Some(Edit { file: &own.place.file, span: own.end_of_body(), new })
    }

    /// `code` of `model`, with the names that the template parameters have in the student's `own` definition.
    fn with_template_names(&self, code: &str, model: &Function, own: &Function) -> String {
        let list = |binding: &'a Binding<'a>, function: &Function| {
            let class = function.class.as_ref().and_then(|name| binding.outline.class(name));
            function.template.clone().or(class.and_then(|class| class.template.clone()))
        };
        renamed_parameters(code, list(self.solution, model).as_ref(), list(self.student, own).as_ref())
    }

    /// Whether a constructor relies on values that stand in the solution's class, and not in its own code.
    fn has_unwritten_initialisers(&self, function: &Function) -> bool {
        let has_one = |it: &Variable| it.class == function.class && !it.is_static && it.initialiser.is_some();
        function.class.as_ref() == Some(&function.name) && self.solution.outline.variables.iter().any(has_one)
    }

    /// The solution's own functions that a member calls, in the order of their definitions.
    fn helpers(&self, id: CallableId) -> Vec<&'a Function> {
        let mut helpers = self.solution.reach(id).functions;
        helpers.retain(|it| it.body != Body::None && !it.returns.is_empty() && self.solution.graded(it).is_none());
        helpers.sort_by_key(|helper| (&helper.place.file, helper.place.span.start));
        helpers
    }

    fn helper_declaration(&self, helper: &Function) -> Option<Edit<'a>> {
        let class = self.student.outline.class(self.renaming.class(helper.class.as_ref()?)?)?;
        let functions = &self.solution.outline.functions;
        let is_static = functions.iter().any(|it| it.is_static && it.class == helper.class && it.name == helper.name);
        let returns = self.r#type(&helper.returns);
        let parameters = self.parameters(helper);
        let new =
            format!("public: {}{returns} {PREFIX}{}{parameters};", if is_static { "static " } else { "" }, helper.name);
        let end = class.body.end - 1;
        Some(Edit { file: &class.place.file, span: end..end, new })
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
    fn make_room(&self, id: CallableId, model: &Function) -> Option<Vec<Edit<'a>>> {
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
            let end = class.body.end - 1;
            return Some(vec![Edit { file: &class.place.file, span: end..end, new: format!("public: {signature};") }]);
        };
        if declared.is_outside {
            return None;
        }
        let mut edits = Vec::new();
        if let Some(defined) = student.definition(id).filter(|found| found.access.is_none()) {
            edits.push(Edit { file: &defined.place.file, span: defined.place.span.clone(), new: String::new() });
        }
        if !self.fits(declared, model) {
            let new = format!("{}{signature};", if declared.is_virtual { "virtual " } else { "" });
            edits.push(Edit { file: &declared.place.file, span: declared.place.span.clone(), new });
        }
        Some(edits)
    }
}
