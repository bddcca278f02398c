//! Embeddings.

use serde::Deserialize;
use serde_json::json;
use superstep_workflow::Failure;

use super::{Endpoint, Fault, gemini};
use crate::connection::{ModelProvider, Provider};
use crate::web::Web;

/// Gemini takes 100 texts at once, and some compatible servers only 32.
const BATCH: usize = 32;

#[derive(Deserialize)]
struct Embeddings {
    #[serde(alias = "embeddings")]
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    #[serde(alias = "values")]
    embedding: Vec<f32>,
}

pub async fn embed(
    web: &Web,
    name: &str,
    provider: &ModelProvider,
    model: &str,
    texts: &[&str],
) -> Result<Vec<Vec<f32>>, Failure> {
    let endpoint = Endpoint::new(web, name, provider);
    let lasting = |cause: &str| Err(endpoint.failure(Fault::Lasting(cause.into())));
    let mut vectors = Vec::with_capacity(texts.len());
    for batch in texts.chunks(BATCH) {
        let (path, body) = match provider.provider {
            Provider::OpenAi | Provider::Ollama => ("embeddings".into(), json!({"model": model, "input": batch})),
            Provider::Gemini => {
                let model = gemini::resource(model);
                let requests = batch.iter().map(|text| json!({"model": model, "content": {"parts": [{"text": text}]}}));
                (format!("{model}:batchEmbedContents"), json!({"requests": requests.collect::<Vec<_>>()}))
            }
            Provider::Anthropic => return lasting("has no embedding models"),
        };
        let Embeddings { mut data } = endpoint.fetch(&path, Some(body)).await?;
        if data.len() != batch.len() || data.iter().any(|item| item.embedding.is_empty()) {
            return lasting("did not give one embedding for each text");
        }
        data.sort_by_key(|item| item.index);
        vectors.extend(data.into_iter().map(|item| item.embedding));
    }
    Ok(vectors)
}
