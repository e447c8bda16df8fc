//! Nothing in a tree can overflow the stack or hang the game, and agents tick from any thread.

use regraft::{Agent, Runtime, Snapshot, Status, Swapper};

use crate::game::{self, Game};
use crate::harness::{Npc, Project};

/// Reads, compiles and uses a project on the 2 MB that a spawned thread has by default.
fn on_a_small_stack<T: Send>(project: &Project, work: impl FnOnce(Runtime<Game>) -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    let work = || work(Runtime::from_files(&project.0, game::nodes()));
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// A file of `levels` levels, written as text so that the test itself needs no deep stack.
pub fn deep_file(wrapper: &str, levels: usize, leaf: &str) -> String {
    let open = format!(r#"{{ {wrapper}, "children": ["#).repeat(levels - 1);
    format!(r#"{{ "format": 1, "root": {open}{}{} }}"#, crate::notation::parse(leaf), "]}".repeat(levels - 1))
}

fn deep_project(wrapper: &str, inner_levels: usize) -> Project {
    let mut project = Project::new("succeed").part("other", "next:R");
    project.0.insert("main.tree.json".to_owned(), deep_file(wrapper, 256, r#"slot(name: "Job", default: "inner")"#));
    project.0.insert("inner.tree.json".to_owned(), deep_file(wrapper, inner_levels, "combo:UUR"));
    project
}

/// Ticks, saves, inspects, swaps and kills an agent, since each of those walks down the tree.
fn exercise(runtime: Runtime<Game>) {
    let mut npc = Npc::spawn(runtime, "main");
    npc.expect(&["combo:U -> Running", "combo:U -> Running"]);
    assert_eq!(npc.runtime.restore(&npc.runtime.save(&npc.agent)).unwrap().restarted, None);
    assert!(npc.runtime.inspect(&npc.agent).trees.len() > 1);
    npc.swap("Job", "other").expect(&["combo:R* -> Running", "combo! next:R -> Running"]);
    assert_eq!(npc.kill(), "next!");
}

#[test]
fn the_deepest_trees_run_on_a_small_stack() {
    for wrapper in [
        r#""kind": "sequence", "tags": { "forbid": ["mounted"] }"#,
        r#""kind": "parallel", "tags": { "forbid": ["mounted"] }"#,
        r#""kind": "reactive_selector""#,
        r#""kind": "priority_list""#,
        r#""kind": "random_selector""#,
        r#""kind": "timeout", "args": { "seconds": 99 }"#,
    ] {
        on_a_small_stack(&deep_project(wrapper, 128), exercise);
    }
}

#[test]
fn the_deepest_expression_fits_at_the_bottom_of_the_deepest_tree() {
    let leaf = format!(r#"condition(when: "{}1{} == 1")"#, "abs(".repeat(126), ")".repeat(126));
    let wrapper = r#""kind": "parallel", "tags": { "forbid": ["mounted"] }"#;
    let mut project = Project::new("succeed");
    project.0.insert("main.tree.json".to_owned(), deep_file(wrapper, 256, &leaf));
    on_a_small_stack(&project, |runtime| _ = Npc::spawn(runtime, "main").expect(&["-> Success"]));
}

#[test]
fn the_longest_chain_of_subtrees_runs_on_a_small_stack() {
    let call = |level: usize| format!(r#"subtree(tree: "t{level}", @tags: {{"forbid": ["mounted"]}})"#);
    let mut chain = Project::new(&call(1));
    for level in 1..382 {
        chain = chain.part(&format!("t{level}"), &call(level + 1));
    }
    chain = chain.part("t382", r#"slot(name: "Job", default: "last")"#);
    on_a_small_stack(&chain.part("last", "combo:UUR").part("other", "next:R"), exercise);
}

/// Why the project's main tree can't be spawned.
fn refusal(project: &Project) -> String {
    on_a_small_stack(project, |runtime| runtime.spawn("main", 0).unwrap_err().problems()[0].message.clone())
}

#[test]
fn one_level_more_is_refused() {
    let mut project = deep_project(r#""kind": "sequence""#, 129);
    assert_eq!(refusal(&project), "with its subtrees in place, `main` has more than 384 levels");
    project.0.insert("main.tree.json".to_owned(), deep_file(r#""kind": "invert""#, 257, "succeed"));
    assert_eq!(refusal(&project), "the tree is more than 256 levels deep");
}

#[test]
fn jumps_cannot_make_a_file_deeper_than_the_limit() {
    let branch = |id, leaf| {
        let file = deep_file(r#""kind": "invert", "tags": { "forbid": ["mounted"] }"#, 250, leaf);
        file.replacen(r#"{ "format": 1, "root": {"#, &format!(r#"{{ "id": "{id}","#), 1)
            .strip_suffix('}')
            .unwrap()
            .to_owned()
    };
    let children =
        [branch("from", r#"impulse(when: true, aborts: "none", target: "to")"#), branch("to", "succeed")].join(",");
    let mut project = Project::new("succeed");
    project.0.insert(
        "main.tree.json".to_owned(),
        format!(r#"{{ "format": 1, "root": {{ "kind": "sequence", "children": [{children}] }} }}"#),
    );
    assert_eq!(refusal(&project), "jumps make this tree too deep or too large");
}

#[test]
fn subtrees_that_multiply_are_refused() {
    let twice = |level: usize| format!(r#"sequence[subtree(tree: "t{level}"), subtree(tree: "t{level}")]"#);
    let project =
        (0..20).fold(Project::new(&twice(0)), |project, level| project.part(&format!("t{level}"), &twice(level + 1)));
    assert_eq!(
        refusal(&project.part("t20", "succeed")),
        "with its subtrees in place, `main` has more than 10000 subtrees"
    );
}

const COUNT: &str = r#"set(key: "n", value: "n + 1")"#;

/// How often the tree counted in its first tick, which it must not finish.
fn work_in_a_tick(project: Project) -> i64 {
    let mut npc = Npc::spawn(project.load(), "main");
    npc.expect(&["-> Running"]).get("n").as_i64().unwrap()
}

#[test]
fn the_work_in_one_tick_is_bounded() {
    let loops = |child: &str| format!("repeat(times: 1000000000)[retry(attempts: 1000000000)[force_failure[{child}]]]");
    let ping = |next| format!(r#"sequence[{COUNT}, swap(slot: "Job", tree: "{next}")]"#);
    for project in [
        Project::new(&loops(COUNT)),
        Project::new(&loops(r#"subtree(tree: "count")"#)).part("count", COUNT),
        Project::new(r#"slot(name: "Job", default: "ping")"#).part("ping", &ping("pong")).part("pong", &ping("ping")),
    ] {
        assert!((2..=100_000).contains(&work_in_a_tick(project)));
    }
}

#[test]
fn a_loop_pays_for_the_long_lists_that_it_searches() {
    let mut npc =
        Project::new(&format!(r#"repeat(times: 1000000)[sequence[{COUNT}, condition(when: "!contains(items, 1)")]]"#))
            .start();
    let rounds = npc.set("items", vec![0; 65_536]).expect(&["-> Running"]).get("n").as_i64().unwrap();
    assert!((1..100).contains(&rounds), "{rounds}");
}

#[test]
fn a_long_loop_finishes_over_several_ticks_without_losing_a_round() {
    let mut npc = Project::new(&format!("repeat(times: 60000)[{COUNT}]")).start();
    assert_eq!(npc.expect(&["-> Running", "-> Success"]).get("n"), 60_000);
}

#[test]
fn agents_tick_from_any_thread_and_at_their_own_rates() {
    fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<(Agent, Runtime<Game>, Snapshot, Swapper)>();
    let runtime = &Project::new("wait(seconds: 1)").load();
    let ticks = std::thread::scope(|scope| {
        let threads = [1.0, 0.5, 0.25, 0.125].map(|dt| {
            let mut agent = runtime.spawn("main", 0).unwrap();
            scope.spawn(move || {
                (0..99).position(|_| runtime.tick(&mut agent, &mut Game::default(), dt) == Status::Success)
            })
        });
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    assert_eq!(ticks, [1, 2, 4, 8]);
}

#[test]
fn tracing_many_pushes_keeps_one_copy_of_a_long_list() {
    let round = r#"guard(when: "len(items) >= 0")[push(list: "items", value: "1")]"#;
    let mut npc = crate::harness::npc(&format!("repeat(times: 1000)[{round}]"));
    npc.expect(&["-> Success"]);
    let length = |value: &regraft::Value| value.to_json().as_array().map_or(0, Vec::len);
    let lengths = npc.agent.events().map(|event| match event {
        regraft::Event::KeyChanged { value, .. } => length(&value),
        regraft::Event::Tested { reads, .. } => reads.iter().map(|(_, value)| length(value)).sum(),
        _ => 0,
    });
    assert_eq!(lengths.filter(|&length| length > 100).collect::<Vec<_>>(), [1000]);
}
