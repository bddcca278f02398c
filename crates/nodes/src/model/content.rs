//! Content blocks, in the spellings of LangChain (Python and JavaScript), OpenAI and Anthropic.

use base64::{Engine, prelude::BASE64_STANDARD};
use superstep_workflow::{Text, Value};

pub enum Block {
    Text(Text),
    Media(Media),
}

pub struct Media {
    pub is_image: bool,
    pub mime: Option<String>,
    pub name: Option<String>,
    pub source: Source,
}

pub enum Source {
    Url(String),
    Base64(String),
}

impl Media {
    pub fn mime(&self) -> &str {
        self.mime.as_deref().unwrap_or(if self.is_image { "image/jpeg" } else { "application/pdf" })
    }

    /// OpenAI needs one.
    pub fn file_name(&self) -> &str {
        self.name.as_deref().unwrap_or("file.pdf")
    }

    /// Its own URL, or a `data:` URL.
    pub fn url(&self) -> String {
        match &self.source {
            Source::Url(url) => url.clone(),
            Source::Base64(data) => format!("data:{};base64,{data}", self.mime()),
        }
    }
}

/// The text of a message, without its other blocks.
pub fn text(content: &Value) -> Text {
    let Value::List(blocks) = content else { return content.to_text() };
    let pieces = blocks.iter().filter_map(|block| match block["type"].as_str() {
        Some("text") => Some(block["text"].to_text()),
        Some(_) => None,
        None => Some(block.to_text()),
    });
    pieces.collect::<Vec<_>>().concat().into()
}

pub fn blocks(content: &Value) -> Result<Vec<Block>, String> {
    match content {
        Value::List(blocks) => blocks.iter().map(block).collect(),
        other => Ok(vec![Block::Text(other.to_text())]),
    }
}

fn first<const N: usize>(places: [&Value; N]) -> Option<&str> {
    places.into_iter().find_map(Value::as_str)
}

fn block(block: &Value) -> Result<Block, String> {
    let Some(kind) = block["type"].as_str() else { return Ok(Block::Text(block.to_text())) };
    if let Value::Text(text) = &block["text"] {
        return Ok(Block::Text(text.clone()));
    }
    if !["image", "image_url", "file", "document", "text-plain", "audio", "input_audio", "video"].contains(&kind) {
        return Err(format!("a content block of type `{kind}` cannot be sent to a model; use text, image or file"));
    }
    let (source, file, audio) = (&block["source"], &block["file"], &block["input_audio"]);
    let url = first([&block["url"], &block["image_url"], &block["image_url"]["url"], &source["url"]]);
    let data = first([&block["base64"], &block["data"], &source["data"], &file["file_data"], &audio["data"]]);
    let mut mime = first([&block["mime_type"], &block["mimeType"], &source["media_type"]])
        .map(str::to_owned)
        .or_else(|| audio["format"].as_str().map(|format| format!("audio/{format}")));
    let inline = url.or(data).and_then(|text| text.strip_prefix("data:")?.split_once(";base64,"));
    let source = match (inline, url, data) {
        (Some((declared, data)), ..) => {
            mime = declared.split(';').next().map(str::to_owned);
            Source::Base64(data.into())
        }
        (None, Some(url), _) => Source::Url(url.into()),
        (None, None, Some(text)) if source["type"].as_str() == Some("text") => return Ok(Block::Text(text.into())),
        (None, None, Some(data)) => Source::Base64(data.into()),
        _ => return Err(format!("a content block of type `{kind}` needs a `url`, or `base64` and a `mime_type`")),
    };
    // Not every provider takes a text file, but all take its text.
    if let Source::Base64(data) = &source
        && mime.as_deref().is_some_and(|mime| mime.starts_with("text/") || mime == "application/json")
    {
        let bytes = BASE64_STANDARD.decode(data).map_err(|error| format!("a file is not valid base64: {error}"))?;
        return Ok(Block::Text(String::from_utf8_lossy(&bytes).into()));
    }
    let name =
        first([&block["filename"], &block["metadata"]["filename"], &block["extras"]["filename"], &file["filename"]]);
    let is_image = kind.starts_with("image") || mime.as_deref().is_some_and(|mime| mime.starts_with("image/"));
    Ok(Block::Media(Media { is_image, mime, name: name.map(str::to_owned), source }))
}
