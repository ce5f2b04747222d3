//! The part that each file plays in an assignment.

use super::model::ClassAssignment;
use crate::source::{Sources, kinds, lexer, paths};

impl ClassAssignment {
    /// Every file of code, each header before its source.
    pub fn files(&self) -> Vec<&str> {
        let of_classes = self.classes.iter().flat_map(|class| [&class.header, &class.source]);
        let provided = self.provided.iter().filter(|file| kinds::is_source(file));
        let mut files: Vec<&str> = Vec::new();
        for file in of_classes.chain(&self.other_files).chain(provided) {
            if !files.contains(&file.as_str()) {
                files.push(file);
            }
        }
        files
    }

    /// The files that students hand in.
    pub fn wanted_files(&self) -> Vec<&str> {
        self.files().into_iter().filter(|file| !self.is_provided(file)).collect()
    }

    /// Whether a file is the instructor's, whatever a student hands in.
    pub fn is_provided(&self, file: &str) -> bool {
        let is_beside_provided = self.classes.iter().any(|it| it.source == file && self.provided.contains(&it.header))
            && self.is_stand_in(file, &self.solution);
        self.provided.iter().any(|provided| provided == file) || self.is_test(file) || is_beside_provided
    }

    pub fn is_test(&self, file: &str) -> bool {
        self.classes.iter().any(|class| class.is_test() && class.source == file)
    }

    /// A student's files, with the provided ones laid over them.
    pub fn with_provided(&self, submitted: &Sources) -> Sources {
        let provided = self.solution.iter().filter(|(file, _)| self.is_provided(file));
        submitted.iter().chain(provided).map(|(file, text)| (file.clone(), text.clone())).collect()
    }

    /// Whether a file declares what is graded.
    pub fn is_header(&self, file: &str) -> bool {
        self.classes.iter().any(|class| class.header == file && !class.is_test())
    }

    /// Whether a graded file may be left out.
    pub fn is_optional(&self, file: &str) -> bool {
        self.optional_sources().any(|(optional, _)| optional == file)
    }

    /// The source files that may be left out, each with the text that then stands for it.
    pub fn optional_sources(&self) -> impl Iterator<Item = (&str, String)> {
        let is_needed = |file: &String| self.classes.iter().any(|it| it.source == *file && !it.is_source_optional);
        let optional = self.classes.iter().filter(move |class| !is_needed(&class.source));
        optional.map(|it| (it.source.as_str(), format!("#include \"{}\"\n", paths::relative(&it.source, &it.header))))
    }

    /// Whether an optional source was left out of `sources`, so that they hold what stands for it.
    pub fn is_stand_in(&self, file: &str, sources: &Sources) -> bool {
        self.optional_sources().any(|(optional, text)| optional == file && sources.get(file) == Some(&text))
    }

    pub fn is_in_c(&self) -> bool {
        self.classes.iter().any(|class| kinds::is_c_unit(&class.source) && !class.is_test())
    }

    /// Whether a graded file may have a `main`, which is then set aside.
    pub fn allows_main(&self) -> bool {
        self.classes.iter().any(|class| class.header == class.source && !class.is_test())
            || self.solution.values().any(|source| lexer::defines_main(source))
    }

    /// The folders in which the course's flags have the compiler look for headers.
    pub fn include_folders(&self) -> Vec<&str> {
        self.flags.iter().filter_map(|flag| flag.strip_prefix("-I")).collect()
    }
}
