//! The nodes that a game registers, and forced results.

use regraft::formats::{Role, SourceFile};
use regraft::{ANY_DECLARED, Call, Checker, Control, Entity, Event, Key, Next, Runtime, Status, TaskId, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::game::{self, Game};
use crate::harness::{Npc, Project, npc};

const AMOUNT: Key<i32> = Key::new("amount");
const TOTAL: Key<i32> = Key::new("total");

#[test]
fn an_action_reads_literals_keys_and_defaults_and_writes_its_outputs() {
    let tree = r#"sequence[add(total: {"key": "n"}, amount: 5), add(total: {"key": "n"}), add(total: {"key": "n"}, amount: {"key": "n"})]"#;
    let mut npc = Project::new(tree).start_with(|nodes| {
        let add = |_: &mut Game, call: &mut Call| {
            let sum = call.get(TOTAL) + call.get(AMOUNT);
            call.set(TOTAL, sum);
            Status::Success
        };
        nodes.action("add", add).input_or(AMOUNT, 1).in_out(TOTAL);
    });
    assert_eq!(npc.expect(&["-> Success"]).get("n"), 12);
}

#[test]
fn a_misused_parameter_is_a_fault_and_changes_nothing() {
    let mut npc = Project::new(r#"meddle(total: {"key": "n"})"#).start_with(|nodes| {
        let meddle = |_: &mut Game, call: &mut Call| {
            call.set(TOTAL, 3);
            call.get(AMOUNT) == 0
        };
        nodes.condition("meddle", meddle).output(TOTAL);
    });
    assert_eq!(npc.expect(&["-> Success"]).get("n"), 0);
    assert_eq!(
        npc.notices(),
        ["`meddle` is a condition, so it can't write `total`", "`meddle` has no int parameter `amount`"]
    );
}

fn with_clock(tree: &str) -> Npc {
    Project::new(tree).start_with(|nodes| {
        nodes.action("clock", |game, call| {
            game.log.push(format!("dt={}", call.dt()));
            Status::Running
        });
    })
}

#[test]
fn no_slice_of_time_is_credited_twice() {
    with_clock("sequence[x:RS, clock]").expect(&["x:R -> Running", "x:S dt=0 -> Running", "dt=1 -> Running"]);
    with_clock("sequence[x:S, clock]").expect(&["x:S dt=1 -> Running"]);
    with_clock("parallel[clock, clock]").expect(&["dt=1 dt=1 -> Running"; 2]);
}

#[test]
fn a_bad_dt_counts_as_zero_and_is_reported() {
    let mut npc = with_clock("clock");
    for dt in [f32::NAN, f32::INFINITY, -1.0] {
        npc.runtime.tick(&mut npc.agent, &mut npc.game, dt);
        assert_eq!((npc.game.take_log().as_str(), npc.agent.clock()), ("dt=0", 0.0));
        assert_eq!(npc.notices(), [format!("a dt of {dt} was taken as 0")]);
    }
}

#[test]
fn on_abort_is_called_for_an_interruption_and_not_for_a_finish() {
    let mut npc = Project::new("timeout(seconds: 1)[sweep]").start_with(|nodes| {
        let sweep =
            |game: &mut Game, _: &mut Call| if game.facts.is_empty() { Status::Running } else { Status::Success };
        nodes.action("sweep", sweep).on_abort(|game, _| game.log.push("tidy".to_owned()));
    });
    npc.expect(&["-> Running", "tidy -> Failure"]).fact("clean", true).expect(&["-> Success"]);
}

#[test]
fn a_service_runs_at_its_interval_while_its_branch_is_active_and_hears_of_an_abort() {
    let mut npc = Project::new("sequence[scan(interval: 2)[x:RRS], y:RS]").start_with(|nodes| {
        nodes
            .service("scan", |game, _| game.log.push("scan".to_owned()))
            .on_abort(|game, _| game.log.push("scan!".to_owned()));
    });
    npc.expect(&[
        "scan x:R -> Running",
        "x:R -> Running",
        "scan x:S y:R -> Running",
        "y:S -> Success",
        "scan x:R -> Running",
    ]);
    assert_eq!(npc.kill(), "x! scan!");
}

/// Runs its children from last to first, with a tick's pause before each.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Backwards {
    done: u32,
}

impl Control<Game> for Backwards {
    fn next(&mut self, _: &mut Game, call: &mut Call) -> Next {
        match call.finished_child() {
            Some((_, Status::Failure)) => Next::Failure,
            Some((0, _)) => Next::Success,
            Some(_) => Next::Wait,
            None if call.is_first() => Next::Wait,
            None => {
                self.done += 1;
                Next::Child(call.child_count() - self.done)
            }
        }
    }

    fn abort(&mut self, game: &mut Game, _: &mut Call) {
        game.log.push("backwards!".to_owned());
    }
}

#[test]
fn a_games_composite_chooses_and_the_runtime_keeps_to_safe_points() {
    let mut npc = Project::new(r#"guard(when: "!a", aborts: "self")[backwards[x:S, y:US]]"#).start_with(|nodes| {
        nodes.composite::<Backwards>("backwards");
    });
    npc.expect(&["-> Running", "y:U -> Running", "y:S -> Running", "x:S -> Success", "-> Running", "y:U -> Running"]);
    npc.set("a", true).expect(&["y:S* backwards! -> Failure"]);
}

/// Asks for its child for ever.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Again;

impl Control<Game> for Again {
    fn next(&mut self, _: &mut Game, _: &mut Call) -> Next {
        Next::Child(0)
    }
}

#[test]
fn a_games_decorator_cannot_hang_a_tick() {
    let start = |tree| Project::new(tree).start_with(|nodes| _ = nodes.decorator::<Again>("again"));
    start("again[x:S/RS]").expect(&["x:S x:R -> Running", "x:S x:S x:R -> Running"]);
    start("again[succeed]").expect(&["-> Running"; 2]);
}

/// A game that runs the action `climb` itself, as an ECS would, and reports on it.
struct Ecs {
    npc: Npc,
}

impl Ecs {
    fn new(tree: &str) -> Self {
        let npc = Project::new(tree).start_with(|nodes| {
            nodes.external_action("climb").input(AMOUNT).output(TOTAL);
        });
        Self { npc }
    }

    /// The tick's row, and what the game was asked to do.
    fn tick(&mut self) -> (String, Vec<Event>) {
        let Npc { runtime, agent, game, .. } = &mut self.npc;
        agent.listen(regraft::Listen::Off);
        let status = runtime.tick(agent, game, 1.0);
        (game.take_row(status), agent.events().collect())
    }

    fn start(&mut self) -> TaskId {
        let (_, events) = self.tick();
        let [Event::TaskStarted { task, args, .. }] = events.as_slice() else { panic!("{events:?}") };
        assert_eq!(args[0], ("amount".into(), Value::Int(2)));
        *task
    }
}

#[test]
fn an_external_action_runs_until_the_game_reports_its_result() {
    let mut ecs = Ecs::new(r#"climb(amount: 2, total: {"key": "n"})"#);
    let task = ecs.start();
    assert_eq!(ecs.tick(), ("-> Running".to_owned(), vec![]));
    ecs.npc.agent.report_output(task, "total", Value::Int(9));
    ecs.npc.agent.report(task, Status::Success, true);
    assert_eq!(ecs.tick(), ("-> Success".to_owned(), vec![]));
    assert_eq!(ecs.npc.agent.value("n"), Some(Value::Int(9)));
    assert_ne!(ecs.start(), task);
}

#[test]
fn an_external_action_is_asked_to_yield_and_aborted_only_once_it_is_safe() {
    let mut ecs = Ecs::new("selector[timeout(seconds: 1)[climb(amount: 2)], next:R]");
    let task = ecs.start();
    ecs.npc.agent.report(task, Status::Running, false);
    assert_eq!(ecs.tick(), ("-> Running".to_owned(), vec![Event::TaskYield { task, requested: true }]));
    assert_eq!(ecs.tick(), ("-> Running".to_owned(), vec![]));
    ecs.npc.agent.report(task, Status::Running, true);
    assert_eq!(ecs.tick(), ("next:R -> Running".to_owned(), vec![Event::TaskAborted { task }]));
}

#[test]
fn an_external_action_keeps_its_task_across_a_save() {
    let mut ecs = Ecs::new("climb(amount: 2)");
    let task = ecs.start();
    let saved = serde_json::to_string(&ecs.npc.runtime.save(&ecs.npc.agent)).unwrap();
    ecs.npc.agent = ecs.npc.runtime.restore(&serde_json::from_str(&saved).unwrap()).unwrap().agent;
    ecs.npc.agent.report(task, Status::Failure, true);
    assert_eq!(ecs.tick(), ("-> Failure".to_owned(), vec![]));
}

#[test]
fn exported_registrations_let_a_tool_check_trees_without_the_game() {
    let mut nodes = game::nodes();
    nodes.action("chase", |_, _| Status::Running).help("Runs after it.").input(Key::<Entity>::new("target"));
    let mut project = Project::new("sequence[x:S, chase(target: 1.5)]");
    project.0.insert("game.nodes.json".to_owned(), nodes.export());
    let checker = Checker::new(project.0.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect());
    let chase = checker.kind("chase").unwrap().description;
    assert_eq!((chase.role, chase.help.as_str()), (Role::Action, "Runs after it."));
    let messages: Vec<_> = checker.problems().into_iter().map(|problem| problem.message).collect();
    assert_eq!(messages, ["`target`: 1.5 isn't a value of type entity"]);
}

#[test]
fn a_declared_node_needs_code_or_a_stand_in() {
    let mut project = Project::new("dance");
    project.0.insert(
        "game.nodes.json".to_owned(),
        json!({ "format": 1, "nodes": { "dance": { "role": "action" } } }).to_string(),
    );
    let runtime: Runtime<Game> = project.load();
    assert_eq!(runtime.spawn("main", 0).unwrap_err().problems()[0].message, "this game doesn't implement `dance`");
    let stand_in = |game: &mut Game, call: &mut Call| {
        game.log.push(call.kind().to_owned());
        Status::Success
    };
    project.start_with(|nodes| _ = nodes.action(ANY_DECLARED, stand_in)).expect(&["dance -> Success"]);
}

/// Forces a result, and ticks the run that listens.
fn force(npc: &mut Npc, id: &str, success: Option<bool>) -> String {
    npc.agent.force("main", id, success);
    let status = npc.runtime.tick(&mut npc.agent, &mut npc.game, 1.0);
    npc.game.take_row(status)
}

#[test]
fn a_forced_node_answers_without_running_and_waits_for_its_safe_point() {
    let mut npc = npc("sequence[combo:UUR, next:S]");
    npc.expect(&["combo:U -> Running"]);
    let rows = [(); 4].map(|()| force(&mut npc, "combo", Some(true)));
    assert_eq!(rows, ["combo:U* -> Running", "combo:R* -> Running", "combo! next:S -> Success", "next:S -> Success"]);
    assert_eq!(force(&mut npc, "combo", None), "combo:U -> Running");
}

#[test]
fn forcing_a_guard_or_what_blocks_it_pre_empts_as_a_key_would() {
    let mut npc = npc(r#"priority_list[guard#scared(when: "a")[sequence[condition#free(when: "b"), flee:R]], idle:R]"#);
    npc.expect(&["idle:R -> Running"]);
    assert_eq!(force(&mut npc, "scared", Some(true)), "idle:R -> Running");
    assert_eq!(force(&mut npc, "free", Some(true)), "idle! flee:R -> Running");
    assert_eq!(force(&mut npc, "scared", None), "flee! idle:R -> Running");
}
