//! Any bytes as another tool's file. Whatever is imported must be a project's files, and must open and check.
#![no_main]

use regraft_formats::{FileKind, SourceFile, Sources, to_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Deep enough that the search for a workspace's files stays inside it.
    let folder = std::env::temp_dir().join(format!("regraft-fuzz-{}/a/b/c", std::process::id()));
    std::fs::create_dir_all(&folder).expect("a scratch folder");
    std::fs::write(folder.join("in"), bytes).expect("a scratch file");
    let mut sources = Sources::default();
    for (path, document) in regraft_formats::import::import(&folder.join("in"), &Sources::default()).files {
        assert!(FileKind::of(&path).is_some() && !path.starts_with('/') && sources.get(&path).is_none(), "{path}");
        let file = SourceFile::parse(&path, to_text(&document).as_bytes());
        assert_eq!(file.document().err(), None);
        sources.insert(file);
    }
    regraft::Checker::new(sources).problems();
});
