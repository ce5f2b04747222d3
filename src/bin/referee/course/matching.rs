//! Finds each author of a submission on the roster. A likeness counts only if it is one to one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::names;
use super::roster::{Ids, Roster};
use crate::record::Student;

/// A longer number in the name of a folder is a student's own, and no count of folders or teams.
const LONGEST_SERIAL_NUMBER: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Id,
    /// A spreadsheet drops leading zeros.
    LooseId,
    Username,
    GitHubUsername,
    Email,
    /// The part of the address before `@`.
    Mailbox,
    Name,
}

impl Ids {
    fn likenesses(self) -> &'static [Likeness] {
        use Likeness::{Email, GitHubUsername, Id, LooseId, Mailbox, Name, Username};
        match self {
            Self::Public | Self::Usernames | Self::Internal => {
                &[Id, LooseId, Username, GitHubUsername, Email, Mailbox, Name]
            }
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
            Self::Username | Self::GitHubUsername => id.to_lowercase(),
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

/// The starts, each ending in `-` or `_`, that most of the ids have. One id alone may be a double name, so its start
/// must hold a number.
fn common_prefixes(authors: &BTreeMap<String, Student>) -> Vec<&str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for id in authors.keys() {
        for (at, _) in id.match_indices(['-', '_']) {
            *counts.entry(&id[..=at]).or_default() += 1;
        }
    }
    counts.retain(|prefix, count| *count * 2 > authors.len() && (*count > 1 || prefix.contains(char::is_numeric)));
    counts.into_keys().collect()
}

impl Roster {
    /// For each author who is on the roster, their id there.
    pub fn match_authors(&self, authors: &BTreeMap<String, Student>, ids: Ids) -> HashMap<String, String> {
        let mut matches = self.match_alike(authors, ids, ids.likenesses());
        if ids != Ids::Public {
            return matches;
        }
        let mut tries: Vec<_> = common_prefixes(authors).iter().map(|it| self.match_clones(authors, it)).collect();
        let most = tries.iter().map(HashMap::len).max();
        tries.retain(|clones| Some(clones.len()) == most);
        if let [clones] = &mut tries[..] {
            let taken: HashSet<_> = matches.values().collect();
            clones.retain(|author, person| !matches.contains_key(author) && !taken.contains(person));
            matches.extend(clones.drain());
        }
        matches
    }

    /// Matches those whose ids are `prefix` and a username, as clones are named. `team-2` is not the student 2.
    fn match_clones(&self, authors: &BTreeMap<String, Student>, prefix: &str) -> HashMap<String, String> {
        use Likeness::{GitHubUsername, Id, LooseId, Mailbox, Username};
        let usernames = authors.keys().filter_map(|id| id.strip_prefix(prefix));
        let is_username = |name: &&str| name.len() > LONGEST_SERIAL_NUMBER || name.contains(char::is_alphabetic);
        let authors = usernames.filter(is_username).map(|name| (name.to_owned(), Student::default())).collect();
        let matches = self.match_alike(&authors, Ids::Public, &[GitHubUsername, Username, Id, LooseId, Mailbox]);
        matches.into_iter().map(|(username, person)| (format!("{prefix}{username}"), person)).collect()
    }

    fn match_alike(
        &self,
        authors: &BTreeMap<String, Student>,
        ids: Ids,
        likenesses: &[Likeness],
    ) -> HashMap<String, String> {
        let mut matches: HashMap<String, String> = HashMap::new();
        let mut taken = HashSet::new();
        for &likeness in likenesses {
            let mut by_key: HashMap<String, Sharing<'_>> = HashMap::new();
            for (id, author) in authors.iter().filter(|(id, _)| !matches.contains_key(*id)) {
                by_key.entry(likeness.author_key(id, author)).or_default().authors.push(id);
            }
            // A namesake who is already matched still makes a name ambiguous: they may have handed in twice.
            for (id, person) in self.people.iter().filter(|(id, _)| likeness == Likeness::Name || !taken.contains(id)) {
                let key = match likeness {
                    Likeness::Username => self.usernames[id].to_lowercase(),
                    Likeness::GitHubUsername => self.github_usernames[id].to_lowercase(),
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

    fn folders(roster: &str, names: &[&str]) -> Vec<String> {
        matched(roster, &names.iter().map(|name| (*name, "")).collect::<Vec<_>>(), Ids::Public)
    }

    #[test]
    fn a_clone_is_matched_without_the_prefix_that_the_class_shares() {
        let roster = "id,username\n1,al\n2,jo-al\n3,jo-bo\n";
        assert_eq!(
            folders(roster, &["hw-1-AL", "hw-1-jo-al", "hw-1-x-jo-bo", "starter"]),
            ["hw-1-AL=1", "hw-1-jo-al=2"]
        );
        assert_eq!(folders(roster, &["hw-jo-al", "hw-jo-bo"]), ["hw-jo-al=2", "hw-jo-bo=3"]);
        assert_eq!(folders(roster, &["hw-1-al"]), ["hw-1-al=1"]);
        for strangers in [&["team-1", "team-2"][..], &["mary-al"], &["hw-1-jo-al"], &["mary-al", "cy", "di"]] {
            assert!(folders(roster, strangers).is_empty(), "{strangers:?}");
        }
    }

    #[test]
    fn a_classroom_roster_is_read_and_is_no_moodle_worksheet() {
        let roster = "identifier,github_username,github_id,name\nal12,octo,7,Al\nbo34,Cat,8,Bo\ncy56,,,\n";
        assert_eq!(folders(roster, &["cs-hw-octo", "cs-hw-cat"]), ["cs-hw-cat=bo34", "cs-hw-octo=al12"]);
        let both = "id,username,github username\n1,al,bo\n2,bo,cat\n";
        assert_eq!(folders(both, &["hw-bo", "hw-cat"]), ["hw-bo=1", "hw-cat=2"]);
    }
}
