//! Runs the statements of a `.calls` script on the pieces.

use std::collections::BTreeMap;

use super::{Argument, Statement, Value};
use crate::{ChessPiece, Pawn, Rook};

/// Why a statement cannot be run: C++ would not compile it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CallError(String);

/// What one statement did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What it wrote to standard output.
    pub printed: String,
    /// What it returned, unless it is `void` or a constructor.
    pub returned: Option<Value>,
}

#[derive(Clone, Debug)]
enum Object {
    Piece(ChessPiece),
    Pawn(Pawn),
    Rook(Rook),
}

impl Object {
    fn piece(&self) -> &ChessPiece {
        match self {
            Self::Piece(piece) => piece,
            Self::Pawn(pawn) => pawn.piece(),
            Self::Rook(rook) => rook.piece(),
        }
    }

    fn piece_mut(&mut self) -> &mut ChessPiece {
        match self {
            Self::Piece(piece) => piece,
            Self::Pawn(pawn) => pawn.piece_mut(),
            Self::Rook(rook) => rook.piece_mut(),
        }
    }

    fn class(&self) -> &'static str {
        match self {
            Self::Piece(_) => "ChessPiece",
            Self::Pawn(_) => "Pawn",
            Self::Rook(_) => "Rook",
        }
    }
}

/// The objects that a script has made so far.
#[derive(Clone, Debug, Default)]
pub struct Session {
    objects: BTreeMap<String, Object>,
}

impl Session {
    /// Runs one statement. After an error the session is as it was.
    ///
    /// ```
    /// let mut session = pieces::calls::Session::default();
    /// session.run(&"Rook r".parse()?)?;
    /// assert_eq!(session.run(&"r.display()".parse()?)?.printed, "BLACK piece is not on the board\n");
    /// let error = session.run(&"r.canPromote()".parse()?).unwrap_err();
    /// assert_eq!(error.to_string(), "Rook has no member `canPromote`");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&mut self, statement: &Statement) -> Result<Outcome, CallError> {
        match statement {
            Statement::Construct { class, object, arguments } => {
                if self.objects.contains_key(object) {
                    return Err(CallError(format!("`{object}` is already declared")));
                }
                let made = self.construct(Arguments::new(class, arguments))?;
                self.objects.insert(object.clone(), made);
                Ok(Outcome::default())
            }
            Statement::Call { object, member, arguments } => {
                let mut target = self.object(object)?.clone();
                let outcome = self.call(&mut target, Arguments::new(member, arguments))?;
                if let Some(stored) = self.objects.get_mut(object) {
                    *stored = target;
                }
                Ok(outcome)
            }
        }
    }

    fn object(&self, name: &str) -> Result<&Object, CallError> {
        self.objects.get(name).ok_or_else(|| CallError(format!("no object `{name}` has been declared")))
    }

    fn construct(&self, mut given: Arguments<'_>) -> Result<Object, CallError> {
        let class = given.function;
        if !matches!(class, "ChessPiece" | "Pawn" | "Rook") {
            return Err(CallError(format!("unknown class `{class}`; the classes are ChessPiece, Pawn and Rook")));
        }
        let color = given.or("BLACK".to_owned(), Arguments::text)?;
        let row = given.or(-1, Arguments::int)?;
        let column = given.or(-1, Arguments::int)?;
        let up = given.or(false, Arguments::flag)?;
        let object = match class {
            "Pawn" => Object::Pawn(Pawn::new(&color, row, column, up, given.or(false, Arguments::flag)?)),
            "Rook" => {
                let castle_moves = given.or(Rook::DEFAULT_CASTLE_MOVES, Arguments::int)?;
                Object::Rook(Rook::new(&color, row, column, up, castle_moves))
            }
            _ => Object::Piece(ChessPiece::new(&color, row, column, up)),
        };
        given.finish().map(|()| object)
    }

    fn call(&self, target: &mut Object, mut given: Arguments<'_>) -> Result<Outcome, CallError> {
        let coordinate = |value: Option<u8>| Some(Value::Int(value.map_or(-1, i64::from)));
        let flag = |value| Some(Value::Bool(value));
        let nothing = |()| None;
        let mut printed = String::new();
        let returned = match (given.function, target) {
            ("getColor", any) => Some(any.piece().color().into()),
            ("setColor", any) => flag(any.piece_mut().set_color(&given.text()?)),
            ("getRow", any) => coordinate(any.piece().row()),
            ("setRow", any) => given.int().map(|row| any.piece_mut().set_row(row)).map(nothing)?,
            ("getColumn", any) => coordinate(any.piece().column()),
            ("setColumn", any) => given.int().map(|column| any.piece_mut().set_column(column)).map(nothing)?,
            ("isMovingUp", any) => flag(any.piece().is_moving_up()),
            ("setMovingUp", any) => given.flag().map(|up| any.piece_mut().set_moving_up(up)).map(nothing)?,
            ("display", any) => {
                printed = format!("{}\n", any.piece());
                None
            }
            ("canDoubleJump", Object::Pawn(pawn)) => flag(pawn.can_double_jump()),
            ("toggleDoubleJump", Object::Pawn(pawn)) => {
                pawn.toggle_double_jump();
                None
            }
            ("canPromote", Object::Pawn(pawn)) => flag(pawn.can_promote()),
            ("canCastle", Object::Rook(rook)) => flag(rook.can_castle(self.object(given.object()?)?.piece())),
            ("getCastleMovesLeft", Object::Rook(rook)) => Some(Value::Int(rook.castle_moves_left().into())),
            (member, any) => return Err(CallError(format!("{} has no member `{member}`", any.class()))),
        };
        given.finish().map(|()| Outcome { printed, returned })
    }
}

/// Hands out a call's arguments in order, each as the type that is asked for.
struct Arguments<'a> {
    function: &'a str,
    all: &'a [Argument],
    taken: usize,
}

impl<'a> Arguments<'a> {
    fn new(function: &'a str, all: &'a [Argument]) -> Self {
        Self { function, all, taken: 0 }
    }

    fn next<T>(&mut self, wanted: &str, read: impl Fn(&'a Argument) -> Option<T>) -> Result<T, CallError> {
        let argument = self.all.get(self.taken);
        self.taken += 1;
        argument.and_then(read).ok_or_else(|| {
            let found = argument.map_or("is missing".to_owned(), |argument| format!("is `{argument}`"));
            CallError(format!("argument {} of {} must be {wanted}, but {found}", self.taken, self.function))
        })
    }

    fn or<T>(&mut self, default: T, read: fn(&mut Self) -> Result<T, CallError>) -> Result<T, CallError> {
        if self.taken < self.all.len() { read(self) } else { Ok(default) }
    }

    fn int(&mut self) -> Result<i32, CallError> {
        self.next("an integer that fits an int", |argument| match argument {
            Argument::Value(Value::Int(number)) => i32::try_from(*number).ok(),
            _ => None,
        })
    }

    fn flag(&mut self) -> Result<bool, CallError> {
        self.next("true or false", |argument| match argument {
            Argument::Value(Value::Bool(flag)) => Some(*flag),
            Argument::Value(Value::Int(number @ (0 | 1))) => Some(*number == 1),
            _ => None,
        })
    }

    fn text(&mut self) -> Result<String, CallError> {
        self.next("a string", |argument| match argument {
            // A std::string made from a literal ends at the first NUL.
            Argument::Value(Value::Text(bytes)) => {
                bytes.split(|&byte| byte == 0).next().map(|text| String::from_utf8_lossy(text).into_owned())
            }
            _ => None,
        })
    }

    fn object(&mut self) -> Result<&'a str, CallError> {
        self.next("the name of an object", |argument| match argument {
            Argument::Object(name) => Some(name.as_str()),
            Argument::Value(_) => None,
        })
    }

    fn finish(self) -> Result<(), CallError> {
        if self.all.len() <= self.taken {
            return Ok(());
        }
        let function = self.function;
        let most = self.taken;
        let given = self.all.len();
        Err(CallError(format!("too many arguments: {function} takes {most}, and was given {given}")))
    }
}
