//! Listing questions. Each reason to see one has an index of its own, of which only a page is read.

use superstep_workflow::Text;
use uuid::Uuid;

use crate::questions::{Question, Stage};
use crate::{Database, Position, Result, Statement, Visible};

pub struct Filter<'a> {
    /// The questions at this stage on the `visible` threads,
    pub stage: Stage,
    pub visible: &'a Visible,
    /// and those that name one of these, closed or not as the stage is.
    pub people: Vec<Text>,
    pub workflow_id: Option<Text>,
    pub thread_id: Option<Uuid>,
    pub before: Option<Position>,
    pub limit: i64,
}

impl Filter<'_> {
    /// Appends a table with the ids of the newest questions that match.
    fn push_ids(&self, query: &mut Statement) {
        let on_threads = "(SELECT position, id FROM questions WHERE stage = ?";
        query.push(&format!("(SELECT * FROM {on_threads}"), &[&self.stage]);
        if let Visible::Some { owner, workflows } = self.visible {
            query.push(" AND owner = ?", &[&owner.account]);
            if !workflows.is_empty() {
                self.end_source(query);
                query.push(&format!(" UNION SELECT * FROM {on_threads} AND workflow_id IN "), &[&self.stage]);
                query.push_list(workflows);
            }
        }
        self.end_source(query);
        for person in &self.people {
            query.push(
                " UNION SELECT * FROM (SELECT position, question_id FROM approvers WHERE person = ? AND closed = ?",
                &[person, &(self.stage == Stage::Closed)],
            );
            self.end_source(query);
        }
        query.push(&format!(" ORDER BY position DESC LIMIT {}) AS newest", self.limit), &[]);
    }

    fn end_source(&self, query: &mut Statement) {
        self.workflow_id.iter().for_each(|id| query.push(" AND workflow_id = ?", &[id]));
        let on_thread = " AND thread_key = (SELECT key FROM threads WHERE threads.id = ?)";
        self.thread_id.iter().for_each(|id| query.push(on_thread, &[id]));
        self.before.iter().for_each(|before| query.push(" AND position < ?", &[before]));
        // A limit in the text lets PostgreSQL's plan for a prepared statement count on it.
        query.push(&format!(" ORDER BY position DESC LIMIT {}) AS source", self.limit), &[]);
    }
}

/// Newest first.
pub async fn list(database: &Database, filter: &Filter<'_>) -> Result<Vec<Question>> {
    let mut query = sql!(Question::select("WHERE id IN (SELECT id FROM "));
    filter.push_ids(&mut query);
    query.push(") ORDER BY position DESC", &[]);
    database.all(query).await
}

/// At most the filter's limit.
pub async fn count(database: &Database, filter: &Filter<'_>) -> Result<i64> {
    let mut query = sql!("SELECT count(*) FROM ");
    filter.push_ids(&mut query);
    Ok(database.all(query).await?.pop().map_or(0, |(count,)| count))
}
