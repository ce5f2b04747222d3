//! What each operation does to its objects, as far as generating scripts needs to know.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{Api, OperationId, Value};

#[derive(Clone, Serialize, Deserialize)]
pub struct Effects {
    pub(super) changing: BTreeSet<OperationId>,
    /// These change an object that is fresh from its constructor, so they are what puts things in.
    #[serde(default)]
    pub(super) filling: BTreeSet<OperationId>,
    /// A long run of one of these makes some number huge.
    pub(super) multiplying: BTreeSet<OperationId>,
    /// For each operation that creates an object from values alone, lists of arguments that it takes without complaint.
    pub(super) accepted: BTreeMap<OperationId, Vec<Vec<Value>>>,
}

impl Effects {
    /// Until more is known, every operation is taken to change something.
    pub fn unknown(api: &Api) -> Self {
        let (filling, multiplying, accepted) = Default::default();
        Self { changing: api.operations.indices().collect(), filling, multiplying, accepted }
    }

    pub fn changes(&self, operation: OperationId) -> bool {
        self.changing.contains(&operation)
    }

    pub fn fills(&self, operation: OperationId) -> bool {
        self.filling.contains(&operation)
    }

    pub fn multiplies(&self, operation: OperationId) -> bool {
        self.multiplying.contains(&operation)
    }

    pub fn accepted(&self, operation: OperationId) -> &[Vec<Value>] {
        self.accepted.get(&operation).map_or(&[], Vec::as_slice)
    }
}
