//! What the C++ types of an assignment mean.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::model::Template;
use super::type_names::{Reference, TypeName, last_part};
use crate::languages::cpp::syntax::parameters::split_extents;
use crate::manifest::checked::Name;
use crate::model::{ClassId, EnumId, RecordId, Type, Width};

/// Aliases and records may refer to each other, but not without end.
const DEEPEST: usize = 24;
/// A counterexample must show a whole table.
const WIDEST_TABLE: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enumeration {
    /// With its namespace or class.
    pub name: String,
    pub values: Vec<String>,
}

/// A struct that is passed and compared by its public data.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Struct {
    /// With its namespace or class.
    pub name: String,
    pub fields: Vec<StructField>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructField {
    pub name: Name,
    pub r#type: Name,
}

/// The names that an assignment adds to C++'s own.
#[derive(Clone, Default)]
pub struct Types {
    pub classes: IndexVec<ClassId, String>,
    pub enums: IndexVec<EnumId, Enumeration>,
    pub records: IndexVec<RecordId, Struct>,
    /// A template's parameters are among these while one of its instances is read.
    pub aliases: BTreeMap<String, String>,
}

/// A function as both C and C++ read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Callback {
    pub name: &'static str,
    pub returns: String,
    /// With their names.
    pub parameters: String,
    pub body: String,
}

impl Callback {
    pub fn lambda(&self) -> String {
        format!("[]({}) -> {} {{ {} }}", self.parameters, self.returns, self.body)
    }
}

/// What an `int` or an array of them stands for, if not for numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Character,
    /// A file that the function writes to.
    Descriptor,
    /// An array with a place for each row or column of a table, and so with no length beside it.
    Path,
}

/// How a result is compared, where its type does not tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Sign,
    /// By the place of the block that it points into, and how far. The list is empty if it points elsewhere.
    Address,
    /// As many bytes as the product of the arguments.
    Allocation,
    /// The texts up to a null.
    Texts,
}

/// How an argument gets to a function.
#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    Value(Type),
    /// The function may change it, and what it holds afterwards is compared.
    Variable(Type),
    Object(ClassId, Handle),
    /// A list that is only read, of copies or of raw pointers.
    Objects(ClassId, Handle),
    /// The opaque struct that a function initialises, or else the first that it takes. It stands where a member has `this`.
    Receiver(ClassId, Handle),
    /// What the function writes to it is compared.
    OutStream,
    InStream,
    /// One of these functions, by its place.
    Callback(Vec<Callback>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// A reference, or a copy.
    Plain,
    Rvalue,
    /// An rvalue that the assignment promises to leave usable.
    Emptied,
    Pointer,
    /// A pointer, mostly a smart one, with which the callee takes the object over.
    Owner,
}

/// What a call gives back.
#[derive(Clone, Debug, PartialEq)]
pub enum Returns {
    Nothing,
    Value(Type),
    /// The script goes on to use it.
    NewObject(ClassId),
}

fn built_in(name: &str) -> Option<Type> {
    let words: Vec<&str> = name.split(' ').collect();
    let is_integer = words.iter().all(|word| ["signed", "unsigned", "short", "long", "int"].contains(word));
    Some(match name {
        "int" | "short" | "short int" | "int8_t" | "int16_t" | "int32_t" => Type::Int(Width::Int),
        "uint8_t" => Type::Int(Width::Byte),
        "size_t" | "uint16_t" | "uint32_t" | "uint64_t" | "string::size_type" => Type::Int(Width::Unsigned),
        "ptrdiff_t" | "int64_t" | "ssize_t" => Type::Int(Width::Long),
        "bool" | "_Bool" => Type::Bool,
        "char" | "signed char" | "unsigned char" => Type::Char,
        "float" | "double" | "long double" => Type::Real,
        "string" | "string_view" => Type::Text,
        _ if is_integer && words.contains(&"unsigned") => Type::Int(Width::Unsigned),
        _ if is_integer => Type::Int(Width::Long),
        _ => return None,
    })
}

impl Types {
    /// The types as they are in each instance of a template.
    pub fn by_instance(&self, template: Option<&Template>) -> Vec<Self> {
        let mut all = vec![self.clone(); template.map_or(1, |template| template.instances.len())];
        for (instance, types) in all.iter_mut().enumerate() {
            types.aliases.extend(template.iter().flat_map(|template| template.meanings(instance)));
        }
        all
    }

    /// The type with each alias at its top replaced by what it stands for.
    fn resolved(&self, mut name: TypeName) -> Option<TypeName> {
        for _ in 0..DEEPEST {
            let meaning = self.aliases.get(name.last_part()).filter(|_| !name.is_standard);
            let Some(meaning) = meaning else { return Some(name) };
            let inner = TypeName::parse(meaning)?;
            if inner.last_part() == name.last_part() {
                return Some(name);
            }
            name = TypeName {
                is_const: inner.is_const || name.is_const && inner.pointers == 0,
                pointers: inner.pointers + name.pointers,
                extents: [name.extents, inner.extents].concat(),
                reference: if name.reference == Reference::None { inner.reference } else { name.reference },
                ..inner
            };
        }
        None
    }

    fn read(&self, written: &str) -> Result<TypeName, String> {
        let name = TypeName::parse(written).and_then(|name| self.resolved(name));
        name.ok_or_else(|| format!("`{written}` is not a type of data"))
    }

    /// The error is why values of the type cannot be passed or compared.
    pub fn of(&self, written: &str) -> Result<Type, String> {
        self.meaning(self.read(written)?, DEEPEST)
    }

    fn meaning(&self, name: TypeName, depth: usize) -> Result<Type, String> {
        let unknown = format!("`{}` is not a type whose values can be made and compared", name.name);
        let (Some(name), Some(depth)) = (self.resolved(name), depth.checked_sub(1)) else { return Err(unknown) };
        if name.pointers == 1 && name.name == "char" {
            return Ok(Type::Text);
        }
        // A node that can hold any item is given numbers.
        if name.pointers == 1 && name.name == "void" {
            return Ok(Type::Pointer(Type::Int(Width::Int).into()));
        }
        if name.pointers > 0 {
            let pointee = TypeName { pointers: name.pointers - 1, ..name };
            return Ok(Type::Pointer(Box::new(self.meaning(pointee, depth)?)));
        }
        let argument = |index: usize| match name.arguments.get(index) {
            Some(argument) => self.meaning(argument.clone(), depth).map(Box::new),
            None => Err(unknown.clone()),
        };
        if let Some(own) = self.own(name.last_part()).filter(|_| !name.is_standard) {
            return Ok(own);
        }
        Ok(match name.name.as_str() {
            "vector" | "list" | "deque" | "forward_list" | "initializer_list" | "stack" | "queue" => {
                Type::List(argument(0)?)
            }
            "set" | "multiset" | "unordered_set" | "unordered_multiset" | "priority_queue" => Type::Set(argument(0)?),
            "map" | "multimap" | "unordered_map" | "unordered_multimap" => Type::Map(argument(0)?, argument(1)?),
            "optional" => Type::Optional(argument(0)?),
            "unique_ptr" | "shared_ptr" => Type::Pointer(argument(0)?),
            "array" => {
                let length = name.arguments.get(1).and_then(|it| self.resolved(it.clone())?.name.parse().ok());
                Type::Array(argument(0)?, length.ok_or("the length of a std::array is not a plain number")?)
            }
            "pair" | "tuple" => {
                let parts = (0..name.arguments.len()).map(|index| argument(index).map(|part| *part));
                Type::Tuple(parts.collect::<Result<_, _>>()?)
            }
            other => built_in(other).ok_or(unknown)?,
        })
    }

    fn own(&self, name: &str) -> Option<Type> {
        let class = self.classes.position(|class| class == name).map(Type::Object);
        let record = self.records.position(|record| last_part(&record.name) == name).map(Type::Record);
        let enumeration = self.enums.position(|known| last_part(&known.name) == name).map(Type::Enum);
        class.or(record).or(enumeration)
    }

    pub fn fields_of(&self, record: RecordId) -> Vec<Type> {
        self.records[record].fields.iter().filter_map(|field| self.of(field.r#type.get_ref()).ok()).collect()
    }

    /// Whether a struct holds a `void*`, which is then its item.
    pub fn holds_item(&self, record: RecordId) -> bool {
        self.records[record].fields.iter().any(|field| self.is_void_pointer(field.r#type.get_ref()))
    }

    /// An array of two dimensions. Its rows are texts if it holds characters and is not square.
    fn table(&self, name: &TypeName, has_length: bool) -> Result<Type, String> {
        let unfit =
            || format!("an array must have two dimensions, each a number up to {WIDEST_TABLE}, or a length beside it");
        let size =
            |extent: &String| extent.parse().ok().filter(|size| (1..=WIDEST_TABLE).contains(size)).ok_or_else(unfit);
        let ([height, width], 2) = (&name.extents[..], name.pointers) else { return Err(unfit()) };
        let row = match self.meaning(TypeName { pointers: 0, extents: Vec::new(), ..name.clone() }, DEEPEST)? {
            Type::Char if height != width && width.parse::<usize>().is_ok() => Type::Text,
            cell => Type::Array(Box::new(cell), size(width)?),
        };
        Ok(if has_length { Type::List(Box::new(row)) } else { Type::Array(Box::new(row), size(height)?) })
    }

    /// Whether what a type names is const, under any pointers.
    pub fn is_const(&self, written: &str) -> bool {
        self.read(written).is_ok_and(|name| name.is_const)
    }

    pub fn is_void_pointer(&self, written: &str) -> bool {
        self.read(written)
            .is_ok_and(|name| name.name == "void" && name.pointers == 1 && name.reference == Reference::None)
    }

    /// The same at any depth, as in `void**` or a list of them.
    pub fn has_void_pointer(&self, written: &str) -> bool {
        self.read(written).is_ok_and(|name| self.leads_to_void(name, DEEPEST))
    }

    fn leads_to_void(&self, name: TypeName, depth: usize) -> bool {
        let Some(name) = self.resolved(name).filter(|_| depth > 0) else { return false };
        name.name == "void" && name.pointers > 0
            || name.arguments.into_iter().any(|it| self.leads_to_void(it, depth - 1))
    }

    /// How an array is passed whose height and width are other parameters.
    pub fn passing_of_grid(&self, written: &str) -> Result<Passing, String> {
        let cell = self.read(split_extents(written).0)?;
        let is_const = cell.is_const && cell.pointers == 0;
        let rows = Type::List(Type::List(self.meaning(cell, DEEPEST)?.into()).into());
        Self::passing_of_data(written, rows, !is_const)
    }

    fn list_of_objects(&self, name: &TypeName) -> Option<Passing> {
        let is_list = name.pointers == 0 && ["vector", "list", "deque"].contains(&name.name.as_str());
        let item = self.resolved(name.arguments.first().filter(|_| is_list)?.clone())?;
        let Type::Object(class) = self.own(item.last_part()).filter(|_| !item.is_standard)? else { return None };
        [Handle::Plain, Handle::Pointer].get(item.pointers).map(|handle| Passing::Objects(class, *handle))
    }

    fn passing_of_data(written: &str, r#type: Type, may_change: bool) -> Result<Passing, String> {
        if !r#type.classes().is_empty() {
            return Err(format!(
                "`{written}` holds objects of a graded class, which can be passed only one at a time or in a list that is only read"
            ));
        }
        Ok(if may_change { Passing::Variable(r#type) } else { Passing::Value(r#type) })
    }

    /// How a parameter is passed, unless it is a grid. A pointer that `has_length` is an array.
    pub fn passing_of_parameter(
        &self,
        written: &str,
        name: &str,
        meaning: Option<Meaning>,
        has_length: bool,
    ) -> Result<Passing, String> {
        match (meaning, self.callbacks(written, name)) {
            (Some(Meaning::Character), _) => Ok(Passing::Value(Type::Int(Width::Byte))),
            (Some(Meaning::Descriptor), _) => Ok(Passing::OutStream),
            (Some(Meaning::Path), _) => self.passing(written, true),
            (None, Some(callbacks)) => callbacks.map(Passing::Callback),
            (None, None) => self.passing(written, has_length),
        }
    }

    fn passing(&self, written: &str, has_length: bool) -> Result<Passing, String> {
        let name = self.read(written)?;
        match name.name.as_str() {
            "ostream" | "ostringstream" => return Ok(Passing::OutStream),
            "istream" | "istringstream" => return Ok(Passing::InStream),
            _ => {}
        }
        let is_reference = name.reference == Reference::Lvalue && (!name.is_const || name.pointers > 0);
        let may_change = is_reference || name.pointers > 0 && !name.is_const;
        if self.is_void_pointer(written) && has_length {
            return Self::passing_of_data(written, Type::List(Type::Int(Width::Byte).into()), may_change);
        }
        if let Some(objects) = self.list_of_objects(&name).filter(|_| !may_change) {
            return Ok(objects);
        }
        let r#type = match self.meaning(name.clone(), DEEPEST)? {
            _ if name.extents.len() > 1 => self.table(&name, has_length)?,
            Type::Object(class) if name.reference == Reference::Rvalue => {
                return Ok(Passing::Object(class, Handle::Rvalue));
            }
            Type::Object(class) => return Ok(Passing::Object(class, Handle::Plain)),
            Type::Pointer(pointee) => match *pointee {
                Type::Object(_) if has_length || is_reference => Type::List(pointee),
                Type::Object(class) if name.pointers == 0 => return Ok(Passing::Object(class, Handle::Owner)),
                Type::Object(class) => return Ok(Passing::Object(class, Handle::Pointer)),
                _ if has_length => Type::List(pointee),
                _ => Type::Pointer(pointee),
            },
            other => other,
        };
        Self::passing_of_data(written, r#type, may_change)
    }

    pub fn returns(&self, written: &str, reading: Option<Reading>) -> Result<Returns, String> {
        let name = self.read(written)?;
        if name.pointers == 0 && matches!(name.name.as_str(), "void" | "ostream" | "istream") {
            return Ok(Returns::Nothing);
        }
        let list_or_null = |item: Type| Ok(Returns::Value(Type::Optional(Type::List(item.into()).into())));
        match reading {
            Some(Reading::Address | Reading::Allocation) => return list_or_null(Type::Int(Width::Unsigned)),
            Some(Reading::Texts) => return list_or_null(Type::Text),
            Some(Reading::Sign) | None => {}
        }
        Ok(match self.meaning(name.clone(), DEEPEST)? {
            Type::Object(class) if name.reference == Reference::None => Returns::NewObject(class),
            other => Returns::Value(other),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn types() -> Types {
        let aliases = [("Item", "std::string"), ("Row", "std::vector<Item>"), ("Loop", "Loop2"), ("Loop2", "Loop")];
        let aliases = aliases.map(|(name, meaning)| (name.to_owned(), meaning.to_owned())).into();
        Types { classes: ["Box".to_owned()].into_iter().collect(), aliases, ..Types::default() }
    }

    #[test]
    fn a_parameter_is_passed_as_its_type_says() {
        let int = Box::new(Type::Int(Width::Int));
        let class = ClassId::new(0);
        for (written, has_length, wanted) in [
            ("const Row&", false, Passing::Value(Type::List(Box::new(Type::Text)))),
            ("Item&", false, Passing::Variable(Type::Text)),
            ("const char*", false, Passing::Value(Type::Text)),
            ("int*", false, Passing::Variable(Type::Pointer(int.clone()))),
            ("const int[]", true, Passing::Value(Type::List(int))),
            ("Box<int>&&", false, Passing::Object(class, Handle::Rvalue)),
            ("std::unique_ptr<Box>", false, Passing::Object(class, Handle::Owner)),
            ("void *", true, Passing::Variable(Type::List(Type::Int(Width::Byte).into()))),
            ("const std::vector<Box*>&", false, Passing::Objects(class, Handle::Pointer)),
            ("std::ostream&", false, Passing::OutStream),
        ] {
            assert_eq!(types().passing(written, has_length), Ok(wanted), "{written}");
        }
    }

    #[test]
    fn what_cannot_be_passed_is_refused_with_its_reason() {
        for (written, reason) in
            [("Loop", "not a type of data"), ("FILE*", "`FILE`"), ("std::vector<Box>&", "one at a time")]
        {
            assert!(types().passing(written, false).unwrap_err().contains(reason), "{written}");
        }
    }
}
