//! Telling a file's format and version.

use super::{btcpp, import, xml};

const GODOT_TREE: &str = "[gd_resource type=\"BehaviorTree\" format=3]\n\n[resource]\n";

#[test]
fn a_file_in_another_format_is_told_so() {
    let files = [
        ("a.tres", GODOT_TREE, "this is a Godot resource, which isn't a format that can be imported"),
        ("a.asset", "%YAML 1.1\n", "this is a Unity asset"),
        ("a.py", "import py_trees\n", "this file isn't in a format that can be imported"),
        ("a.xml", "<behavior><node/></behavior>", "this file isn't in a format that can be imported"),
    ];
    for (name, text, message) in files {
        let imported = import(&[(name, text)], false);
        imported.must_say(message);
        imported.must_say("pick BehaviorTree.CPP XML");
        assert_eq!(imported.status, 1);
    }
    import(&[("a.txt", "<root>\n<BehaviorTree>\n</root>")], false).must_say("a.txt:3:1: error");
}

#[test]
fn a_folders_trees_in_another_format_are_named() {
    let good = xml(4, r#"<BehaviorTree ID="main"><A/></BehaviorTree>"#);
    let theme = "[gd_resource type=\"Theme\"]";
    let imported = import(&[("a.xml", &good), ("tree.tres", GODOT_TREE), ("theme.tres", theme)], true);
    imported.must_say("tree.tres: warning: this is a Godot resource");
    imported.must_say("1 tree imported into out, 1 warning");
    assert_eq!(imported.status, 0);
}

#[test]
fn a_file_without_its_format_attribute_is_told_by_its_calls() {
    let with_call = |ports: &str| {
        let trees = format!(
            r#"<BehaviorTree ID="main"><Sequence>
                <SetBlackboard output_key="pace" value="fast"/><SubTree ID="go" {ports}/>
            </Sequence></BehaviorTree>
            <BehaviorTree ID="go"><Switch2 variable="{{mode}}" case_1="fast" case_2="x"><A/><B/><B/></Switch2></BehaviorTree>"#
        );
        import(&[("a.xml", &xml(3, &trees))], false)
    };
    for ports in [r#"mode="fast" who="{pace}""#, r#"mode="fast" laps="2""#, r#"mode="pace""#] {
        assert_eq!(with_call(ports).unwarned().trace("A:s B:f", 1), ["A:s = s"], "{ports}");
    }
    with_call(r#"mode="fast""#).must_say("`fast` is taken as a key, as in version 3");
}

#[test]
fn a_tree_that_grows_too_deep_is_refused() {
    let level = r#"<Repeat num_cycles="{n}" _while="n > 0" _post="n -= 1" _failureIf="x" _skipIf="y">"#;
    let imported = btcpp(4, &format!("{}<A/>{}", level.repeat(250), "</Repeat>".repeat(250)));
    imported.must_say("more than 256 levels deep");
    assert_eq!(imported.status, 1);
}
