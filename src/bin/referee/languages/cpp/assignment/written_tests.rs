//! Tests that the instructor wrote. Each is a program, whose `main` becomes a function that the driver calls.

use super::model::{Calling, Class, ClassAssignment, Form, Member, Spelling};
use super::schema;
use super::types::Returns;
use crate::languages::cpp::syntax::outline::{Body, Outline};
use crate::manifest::checked::{Checked, mistake};
use crate::model::{Type, Width};
use crate::source::{Sources, edit, kinds, paths};

pub const FOLDER: &str = "tests";
/// A test is compiled beside the students' files, with this before its name.
pub const PREFIX: &str = "referee_test_";

/// The path in the assignment's folder of the test that is compiled as `source`.
pub fn as_written(source: &str) -> String {
    source.replacen(PREFIX, &format!("{FOLDER}/"), 1)
}

impl ClassAssignment {
    pub(super) fn add_test(&mut self, test: &schema::Test) -> Checked<()> {
        let file = test.file.get_ref();
        if !paths::is_plain(file) || file.contains('/') || !kinds::is_unit(file) {
            return Err(mistake(&test.file, format!("expected the name of a .cpp or .c file in {FOLDER}/")));
        }
        let id = format!("test {}", paths::without_extension(file));
        if self.members.iter().any(|other| other.id == id) {
            return Err(mistake(&test.file, format!("`{file}` is already used")));
        }
        let source = format!("{PREFIX}{file}");
        let class = self.classes.push(Class { form: Form::Test, header: source.clone(), source, ..Class::default() });
        let returns = Returns::Value(Type::Int(Width::Int));
        self.members.push(Member {
            role: None,
            reading: None,
            class,
            name: format!("{PREFIX}{}", class.index()),
            subject: id.clone(),
            id,
            declaration: String::new(),
            entry: None,
            constants: Default::default(),
            is_constructor: false,
            parameters: Vec::new(),
            return_type: Spelling { accepted: vec!["int".to_owned()] },
            callings: vec![Calling { arguments: Vec::new(), returns, input: None, assigned: None }],
            template: None,
            is_free: true,
            is_const: false,
            is_static: false,
            is_virtual: false,
            is_implicit: false,
            points: test.points,
            rule: test.rule.clone(),
            respellings: Vec::new(),
            ungraded_states: Vec::new(),
        });
        Ok(())
    }
}

/// The program with its `main` under another name, in C and in C++ alike. There is none unless it has an `int main()`.
pub fn with_main_as(name: &str, program: &str) -> Option<String> {
    let outline = Outline::of(&Sources::from([(String::new(), program.to_owned())]));
    let main = outline.functions.iter().find(|function| function.is_main() && function.parameters.is_empty())?;
    let Body::Block(body) = &main.body else { return None };
    let head = format!("int {name}(void) __asm__(\"{name}\"); int {name}(void)");
    let edits =
        vec![(main.place.span.start..main.head_end, head), (body.end - 1..body.end - 1, "return 0; ".to_owned())];
    let mut program = program.to_owned();
    edit::replace_all(&mut program, edits);
    Some(program)
}
