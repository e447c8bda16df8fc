//! Any bytes as each kind of file: read, written and read again, checked, run, and with conflicts, settled.
#![no_main]

use regraft_formats::{Document, ScenarioDoc, Side, SourceFile, Sources, merge, to_text};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for path in ["a.tree.json", "regraft.json", "a.nodes.json", "a.scenario.json"] {
        let file = SourceFile::parse(path, bytes);
        let Ok(document) = file.document() else { continue };
        let text = to_text(document);
        assert_eq!(SourceFile::parse(path, text.as_bytes()).document().map(to_text), Ok(text));
        for side in [Side::Ours, Side::Theirs] {
            merge::settle(document, side, |_| true);
        }
        let mut sources = Sources::from_iter([
            SourceFile::parse("a.tree.json", br#"{"format": 1, "root": {"kind": "wait"}}"#),
            SourceFile::unsaved("a.scenario.json", Document::Scenario(ScenarioDoc::new("a"))),
        ]);
        sources.insert(file);
        regraft::Checker::new(sources.clone()).problems();
        let scenario = sources.get("a.scenario.json").cloned();
        if let Some(Ok(mut simulation)) = scenario.map(|scenario| regraft_sandbox::Simulation::new(sources, &scenario))
        {
            for _ in 0..3 {
                simulation.step();
            }
        }
    }
});
