use anyhow::Result;
use clap::{Args, Subcommand};
use superstep_runtime::{Caller, Holder, clock};
use superstep_store::{tokens, users};
use uuid::Uuid;

use crate::settings::Storage;

#[derive(Args)]
pub struct Token {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
enum Action {
    /// Create a token and print it; it cannot be shown again
    Create {
        /// For this workflow: it runs only that, and sees only what that workflow's tokens made
        #[arg(long, value_name = "ID", required_unless_present = "user", conflicts_with = "user")]
        workflow: Option<String>,
        /// For this user, with their rights
        #[arg(long, value_name = "EMAIL")]
        user: Option<String>,
        /// A name to recognise it by
        #[arg(long, default_value = "command line")]
        name: String,
    },
    /// List the tokens: id, first characters, holder, name and creation time
    List,
    /// Revoke a token, and the end users' tokens that it made
    Revoke {
        /// Its id, as `token list` shows it
        id: Uuid,
    },
}

impl Token {
    pub async fn run(self) -> Result<()> {
        let runtime = self.storage.open().await?;
        match self.action {
            Action::Create { workflow, user, name } => {
                let holder = match user {
                    Some(email) => Holder::User(runtime.user_by_email(&email).await?.id),
                    None => Holder::Workflow(workflow.unwrap_or_default().into()),
                };
                println!("{}", runtime.create_token(&Caller::operator(), &holder, &name).await?.secret);
            }
            Action::List => {
                let users = users::list(&runtime.database).await?;
                for token in tokens::list(&runtime.database).await? {
                    let email = users.iter().find(|user| Some(user.id) == token.user_id).map(|user| user.email.clone());
                    let (holder, created) =
                        (email.or(token.workflow_id).unwrap_or_default(), clock::iso(token.created_at));
                    println!("{}\t{}…\t{holder}\t{}\t{created}", token.id, token.prefix, *token.name);
                }
            }
            Action::Revoke { id } => runtime.revoke_token(&Caller::operator(), id).await?,
        }
        Ok(())
    }
}
