//! BehaviorTree.CPP's loops, and the nodes that test again and again. The rules are those of version 4.10.

use super::{btcpp, import, xml};

fn with_ammo(branch: &str) -> String {
    format!(r#"<Sequence><Script code="ammo := 2"/>{branch}<B/></Sequence>"#)
}

#[test]
fn while_is_looked_at_between_steps_that_finish_at_once() {
    let shot = r#"<A _post="ammo -= 1"/>"#;
    let branches = [
        format!(r#"<Repeat num_cycles="9" _while="ammo > 0">{shot}</Repeat>"#),
        format!(r#"<Inverter _while="ammo > 0"><Repeat num_cycles="-1">{shot}</Repeat></Inverter>"#),
        format!(r#"<SequenceWithMemory _while="ammo > 0">{shot}{shot}{shot}</SequenceWithMemory>"#),
    ];
    for branch in branches {
        assert_eq!(btcpp(4, &with_ammo(&branch)).unwarned().trace("A:s B:s", 1), ["A:s A:s B:s = s"], "{branch}");
    }
}

#[test]
fn while_isnt_looked_at_within_a_plain_sequence_or_after_a_round_that_took_time() {
    let plain =
        with_ammo(r#"<Fallback><Sequence _while="ammo > 0"><Script code="ammo := 0"/><A/></Sequence><B/></Fallback>"#);
    assert_eq!(btcpp(4, &plain).unwarned().trace("A:s B:s", 1), ["A:s B:s = s"]);
    let slow = with_ammo(r#"<Repeat num_cycles="9" _while="ammo > 1"><A _post="ammo -= 1"/></Repeat>"#);
    assert_eq!(btcpp(4, &slow).unwarned().trace("A:rs B:s", 3), ["A:r = r", "A:s A:r = r", "A:a B:s = s"]);
}

#[test]
fn an_endless_loop_leaves_the_rest_of_its_rounds_to_the_next_tick() {
    let retry = |child| btcpp(4, &format!(r#"<RetryUntilSuccessful num_attempts="-1">{child}</RetryUntilSuccessful>"#));
    let acting = retry("<A/>").unwarned();
    assert_eq!(acting.trace("A:ffs", 1), ["A:f A:f A:s = s"]);
    assert_eq!(acting.trace("A:f", 2), vec!["A:f ".repeat(64) + "= r"; 2]);
    retry(r#"<Condition ID="A"/>"#).must_say("nothing in this endless loop takes time");
    // One that only calculates has no such limit.
    assert_eq!(retry(r#"<ScriptCondition code="n == 500" _post="n += 1"/>"#).unwarned().trace("", 1), ["= s"]);
}

#[test]
fn only_minus_one_rounds_are_endless_also_in_a_key() {
    let tree = |rounds| {
        format!(r#"<Sequence><Script code="n := {rounds}"/><Repeat num_cycles="{{n}}"><A/></Repeat></Sequence>"#)
    };
    for (rounds, expected) in [(2, "A:s A:s = s"), (-1, "A:s A:s A:s A:f = f"), (-2, "= s")] {
        assert_eq!(btcpp(4, &tree(rounds)).unwarned().trace("A:sssf", 1), [expected]);
    }
    assert_eq!(btcpp(4, r#"<Repeat num_cycles="-2"><A/></Repeat>"#).trace("A:f", 1), ["= s"]);
}

#[test]
fn while_do_else_keeps_its_branchs_place_while_its_test_runs() {
    let endless = "<WhileDoElse><C/><Sequence><A/><KeepRunningUntilFailure><B/></KeepRunningUntilFailure></Sequence></WhileDoElse>";
    assert_eq!(btcpp(4, endless).trace("C:srs A:s B:s", 3), ["C:s A:s B:s = r", "C:r = r", "C:s B:s = r"]);

    // A running action can't be paused, so only it starts again.
    let acting = btcpp(4, "<WhileDoElse><C/><Sequence><A/><B/></Sequence></WhileDoElse>");
    acting.must_say("only pauses it");
    assert_eq!(acting.trace("C:srsf A:s B:r", 4), ["C:s A:s B:r = r", "C:r B:a = r", "C:s B:r = r", "C:f B:a = f"]);
    btcpp(4, r#"<WhileDoElse><Condition ID="C"/><A/></WhileDoElse>"#).unwarned();
}

#[test]
fn wake_ups_are_marked_through_a_call() {
    let trees = r#"
        <BehaviorTree ID="main"><ReactiveSequence><C/><SubTree ID="twice"/></ReactiveSequence></BehaviorTree>
        <BehaviorTree ID="twice"><Repeat num_cycles="2"><A/></Repeat></BehaviorTree>"#;
    import(&[("a.xml", &xml(4, trees))], false).must_say("isn't ticked again");
}

#[test]
fn a_precondition_is_marked_only_where_versions_disagree() {
    btcpp(4, r#"<Precondition if="x"><A/></Precondition>"#).must_say("before 4.7");
    let instant = btcpp(4, r#"<Precondition if="!x"><Condition ID="C"/></Precondition>"#).unwarned();
    assert_eq!(instant.trace("C:s", 1), ["C:s = s"]);
}
