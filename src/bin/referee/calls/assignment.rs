//! An assignment of functions and classes, with its language.

use anyhow::Result;
use index_vec::IndexVec;

use super::{Graded, Interface, Language};
use crate::manifest::MANIFEST;
use crate::manifest::calls::{Calls, Function, UNTESTED, share_out};
use crate::manifest::checked::mistake;
use crate::model::CallableId;
use crate::points::Points;
use crate::record::{ManualRow, Topic, Untested};

pub struct Assignment {
    pub calls: Calls,
    pub language: &'static dyn Language,
    pub interface: Box<dyn Interface>,
    pub graded: IndexVec<CallableId, Graded>,
    pub(super) checker: Option<Box<dyn Interface>>,
}

impl Assignment {
    pub fn new(language: &'static dyn Language, mut calls: Calls) -> Result<Self> {
        let mut interface = language.interface(&calls)?;
        let by_hand = calls.untested.iter().filter(|it| it.is_marked_by_hand()).map(|it| it.points);
        let whole: Points = interface.rubric().into_iter().map(|(_, points)| points).chain(by_hand).sum();
        if let Some(total) = calls.total.clone().filter(|total| *total.get_ref() != whole) {
            let rest = whole - calls.functions.iter().map(|function| function.points).sum();
            let too_low =
                mistake(&total, format!("the total must leave points for functions, beyond the {rest} of the rest"));
            calls.folder.parse(MANIFEST, |_| if *total.get_ref() > rest { Ok(()) } else { Err(too_low) })?;
            share_out(*total.get_ref() - rest, &mut calls.functions);
            interface = language.interface(&calls)?;
        }
        let checker = calls.of_checker().map(|checker| language.interface(&checker)).transpose()?;
        Ok(Self { graded: interface.graded(), language, interface, checker, calls })
    }

    pub fn max_score(&self) -> Points {
        self.interface.rubric().into_iter().map(|(_, points)| points).sum()
    }

    pub fn entry(&self, callable: CallableId) -> Option<&Function> {
        self.calls.functions.get(self.graded[callable].entry?)
    }

    /// The same, by what follows `behaviour/` in the id of its check.
    pub fn entry_named(&self, id: &str) -> Option<&Function> {
        self.entry(self.graded.position(|graded| graded.id == id)?)
    }

    /// Those that an answer on a topic is about. The untested overloads of one name are answered together.
    pub fn entries_of(&self, topic: &Topic) -> Vec<&Function> {
        match topic.question.as_str() {
            UNTESTED => self.calls.untested.iter().filter(|it| it.name() == topic.function).collect(),
            _ => Vec::from_iter(self.entry_named(&topic.function)),
        }
    }

    /// The functions that would have points if a test could call them, and that nobody marks by hand.
    pub fn untested(&self) -> Vec<Untested> {
        let mut all: Vec<Untested> = Vec::new();
        for function in self.calls.untested.iter().filter(|it| it.points > Points::ZERO && !it.is_marked_by_hand()) {
            if all.iter().all(|known| known.subject != function.name()) {
                let (subject, reason) = (function.name().to_owned(), function.untested.clone().unwrap_or_default());
                all.push(Untested { subject, reason, is_open: function.answer(UNTESTED).is_none() });
            }
        }
        all
    }

    /// A row for each untested function that counts.
    pub fn manual_rows(&self) -> Vec<ManualRow> {
        let mut rows: Vec<ManualRow> = Vec::new();
        for function in self.calls.untested.iter().filter(|it| it.points > Points::ZERO && it.is_marked_by_hand()) {
            match rows.iter_mut().find(|row| row.name == function.name()) {
                Some(row) => row.max_score = row.max_score + function.points,
                None => {
                    rows.push(ManualRow { name: function.name().to_owned(), score: None, max_score: function.points })
                }
            }
        }
        rows
    }
}
