#[test]
fn bundled_templates_have_no_diagnostics() {
    let files: Vec<_> = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../templates")).unwrap().collect();
    assert_eq!(files.len(), 5);
    for file in files {
        let source = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let found = superstep_workflow::check(&source, &|_| None).diagnostics;
        assert_eq!(found.iter().map(ToString::to_string).collect::<Vec<_>>(), [""; 0], "{source}");
    }
}
