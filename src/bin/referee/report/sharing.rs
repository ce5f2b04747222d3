//! Who in a class has which fault.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::faults::Fault;
use super::row::Row;
use crate::course::decisions::Ruling;
use crate::points::Points;

/// The students who share one fault.
pub struct Group<'a> {
    pub fault: &'a Fault,
    pub students: Vec<&'a Row>,
    pub lost: Points,
}

/// The fault that costs the class most comes first.
pub fn groups(rows: &[Row]) -> Vec<Group<'_>> {
    let mut by_key = BTreeMap::new();
    for row in rows {
        for fault in &row.faults {
            let group = by_key.entry(&fault.key).or_insert(Group { fault, students: Vec::new(), lost: Points::ZERO });
            group.students.push(row);
            group.lost = group.lost + fault.lost;
        }
    }
    let mut groups: Vec<_> = by_key.into_values().collect();
    groups.sort_by_key(|it| (Reverse((it.lost, it.students.len())), &it.fault.title, &it.fault.message));
    groups
}

/// Those of some rulings whose fault nobody has.
pub fn lapsed<'a>(mut rulings: Vec<&'a Ruling>, rows: &[Row]) -> Vec<&'a Ruling> {
    rulings.retain(|ruling| rows.iter().flat_map(|row| &row.faults).all(|fault| fault.key != ruling.fault));
    rulings
}
