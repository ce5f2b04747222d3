//! Call scripts: one C++ statement a line, run against the reference classes.
//!
//! ```
//! use pieces::calls::{Session, Statement, Value};
//!
//! let mut session = Session::default();
//! session.run(&r#"Pawn p( "white",6,4 )"#.parse()?)?;
//! let call: Statement = "p . getColor()".parse()?;
//! assert_eq!(call.to_string(), "p.getColor();");
//! assert_eq!(session.run(&call)?.returned, Some(Value::from("WHITE")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod parse;
mod session;
mod statement;

pub use parse::{SyntaxError, parse_line};
pub use session::{CallError, Outcome, Session};
pub use statement::{Argument, Statement, Value};
