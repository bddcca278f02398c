//! The LangGraph Agent Server API, at `/api/lg`.

mod assistants;
pub(crate) mod crons;
mod graphs;
mod listing;
mod mcp;
mod protocol;
mod run_control;
mod run_request;
mod runs;
pub(crate) mod shapes;
mod snapshot;
mod state;
mod store;
mod stream;
mod system;
mod thread_search;
mod threads;
pub(crate) mod webhook;

use crate::Routes;

pub(crate) fn routes() -> Routes {
    let parts = [
        system::routes(),
        assistants::routes(),
        graphs::routes(),
        threads::routes(),
        thread_search::routes(),
        state::routes(),
        runs::routes(),
        run_control::routes(),
        store::routes(),
        stream::routes(),
        crons::routes(),
        protocol::routes(),
        mcp::routes(),
    ];
    parts.into_iter().fold(Routes::new(), Routes::merge)
}
