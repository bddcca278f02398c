//! Embeds items and queries with the server's embedding model.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use superstep_store::items::{self, Address, Embedding, Item};

use super::vectors::{self, Index, Ranking};
use super::{Memory, indexed};
use crate::{Code, Error, Result};

const AT_ONCE: i64 = 32;
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

impl Memory<'_> {
    /// `model` is `connection:name`.
    async fn embed(&self, model: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let (name, model) = model.split_once(':').unwrap_or_default();
        let mut pauses = PAUSES.into_iter();
        loop {
            let attempt = async {
                let connection = self.runtime.connection(name).await?;
                self.runtime.outside.embed(name, connection.as_deref(), model, texts).await
            };
            let failure = match attempt.await {
                Ok(vectors) => return Ok(vectors.into_iter().map(vectors::normalised).collect()),
                Err(failure) => failure,
            };
            match failure.passing.filter(|asked| *asked <= LONGEST_PAUSE).zip(pauses.next()) {
                Some((asked, pause)) => tokio::time::sleep(asked.max(pause)).await,
                None => {
                    return Err(Error::new(
                        Code::EmbeddingFailed,
                        format!("no embedding was made: {}", failure.message),
                    ));
                }
            }
        }
    }

    pub(super) async fn embed_items<'m>(&self, model: &'m str, items: &[Item]) -> Result<Vec<Embedding<'m>>> {
        let texts: Vec<_> = items.iter().map(indexed::texts).collect();
        let all: Vec<_> = texts.iter().flatten().map(|text| indexed::shortened(text)).collect();
        let mut made = Vec::new();
        // A retry repeats one batch, not the whole of a long document.
        for batch in all.chunks(AT_ONCE as usize) {
            made.extend(self.embed(model, batch).await?);
        }
        let mut made = made.into_iter();
        let embedding = |texts: &Vec<String>| match texts.len() {
            0 => Embedding::NoText,
            count => Embedding::Made {
                model,
                vectors: made.by_ref().take(count).flatten().flat_map(f32::to_le_bytes).collect(),
            },
        };
        Ok(texts.iter().map(embedding).collect())
    }

    /// Items that were put without this model would never be found, so they get their vectors before a search.
    async fn embed_the_rest(&self, model: &str) -> Result<()> {
        let database = &self.runtime.database;
        loop {
            let due = items::to_embed(database, &self.owner, model, AT_ONCE).await?;
            if due.is_empty() {
                return Ok(());
            }
            let set = |(item, embedding): (&Item, Embedding)| match embedding {
                Embedding::Made { vectors, .. } => item.set_vectors(&self.owner, model, &vectors),
                Embedding::NoText | Embedding::Due => item.set_vectors(&self.owner, model, &[]),
            };
            let statements: Vec<_> = due.iter().zip(self.embed_items(model, &due).await?).flat_map(set).collect();
            database.write(statements).await?;
        }
    }

    pub(super) async fn rank_by_meaning(
        &self,
        model: &str,
        query: &str,
        range: &Range<Address>,
    ) -> Result<(Arc<Index>, Ranking)> {
        let query = self.embed(model, &[indexed::shortened(query)]).await?.swap_remove(0);
        let index = self.runtime.indexes.of(&self.owner);
        {
            let _turn = index.catching_up.lock().await;
            self.embed_the_rest(model).await?;
            while index
                .add(model, items::vectors_after(&self.runtime.database, &self.owner, index.stamp(), 2000).await?)
            {
                self.runtime.indexes.weigh(&self.owner, &index);
            }
        }
        let (ranked, range) = (index.clone(), range.clone());
        let ranking =
            tokio::task::spawn_blocking(move || ranked.rank(&query, &range)).await.map_err(Error::internal)?;
        let advice =
            "the embedding model now gives vectors of another length than it gave the items; use a new name for it";
        Ok((index, ranking.ok_or_else(|| Error::new(Code::EmbeddingFailed, advice))?))
    }
}
