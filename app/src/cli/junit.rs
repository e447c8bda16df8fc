//! Test results as JUnit XML, which CI servers read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use regraft_formats::Sources;
use regraft_sandbox::TestOutcome;

use super::test::explain;

pub fn report(results: &[(&str, TestOutcome)], sources: &Sources) -> io::Result<String> {
    let count =
        |wanted: fn(&TestOutcome) -> bool| results.iter().filter(|(_, outcome)| wanted(outcome)).count().to_string();
    let totals = [
        ("name", "regraft".to_owned()),
        ("tests", count(|_| true)),
        ("failures", count(|outcome| matches!(outcome, TestOutcome::Failed(_) | TestOutcome::Unmet(_)))),
        ("errors", count(|outcome| matches!(outcome, TestOutcome::Broken(_)))),
    ];
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suite =
        writer.create_element("testsuite").with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())));
    suite.write_inner_content(|writer| {
        results.iter().try_for_each(|(path, outcome)| write_case(writer, path, outcome, sources))
    })?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n")
}

fn write_case(writer: &mut Writer<Vec<u8>>, path: &str, outcome: &TestOutcome, sources: &Sources) -> io::Result<()> {
    let name = xml_safe(path);
    let case = writer.create_element("testcase").with_attributes([("classname", "scenarios"), ("name", name.as_str())]);
    let Some(cause) = explain(outcome, sources).map(|cause| xml_safe(&cause)) else {
        return case.write_empty().map(drop);
    };
    let written = case.write_inner_content(|writer| {
        let element = writer.create_element(if matches!(outcome, TestOutcome::Failed(_) | TestOutcome::Unmet(_)) {
            "failure"
        } else {
            "error"
        });
        let element = element.with_attribute(("message", cause.lines().next().unwrap_or_default()));
        element.write_text_content(BytesText::new(&cause)).map(drop)
    });
    written.map(drop)
}

/// XML has no way at all to write most control characters.
fn xml_safe(text: &str) -> String {
    text.replace(
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}
