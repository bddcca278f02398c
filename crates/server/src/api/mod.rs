//! Superstep's own API, at `/api`.

mod connections;
mod documents;
mod end_users;

use crate::Routes;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .merge(connections::routes())
        .merge(documents::routes())
        .merge(end_users::routes())
        .merge(crate::lg::webhook::routes())
}
