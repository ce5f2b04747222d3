//! The means of isolation, and what each leaves open.

use std::collections::BTreeSet;
use std::{env, fmt};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::exit::bad_input;

/// One means of isolation. Each works without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Layer {
    Namespaces,
    Landlock,
    Seccomp,
    /// Children run as a user of their own. Only root can do that.
    User,
}

impl Layer {
    pub const ALL: [Self; 4] = [Self::Namespaces, Self::Landlock, Self::Seccomp, Self::User];

    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seccomp => "seccomp",
            Self::User => "user",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layers(BTreeSet<Layer>);

impl Layers {
    /// The layers to try, and those that `REFEREE_SANDBOX_WITHOUT` switches off.
    pub(super) fn wanted() -> Result<(Self, Self)> {
        let list = env::var("REFEREE_SANDBOX_WITHOUT").unwrap_or_default();
        let mut off = BTreeSet::new();
        for name in list.split([',', ' ']).filter(|name| !name.is_empty()) {
            let Some(layer) = Layer::ALL.into_iter().find(|layer| layer.name() == name) else {
                let known = Layer::ALL.map(Layer::name).join(", ");
                return Err(bad_input(format!("REFEREE_SANDBOX_WITHOUT: `{name}` is none of {known}")));
            };
            off.insert(layer);
        }
        Ok((Self(Layer::ALL.into_iter().filter(|layer| !off.contains(layer)).collect()), Self(off)))
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.0.contains(&layer)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Layer> {
        self.0.iter().copied()
    }

    pub(super) fn with(&self, layer: Layer) -> Self {
        Self(self.iter().chain([layer]).collect())
    }

    /// What student code can still do under these layers.
    pub fn gaps(&self) -> Vec<&'static str> {
        let any = |layers: &[Layer]| layers.iter().any(|&layer| self.has(layer));
        let files =
            if self.has(Layer::User) { "use files that are open to every user" } else { "read and change your files" };
        let all = [
            (files, any(&[Layer::Namespaces, Layer::Landlock])),
            ("use the network", any(&[Layer::Namespaces, Layer::Seccomp])),
            ("signal your processes", any(&[Layer::Namespaces, Layer::Seccomp, Layer::User])),
        ];
        all.into_iter().filter(|(_, is_stopped)| !is_stopped).map(|(gap, _)| gap).collect()
    }
}

impl fmt::Display for Layers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.is_empty() {
            "none".to_owned()
        } else {
            self.iter().map(Layer::name).collect::<Vec<_>>().join("+")
        })
    }
}
