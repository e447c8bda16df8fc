//! BehaviorTree.CPP's Skipped status. The rules are those of version 4.10.

use super::{btcpp, import, xml};

/// Branches that are skipped whole. `{}` stands for a skipped node.
const SKIPPED_BRANCHES: [&str; 13] = [
    r#"<Repeat num_cycles="3">{}</Repeat>"#,
    r#"<RetryUntilSuccessful num_attempts="3">{}</RetryUntilSuccessful>"#,
    "<Sequence>{}{}</Sequence>",
    "<ReactiveFallback>{}{}</ReactiveFallback>",
    "<Inverter><ForceSuccess>{}</ForceSuccess></Inverter>",
    "<IfThenElse><AlwaysSuccess/>{}<A/></IfThenElse>",
    "<WhileDoElse><AlwaysFailure/><A/>{}</WhileDoElse>",
    r#"<Switch2 variable="{n}" case_1="0" case_2="2">{}<A/><A/></Switch2>"#,
    "<RunOnce>{}</RunOnce>",
    r#"<Parallel success_count="1">{}{}</Parallel>"#,
    "<ParallelAll>{}{}</ParallelAll>",
    "<TryCatch>{}<A/></TryCatch>",
    r#"<Sequence _post="n := 2">{}</Sequence>"#,
];

#[test]
fn a_skip_passes_up_through_every_parent() {
    for branch in SKIPPED_BRANCHES {
        let branch = branch.replace("{}", r#"<A _skipIf="n == 0"/>"#);
        for parent in ["Sequence", "Fallback"] {
            let imported = btcpp(4, &format!("<{parent}>{branch}<B/></{parent}>")).unwarned();
            assert_eq!(imported.trace("A:s B:f", 2), ["B:f = f", "B:f = f"], "{branch} in a {parent}");
        }
    }
}

#[test]
fn a_skip_in_a_later_round_ends_a_loop_without_a_result() {
    let child = r#"<A _skipIf="full" _post="full := true"/>"#;
    let repeat = btcpp(4, &format!(r#"<Sequence><Repeat num_cycles="3">{child}</Repeat><B/></Sequence>"#));
    assert_eq!(repeat.unwarned().trace("A:s B:s", 1), ["A:s B:s = s"]);
    let retry =
        format!(r#"<Fallback><RetryUntilSuccessful num_attempts="3">{child}</RetryUntilSuccessful><B/></Fallback>"#);
    assert_eq!(btcpp(4, &retry).unwarned().trace("A:f B:s", 1), ["A:f B:s = s"]);
}

#[test]
fn a_skip_passes_up_through_nested_subtrees() {
    let trees = r#"
        <BehaviorTree ID="main"><Fallback><SubTree ID="outer"/><B/></Fallback></BehaviorTree>
        <BehaviorTree ID="outer"><SubTree ID="inner"/></BehaviorTree>
        <BehaviorTree ID="inner"><A _skipIf="done" _onSuccess="done := true"/></BehaviorTree>"#;
    let imported = import(&[("a.xml", &xml(4, trees))], false).unwarned();
    assert_eq!(imported.trace("A:s B:f", 2), ["A:s = s", "B:f = f"]);
}

#[test]
fn a_parallel_tries_a_skipped_child_again_in_each_tick() {
    let children = r#"<A _skipIf="!ready"/><B _post="ready := true"/>"#;
    let both = btcpp(4, &format!(r#"<Parallel success_count="2">{children}</Parallel>"#)).unwarned();
    assert_eq!(both.trace("A:s B:s", 2), ["B:s = r", "A:s = s"]);
    let all = btcpp(4, &format!(r#"<Parallel success_count="-1">{children}</Parallel>"#)).unwarned();
    assert_eq!(all.trace("A:s B:s", 1), ["B:s = s"]);
}

#[test]
fn a_verdict_outranks_while_and_is_followed_by_the_scripts() {
    let tree = r#"<Fallback><A _successIf="true" _while="false" _onSuccess="n := 2"/><B/></Fallback>"#;
    let (ticks, keys) = btcpp(4, tree).unwarned().run("A:f B:f", serde_json::json!([]), 1);
    assert_eq!(ticks, ["= s"]);
    assert_eq!(keys["n"], 2);
}

#[test]
fn a_skip_that_no_tree_can_follow_is_marked() {
    btcpp(4, r#"<Mine><A _skipIf="x"/></Mine>"#).must_say("its parent takes that as success");
    let unreset =
        r#"<KeepRunningUntilFailure><Repeat num_cycles="2"><A _skipIf="x"/></Repeat></KeepRunningUntilFailure>"#;
    btcpp(4, unreset).must_say("keeps its counts and timers");
}
