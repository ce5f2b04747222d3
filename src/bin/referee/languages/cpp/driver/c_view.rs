//! Lets the driver, which is C++, call functions that were compiled as C.
//!
//! It sees each file's types and macros, and a declaration of each function under a name that C++ has no other use for.

use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::syntax::outline::{Body, Function};
use crate::source::{Sources, edit, kinds};

/// These stand before the student's headers.
pub const PRELUDE: [&str; 3] = ["#define restrict", "#define _Bool bool", "extern \"C\" {"];

/// What the driver calls a function.
pub fn name(function: &Function) -> String {
    format!("referee_c_{}", function.name)
}

/// One that a header defines has no symbol of its own, and is compiled with the driver.
pub fn is_inline(function: &Function) -> bool {
    function.body != Body::None && kinds::is_header(&function.place.file)
}

impl Binding<'_> {
    pub(super) fn c_view(&self) -> Sources {
        let mut sources = self.sources.clone();
        for (file, source) in sources.iter_mut().filter(|(file, _)| self.is_header(file)) {
            let mut edits = Vec::new();
            let has_inline_code = self.outline.functions.iter().any(|it| it.place.file == *file && is_inline(it));
            for function in self.outline.functions.iter().filter(|it| it.place.file == *file && !is_inline(it)) {
                // Code in the header may call the function by its own name.
                let is_cpp = (0..function.parameters.len()).all(|place| !function.has_variable_extent(place));
                let kept = if has_inline_code && is_cpp { &source[function.place.span.clone()] } else { "" };
                let mut text = kept.replace('\n', " ");
                if self.graded(function).is_some() {
                    let returns = &function.returns;
                    let types: Vec<_> = function.parameters_in_cpp().into_iter().map(|it| it.r#type).collect();
                    let types = types.join(", ");
                    text += &format!("{returns} {}({types}) __asm__(\"{}\");", name(function), function.name);
                }
                edits.push((function.place.span.clone(), text));
            }
            let globals = self.outline.variables.iter().filter(|it| it.place.file == *file && it.class.is_none());
            edits.extend(globals.filter(|_| kinds::is_c_unit(file)).map(|it| (it.place.span.clone(), String::new())));
            edit::replace_all(source, edits);
        }
        sources
    }
}
