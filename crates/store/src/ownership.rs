//! Whose a row is, and which rows a caller sees.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::Statement;

/// The columns `owner` and `end_user`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    /// `user:ID` or `workflow:ID`.
    pub account: Text,
    /// Empty, or one of a workflow's end users.
    pub end_user: Text,
}

impl Owner {
    pub fn user(id: Uuid) -> Self {
        Self { account: format!("user:{id}").into(), end_user: Text::default() }
    }

    /// What is made with the workflow's tokens.
    pub fn workflow(id: &str) -> Self {
        Self { account: format!("workflow:{id}").into(), end_user: Text::default() }
    }

    pub fn user_id(&self) -> Option<Uuid> {
        self.account.strip_prefix("user:")?.parse().ok()
    }

    pub fn workflow_id(&self) -> Option<&str> {
        self.account.strip_prefix("workflow:")
    }
}

#[derive(Clone, Debug)]
pub enum Visible {
    All,
    /// The owner's rows, with those of its end users, and all rows of some workflows.
    Some {
        owner: Owner,
        workflows: Vec<Text>,
    },
}

impl Visible {
    pub fn includes(&self, row: &Owner, workflow: Option<&str>) -> bool {
        let Self::Some { owner, workflows } = self else { return true };
        (row.account == owner.account && (owner.end_user.is_empty() || row.end_user == owner.end_user))
            || workflows.iter().any(|id| Some(&**id) == workflow)
    }

    /// The same rule as [`Self::includes`], appended to a `WHERE` clause.
    pub(crate) fn restrict(&self, statement: &mut Statement) {
        let Self::Some { owner, workflows } = self else { return };
        statement.push(" AND (owner = ?", &[&owner.account]);
        if !owner.end_user.is_empty() {
            statement.push(" AND end_user = ?", &[&owner.end_user]);
        }
        if !workflows.is_empty() {
            statement.push(" OR workflow_id IN ", &[]);
            statement.push_list(workflows);
        }
        statement.push(")", &[]);
    }
}

/// Gives rows with the columns `owner` and `end_user` their [`Owner`].
macro_rules! owned {
    ($row:ty) => {
        impl $row {
            pub fn owner(&self) -> $crate::Owner {
                $crate::Owner { account: self.owner.clone(), end_user: self.end_user.clone() }
            }
        }
    };
}
pub(crate) use owned;
