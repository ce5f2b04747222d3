//! Finds the structs of a solution that stand for a class: made, used and freed by its functions alone.
//!
//! Their fields belong together, as a pointer and a count do, so no value can be made up for them. Students also choose
//! their own.

use super::project::Project;
use super::{Survey, has_word};
use crate::languages::cpp::assignment::{Access, Role};
use crate::languages::cpp::syntax::outline::{Class, Function, Outline, Variable};

/// Structs within structs are followed this far.
const DEEPEST: usize = 4;
const SIZE_NAMES: [&str; 3] = ["len", "size", "cap"];
const COPYING: [&str; 3] = ["copy", "clone", "dup"];
const ENDING: [&str; 7] = ["free", "destroy", "delete", "dispose", "release", "cleanup", "deinit"];

pub struct Opaque {
    pub name: String,
    /// Its name, and the aliases of it or of a pointer to it.
    spellings: Vec<String>,
    /// The aliases of a pointer to it.
    pointers: Vec<String>,
}

/// Whether objects of a class can be made and compared by their fields.
pub fn is_plain_data(outline: &Outline, class: &Class) -> bool {
    let is_open = outline.fields_of(&class.name).next().is_some()
        && outline.fields_of(&class.name).all(|it| it.access == Access::Public);
    let is_related = !class.bases.is_empty() || outline.classes.iter().any(|other| other.bases.contains(&class.name));
    let has_constructor = outline.declared_in(class).any(|function| function.name == class.name);
    let is_accessory = |function: &Function| {
        function.name == class.name || function.name.starts_with("operator") || function.is_const && !has_constructor
    };
    is_open && !is_related && outline.declared_in(class).all(is_accessory)
}

impl Opaque {
    fn new(class: &Class, outline: &Outline) -> Self {
        let mut opaque = Self { name: class.name.clone(), spellings: vec![class.name.clone()], pointers: Vec::new() };
        for alias in &outline.aliases {
            if opaque.is_in(&alias.meaning) {
                opaque.pointers.extend(opaque.is_pointer_in(&alias.meaning).then(|| alias.name.clone()));
                opaque.spellings.push(alias.name.clone());
            }
        }
        opaque
    }

    pub fn is_in(&self, written: &str) -> bool {
        self.spellings.iter().any(|word| has_word(written, word))
    }

    fn is_pointer_in(&self, written: &str) -> bool {
        let is_alias_of_pointer = self.pointers.iter().any(|word| has_word(written, word));
        self.is_in(written) && written.matches('*').count() + usize::from(is_alias_of_pointer) == 1
    }

    pub fn is_taken_by(&self, function: &Function) -> bool {
        function.parameters.iter().any(|parameter| self.is_in(&parameter.r#type))
    }

    /// Whether a name is a verb of ending and at most the struct's name, as `list_free` is and `delete_first` is not.
    fn is_ended_by(&self, name: &str) -> bool {
        let is_own = |rest: &str| self.spellings.iter().any(|it| it.to_lowercase().contains(rest.trim_matches('_')));
        ENDING.iter().any(|verb| name.ends_with(verb) || name.strip_prefix(verb).is_some_and(is_own))
    }

    /// By its name and its declaration.
    pub fn role_of(&self, function: &Function) -> Option<Role> {
        let name = function.name.to_lowercase();
        let takes_pointer = function.parameters.first().is_some_and(|first| self.is_pointer_in(&first.r#type));
        if self.is_pointer_in(&function.returns) {
            (!self.is_taken_by(function) || COPYING.iter().any(|verb| name.contains(verb))).then_some(Role::Creates)
        } else if takes_pointer && function.parameters.len() == 1 && self.is_ended_by(&name) {
            Some(Role::Destroys)
        } else {
            (takes_pointer && name.contains("init")).then_some(Role::Initialises)
        }
    }

    fn is_made_by(&self, function: &Function) -> bool {
        self.role_of(function) == Some(Role::Initialises)
            || self.is_in(&function.returns) && !self.is_taken_by(function)
    }
}

impl Survey<'_> {
    pub fn role_of(&self, function: &Function) -> Option<Role> {
        let declared = self.opaque.iter().find_map(|opaque| opaque.role_of(function));
        declared.or_else(|| self.initialises_its_result(function).then_some(Role::Initialises))
    }

    /// Whether a function reads one opaque struct, and initialises another before it does anything else with that.
    fn initialises_its_result(&self, declared: &Function) -> bool {
        let Some(function) = self.definition(declared).filter(|it| it.class.is_none()) else { return false };
        let pointers =
            function.parameters.iter().filter(|it| self.opaque.iter().any(|own| own.is_pointer_in(&it.r#type)));
        let (read, written): (Vec<_>, Vec<_>) = pointers.partition(|it| self.types.is_const(&it.r#type));
        let ([_, ..], [result]) = (&read[..], &written[..]) else { return false };
        let is_initialiser = |name: &str| {
            let mut namesakes = self.outline.functions.iter().filter(|it| it.name == name);
            namesakes.any(|it| self.opaque.iter().any(|own| own.role_of(it) == Some(Role::Initialises)))
        };
        let words = self.words_of(function);
        let first_use = words.windows(3).find(|three| Some(three[2]) == result.name.as_deref());
        first_use.is_some_and(|three| three[1] == "(" && is_initialiser(three[0]))
    }

    /// Whether a function takes a field of an opaque struct from another pointer, which must then point into that.
    pub fn takes_pointer_into_struct(&self, declared: &Function) -> bool {
        let Some(function) = self.definition(declared) else { return false };
        let is_pointer = |name: &str, to_opaque: bool| {
            function.parameters.iter().any(|it| {
                let is_opaque = self.opaque.iter().any(|own| own.is_in(&it.r#type));
                it.name.as_deref() == Some(name) && is_opaque == to_opaque && (is_opaque || it.r#type.contains('*'))
            })
        };
        let words: Vec<&str> = self.words_of(function).into_iter().filter(|word| *word != "&").collect();
        words
            .windows(4)
            .any(|four| four[0] != "*" && is_pointer(four[1], false) && four[2] == "-" && is_pointer(four[3], true))
    }
}

fn holds_many(project: &Project, outline: &Outline, class: &Class, depth: usize) -> bool {
    let has_size =
        outline.fields_of(&class.name).any(|field| SIZE_NAMES.iter().any(|name| field.name.starts_with(name)));
    let is_container = |field: &Variable| {
        let is_text = field.r#type.contains("char") && field.r#type.matches('*').count() < 2;
        let is_many = field.r#type.contains(['*', '<']) || project.text(&field.place).contains('[');
        let inner = outline.class(field.r#type.trim_start_matches("struct ")).filter(|_| depth > 0);
        is_many && (!is_text || has_size) || inner.is_some_and(|inner| holds_many(project, outline, inner, depth - 1))
    };
    outline.fields_of(&class.name).any(is_container)
}

pub fn structs(project: &Project, outline: &Outline) -> Vec<Opaque> {
    let mut found = Vec::new();
    for class in outline.classes.iter().filter(|it| is_plain_data(outline, it)) {
        let opaque = Opaque::new(class, outline);
        // A node is the first of a list, which has a value.
        let is_node = outline.fields_of(&class.name).any(|field| opaque.is_in(&field.r#type));
        let is_hidden = !project.is_interface(&class.place.file) || holds_many(project, outline, class, DEEPEST);
        let mut public = outline.functions.iter().filter(|it| project.is_interface(&it.place.file) && !it.is_static);
        // In C++ a struct that a function returns is a value like any other.
        let makes_it = |it: &Function| {
            if project.is_in_c() { opaque.is_made_by(it) } else { opaque.role_of(it) == Some(Role::Initialises) }
        };
        if is_hidden && !is_node && public.any(makes_it) {
            found.push(opaque);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::cpp::survey::project::tests::project;

    #[test]
    fn a_struct_that_holds_many_and_has_a_maker_is_opaque() {
        let header = "typedef struct { int *data; int size; } Vec; Vec *vec_new(void); Vec *vec_copy(const Vec *v);
            void vec_free(Vec *v); void delete_first(Vec *v); Vec *vec_push(Vec *v, int x);
            typedef struct { char name[8]; int age; } Person; Person *person_new(void);
            struct node { int item; struct node *next; }; struct node *node_new(int item);
            typedef struct ring *Ring; Ring ring_new(void); void destroyRing(Ring r);
            typedef struct { int items[4]; int top; } Stack; void stack_init(Stack *s);";
        let project = project(&[("a.h", header), ("a.c", "struct ring { int first; };")], &[]);
        let outline = Outline::of(&project.sources);
        let found = structs(&project, &outline);
        assert_eq!(found.iter().map(|it| &it.name).collect::<Vec<_>>(), ["ring", "Vec", "Stack"]);
        let role =
            |function: &Function| Some((function.name.clone(), found.iter().find_map(|it| it.role_of(function))?));
        let wanted = [
            ("vec_new", Role::Creates),
            ("vec_copy", Role::Creates),
            ("vec_free", Role::Destroys),
            ("ring_new", Role::Creates),
            ("destroyRing", Role::Destroys),
            ("stack_init", Role::Initialises),
        ];
        assert_eq!(
            outline.functions.iter().filter_map(role).collect::<Vec<_>>(),
            wanted.map(|(a, b)| (a.to_owned(), b))
        );
    }
}
