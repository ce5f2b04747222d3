//! Finds each author of a submission on the roster. A likeness counts only if it is one to one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names;
use super::roster::Roster;
use crate::record::Student;

/// What the ids of the submissions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ids {
    /// Chosen by people: student numbers, addresses or names.
    Public,
    Usernames,
    /// The LMS's own numbers. The roster may have them too, or other numbers that are equal by chance.
    Internal,
    /// The LMS's own numbers, which are in none of the sheets that it exports.
    Unlisted,
    /// Made up by the LMS to hide who is who.
    Anonymous,
}

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Id,
    /// A spreadsheet drops leading zeros.
    LooseId,
    Username,
    Email,
    /// The part of the address before `@`.
    Mailbox,
    Name,
}

impl Ids {
    fn likenesses(self) -> &'static [Likeness] {
        use Likeness::{Email, Id, LooseId, Mailbox, Name, Username};
        match self {
            Self::Public | Self::Usernames | Self::Internal => &[Id, LooseId, Username, Email, Mailbox, Name],
            Self::Unlisted => &[Name],
            Self::Anonymous => &[Id],
        }
    }
}

impl Likeness {
    fn key(self, id: &str, student: &Student) -> String {
        let address = if student.email.is_empty() { id } else { &student.email };
        match self {
            Self::Id => id.to_owned(),
            Self::LooseId => id.trim_start_matches('0').to_lowercase(),
            Self::Username => id.to_lowercase(),
            Self::Email => address.to_lowercase(),
            Self::Mailbox if student.email.is_empty() => id.to_lowercase(),
            Self::Mailbox => address.split('@').next().unwrap_or_default().to_lowercase(),
            Self::Name => names::key(&student.name),
        }
    }

    fn author_key(self, id: &str, author: &Student) -> String {
        // A folder may be named after its student.
        if self == Self::Name && author.name.is_empty() && !id.contains(|symbol: char| symbol.is_ascii_digit()) {
            return names::key(id);
        }
        self.key(id, author)
    }
}

/// Those who have one key.
#[derive(Default)]
struct Sharing<'a> {
    authors: Vec<&'a String>,
    people: Vec<&'a String>,
}

impl Roster {
    /// For each author who is on the roster, their id there.
    pub fn match_authors(&self, authors: &BTreeMap<String, Student>, ids: Ids) -> HashMap<String, String> {
        let mut matches: HashMap<String, String> = HashMap::new();
        let mut taken = HashSet::new();
        for &likeness in ids.likenesses() {
            let mut by_key: HashMap<String, Sharing<'_>> = HashMap::new();
            for (id, author) in authors.iter().filter(|(id, _)| !matches.contains_key(*id)) {
                by_key.entry(likeness.author_key(id, author)).or_default().authors.push(id);
            }
            // A namesake who is already matched still makes a name ambiguous: they may have handed in twice.
            for (id, person) in self.people.iter().filter(|(id, _)| likeness == Likeness::Name || !taken.contains(id)) {
                let key = match likeness {
                    Likeness::Username => self.usernames.get(id).map_or(String::new(), |name| name.to_lowercase()),
                    _ => likeness.key(id, person),
                };
                by_key.entry(key).or_default().people.push(id);
            }
            by_key.remove("");
            for sharing in by_key.into_values() {
                let (&[author], &[person]) = (&sharing.authors[..], &sharing.people[..]) else { continue };
                let is_chance =
                    ids == Ids::Internal && names::contradict(&authors[author].name, &self.people[person].name);
                if !is_chance && taken.insert(person) {
                    matches.insert(author.clone(), person.clone());
                }
            }
        }
        matches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    /// Each match as `author=person`.
    fn matched(roster: &str, authors: &[(&str, &str)], ids: Ids) -> Vec<String> {
        let roster = Roster::parse(&Document { file: "r.csv".to_owned(), text: roster.to_owned() }, None, ids).unwrap();
        let author =
            |&(id, name): &(&str, &str)| (id.to_owned(), Student { name: name.to_owned(), email: String::new() });
        let matches = roster.match_authors(&authors.iter().map(author).collect(), ids);
        let mut pairs: Vec<_> = matches.into_iter().map(|(author, person)| format!("{author}={person}")).collect();
        pairs.sort();
        pairs
    }

    #[test]
    fn a_folder_may_bear_a_name_or_a_username() {
        let roster = "id,name,username\n1,Al Lee,x\n2,Bo Birch,bb7\n3,Amy Oak,y\n";
        assert_eq!(
            matched(roster, &[("Al Lee", ""), ("BB7", ""), ("May Oak", "")], Ids::Public),
            ["Al Lee=1", "BB7=2"]
        );
    }

    #[test]
    fn namesakes_are_never_guessed_between() {
        let roster = "id,name\n1,Al Lee\n2,Al Lee\n";
        assert_eq!(matched(roster, &[("1", ""), ("Al Lee", "")], Ids::Public), ["1=1"]);
        assert!(matched(roster, &[("1", "Al Lee")], Ids::Unlisted).is_empty());
    }

    #[test]
    fn an_internal_number_that_equals_another_students_id_is_no_match() {
        let roster = "id,name\n7,Cy Cedar\n8,Ada Amber\n";
        assert_eq!(matched(roster, &[("7", "Ada Amber")], Ids::Internal), ["7=8"]);
    }
}
