//! How long exploring takes, and how many of the faults it finds that are planted in the samples.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use regraft_formats::{Json, SourceFile, Sources, tree_file};
use regraft_sandbox::explore::{Extent, Fault, Progress, Report, explore, npcs_to_explore};
use serde_json::json;

/// Plants a fault in a node, if it is of the right sort.
type Mutation = fn(&mut Json) -> Option<()>;

const MUTATIONS: [(&str, Mutation); 8] = [
    ("a condition that can't be true", |node| {
        let when = node["args"]["when"].as_str().filter(|_| node["kind"] != "condition")?;
        node["args"]["when"] = format!("({when}) && !({when})").into();
        Some(())
    }),
    ("a wait for a local that nothing sets", |node| {
        steps(node)?.insert(1, json!({ "id": "planted", "kind": "wait_until", "args": { "when": "is_planted" } }));
        Some(())
    }),
    ("a step that always fails", |node| {
        steps(node)?.insert(1, json!({ "id": "planted", "kind": "fail" }));
        Some(())
    }),
    ("an option that can't fail", |node| {
        let first = node["children"].get(0).filter(|_| node["kind"] == "selector")?.clone();
        node["children"][0] = json!({ "id": "planted", "kind": "force_success", "children": [first] });
        Some(())
    }),
    ("thresholds that overlap", |node| replace_condition(node, "health > 80", "health > 40")),
    ("two guards that undo each other", |node| {
        let branch = |name: &str, when: &str, value: bool| {
            let change = json!([{ "kind": "wait", "args": { "seconds": 0.5 } }, { "kind": "set", "args": { "key": "is_planted", "value": value } }]);
            let both = json!([{ "kind": "say", "args": { "text": name } }, { "kind": "sequence", "children": change }]);
            json!({ "id": name, "kind": "guard", "args": { "when": when }, "children": [{ "kind": "parallel", "children": both }] })
        };
        let is_list = node["kind"] == "priority_list";
        let children = node["children"].as_array_mut().filter(|_| is_list)?;
        let last = children.len() - 1;
        children.splice(last..last, [branch("planted", "is_planted", false), branch("planted2", "!is_planted", true)]);
        Some(())
    }),
    ("a threshold that a test forbids", |node| {
        (node["name"] == "Flee").then(|| replace_condition(node, "health <= 25", "health <= 30"))?
    }),
    ("a branch that holds up an urgent one", |node| {
        let is_low =
            ["Patrol", "Search", "Engage"].iter().any(|name| node["name"] == *name) && node["args"]["list"].is_null();
        let child = node["children"].get(0).filter(|_| is_low)?.clone();
        node["children"][0] = json!({ "id": "planted", "kind": "uninterruptible", "children": [child] });
        Some(())
    }),
];

fn steps(node: &mut Json) -> Option<&mut Vec<Json>> {
    let is_sequence = node["kind"] == "sequence";
    node["children"].as_array_mut().filter(|steps| is_sequence && steps.len() > 1)
}

fn replace_condition(node: &mut Json, old: &str, new: &str) -> Option<()> {
    (node["args"]["when"] == old).then(|| node["args"]["when"] = new.into())
}

fn pointers(node: &Json, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    for (index, child) in node["children"].as_array().into_iter().flatten().enumerate() {
        pointers(child, &format!("{at}/children/{index}"), found);
    }
}

fn explore_all(sources: &Sources) -> Report {
    explore(sources, &npcs_to_explore(sources), &Progress::default())
}

fn count_faults(report: &Report, sources: &Sources) -> usize {
    report.findings.iter().filter(|one| one.fault != Fault::NotReached && !one.is_dismissed(sources)).count()
}

fn plant_faults(samples: &Sources) -> Result<(), Box<dyn Error>> {
    let npcs = npcs_to_explore(samples);
    for (title, mutation) in MUTATIONS {
        let mut planted = 0;
        let mut found = 0;
        for name in samples.tree_names() {
            let mut tree = serde_json::to_value(samples.tree(name))?;
            tree["locals"]["is_planted"] = json!({ "type": "bool" });
            let mut places = Vec::new();
            pointers(&tree["root"], "/root", &mut places);
            for place in places {
                let mut mutant = tree.clone();
                if mutant.pointer_mut(&place).and_then(mutation).is_none() {
                    continue;
                }
                let mut sources = samples.clone();
                sources.insert(SourceFile::parse(&tree_file(name), mutant.to_string().as_bytes()));
                let own = [name.to_owned()];
                let report = explore(&sources, if npcs.contains(&own[0]) { &own } else { &npcs }, &Progress::default());
                if let Some(broken) = report.searches.iter().find(|search| matches!(search.extent, Extent::Broken(_))) {
                    println!("  the checker refuses {name} {place}: {:?}", broken.extent);
                } else if count_faults(&report, &sources) > 0 {
                    planted += 1;
                    found += 1;
                } else {
                    planted += 1;
                    println!(
                        "  missed in {name} {place}: {} not reached",
                        report.findings.iter().filter(|one| one.fault == Fault::NotReached).count()
                    );
                }
            }
        }
        println!("{title}: {found} of {planted} found");
    }
    Ok(())
}

/// A priority list of `count` branches that each have a key of their own. Every third has a cooldown.
fn generated(count: usize) -> Sources {
    let branch = |index: usize| {
        let steps = json!([{ "kind": "act" }, { "kind": "wait", "args": { "seconds": 1 + index % 3 } }]);
        let mut body = json!({ "kind": "sequence", "children": steps });
        if index.is_multiple_of(3) {
            body = json!({ "kind": "cooldown", "args": { "seconds": 5 }, "children": [body] });
        }
        json!({ "kind": "guard", "args": { "when": format!("key{index} > 10") }, "children": [body] })
    };
    let keys: Json = (0..count).map(|index| (format!("key{index}"), json!({ "type": "int" }))).collect();
    let children: Vec<_> = (0..count).map(branch).chain([json!({ "kind": "act" })]).collect();
    let tree = json!({ "format": 1, "actor": keys, "root": { "kind": "priority_list", "children": children } });
    let nodes = json!({ "format": 1, "nodes": { "act": { "role": "action" } } });
    let files = [("main.tree.json", tree), ("game.nodes.json", nodes), ("regraft.json", json!({ "format": 1 }))];
    files.into_iter().map(|(path, json)| SourceFile::parse(path, json.to_string().as_bytes())).collect()
}

fn time(sources: &Sources, npc: &str) {
    let start = Instant::now();
    let mut report = Report::default();
    let memory = allocation_counter::measure(|| report = explore(sources, &[npc.to_owned()], &Progress::default()));
    let nodes = sources.tree(npc).map_or(0, |tree| tree.nodes().count());
    let searches: Vec<_> = report.searches.iter().map(|search| (search.states, &search.extent)).collect();
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "{npc}: {nodes} nodes, {seconds:.2} s, {} MB, {} findings, {searches:?}",
        memory.bytes_max >> 20,
        report.findings.len()
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let samples = Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees"))?;
    for npc in npcs_to_explore(&samples) {
        time(&samples, &npc);
    }
    for branches in [9, 115] {
        time(&generated(branches), "main");
    }
    let sound = explore_all(&samples);
    for finding in &sound.findings {
        println!("in the sound samples: {:?} at {:?}", finding.fault, finding.node);
    }
    if count_faults(&sound, &samples) > 0 {
        return Err("the sound samples have findings".into());
    }
    plant_faults(&samples)
}
