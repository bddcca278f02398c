use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Diagnostic {
    pub line: u64,
    pub column: u64,
    pub severity: Severity,
    pub message: String,
    /// A JSON Pointer to the part of the document at fault.
    pub path: String,
}

/// `line:column: message`, to follow a file name.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let label = if self.severity == Severity::Warning { "warning: " } else { "" };
        write!(formatter, "{}:{}: {label}{}", self.line, self.column, self.message)
    }
}

/// A JSON Pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(pub(crate) String);

impl Path {
    pub(crate) fn of(key: &str) -> Self {
        Self::default().at(key)
    }

    pub(crate) fn at(&self, key: impl ToString) -> Self {
        Self(format!("{}/{}", self.0, key.to_string().replace('~', "~0").replace('/', "~1")))
    }

    pub(crate) fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.into()))
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        self.0.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
    }
}
