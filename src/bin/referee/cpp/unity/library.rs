//! Which standard header provides each name that first-year programs use.

/// Names, then the files of which any one provides them inside `std`, then those that provide them outside it.
const PROVIDERS: [(&str, &str, &str); 20] = [
    ("string to_string stoi stol stod getline", "string", ""),
    ("size_t", "cstddef string cstdlib", "string cstdlib cstddef stddef.h"),
    ("cout cerr cin clog endl flush boolalpha fixed left right", "iostream", ""),
    ("ostream", "ostream", ""),
    ("ostringstream istringstream stringstream", "sstream", ""),
    ("setw setfill setprecision", "iomanip", ""),
    ("vector", "vector", ""),
    ("map", "map", ""),
    ("set", "set", ""),
    ("array", "array", ""),
    ("string_view", "string_view", ""),
    ("pair make_pair", "utility stl_pair.h", ""),
    ("exception", "exception stdexcept exception.h", ""),
    ("isalpha isdigit isalnum isspace isupper islower ispunct toupper tolower", "cctype", "cctype ctype.h"),
    ("abs", "cstdlib cmath", "cstdlib stdlib.h"),
    ("sqrt pow fabs floor ceil round hypot", "cmath", ""),
    ("min max swap", "algorithm stl_algobase.h", ""),
    ("move", "utility move.h", ""),
    ("transform all_of any_of none_of find find_if count count_if sort reverse for_each clamp", "algorithm", ""),
    (
        "out_of_range invalid_argument runtime_error logic_error overflow_error underflow_error length_error",
        "stdexcept",
        "",
    ),
];

/// The headers of which a file must have included one, directly or not, to use a name. Nothing for an unknown name.
pub fn providers(name: &str, can_see_std: bool) -> Option<impl Iterator<Item = &'static str> + Clone> {
    let (_, inside, outside) = PROVIDERS.iter().find(|(names, ..)| names.split(' ').any(|known| known == name))?;
    Some(if can_see_std { inside } else { outside }.split_whitespace())
}
