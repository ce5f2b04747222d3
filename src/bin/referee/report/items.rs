//! Groups a record's lost checks by their cause, in the order in which to fix them.

use std::cmp::Reverse;

use crate::points::Points;
use crate::record::{Cause, Check, Kind, Location, Record, Verdict};

/// Unlike the subject, this tells overloads apart.
fn member(check: &Check) -> &str {
    check.id.split_once('/').map_or(&check.id, |(_, member)| member)
}

fn is_tried(check: &Check) -> bool {
    matches!(check.kind, Kind::Behaviour | Kind::Scenario)
}

/// The words of a finding on a declaration, without the name of that.
fn predicate(check: &Check) -> &str {
    let declaration = member(check).rsplit_once('/').map_or("", |(declaration, _)| declaration);
    let message = &check.finding.message;
    message.strip_prefix(&format!("{declaration} ")).unwrap_or(message)
}

fn is_same_slip(one: &Check, other: &Check) -> bool {
    let aspect = |check: &Check| check.id.rsplit('/').next().map(str::to_owned);
    let is_slip = |check: &Check| check.kind == Kind::Interface && check.status == Verdict::Failed;
    is_slip(one)
        && is_slip(other)
        && aspect(one) == aspect(other)
        && predicate(one) == predicate(other)
        && !one.id.ends_with("/name")
}

/// Checks that lost points for one cause. The first explains it.
pub struct Item<'a>(Vec<&'a Check>);

impl Item<'_> {
    pub fn first(&self) -> &Check {
        self.0[0]
    }

    pub fn rule(&self) -> Option<&str> {
        let is_about_all = self.0[0].kind < Kind::Documentation && !self.is_one_slip() || self.0.len() == 1;
        self.0[0].finding.rule.as_deref().filter(|_| is_about_all)
    }

    /// The places of all of its checks.
    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.0.iter().filter(|check| check.finding.same_as.is_none()).flat_map(|check| &check.finding.locations)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|check| check.id.as_str())
    }

    /// What the staff wrote to all who share it.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|check| check.finding.comment.as_str()).filter(|comment| !comment.is_empty())
    }

    /// Whether one of its places shows the fault itself. A wrong answer only tells which function holds it.
    pub fn is_shown_at(&self, place: &Location) -> bool {
        self.0[0].kind != Kind::Behaviour || !place.detail.is_empty()
    }

    /// What to say under the line of one of its places.
    pub fn remark_at(&self, place: &Location) -> String {
        let message = if place.detail.is_empty() { &self.0[0].finding.message } else { &place.detail };
        if self.is_shown_at(place) { message.clone() } else { format!("{} {message}", self.0[0].subject) }
    }

    pub fn lost(&self) -> Points {
        self.0.iter().map(|check| check.lost()).sum()
    }

    pub fn is_of_several_subjects(&self) -> bool {
        self.0.iter().any(|check| check.subject != self.0[0].subject)
    }

    /// Whether these are declarations that are all wrong in one way, such as fields that are protected.
    fn is_one_slip(&self) -> bool {
        self.is_of_several_subjects() && self.0.iter().all(|check| is_same_slip(self.0[0], check))
    }

    fn takes(&self, check: &Check) -> bool {
        let first = self.0[0];
        let same_declaration = check.kind == Kind::Interface
            && first.kind == Kind::Interface
            && check.subject == first.subject
            && !self.is_one_slip();
        let same_cause = check.status == Verdict::Blocked
            && !check.finding.message.is_empty()
            && (first.finding.message.contains(&check.finding.message)
                || first.kind == Kind::Build && check.finding.cause == Some(Cause::Unbuilt));
        let is_review = |check: &Check| check.kind >= Kind::Documentation;
        let only_absent_files =
            |check: &Check| check.finding.locations.is_empty() || check.finding.cause == Some(Cause::AbsentFile);
        same_declaration
            || self.0.iter().all(|known| is_same_slip(known, check))
            || check.finding.same_as.as_ref() == Some(&first.id)
            || same_cause
            || [first, check].into_iter().all(|check| is_review(check) && only_absent_files(check))
    }

    pub fn title(&self) -> String {
        let first = self.0[0];
        match first.kind {
            Kind::Build => "The build".to_owned(),
            Kind::Documentation | Kind::Style if self.0.len() > 1 => "Documentation and style".to_owned(),
            Kind::Documentation | Kind::Style => first.id.replace('/', ": ").replace('-', " "),
            _ if self.is_one_slip() => {
                format!(
                    "The declarations of {}",
                    self.0.iter().map(|it| it.subject.as_str()).collect::<Vec<_>>().join(", ")
                )
            }
            _ if self.0.iter().any(|check| check.subject != first.subject && check.finding.same_as.is_none()) => {
                "Checks that could not run".to_owned()
            }
            Kind::Interface if first.id == "interface/names" => "The names of your functions".to_owned(),
            Kind::Interface => format!("The declaration of {}", first.subject),
            Kind::Constraint => format!("A constraint on {}", first.subject),
            Kind::Behaviour => member(first).to_owned(),
            Kind::Scenario => member(first).replace('/', ": ").replace('-', " "),
        }
    }

    /// What is wrong, then what else could not be marked because of it.
    pub fn messages(&self) -> Vec<String> {
        let first = self.0[0];
        if first.kind >= Kind::Documentation && self.0.len() > 1 {
            return vec!["A missing or empty file earns none of these points.".to_owned()];
        }
        if self.is_one_slip() {
            return vec![format!("Each {}", predicate(first))];
        }
        let alike: Vec<_> = self.0[1..].iter().filter(|check| check.finding.same_as.is_some()).collect();
        if !alike.is_empty() {
            let names: Vec<_> = alike.iter().map(|check| member(check)).collect();
            return vec![first.finding.message.clone(), format!("These fail in the same way: {}.", names.join(", "))];
        }
        let own = self.0.iter().filter(|check| check.status == Verdict::Failed || std::ptr::eq(**check, first));
        let mut messages: Vec<_> = own.map(|check| check.finding.message.clone()).collect();
        messages.dedup();
        messages
            .extend(first.finding.held.iter().map(|cause| format!("The staff will look at this, because {cause}.")));
        let blocked: Vec<_> = self.0.iter().filter(|check| is_tried(check)).map(|check| member(check)).collect();
        if blocked.len() > usize::from(is_tried(first)) {
            messages.push(format!("Until that is fixed, there are no points for {}.", blocked.join(", ")));
        }
        messages
    }
}

pub fn of(record: &Record) -> Vec<Item<'_>> {
    let mut items: Vec<Item<'_>> = Vec::new();
    let mut losses: Vec<_> = record.checks.iter().filter(|check| check.status != Verdict::Passed).collect();
    losses.sort_by_key(|check| check.finding.same_as.is_some());
    for check in losses {
        match items.iter_mut().find(|item| item.takes(check)) {
            Some(item) => item.0.push(check),
            None => items.push(Item(vec![check])),
        }
    }
    // Nothing else can be tried until the build works; after that, what is worth most comes first.
    items.sort_by_key(|item| {
        (
            item.0[0].kind != Kind::Build,
            item.0[0].kind >= Kind::Documentation,
            item.0[0].kind == Kind::Scenario && item.0[0].status == Verdict::Blocked,
            Reverse(item.lost()),
        )
    });
    items
}

/// The line that comes before `count` items.
pub fn verdict(record: &Record, count: usize) -> String {
    match count {
        0 => format!(
            "All {} {}checks passed.",
            record.checks.len(),
            if record.withheld.is_some() { "visible " } else { "" }
        ),
        1 => "One thing to fix:".to_owned(),
        _ => format!("{count} things to fix. Start with the first:"),
    }
}
