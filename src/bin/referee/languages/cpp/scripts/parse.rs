//! Reads the statements of a `.calls` script, which are those that `notation.rs` writes.
//!
//! It works on tokens. The grammar of the syntax tree has no calls such as `a.operator+(b)`, and takes `Stack a(b)` for a
//! function.

use std::collections::BTreeMap;

use super::notation::INPUT;
use crate::calls::{Binder, Scripts};
use crate::languages::cpp::assignment::{Calling, ClassAssignment, Handle, Member, Passing, Returns, Storage};
use crate::model::{Api, ClassId, OperationId, Slot, Type, Value, Width};
use crate::source::lexer::{self, Kind, Token};

/// An example may ask for a block of this many bytes without writing them out.
const LARGEST_BLANK_BLOCK: usize = 4096;

/// The error is the cause, for the caller to place.
type Read<T> = Result<T, String>;
type Tokens<'t, 'a> = &'t [Token<'a>];

/// A script as far as it has been read.
struct ScriptReader<'a> {
    assignment: &'a ClassAssignment,
    binder: Binder<'a>,
    /// The text with which each other variable was initialised.
    variables: BTreeMap<String, String>,
    /// The standard input of the next call that reads any.
    input: Vec<u8>,
}

/// A call whose overload is still to be chosen.
struct Call<'t, 'a> {
    name: String,
    receiver: Option<Slot>,
    /// The class that is constructed, or whose static member is called.
    class: Option<ClassId>,
    /// The template arguments, without spaces or `std::`, where they are written.
    instance: Option<String>,
    arguments: Vec<Tokens<'t, 'a>>,
    /// What is assigned to its result.
    assigned: Option<Tokens<'t, 'a>>,
}

impl<'t, 'a> Call<'t, 'a> {
    fn new(name: String, receiver: Option<Slot>, arguments: Vec<Tokens<'t, 'a>>) -> Self {
        Self { name, receiver, class: None, instance: None, arguments, assigned: None }
    }
}

/// Reads each list of numbered lines as one script.
pub fn read(assignment: &ClassAssignment, api: &Api, scripts: Vec<Vec<(usize, &str)>>) -> Scripts {
    let mut all = Scripts::new();
    for lines in scripts {
        let mut reader = ScriptReader::new(assignment, api);
        let error = lines.into_iter().find_map(|(number, line)| Some((number, reader.read_line(number, line).err()?)));
        all.errors.extend(error);
        all.scripts.push(reader.binder.finish());
    }
    all
}

/// An example may pass the first items of an array. Only a negative length is kept as a number.
fn cut_to_their_lengths(calling: &Calling, arguments: &mut [Value]) {
    for (place, argument) in calling.arguments.iter().enumerate() {
        let (Some(array), Value::Int(length @ 0..)) = (argument.length_of, arguments[place].clone()) else { continue };
        arguments[place] = Value::Null;
        for (at, value) in arguments.iter_mut().enumerate() {
            if let (true, Value::List(items)) = (at == array || calling.arguments[at].as_long_as == Some(array), value)
            {
                items.truncate(length as usize);
                if calling.arguments[at].storage == Storage::Block && length as usize <= LARGEST_BLANK_BLOCK {
                    items.resize(length as usize, Value::Int(0));
                }
            }
        }
    }
}

/// A grid has no other size than that of its rows, so those must be written out in full.
fn check_grids(member: &Member, calling: &Calling, arguments: &mut [Value]) -> Read<()> {
    let Some(width) = calling.arguments.iter().position(|it| it.width_of.is_some()) else { return Ok(()) };
    let is_grid = |place: &usize| calling.arguments[*place].storage == Storage::Grid;
    for place in (0..calling.arguments.len()).filter(is_grid) {
        let rows = arguments[place].items();
        let first = rows.first().map_or(0, Value::length);
        let wanted = if let Value::Int(number) = arguments[width] { number } else { first as i128 };
        if first == 0 || rows.iter().any(|row| row.length() as i128 != wanted) {
            let [grid, width] = [place, width].map(|at| &member.parameters[at].name);
            return Err(format!("each row of `{grid}` must be written out, with as many items as `{width}` says"));
        }
    }
    if calling.arguments[width].length_of.is_none() {
        arguments[width] = Value::Null;
    }
    Ok(())
}

/// The name of the opaque struct that a call works on.
fn opaque_name<'a>(member: &Member, call: &Call<'_, 'a>) -> Option<&'a str> {
    let (place, _) = member.opaque_receiver()?;
    Some(call.arguments.get(place)?.last()?.text)
}

/// The template arguments in a name, as `Call` holds them.
fn instance_in(name: Tokens<'_, '_>) -> Option<String> {
    let open = name.iter().position(|it| it.text == "<")?;
    let close = name.iter().rposition(|it| it.text == ">")?;
    Some(texts(name.get(open + 1..close)?).concat().replace("std::", ""))
}

fn texts<'a>(tokens: Tokens<'_, 'a>) -> Vec<&'a str> {
    tokens.iter().map(|token| token.text).collect()
}

/// The places of the tokens that stand outside every bracket.
fn outermost(tokens: Tokens<'_, '_>) -> Vec<usize> {
    let mut depth = 0;
    let mut places = Vec::new();
    for (place, token) in tokens.iter().enumerate() {
        depth -= i32::from(matches!(token.text, ")" | "}" | "]"));
        if depth == 0 {
            places.push(place);
        }
        depth += i32::from(matches!(token.text, "(" | "{" | "["));
    }
    places
}

fn split_at_commas<'t, 'a>(tokens: Tokens<'t, 'a>) -> Vec<Tokens<'t, 'a>> {
    split_at(",", tokens)
}

fn split_at<'t, 'a>(separator: &str, tokens: Tokens<'t, 'a>) -> Vec<Tokens<'t, 'a>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for end in outermost(tokens).into_iter().filter(|&place| tokens[place].text == separator) {
        parts.push(&tokens[start..end]);
        start = end + 1;
    }
    if start < tokens.len() {
        parts.push(&tokens[start..]);
    }
    parts
}

/// What stands before the last pair of brackets, and what stands in it, if the tokens end with one.
fn bracketed<'t, 'a>(tokens: Tokens<'t, 'a>) -> Option<(Tokens<'t, 'a>, Tokens<'t, 'a>)> {
    let [.., open, close] = outermost(tokens)[..] else { return None };
    let is_pair = matches!((tokens[open].text, tokens[close].text), ("(", ")") | ("{", "}") | ("[", "]"));
    (is_pair && close + 1 == tokens.len()).then(|| (&tokens[..open], &tokens[open + 1..close]))
}

/// The pointer and the number in `bytes + 2`. Anything else has the offset 0.
fn with_offset<'t, 'a>(tokens: Tokens<'t, 'a>) -> (Tokens<'t, 'a>, usize) {
    match texts(tokens)[..] {
        [_, "+", number] => number.parse().map_or((tokens, 0), |offset| (&tokens[..1], offset)),
        _ => (tokens, 0),
    }
}

/// Makes the arguments of a call with two blocks that overlap begin where the first does, and reach to both ends.
fn overlap(calling: &Calling, call: &Call<'_, '_>, arguments: &mut [Value]) {
    let [first, second] = [0, 1].map(|place| with_offset(call.arguments[place]).1);
    arguments[0] = Value::List(arguments[0].items().iter().skip(first.min(second)).cloned().collect());
    arguments[1] = Value::Int(first as i128 - second as i128);
    for (argument, value) in calling.arguments.iter().zip(arguments) {
        if let (Some(_), Value::Int(length @ 0..)) = (argument.length_of, value) {
            *length += first.abs_diff(second) as i128;
        }
    }
}

/// The bytes of a string or character literal.
fn unescaped(quoted: &str) -> Option<Vec<u8>> {
    let inner = quoted.get(1..quoted.len().checked_sub(1)?)?;
    let line = format!("a.f(\"{}\")", if inner == "\"" { "\\\"" } else { inner });
    let Ok(pieces::calls::Statement::Call { arguments, .. }) = line.parse() else { return None };
    let [pieces::calls::Argument::Value(pieces::calls::Value::Text(bytes))] = &arguments[..] else { return None };
    Some(bytes.clone())
}

impl<'a> ScriptReader<'a> {
    fn new(assignment: &'a ClassAssignment, api: &'a Api) -> Self {
        Self { assignment, binder: Binder::new(api), variables: BTreeMap::new(), input: Vec::new() }
    }

    /// Reads the statements of one line.
    fn read_line(&mut self, number: usize, line: &str) -> Read<()> {
        self.binder.line = number;
        if let Some(written) = line.trim_start().strip_prefix(INPUT) {
            let Some(Value::Text(input)) = self.value(&lexer::code(written), &Type::Text) else {
                return Err(format!("expected a quoted text after `{INPUT}`"));
            };
            self.input = input;
        }
        let tokens = lexer::code(line);
        split_at(";", &tokens).into_iter().filter(|it| !it.is_empty()).try_for_each(|it| self.statement(it))
    }

    fn statement(&mut self, tokens: Tokens<'_, '_>) -> Read<()> {
        if let ["delete", name] = texts(tokens)[..] {
            let receiver = Some(self.binder.object(name)?);
            return self.add(&Call::new("~".to_owned(), receiver, Vec::new()), None);
        }
        let head_length = tokens.iter().position(|token| matches!(token.text, "=" | "(" | "{" | "[" | "." | "->"));
        let (head, rest) = tokens.split_at(head_length.unwrap_or(tokens.len()));
        let is_declaration = match head {
            [first, .., before, name] => {
                name.kind == Kind::Word
                    && before.text != "::"
                    && !self.binder.is_object(first.text)
                    && !self.variables.contains_key(first.text)
                    && !["+", "-"].contains(&first.text)
                    && first.text != "*"
            }
            [first, name] => first.kind == Kind::Word && name.kind == Kind::Word,
            _ => false,
        };
        let Some((name, r#type)) = head.split_last().filter(|_| is_declaration) else {
            let follows_call =
                |&at: &usize| at > 0 && tokens[at].text == "=" && matches!(tokens[at - 1].text, ")" | "]");
            let call = match outermost(tokens).into_iter().find(follows_call) {
                Some(at) => Call { assigned: Some(&tokens[at + 1..]), ..self.call(&tokens[..at])? },
                None => self.call(tokens)?,
            };
            return self.add(&call, None);
        };
        let initialiser = rest.iter().position(|token| token.text == "=").map_or(rest, |equals| &rest[equals + 1..]);
        let is_assigned = initialiser.len() < rest.len();
        let class = self.class_in(r#type).filter(|&class| self.assignment.classes[class].has_objects());
        if is_assigned && let Ok(call) = self.call(initialiser) {
            return self.add(&call, Some(name.text));
        }
        let Some(class) = class else {
            let inner = bracketed(initialiser).filter(|(before, _)| before.is_empty() && initialiser[0].text == "(");
            self.variables.insert(name.text.to_owned(), lexer::join(inner.map_or(initialiser, |(_, inner)| inner)));
            return Ok(());
        };
        let arguments =
            bracketed(initialiser).filter(|(before, _)| before.is_empty()).map_or(initialiser, |(_, inner)| inner);
        let call = self.construction(class, r#type, arguments);
        self.add(&call, Some(name.text))
    }

    /// The graded class that a type names, without regard to its namespace and its template arguments.
    fn class_in(&self, tokens: Tokens<'_, '_>) -> Option<ClassId> {
        let outer = tokens.split(|token| token.text == "<").next()?;
        let name = outer.iter().rfind(|token| token.kind == Kind::Word)?.text;
        self.assignment.classes.position(|class| class.name == name)
    }

    fn construction<'t, 'k>(&self, class: ClassId, r#type: Tokens<'_, '_>, arguments: Tokens<'t, 'k>) -> Call<'t, 'k> {
        let name = self.assignment.classes[class].name.clone();
        Call { class: Some(class), instance: instance_in(r#type), ..Call::new(name, None, split_at_commas(arguments)) }
    }

    fn call<'t, 'k>(&self, tokens: Tokens<'t, 'k>) -> Read<Call<'t, 'k>> {
        let words = texts(tokens);
        let (before, inner) = bracketed(tokens).unwrap_or((tokens, &[]));
        match words[..] {
            ["*", _, ..] => self.call(&tokens[1..]),
            [one @ ("+" | "-"), other, object] if one == other => {
                Ok(Call::new(format!("operator{one}{one}"), Some(self.binder.object(object)?), Vec::new()))
            }
            // Its `int` has no value to write.
            [object, one @ ("+" | "-"), other] if one == other => {
                Ok(Call::new(format!("operator{one}{one}"), Some(self.binder.object(object)?), vec![&[]]))
            }
            [stream, one @ ("<" | ">"), other, _, ..] if one == other && self.variables.contains_key(stream) => {
                Ok(Call::new(format!("operator{one}{one}"), None, vec![&tokens[..1], &tokens[3..]]))
            }
            ["new", ..] => {
                let class = self.class_in(&before[1..]).ok_or("only a graded class can follow `new`")?;
                self.call(inner).or_else(|_| Ok(self.construction(class, before, inner)))
            }
            [object, "." | "->", _, ..] if before.len() < tokens.len() => {
                let is_conversion = before.get(3).is_some_and(|token| token.kind == Kind::Word);
                let name = if is_conversion { lexer::join(&before[2..]) } else { texts(&before[2..]).concat() };
                Ok(Call::new(name, Some(self.binder.object(object)?), split_at_commas(inner)))
            }
            [object, "[" | "(", ..] if self.binder.is_object(object) => {
                let name = if words[1] == "[" { "operator[]" } else { "operator()" }.to_owned();
                Ok(Call::new(name, Some(self.binder.object(object)?), split_at_commas(inner)))
            }
            [object, _, _, ..] if self.binder.is_object(object) => {
                let is_joined = |&place: &usize| {
                    tokens[place].kind == Kind::Symbol && tokens[place - 1].end() == tokens[place].start
                };
                let end = 2 + (2..tokens.len() - 1).take_while(is_joined).count();
                let name = format!("operator{}", words[1..end].concat());
                Ok(Call::new(name, Some(self.binder.object(object)?), vec![&tokens[end..]]))
            }
            _ if before.len() == tokens.len() => {
                Err(format!("`{}` is not a declaration or a call", lexer::join(tokens)))
            }
            _ => self.named_call(before, inner),
        }
    }

    /// A call of a constructor, a static member or a free function.
    fn named_call<'t, 'k>(&self, path: Tokens<'t, 'k>, inner: Tokens<'t, 'k>) -> Read<Call<'t, 'k>> {
        let words = texts(path);
        let operator = words.iter().position(|word| *word == "operator");
        let (scope, name) = match (operator, words.last()) {
            (Some(start), _) => (&path[..start], words[start..].concat()),
            (None, last) => {
                let end = if last == Some(&">") { words.iter().position(|word| *word == "<") } else { None };
                let start = end.unwrap_or(words.len()).saturating_sub(1);
                (&path[..start], words.get(start).copied().unwrap_or_default().to_owned())
            }
        };
        let is_named = |member: &Member| member.name == name && !member.is_constructor;
        let call = Call::new(name.clone(), None, split_at_commas(inner));
        let call = Call { instance: instance_in(path).filter(|_| operator.is_none()), ..call };
        let members = &self.assignment.members;
        if let Some(class) = self.class_in(scope).filter(|_| members.iter().any(|it| is_named(it) && it.is_static)) {
            return Ok(Call { class: Some(class), ..call });
        }
        if members.iter().any(|member| is_named(member) && member.is_free) {
            return Ok(call);
        }
        match self.assignment.classes.position(|class| class.has_objects() && class.name == name) {
            Some(class) => Ok(self.construction(class, path, inner)),
            None => Err(format!("there is no function `{}`", lexer::join(path))),
        }
    }

    /// Appends the first overload that takes the arguments. The object that it creates is given `name`.
    fn add(&mut self, call: &Call<'_, '_>, name: Option<&str>) -> Read<()> {
        let receiver = call.receiver.and_then(|object| self.binder.type_of(object));
        let mut cause = format!("there is no member `{}` that can be called here", call.name);
        for (id, operation) in self.assignment.operations.iter_enumerated() {
            let member = &self.assignment.members[operation.member];
            let is_named = member.name == call.name || call.name == "~" && member.is_destructor();
            let is_in_class = call.class.is_none_or(|class| self.assignment.is_a(class, operation.class));
            let has_receiver =
                member.is_free || self.binder.api.operations[id].receiver.is_none_or(|it| Some(it) == receiver);
            let arguments = self
                .assignment
                .template_of(operation.class, operation.member)
                .map(|it| it.arguments(operation.instance));
            let instance = arguments.map(|arguments| arguments.join(",").replace(' ', "").replace("std::", ""));
            let is_instance = call.instance.is_none() || call.instance == instance;
            let is_of_its_kind = member.is_free == (call.class.is_none() && call.receiver.is_none());
            if is_named && !is_instance {
                cause = format!("{} is not tried with these template arguments; see its `instances`", member.subject);
            }
            let can_be_aliased =
                self.assignment.operations.iter().any(|it| it.member == operation.member && it.is_aliased);
            let is_aliased = can_be_aliased && self.passes_one_variable_twice(call);
            let is_used_so = operation.is_assignment == call.assigned.is_some() && operation.is_aliased == is_aliased;
            if !is_named || !is_in_class || !has_receiver || !is_instance || !is_of_its_kind || !is_used_so {
                continue;
            }
            match self.operands(id, member, call) {
                Ok((receiver, arguments)) => {
                    if self.binder.add(id, receiver, arguments, name.or(opaque_name(member, call))) {
                        return Ok(());
                    }
                    cause = format!("{} is given an object of another class, or one that is gone", member.id);
                }
                Err(reason) => cause = reason,
            }
        }
        Err(cause)
    }

    fn passes_one_variable_twice(&self, call: &Call<'_, '_>) -> bool {
        let [first, second, ..] = call.arguments[..] else { return false };
        let (first, second) = (with_offset(first).0, with_offset(second).0);
        texts(first) == texts(second) && first.last().is_some_and(|name| self.variables.contains_key(name.text))
    }

    /// The receiver and the arguments of a call, as an operation takes them.
    fn operands(
        &self,
        operation: OperationId,
        member: &Member,
        call: &Call<'_, '_>,
    ) -> Read<(Option<Slot>, Vec<Value>)> {
        let wrong_count = || format!("{} is not declared with {} arguments", member.subject, call.arguments.len());
        if call.arguments.len() > member.parameters.len() {
            return Err(wrong_count());
        }
        let mut arguments = Vec::new();
        let calling = self.assignment.calling(operation);
        let overlaps = self.assignment.operations[operation].is_aliased && calling.blocks().next().is_some();
        for (place, (parameter, argument)) in member.parameters.iter().zip(&calling.arguments).enumerate() {
            let Some(&tokens) = call.arguments.get(place) else {
                arguments.push(parameter.default.as_ref().ok_or_else(wrong_count)?.value.clone());
                continue;
            };
            let value = match argument.passing {
                _ if self.binder.api.operations[operation].parameters[place].is_alias => Some(Value::Null),
                _ if argument.length_of.or(argument.width_of).is_some() => {
                    self.value(tokens, &argument.data()).or(Some(Value::Null))
                }
                _ if overlaps && place == 0 => self.value(with_offset(tokens).0, &argument.data()),
                Passing::Callback(ref all) => {
                    let written = lexer::join(tokens);
                    let names: Vec<&str> = all.iter().map(|it| it.name).collect();
                    let found =
                        names.iter().position(|name| *name == written.trim_end_matches(|it: char| it.is_ascii_digit()));
                    let unknown = || format!("`{}` can be given only {}", parameter.name, names.join(" or "));
                    Some(Value::Enumerator(found.ok_or_else(unknown)?))
                }
                Passing::OutStream | Passing::Receiver(..) => Some(Value::Null),
                Passing::Object(_, handle) => self.passed_object(tokens, handle),
                Passing::Objects(_, handle) => self.passed_objects(tokens, handle),
                _ => self.value(tokens, &argument.data()),
            };
            arguments.push(
                value.ok_or_else(|| format!("`{}` is no value of type `{}`", lexer::join(tokens), parameter.r#type))?,
            );
        }
        if overlaps {
            overlap(calling, call, &mut arguments);
        }
        check_grids(member, calling, &mut arguments)?;
        cut_to_their_lengths(calling, &mut arguments);
        if calling.input.is_some() {
            arguments.push(Value::Text(self.input.clone()));
        }
        if let (Some(tokens), Returns::Value(r#type)) = (call.assigned, &calling.returns) {
            let unfit = || format!("`{}` is no value of type `{}`", lexer::join(tokens), member.return_type);
            arguments.push(self.value(tokens, r#type).ok_or_else(unfit)?);
        }
        let engine = &self.binder.api.operations[operation];
        let receiver = match opaque_name(member, call) {
            _ if engine.receiver.is_none() => None,
            Some(name) => Some(self.binder.object(name)?),
            None => call.receiver,
        };
        Ok((receiver, arguments))
    }

    /// A list in braces, or a variable that was given one.
    fn passed_objects(&self, tokens: Tokens<'_, '_>, handle: Handle) -> Option<Value> {
        let initialiser = self.variables.get(&lexer::join(tokens)).map(|text| lexer::code(text));
        let tokens = initialiser.as_deref().unwrap_or(tokens);
        let items = if tokens.is_empty() { Vec::new() } else { split_at_commas(bracketed(tokens)?.1) };
        items.into_iter().map(|item| self.passed_object(item, handle)).collect::<Option<_>>().map(Value::List)
    }

    fn passed_object(&self, tokens: Tokens<'_, '_>, handle: Handle) -> Option<Value> {
        let words = texts(tokens);
        if words == ["nullptr"] {
            return matches!(handle, Handle::Pointer | Handle::Owner).then_some(Value::Null);
        }
        let is_moved = words.contains(&"move");
        if is_moved != matches!(handle, Handle::Rvalue | Handle::Emptied) && handle != Handle::Owner {
            return None;
        }
        let name = tokens.iter().rfind(|token| token.kind == Kind::Word)?;
        self.binder.object(name.text).ok().map(Value::Object)
    }

    fn value(&self, tokens: Tokens<'_, '_>, r#type: &Type) -> Option<Value> {
        let words = texts(tokens);
        if let [name] | ["&", name] = words[..]
            && let Some(initialiser) = self.variables.get(name)
        {
            let mut others = Self::new(self.assignment, self.binder.api);
            others.variables = self.variables.clone();
            others.variables.remove(name);
            return others.value(&lexer::code(initialiser), r#type);
        }
        let number = words.concat().replace('\'', "");
        match (r#type, &words[..]) {
            (Type::Optional(_) | Type::Pointer(_), [.., "nullptr" | "nullopt" | "NULL"]) => Some(Value::Null),
            (Type::Optional(inner) | Type::Pointer(inner), _) => self.value(tokens, inner),
            (Type::Int(_), ["new", "int", ..]) => self.value(bracketed(tokens)?.1, r#type),
            (Type::Int(_), []) => Some(Value::Int(0)),
            (Type::Int(_), [quoted]) if quoted.starts_with('\'') => {
                Some(Value::Int((*unescaped(quoted)?.first()?).into()))
            }
            (Type::List(item), [quoted]) if **item == Type::Int(Width::Byte) && quoted.starts_with('"') => {
                Some(Value::List(unescaped(quoted)?.into_iter().chain([0]).map(|it| Value::Int(it.into())).collect()))
            }
            (Type::Int(width), _) => {
                let digits = number.trim_end_matches(['u', 'U', 'l', 'L']);
                let number = digits.strip_prefix("0x").map_or(digits.parse(), |it| i128::from_str_radix(it, 16)).ok();
                number.filter(|&number| width.holds(number)).map(Value::Int)
            }
            (Type::Real, _) => number.trim_end_matches('f').parse::<f64>().ok().map(|real| Value::Real(real.into())),
            (Type::Bool, [word]) => word.parse().ok().map(Value::Bool),
            (Type::Char, [quoted]) if quoted.starts_with('\'') => Some(Value::Char(*unescaped(quoted)?.first()?)),
            (Type::Text, [] | ["\"\"", ..]) if words.len() < 2 => Some(Value::Text(Vec::new())),
            (Type::Text, [_, ..]) if words.iter().all(|word| word.starts_with('"')) => {
                Some(Value::Text(words.iter().map(|word| unescaped(word)).collect::<Option<Vec<_>>>()?.concat()))
            }
            (Type::Text, _) => self.value(bracketed(tokens)?.1, r#type),
            (Type::Enum(id), [.., name]) => {
                self.assignment.types.enums[*id].values.iter().position(|value| value == name).map(Value::Enumerator)
            }
            _ => {
                let items = if tokens.is_empty() { Vec::new() } else { split_at_commas(bracketed(tokens)?.1) };
                let types = r#type.item_types(items.len(), &|whole| self.assignment.types.parts(whole))?;
                items
                    .into_iter()
                    .zip(&types)
                    .map(|(item, it)| self.value(item, it))
                    .collect::<Option<_>>()
                    .map(Value::List)
            }
        }
    }
}
