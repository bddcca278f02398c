use superstep_nodes::documents::{self, Passage};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Passage>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    documents::read(&folder.path().join(name))
}

#[test]
fn a_file_gives_the_same_passages_however_it_was_saved() {
    let text: String = (0..60).map(|n| format!("## Điều {n}\n\nHoàn tiền trong {n} ngày.\n\n")).collect();
    let clean = read("a.md", &text).unwrap();
    assert!(clean.len() > 1 && clean.iter().all(|passage| passage.text.chars().count() <= 1000));
    assert!((0..60).all(|n| clean.iter().any(|passage| passage.text.contains(&format!("trong {n} ngày")))));
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(read("A.MD", &windows).unwrap(), clean);
    assert_eq!(read("a.md", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), clean);
    assert_eq!(read("a.md", text.replace('à', "a\u{300}")).unwrap(), clean);
}

#[test]
fn what_cannot_be_read_is_refused() {
    assert!(read("a.txt", b"caf\xe9").unwrap_err().contains("UTF-8"));
    assert!(read("a.pdf", b"%PDF-1.4 and no more").unwrap_err().contains("PDF"));
}
