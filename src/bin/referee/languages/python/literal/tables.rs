//! Arrays, series and frames: how they are written and made, and where two of them first differ.

use super::spell;
use crate::calls::Contrast;
use crate::languages::python::{literal, syntax};
use crate::model::{Tag, Tolerance, Value};

/// As libraries.py sends it. A row of a series or a frame begins with its label.
struct Table<'v> {
    kind: String,
    columns: &'v [Value],
    rows: &'v [Value],
}

impl<'v> Table<'v> {
    fn of(value: &'v Value) -> Option<Self> {
        let Value::Tagged(Tag::Table, parts) = value else { return None };
        let [kind, columns, rows] = &parts[..] else { return None };
        Some(Self { kind: kind.characters()?, columns: columns.items(), rows: rows.items() })
    }
}

fn list(items: &[Value]) -> String {
    format!("[{}]", items.iter().map(spell).collect::<Vec<_>>().join(", "))
}

fn label_and_cells(row: &Value) -> (&Value, &[Value]) {
    row.items().split_first().unwrap_or((row, &[]))
}

pub fn spelt(value: &Value) -> Option<String> {
    let Table { kind, columns, rows } = Table::of(value)?;
    if kind == "array" {
        return Some(format!("np.array({})", list(rows)));
    }
    let (labels, cells): (Vec<&Value>, Vec<&[Value]>) = rows.iter().map(label_and_cells).unzip();
    let index = list(&labels.into_iter().cloned().collect::<Vec<_>>());
    if kind == "Series" {
        return Some(format!("pd.Series({}, index={index})", list(&cells.concat())));
    }
    let cells = cells.into_iter().map(list).collect::<Vec<_>>().join(", ");
    Some(format!("pd.DataFrame([{cells}], index={index}, columns={})", list(columns)))
}

/// The rows of a frame that is given by its columns or its rows, and the keyword that then names its columns.
fn as_rows(data: &Value) -> Option<(Value, String)> {
    let tuple = |cells: Vec<Value>| Value::Tagged(Tag::Tuple, cells);
    let Value::Tagged(Tag::Dict, pairs) = data else {
        let row = |row: &Value| if let Value::List(cells) = row { tuple(cells.clone()) } else { row.clone() };
        return Some((Value::List(data.items().iter().map(row).collect()), String::new()));
    };
    let (labels, columns): (Vec<&Value>, Vec<&[Value]>) = pairs.iter().map(label_and_cells).unzip();
    let columns = columns.into_iter().map(|it| if let [Value::List(cells)] = it { Some(cells) } else { None });
    let columns: Vec<&Vec<Value>> = columns.collect::<Option<_>>()?;
    let row = |at: usize| columns.iter().map(|cells| cells.get(at).cloned()).collect::<Option<_>>().map(tuple);
    let rows = (0..columns.iter().map(|cells| cells.len()).max()?).map(row).collect::<Option<_>>()?;
    Some((Value::List(rows), format!(", columns={}", list(&labels.into_iter().cloned().collect::<Vec<_>>()))))
}

/// Of an argument such as `np.array([1, 2])`: its maker, `np.array(_)`, and its data, which can be varied as a list is.
pub fn taken_apart(argument: &Value) -> Option<(String, Value)> {
    let code = matches!(argument, Value::Tagged(Tag::Code, _)).then(|| spell(argument))?;
    let tree = syntax::parse(&code)?;
    let call = tree.root_node().named_child(0)?.named_child(0).filter(|it| it.kind() == "call")?;
    let callee = &code[call.child_by_field_name("function")?.byte_range()];
    let first = call.child_by_field_name("arguments")?.named_child(0)?;
    let data = literal::plain(first, &code).filter(literal::is_mutable)?;
    let rest = &code[first.end_byte()..];
    let (data, columns) = match callee.rsplit('.').next().filter(|_| !callee.contains('('))? {
        "array" | "asarray" | "Series" if matches!(data, Value::List(_)) => (data, String::new()),
        "DataFrame" if matches!(data, Value::List(_)) || !rest.contains("columns") => as_rows(&data)?,
        _ => return None,
    };
    Some((format!("{callee}(_{columns}{rest}"), data))
}

/// The code that a maker of [`taken_apart`] stands for.
pub fn put_together(maker: &str, data: &str) -> String {
    maker.replacen("(_", &format!("({data}"), 1)
}

fn holds_a_table(value: &Value) -> bool {
    matches!(value, Value::Tagged(Tag::Table, _)) || value.items().iter().any(holds_a_table)
}

struct Search(Tolerance);

impl Search {
    fn first<'v>(&self, expected: &'v [Value], actual: &'v [Value]) -> Option<(usize, (&'v Value, &'v Value))> {
        expected.iter().zip(actual).enumerate().find(|(_, (wanted, found))| !wanted.is_close(found, self.0))
    }

    fn in_items(&self, place: &str, expected: &[Value], actual: &[Value]) -> Option<Contrast> {
        if expected.len() != actual.len() {
            let [expected, actual] = [expected, actual].map(|items| items.len().to_string());
            return Some(Contrast { place: format!("len({place})"), expected, actual });
        }
        let (at, (wanted, found)) = self.first(expected, actual)?;
        Some(self.in_value(format!("{place}[{at}]"), wanted, found))
    }

    fn in_table(&self, place: &str, expected: &Table<'_>, actual: &Table<'_>) -> Option<Contrast> {
        if self.first(expected.columns, actual.columns).is_some() || expected.columns.len() != actual.columns.len() {
            let place = format!("list({place}.columns)");
            return Some(Contrast { place, expected: list(expected.columns), actual: list(actual.columns) });
        }
        if expected.kind == "array" || expected.rows.len() != actual.rows.len() {
            return self.in_items(place, expected.rows, actual.rows);
        }
        let (row, (wanted_row, found_row)) = self.first(expected.rows, actual.rows)?;
        let (at, (wanted, found)) = self.first(wanted_row.items(), found_row.items())?;
        let label = spell(label_and_cells(wanted_row).0);
        let place = match at.checked_sub(1).map(|column| expected.columns.get(column)) {
            None => format!("{place}.index[{row}]"),
            Some(None) => format!("{place}.loc[{label}]"),
            Some(Some(column)) => format!("{place}.loc[{label}, {}]", spell(column)),
        };
        Some(self.in_value(place, wanted, found))
    }

    fn in_dict(&self, place: &str, expected: &[Value], actual: &[Value]) -> Option<Contrast> {
        let (_, (wanted, found)) = self.first(expected, actual)?;
        let ([key, wanted], [other_key, found]) = (wanted.items(), found.items()) else { return None };
        (key == other_key).then(|| self.in_value(format!("{place}[{}]", spell(key)), wanted, found))
    }

    fn in_value(&self, place: String, expected: &Value, actual: &Value) -> Contrast {
        let inside = match (expected, actual, Table::of(expected).zip(Table::of(actual))) {
            (.., Some((wanted, found))) if wanted.kind == found.kind => self.in_table(&place, &wanted, &found),
            (Value::List(wanted), Value::List(found), _)
            | (Value::Tagged(Tag::Tuple, wanted), Value::Tagged(Tag::Tuple, found), _) => {
                self.in_items(&place, wanted, found)
            }
            (Value::Tagged(Tag::Dict, wanted), Value::Tagged(Tag::Dict, found), _) => {
                self.in_dict(&place, wanted, found)
            }
            _ => None,
        };
        inside.unwrap_or_else(|| Contrast { place, expected: spell(expected), actual: spell(actual) })
    }
}

/// The first cell that differs, in a result that holds a table. There is none if they differ as wholes.
pub fn contrast(expected: &Value, actual: &Value, relative: f64) -> Option<Contrast> {
    const WHOLE: &str = "result";
    let tolerances = [Tolerance { relative, smallest_size: 1.0 }, Tolerance::relative(relative)];
    let tolerance = tolerances.into_iter().find(|it| holds_a_table(expected) && !expected.is_close(actual, *it))?;
    Some(Search(tolerance).in_value(WHOLE.to_owned(), expected, actual)).filter(|it| it.place != WHOLE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::python::literal::parse;

    fn table(parts: &str) -> Value {
        Value::Tagged(Tag::Table, parse(&format!("[{parts}]")).unwrap().items().to_vec())
    }

    #[test]
    fn the_first_cell_beyond_the_tolerance_is_named_as_python_would_reach_it() {
        let frame = "'DataFrame', ('a', 'b'), [('x', 0.5, 2), ('y', 3, 4)]";
        for (expected, from, to, wanted) in [
            (frame, "0.5, 2), ('y', 3, 4", "0.50000001, 2), ('y', 3, 5", r#"result.loc["y", "b"] 4 5"#),
            (frame, "'y'", "'z'", r#"result.index[1] "y" "z""#),
            (frame, "'b'", "'c'", r#"list(result.columns) ["a", "b"] ["a", "c"]"#),
            (frame, ", ('y', 3, 4)", "", "len(result) 2 1"),
            ("'Series', (), [(7, 1)]", "1", "2", "result.loc[7] 1 2"),
            ("'array', (), [[1, 2], [3, 4]]", "3", "0", "result[1][0] 3 0"),
        ] {
            let found = contrast(&table(expected), &table(&expected.replace(from, to)), 1e-6).unwrap();
            assert_eq!(format!("{} {} {}", found.place, found.expected, found.actual), wanted);
        }
        assert!(contrast(&table(frame), &Value::Null, 1e-6).is_none());
        assert_eq!(spell(&table(frame)), r#"pd.DataFrame([[0.5, 2], [3, 4]], index=["x", "y"], columns=["a", "b"])"#);
    }

    #[test]
    fn an_argument_is_taken_apart_into_rows_and_comes_back_the_same() {
        let apart = |code: &str| taken_apart(&literal::code(code)).map(|(maker, data)| (maker, spell(&data)));
        let frame = apart("pd.DataFrame({'a': [1, 2], 'b': ['x', 'y']})").unwrap();
        assert_eq!((&*frame.0, &*frame.1), (r#"pd.DataFrame(_, columns=["a", "b"])"#, r#"[(1, "x"), (2, "y")]"#));
        assert_eq!(apart(&put_together(&frame.0, &frame.1)), Some(frame));
        assert_eq!(apart("np.array([[1], [2]], dtype=float)").unwrap().0, "np.array(_, dtype=float)");
        for other in ["np.array([1, 2]).reshape([2, 1])", "np.array(range(3))", "tree([1])", "pd.DataFrame({'a': 1})"] {
            assert_eq!(apart(other), None, "{other}");
        }
    }
}
