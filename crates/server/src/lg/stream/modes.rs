use crate::error::Result;
use crate::lg::listing::require_known;

/// In the order in which one event's parts are sent.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    Lifecycle,
    Tools,
    Custom,
    MessagesTuple,
    Messages,
    Updates,
    Values,
    Tasks,
    Checkpoints,
    Debug,
    Events,
}

const NAMES: [&str; 11] = [
    "lifecycle",
    "tools",
    "custom",
    "messages-tuple",
    "messages",
    "updates",
    "values",
    "tasks",
    "checkpoints",
    "debug",
    "events",
];

impl Mode {
    pub(super) fn name(self) -> &'static str {
        NAMES[self as usize]
    }
}

/// A set of stream modes.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Modes(u16);

impl Modes {
    pub(super) const ALL: Self = Self(u16::MAX);
    pub(super) const NONE: Self = Self(0);

    pub(crate) fn parse(names: &[impl AsRef<str>]) -> Result<Self> {
        names.iter().try_fold(Self::NONE, |modes, name| match NAMES.iter().position(|known| *known == name.as_ref()) {
            Some(bit) => Ok(Self(modes.0 | 1 << bit)),
            None => require_known("stream mode", &[name.as_ref().into()], &NAMES).map(|()| modes),
        })
    }

    pub(super) fn has(self, mode: Mode) -> bool {
        self.0 & 1 << mode as u16 != 0
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
