use std::sync::Arc;

use futures::future::BoxFuture;
use superstep_runtime::{Error, Hooks, NewRun, Runtime, WEBHOOK};
use superstep_store::crons::Cron;
use superstep_store::outbox::Delivery;
use superstep_workflow::Failure;

use crate::lg::{crons, webhook};

/// Gives the runtime's background work its wire formats.
pub struct ServerHooks;

impl Hooks for ServerHooks {
    fn deliver<'a>(&'a self, runtime: &'a Arc<Runtime>, delivery: &'a Delivery) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async {
            match &*delivery.kind {
                WEBHOOK => webhook::deliver(runtime, delivery).await,
                other => Err(Failure::new("DeliveryError", format!("nothing delivers `{other}`"))),
            }
        })
    }

    fn run_of_cron(&self, cron: &Cron) -> Result<NewRun, Error> {
        crons::run_of(&cron.payload, cron.thread_id, &cron.metadata, Some(cron.id)).map_err(|error| error.0)
    }
}
