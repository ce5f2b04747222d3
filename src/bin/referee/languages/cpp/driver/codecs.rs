//! The driver's code that passes and shows the values of the assignment's own enums, structs and classes.

use super::Coded;
use crate::languages::cpp::analysis::binding::Binding;
use crate::languages::cpp::assignment::{Access, Instance, Returns};
use crate::model::ClassId;

impl Binding<'_> {
    /// How the driver names a struct or an enum. The alias lets a function's body follow the name.
    fn type_named(&self, name: &str) -> String {
        format!("::referee::Same<{} ::{name}>", self.keyword_of(name).unwrap_or_default())
    }

    /// Each is one line. All are declared before any is defined, since one type may hold another.
    pub(super) fn codecs(&self) -> Vec<(Coded, String)> {
        let types = &self.assignment.types;
        let mut declarations = Vec::new();
        let mut definitions = Vec::new();
        for (id, known) in types.enums.iter_enumerated() {
            let values: Vec<String> = known.values.iter().map(|value| format!("::{}::{value}", known.name)).collect();
            let base = format!("referee::EnumCodec<{}>", values.join(", "));
            let name = self.type_named(&known.name);
            declarations.push((Coded::Enum(id), format!("template <> struct referee::Codec<{name}> : {base} {{}};")));
        }
        for (id, record) in types.records.iter_enumerated() {
            let name = self.type_named(&record.name);
            let mut functions = format!("static {name} take(Cursor& from); static void give(const {name}& value);");
            let mut gives = String::new();
            if let Some((back, forward)) = types.back_link(id) {
                let sets: String =
                    forward.iter().map(|it| format!("if (value.{it}) value.{it}->{back} = &value; ")).collect();
                functions += &format!(" static void linkBack({name}& value) {{ {sets}}}");
                gives.extend(
                    forward
                        .iter()
                        .map(|it| format!("if (value.{it} && value.{it}->{back} != &value) failOnBackLink(); ")),
                );
            }
            declarations
                .push((Coded::Record(id), format!("template <> struct referee::Codec<{name}> {{ {functions} }};")));
            let mut takes = String::new();
            for field in record.fields.iter().map(|field| &field.name) {
                takes += &format!("referee::takeField(value.{field}, from); ");
                gives += &format!("referee::give(value.{field}); ");
            }
            let count = record.fields.len();
            let take = format!(
                "auto referee::Codec<{name}>::take(Cursor& from) -> {name} {{ auto value = referee::blank<{name}>(); from.count(); {takes}return value; }}"
            );
            let give = format!(
                "void referee::Codec<{name}>::give(const {name}& value) {{ answerNumber('l', {count}); {gives}}}"
            );
            definitions.push((Coded::Record(id), format!("{take} {give}")));
        }
        let mut returned = Vec::new();
        for member in &self.assignment.members {
            if let Returns::Value(r#type) = member.returns() {
                returned.extend(r#type.classes());
            }
        }
        for &Instance { class: id, index } in
            self.assignment.object_types.iter().filter(|it| returned.contains(&it.class))
        {
            let Some(path) = self.instance(id, index).map(|scope| scope.as_type()) else { continue };
            let give = format!("static void give(const {path}& shown);");
            declarations
                .push((Coded::Class(id, index), format!("template <> struct referee::Codec<{path}> {{ {give} }};")));
            let body = format!("auto& value = const_cast<{path}&>(shown); {}", self.looks(id));
            definitions.push((
                Coded::Class(id, index),
                format!("void referee::Codec<{path}>::give(const {path}& shown) {{ {body}}}"),
            ));
        }
        declarations.extend(definitions);
        declarations
    }

    /// Answers with what each observer says of `value`. One that is missing or throws has its own cases to fail.
    fn looks(&self, class: ClassId) -> String {
        let observers: Vec<_> = self.assignment.observers_of(class).collect();
        let mut looks = format!("answerNumber('l', {}); ", observers.len());
        for id in observers {
            let found = self.method(class, id).filter(|found| found.access == Some(Access::Public));
            looks += &match found.filter(|found| found.parameters.is_empty() && found.returns != "void") {
                Some(found) => {
                    format!("try {{ referee::give(value.{}()); }} catch (...) {{ answerTag('z'); }} ", found.name)
                }
                None => "answerTag('z'); ".to_owned(),
            };
        }
        looks
    }
}
