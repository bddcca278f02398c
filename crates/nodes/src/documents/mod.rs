//! Text, Markdown and PDF files, cut into passages of a size that suits an embedding model.

mod pdf;

use std::path::{Path, PathBuf};

use text_splitter::{ChunkConfig, MarkdownSplitter, TextSplitter};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

const PASSAGE_CHARS: usize = 1000;
const OVERLAP_CHARS: usize = 150;
const FILE_BYTES: u64 = 200 << 20;

#[derive(Debug, PartialEq)]
pub struct Passage {
    pub text: String,
    /// In a PDF, counted from 1.
    pub page: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Markdown,
    Pdf,
}

fn format(path: &Path) -> Option<Format> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "txt" | "text" | "rst" => Some(Format::Text),
        "md" | "markdown" | "mdx" => Some(Format::Markdown),
        "pdf" => Some(Format::Pdf),
        _ => None,
    }
}

/// The files at or below `root` that are not hidden: those that can be read, and the others.
pub fn find(root: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>), String> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible);
    let entries = entries.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let files = entries.into_iter().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    Ok(files.partition(|path| format(path).is_some()))
}

pub fn read(path: &Path) -> Result<Vec<Passage>, String> {
    let format = format(path).ok_or("it is not a text, Markdown or PDF file")?;
    if path.metadata().map_err(|error| error.to_string())?.len() > FILE_BYTES {
        return Err(format!("it is larger than {} MiB", FILE_BYTES >> 20));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    if format == Format::Pdf {
        return read_pdf(&bytes);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(split(&text, format, None)),
        _ => Err("it is not UTF-8 text; save it as UTF-8".into()),
    }
}

fn read_pdf(bytes: &[u8]) -> Result<Vec<Passage>, String> {
    let passages: Vec<_> =
        (1..).zip(pdf::pages(bytes)?).flat_map(|(page, text)| split(&text, Format::Pdf, Some(page))).collect();
    if passages.is_empty() {
        Err("the PDF has no text; if it is a scan, run OCR on it first".into())
    } else {
        Ok(passages)
    }
}

fn split(text: &str, format: Format, page: Option<usize>) -> Vec<Passage> {
    let text: String = text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect();
    // PDFs hold "fi" as one character, which no search would find. Full NFKC would also turn 10² into 102.
    let text = ('\u{fb00}'..='\u{fb06}')
        .fold(text, |text, ligature| text.replace(ligature, &String::from_iter(ligature.nfkc())));
    let size = ChunkConfig::new(PASSAGE_CHARS).with_overlap(OVERLAP_CHARS).expect("the overlap is the smaller");
    let passage = |text: &str| Passage { text: text.to_owned(), page };
    match format {
        Format::Markdown => MarkdownSplitter::new(size).chunks(&text).map(passage).collect(),
        Format::Text | Format::Pdf => TextSplitter::new(size).chunks(&text).map(passage).collect(),
    }
}
