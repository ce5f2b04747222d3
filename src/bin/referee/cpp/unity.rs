//! Shows that several files mean the same when they are compiled as one unit, after more headers than they include.
//!
//! It is cautious: whatever it cannot vouch for is built file by file, as the course does.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::Node;

use super::lexer::{self, Kind, Token};
use super::preprocessor::{self, Guard};
use super::{Sources, library, outline};

const KEYWORDS: &str = "auto bool break case catch char class const constexpr continue default delete do double else enum explicit \
    false final float for if int long mutable namespace new noexcept nullptr operator override private protected public return short \
    signed sizeof static static_cast std struct switch this throw true try typedef unsigned using virtual void volatile while and or not";
/// What these mean depends on the unit that they are in.
const UNIT_BOUND: [&str; 9] =
    ["inline", "template", "extern", "friend", "asm", "__attribute__", "_Pragma", "union", "main"];

type Names<'a> = BTreeSet<&'a str>;

#[derive(Default)]
struct File<'a> {
    includes: Vec<&'a str>,
    tokens: Vec<Token<'a>>,
    /// Every name that it declares, anywhere.
    declared: Names<'a>,
    /// Those that it declares outside every class and function.
    global: Names<'a>,
    has_global_function: bool,
    uses_namespace_std: bool,
    /// Static constants with a value and no storage, which link only where they are optimised away.
    constants: Names<'a>,
}

pub struct Unity<'a> {
    files: BTreeMap<&'a str, File<'a>>,
}

impl<'a> File<'a> {
    fn read(source: &'a str, is_header: bool) -> Option<Self> {
        let all = lexer::tokens(source);
        let includes = preprocessor::includes(source);
        let directives: Vec<_> = all.iter().filter(|token| token.kind == Kind::Directive).collect();
        let of_guard = match preprocessor::guard(source) {
            Some(Guard::Macro(_)) if is_header => 3,
            Some(_) if is_header => 1,
            _ => 0,
        };
        let tokens: Vec<_> = all.iter().copied().filter(Token::is_code).collect();
        let are_first = includes.iter().all(|include| {
            !include.target.is_empty() && tokens.first().is_none_or(|code| include.span.start < code.start)
        });
        let is_plain =
            directives.len() == includes.len() + of_guard && !source.contains("\\\n") && is_header == (of_guard > 0);
        let is_bound = |token: &Token<'_>| {
            UNIT_BOUND.contains(&token.text)
                || token.text.starts_with("__")
                || token.text.to_lowercase().starts_with("referee")
        };
        let tree = outline::parse(source)
            .filter(|tree| are_first && is_plain && !tree.root_node().has_error() && !tokens.iter().any(is_bound))?;
        let mut file =
            Self { includes: includes.iter().map(|include| include.target).collect(), tokens, ..Self::default() };
        let mut unread = vec![(tree.root_node(), true)];
        while let Some((node, is_global)) = unread.pop() {
            file.note(node, source, is_global, is_header)?;
            let is_scope = matches!(
                node.kind(),
                "field_declaration_list" | "compound_statement" | "parameter_list" | "field_initializer_list"
            );
            unread.extend(node.named_children(&mut node.walk()).map(|child| (child, is_global && !is_scope)));
        }
        Some(file)
    }

    /// Takes in what a node declares. Gives nothing if it would mean something else in a shared unit.
    fn note(&mut self, node: Node<'_>, source: &'a str, is_global: bool, is_header: bool) -> Option<()> {
        let text = |node: Node<'_>| &source[node.byte_range()];
        let words: Vec<_> = lexer::code(
            &source[node.start_byte()
                ..node.child_by_field_name("declarator").map_or(node.start_byte(), |first| first.start_byte())],
        );
        let has = |word: &str| words.iter().any(|token| token.text == word);
        let mut names = Vec::new();
        match node.kind() {
            "using_declaration"
                if text(node).split_whitespace().collect::<String>() == "usingnamespacestd;" && is_global =>
            {
                self.uses_namespace_std = true
            }
            "using_declaration" | "namespace_alias_definition" => return None,
            // A call through a null pointer is warned of only where it is not inlined.
            "pointer_declarator" | "abstract_pointer_declarator" | "null" => return None,
            "namespace_definition" if is_header || node.child_by_field_name("name").is_some() => return None,
            "class_specifier" | "struct_specifier" | "enum_specifier" => {
                names.push(node.child_by_field_name("name").filter(|_| node.child_by_field_name("body").is_some())?)
            }
            "enumerator" | "alias_declaration" => names.extend(node.child_by_field_name("name")),
            "declaration"
            | "field_declaration"
            | "function_definition"
            | "type_definition"
            | "parameter_declaration"
            | "optional_parameter_declaration"
            | "for_range_loop" => {
                for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
                    let layers = outline::layers(declarator);
                    let (name, is_function) =
                        (*layers.last()?, layers.iter().any(|layer| layer.kind() == "function_declarator"));
                    let is_constant =
                        !is_function && (has("const") || has("constexpr")) && !text(declarator).contains('*');
                    let is_member = name.kind() == "qualified_identifier";
                    // A header's definitions are repeated in each unit, and a function's are visible only in its own.
                    if is_global && is_header && (is_member || !is_constant && node.kind() != "type_definition")
                        || is_function && has("constexpr")
                        || is_function
                            && !is_global
                            && node.kind() == "declaration"
                            && node.parent()?.kind() == "compound_statement"
                    {
                        return None;
                    }
                    self.has_global_function |= is_global && is_function && !is_member;
                    self.constants.extend(
                        (is_constant && has("static") && !has("constexpr") && node.kind() == "field_declaration")
                            .then(|| text(name)),
                    );
                    names.extend((!is_member).then_some(name));
                }
            }
            _ => {}
        }
        self.declared.extend(names.iter().map(|&name| text(name)));
        self.global.extend(names.iter().filter(|_| is_global).map(|&name| text(name)));
        Some(())
    }

    /// Whether the word at `index` stands alone where a reference could be bound to it.
    fn may_be_bound(&self, index: usize) -> bool {
        let text = |at: usize| self.tokens.get(at).map_or("", |token| token.text);
        let start = if text(index.wrapping_sub(1)) == "::" { index.saturating_sub(2) } else { index };
        let (before, after) = (text(start.wrapping_sub(1)), text(index + 1));
        let is_compared = before == "=" && matches!(text(start.wrapping_sub(2)), "<" | ">" | "=" | "!");
        let is_address = before == "&" && text(start.wrapping_sub(2)) != "&";
        is_address
            || !is_compared
                && matches!(before, "(" | "," | "{" | "?" | ":" | "=" | "return" | "[")
                && matches!(after, ")" | "," | "}" | ":" | ";" | "]")
    }
}

/// What one unit has seen so far.
#[derive(Default)]
struct Sight<'a> {
    headers: Vec<&'a str>,
    read: Vec<&'a str>,
    entered: Names<'a>,
}

impl<'a> Unity<'a> {
    pub fn of(sources: &'a Sources, units: &[&str]) -> Option<Self> {
        let read = |(name, source): (&'a String, &'a String)| {
            Some((name.as_str(), File::read(source, !units.contains(&name.as_str()))?))
        };
        let files: BTreeMap<_, _> = sources.iter().map(read).collect::<Option<_>>()?;
        let guards: Vec<_> = sources
            .values()
            .filter_map(|source| if let Guard::Macro(name) = preprocessor::guard(source)? { Some(name) } else { None })
            .collect();
        let is_library = |target: &&str| {
            !target.contains(['/', '\\'])
                && (!target.contains('.') || ["ctype.h", "stdio.h", "string.h"].contains(target))
        };
        let are_known = files.values().flat_map(|file| &file.includes).all(|target| {
            files.contains_key(target) && !units.contains(target) || is_library(target) && !files.contains_key(target)
        });
        let are_distinct = guards.iter().collect::<BTreeSet<_>>().len() == guards.len()
            && guards.iter().all(|guard| !guard.starts_with("_G"));
        (are_known && are_distinct).then_some(Self { files })
    }

    /// The standard headers that any of the files includes.
    pub fn library_headers(&self) -> Names<'a> {
        self.files
            .values()
            .flat_map(|file| &file.includes)
            .copied()
            .filter(|target| !self.files.contains_key(target))
            .collect()
    }

    /// Whether a unit that includes `names`, in order, gets by on what it includes itself.
    /// `brings` says whether a standard header brings in a file.
    pub fn stands_alone(&self, names: &[&'a str], brings: &impl Fn(&str, &str) -> bool) -> bool {
        let mut sight = Sight::default();
        names.iter().all(|name| self.enter(name, &mut sight, brings))
    }

    fn enter(&self, name: &'a str, sight: &mut Sight<'a>, brings: &impl Fn(&str, &str) -> bool) -> bool {
        let Some(file) = self.files.get(name) else {
            sight.headers.push(name);
            return true;
        };
        if !sight.entered.insert(name) {
            // Entered and not yet read is a cycle, where the order decides.
            return sight.read.contains(&name);
        }
        let are_sound = file.includes.iter().all(|target| self.enter(target, sight, brings));
        sight.read.push(name);
        are_sound && self.is_self_sufficient(file, sight, brings)
    }

    fn is_self_sufficient(&self, file: &File<'a>, sight: &Sight<'a>, brings: &impl Fn(&str, &str) -> bool) -> bool {
        let (seen, unseen): (Vec<_>, Vec<_>) = self.files.iter().partition(|(name, _)| sight.read.contains(name));
        let sees_std = seen.iter().any(|(_, other)| other.uses_namespace_std);
        // With all of std in view, an overload from another header could win over the student's own function.
        let std_may_leak = self.files.values().any(|other| other.uses_namespace_std);
        let has_rivals = std_may_leak && file.has_global_function;
        let text = |at: usize| file.tokens.get(at).map_or("", |token| token.text);
        let using_at = file.tokens.iter().position(|token| token.text == "using").filter(|_| file.uses_namespace_std);
        let is_sound = |(index, token): (usize, &Token<'a>)| {
            let (word, before) = (token.text, text(index.wrapping_sub(1)));
            if token.kind != Kind::Word
                || matches!(before, "." | "->")
                || KEYWORDS.split_whitespace().any(|keyword| keyword == word)
            {
                // A literal's suffix needs a `using` too.
                return token.kind != Kind::Number || !word.ends_with(['s', 'h', 'n']);
            }
            let is_qualified = before == "::" && text(index.wrapping_sub(2)) == "std";
            let is_own = !is_qualified && seen.iter().any(|(_, other)| other.declared.contains(word));
            let can_see_std = is_qualified || sees_std && using_at.is_none_or(|at| at < index);
            let is_provided = library::providers(word, can_see_std)
                .map(|mut files| files.any(|wanted| sight.headers.iter().any(|header| brings(header, wanted))));
            let is_storeless =
                self.files.values().any(|other| other.constants.contains(word)) && file.may_be_bound(index);
            match is_provided {
                _ if is_storeless || unseen.iter().any(|(_, other)| other.global.contains(word)) => false,
                // C's `abs` drops a fraction, and the one in std does not.
                Some(_) if word == "abs" && std_may_leak && !can_see_std => false,
                Some(is_provided) if !is_own => is_provided,
                Some(_) => text(index + 1) != "(" || !has_rivals && !sees_std && file.global.contains(word),
                None => is_own || word == "npos" && before == "::",
            }
        };
        // No name in std has a capital.
        let is_plain_name = |name: &&str| name.contains(char::is_uppercase);
        (!has_rivals || file.global.iter().all(is_plain_name)) && file.tokens.iter().enumerate().all(is_sound)
    }
}
