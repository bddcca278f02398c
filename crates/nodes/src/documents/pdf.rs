//! The text of a PDF's pages. The library's own function for this stops at a bad page without a word, and its time
//! grows with the square of the pages.

use std::panic::catch_unwind;

use pdf_extract::{Document, MediaBox, OutputDev, OutputError, PlainTextOutput, Transform};

const END_OF_PAGE: &str = "\u{c}";

type Written = Result<(), OutputError>;

/// Plain text with a form feed after each page, and nowhere else.
struct Paged<'a>(PlainTextOutput<&'a mut String>);

impl OutputDev for Paged<'_> {
    fn begin_page(&mut self, number: u32, media: &MediaBox, art: Option<(f64, f64, f64, f64)>) -> Written {
        self.0.begin_page(number, media, art)
    }

    fn end_page(&mut self) -> Written {
        self.0.output_character(&Transform::identity(), 0.0, 0.0, 0.0, END_OF_PAGE)
    }

    fn output_character(&mut self, place: &Transform, width: f64, spacing: f64, size: f64, text: &str) -> Written {
        self.0.output_character(place, width, spacing, size, if text.contains(END_OF_PAGE) { " " } else { text })
    }

    fn begin_word(&mut self) -> Written {
        self.0.begin_word()
    }

    fn end_word(&mut self) -> Written {
        self.0.end_word()
    }

    fn end_line(&mut self) -> Written {
        self.0.end_line()
    }
}

pub fn pages(bytes: &[u8]) -> Result<Vec<String>, String> {
    let read = || {
        let document = Document::load_mem(bytes).map_err(|error| error.to_string())?;
        if document.is_encrypted() {
            return Err("it needs a password; save a copy without one".to_owned());
        }
        let mut text = String::new();
        pdf_extract::output_doc(&document, &mut Paged(PlainTextOutput::new(&mut text)))
            .map_err(|error| error.to_string())?;
        Ok(text.split_terminator(END_OF_PAGE).map(str::to_owned).collect())
    };
    // The library panics on some files that it does not understand.
    let pages = catch_unwind(read).unwrap_or_else(|_| Err("it uses a feature that is not supported".into()));
    pages.map_err(|cause| format!("the PDF cannot be read: {cause}"))
}
