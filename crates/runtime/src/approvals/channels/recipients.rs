//! Who "each approver" is, and where a person is reached.

use std::collections::BTreeSet;

use superstep_store::questions::{Question, Via};
use superstep_store::{chats, users};
use superstep_workflow::Text;

use crate::access::caller::is_among;
use crate::{Error, Result, Runtime};

impl Runtime {
    /// The email addresses of a question's approvers, or without any that of the user whose thread it is. A role
    /// stands for those of its users whom the channel can reach.
    pub(super) async fn recipients(&self, question: &Question, connection: &str, via: Via) -> Result<BTreeSet<Text>> {
        let people = question.people();
        let mut found: BTreeSet<_> = people.iter().filter(|person| !person.starts_with("role:")).cloned().collect();
        let owner = question.account().user_id().filter(|_| question.policy.approvers.is_empty());
        for user in users::list(&self.database).await? {
            if user.disabled {
                found.remove(&user.email);
            } else if (owner == Some(user.id) || is_among(&user, &people))
                && (via == Via::Email || chats::account_of(&self.database, connection, user.id).await?.is_some())
            {
                found.insert(user.email);
            }
        }
        if found.is_empty() {
            let advice = "give the channel a `to`, or name approvers who have linked their accounts";
            return Err(Error::invalid(format!("`{connection}` reaches nobody who may answer: {advice}")));
        }
        Ok(found)
    }

    /// The chat or the address at which a channel reaches the person with this email address.
    pub(super) async fn address_of(&self, person: &str, connection: &str, via: Via) -> Result<Text> {
        if !matches!(via, Via::Slack | Via::Telegram) {
            return Ok(person.into());
        }
        let account = chats::account_of(&self.database, connection, self.user_by_email(person).await?.id).await?;
        let unlinked = || Error::invalid(format!("{person} has not linked an account of `{connection}`"));
        account.map(|linked| linked.account).ok_or_else(unlinked)
    }
}
