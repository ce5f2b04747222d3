//! Writes many mutants into one copy of a solution, each behind a switch that is read when the program runs.
//!
//! A statement is written out whole for each of its mutants, so each has just the meaning that it would have alone.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::coverage;
use crate::languages::cpp::syntax::tree;
use crate::source::mutants::Mutant;
use crate::source::{Sources, Span, kinds, lexer};
use crate::text::{line_of, pattern};

const DECLARATION: &str = "int referee_is_mutant(int) __asm__(\"referee_is_mutant\");\n";
/// The runtime reads the numbers of the mutants from this variable of its environment.
pub const VARIABLE: &str = "REFEREE_MUTANTS";

/// The code that is written again for a mutant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    start: usize,
    /// So that a site comes before those within it.
    end: std::cmp::Reverse<usize>,
    is_expression: bool,
}

impl Site {
    fn new(node: Node<'_>, is_expression: bool) -> Self {
        Self { start: node.start_byte(), end: std::cmp::Reverse(node.end_byte()), is_expression }
    }

    fn span(self) -> Span {
        self.start..self.end.0
    }
}

/// An item of a table, or an argument of a field's initialiser, where that need not be a constant.
fn expression_around<'t>(node: Node<'t>, source: &str) -> Option<Node<'t>> {
    let around = || std::iter::successors(Some(node), Node::parent);
    let is_listed = |it: &Node<'_>| {
        it.parent().is_some_and(|list| {
            list.kind() == "initializer_list" || list.parent().is_some_and(|outer| outer.kind() == "field_initializer")
        })
    };
    let holder =
        around().find(|it| matches!(it.kind(), "declaration" | "field_declaration" | "function_definition"))?;
    let is_constant = lexer::words(&source[holder.start_byte()..node.start_byte()]).contains(&"constexpr");
    around().take_while(|it| !it.kind().ends_with("_statement")).find(is_listed).filter(|_| !is_constant)
}

fn site_of(mutant: &Mutant, root: Node<'_>, source: &str) -> Option<Site> {
    let node = root.named_descendant_for_byte_range(mutant.span.start, mutant.span.end)?;
    if let Some(item) = expression_around(node, source).filter(|_| !kinds::is_c_unit(&mutant.file)) {
        return Some(Site::new(item, true));
    }
    let statement = coverage::statement_around(node, source)?;
    // What a declaration declares is used by the rest of its block, and a block of cases cannot stand alone.
    let is_whole = |it: &Node<'_>| {
        !matches!(it.kind(), "declaration" | "case_statement")
            && it.parent().is_some_and(|outer| outer.kind() != "switch_statement")
    };
    std::iter::successors(Some(statement), Node::parent).find(is_whole).map(|it| Site::new(it, false))
}

/// The site of each mutant that can have a switch, by its place.
pub fn sites(sources: &Sources, mutants: &[Mutant]) -> BTreeMap<usize, Site> {
    let mut sites = BTreeMap::new();
    for (file, source) in sources {
        let Some(tree) = tree::parse(source) else { continue };
        for (place, mutant) in mutants.iter().enumerate().filter(|(_, mutant)| mutant.file == *file) {
            sites.extend(site_of(mutant, tree.root_node(), source).map(|site| (place, site)));
        }
    }
    sites
}

struct Writer<'a> {
    file: &'a str,
    source: &'a str,
    mutants: &'a [Mutant],
    /// Those that are still to be written, each with the places of its mutants.
    sites: BTreeMap<Site, Vec<usize>>,
}

impl Writer<'_> {
    fn write(&mut self, span: Span) -> String {
        let mut text = String::new();
        let mut written = span.start;
        while let Some(next) = self.sites.first_entry().filter(|next| next.key().start < span.end) {
            let (site, places) = next.remove_entry();
            text += &self.source[written..site.start];
            text += &self.write_site(site, &places);
            written = site.span().end;
        }
        text + &self.source[written..span.end]
    }

    fn write_site(&mut self, site: Site, places: &[usize]) -> String {
        let Span { start, end } = site.span();
        let mut choices = String::new();
        for &place in places {
            let Mutant { span, replacement, .. } = &self.mutants[place];
            let code = format!("{}{replacement}{}", &self.source[start..span.start], &self.source[span.end..end]);
            // The compiler then names the mutant with any error in it.
            choices += &format!("\n#line 1 \"referee-mutant-{place}\"\n");
            choices += &match site.is_expression {
                true => format!("referee_is_mutant({place}) ? ({code}) :"),
                false => format!("if (referee_is_mutant({place})) {{ {code} }} else"),
            };
        }
        let line = format!("\n#line {} \"{}\"\n", line_of(self.source, start), self.file);
        let own = self.write(start..end);
        if site.is_expression {
            format!("({choices}{line}({own}))")
        } else {
            format!("{{{choices}{line}{{ {own} }} }}")
        }
    }
}

/// The sources with a switch for each of the mutants that have `sites`.
pub fn written(sources: &Sources, mutants: &[Mutant], sites: &BTreeMap<usize, Site>) -> Sources {
    let mut all = sources.clone();
    for (file, source) in sources {
        let mut writer = Writer { file, source, mutants, sites: BTreeMap::new() };
        for (place, site) in sites.iter().filter(|(place, _)| mutants[**place].file == *file) {
            writer.sites.entry(*site).or_default().push(*place);
        }
        if !writer.sites.is_empty() {
            all.insert(file.clone(), format!("{DECLARATION}{}\n", writer.write(0..source.len())));
        }
    }
    all
}

/// The places of the mutants to which a compiler's errors point.
pub fn refused(messages: &str) -> Vec<usize> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^referee-mutant-(\d+):\d+:\d+:"));
    PLACE.captures_iter(messages).filter_map(|found| found[1].parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::cpp::mutation::mutants;

    fn switched(file: &str, source: &str) -> (usize, String) {
        let sources = Sources::from([(file.to_owned(), source.to_owned())]);
        let all = mutants::of(file, source);
        let sites = sites(&sources, &all);
        let text = written(&sources, &all, &sites).remove(file).unwrap();
        let lines = text.lines().filter(|line| !line.starts_with("#line") && !line.contains("__asm__"));
        (all.len() - sites.len(), lines.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_statement_is_written_once_for_each_mutant_and_a_declaration_takes_its_block_along() {
        let wanted = "int f(int a) { if (referee_is_mutant(0)) { { int b = a; return b; } } else { { int b = -a; return b; } } }";
        assert_eq!(switched("a.c", "int f(int a) { int b = -a; return b; }"), (0, wanted.to_owned()));
    }

    #[test]
    fn a_table_has_switches_only_where_it_need_not_be_constant() {
        assert!(switched("a.cpp", "const bool t[] = {true};").1.contains("referee_is_mutant(0) ? (false) : (true)"));
        assert_eq!(switched("a.cpp", "constexpr bool t[] = {true};").0, 1);
        assert_eq!(switched("a.c", "const int t[] = {1};").0, 2);
    }
}
