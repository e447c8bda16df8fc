//! What happens when a tree calls one of the game's scripts.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use regraft::{Arguments, Call, Entity, Status, Value};

use crate::kinds::{Kind, Parameter};
use crate::level::Level;
use crate::npc::Npc;
use crate::report;
use crate::saving::SavedRun;
use crate::values::{entity_of, is_alive, to_variant};

/// What a node is handed in a tick.
pub struct Turn<'a> {
    pub level: &'a Level,
    pub npc: &'a Npc,
}

impl regraft::Context for Turn<'static> {
    type Of<'a> = Turn<'a>;
}

/// Tells one run of an action from the NPC's others. The script's own variables are saved under it.
pub type RunId = u32;

/// The numbers of `RegraftAction.Status`. A function that stops at a script error gives 0, so that is none of them.
pub const STATUSES: [(i64, Status); 3] = [(1, Status::Success), (2, Status::Failure), (3, Status::Running)];

/// The names in the add-on's base scripts that are used in every tick.
pub struct Members {
    npc: StringName,
    brain: StringName,
    safe: StringName,
    new: StringName,
    tick: StringName,
    tick_or_sleep: StringName,
    must_be_heard: StringName,
    test: StringName,
    value: StringName,
}

impl Default for Members {
    fn default() -> Self {
        Self {
            npc: "npc".into(),
            brain: "brain".into(),
            safe: "safe".into(),
            new: "new".into(),
            tick: "_tick".into(),
            tick_or_sleep: "_tick_or_sleep".into(),
            must_be_heard: "_must_be_heard".into(),
            test: "_test".into(),
            value: "_value".into(),
        }
    }
}

/// An object with one of the game's scripts. Dropping this frees it, which also cancels whatever it awaits.
pub struct Instance {
    object: Gd<Object>,
    /// The same object. A call through a variant is quicker.
    handle: Variant,
    /// What each parameter's property holds, as far as is known, so that only changes are set.
    arguments: RefCell<Vec<Option<Value>>>,
}

/// An action between its start and its end.
pub struct Run {
    pub id: RunId,
    pub instance: Instance,
    /// What its script's `safe` was when last read. None if that may have changed.
    pub is_safe: Cell<Option<bool>>,
    /// Whether its exports have been set, and can't change.
    has_its_arguments: Cell<bool>,
    has_ended: Cell<bool>,
}

impl Instance {
    fn new(level: &Level, kind: &Kind) -> Option<Self> {
        let made = kind.script.try_to::<Gd<Object>>().ok()?.try_call(&level.members.new, &[]);
        let handle = report::checked(made.map_err(|_| format!("the script of `{}` can't be instantiated", kind.name)))?;
        Some(Self { object: handle.try_to().ok()?, handle, arguments: RefCell::new(vec![None; kind.params.len()]) })
    }

    /// A script may free itself. All that is done to it then does nothing.
    fn object(&self) -> Option<Gd<Object>> {
        self.object.is_instance_valid().then(|| self.object.clone())
    }

    /// `method` must be one that the script's base has.
    pub fn call(&self, method: &StringName, arguments: &[Variant]) -> Variant {
        if self.object.is_instance_valid() { self.handle.call(method, arguments) } else { Variant::nil() }
    }

    fn get(&self, property: &StringName) -> Variant {
        if self.object.is_instance_valid() { self.object.get(property) } else { Variant::nil() }
    }

    fn set(&self, property: &StringName, value: &Variant) {
        if let Some(mut object) = self.object() {
            object.set(property, value);
        }
    }

    fn introduce(&self, turn: &Turn) {
        self.set(&turn.level.members.npc, &turn.npc.body());
        self.set(&turn.level.members.brain, &turn.npc.brain());
    }

    /// Sets its exports. It says why it can't run if a node that it needs is gone, or is of another class.
    fn take_arguments<'a>(&self, kind: &Kind, arguments: impl Iterator<Item = (&'a str, Value)>) -> Result<(), String> {
        let mut result = Ok(());
        for (name, mut value) in arguments {
            let Some(index) = kind.params.iter().position(|param| *param.name == *name) else { continue };
            let param = &kind.params[index];
            if matches!(value, Value::Entity(entity) if !is_alive(entity)) {
                value = Value::Entity(Entity::NONE);
                if param.needs_node {
                    result = Err(format!("its `{name}` is none"));
                }
            }
            if self.arguments.borrow()[index].as_ref() != Some(&value) {
                let is_taken = self.assign(param, &value);
                if !is_taken {
                    let misfit = format!("the `{name}` of `{}` can't hold {}", kind.name, to_variant(&value));
                    report::error(&misfit);
                    result = Err(misfit);
                }
                self.arguments.borrow_mut()[index] = is_taken.then_some(value);
            }
        }
        result
    }

    fn assign(&self, param: &Parameter, value: &Value) -> bool {
        let variant = to_variant(value);
        if let Value::List(_) = value {
            return self.call(&"_take_list".into(), &[param.property.to_variant(), variant]).booleanize();
        }
        self.set(&param.property, &variant);
        !matches!(value, Value::Entity(_)) || self.get(&param.property) == variant
    }

    /// Writes each output that the script has changed to its key.
    fn give_outputs(&self, turn: &Turn, kind: &Kind, call: &mut Call) {
        for (index, param) in kind.params.iter().enumerate().filter(|(_, param)| param.is_output) {
            let value = report::checked(turn.level.entities.value_of(&self.get(&param.property)));
            if let Some(value) = value.filter(|value| self.arguments.borrow()[index].as_ref() != Some(value)) {
                call.set_value(&param.name, &value);
                self.arguments.borrow_mut()[index] = Some(value);
            }
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(object) = self.object() {
            object.free();
        }
    }
}

impl Run {
    pub fn save(&self) -> SavedRun {
        let nodes = VarArray::new();
        let variables = self.instance.call(&"_save_variables".into(), &[nodes.to_variant()]).to_string();
        let entity =
            |node: Variant| node.try_to::<Gd<Node>>().map_or(Entity::NONE, |node| entity_of(node.instance_id()));
        SavedRun { variables, nodes: nodes.iter_shared().map(entity).collect() }
    }

    /// Whether it has finished or become unsafe, as it may when a signal resumes it between two ticks.
    pub fn must_be_heard(&self, level: &Level) -> bool {
        self.instance.call(&level.members.must_be_heard, &[]).booleanize()
    }

    /// Calls its script's `_abort`, unless it has ended already.
    pub fn abort(&self) {
        if !self.has_ended.replace(true) {
            self.instance.call(&"_cancel".into(), &[]);
        }
    }
}

fn arguments_of<'a>(call: &'a Call) -> impl Iterator<Item = (&'a str, Value)> {
    call.args().map(|(name, value)| (&**name, value))
}

/// Starts an action, or takes it up again from a saved game.
fn start(turn: &Turn, kind: &Kind, id: RunId, call: &Call) -> Option<Rc<Run>> {
    let instance = Instance::new(turn.level, kind)?;
    instance.introduce(turn);
    if let Some(SavedRun { variables, nodes }) = turn.npc.take_saved_run(id) {
        // Its saved outputs go over what the keys hold, since it may have set them after its last tick.
        instance.take_arguments(kind, arguments_of(call)).ok();
        let nodes: VarArray = nodes.into_iter().map(|node| to_variant(&Value::Entity(node))).collect();
        instance.call(&"_load_variables".into(), &[variables.to_variant(), nodes.to_variant()]);
    }
    let run = Rc::new(Run {
        id,
        instance,
        is_safe: Cell::new(None),
        has_its_arguments: Cell::new(false),
        has_ended: Cell::new(false),
    });
    turn.npc.add_run(run.clone());
    Some(run)
}

pub fn tick(turn: &Turn, kind: usize, id: &mut RunId, call: &mut Call) -> Status {
    let Turn { level, npc } = *turn;
    let kind = &level.kinds[kind];
    if !npc.is_in_tree() {
        return Status::Failure;
    }
    npc.last_call.set(call.now());
    if call.is_first() {
        *id = npc.next_run_id();
    }
    let Some(run) = npc.run(*id).or_else(|| start(turn, kind, *id, call)) else {
        return call.fail_because("its script is broken");
    };
    if !run.has_its_arguments.get()
        && let Err(reason) = run.instance.take_arguments(kind, arguments_of(call))
    {
        if !call.is_first() {
            npc.while_reading(&|key| call.actor_value(key), || run.abort());
        }
        npc.remove_run(*id);
        return call.fail_because(reason);
    }

    if !run.has_its_arguments.get() {
        run.has_its_arguments.set(call.has_fixed_arguments());
    }

    let delta = [call.dt().to_variant()];
    let method = if kind.can_sleep { &level.members.tick_or_sleep } else { &level.members.tick };
    let answer = npc.while_reading(&|key| call.actor_value(key), || run.instance.call(method, &delta));
    run.instance.give_outputs(turn, kind, call);
    let status = match answer.try_to::<i64>() {
        Ok(number) => STATUSES.iter().find(|(known, _)| *known == number).map(|&(_, status)| status),
        Err(_) => answer.try_to().ok().filter(|_| kind.can_sleep).map(|time| call.sleep_until(time)),
    };
    match status {
        Some(Status::Running) => {
            let is_safe = run.is_safe.get().unwrap_or_else(|| run.instance.get(&level.members.safe).booleanize());
            run.is_safe.set(Some(is_safe));
            call.set_safe(is_safe);
            return Status::Running;
        }
        Some(Status::Success) => {}
        Some(Status::Failure) => {
            let reason = run.instance.get(&"_reason".into());
            if reason.booleanize() {
                call.fail_because(reason);
            }
        }
        None => {
            let reason = run.instance.get(&"_reason".into());
            if reason.booleanize() {
                call.fail_because(reason);
            } else {
                report::error(format_args!("`{}` has stopped at an error, or has returned no Status", kind.name));
                call.fail_because("its script has stopped at an error");
            }
            npc.while_reading(&|key| call.actor_value(key), || run.abort());
        }
    }
    npc.remove_run(*id);
    status.unwrap_or(Status::Failure)
}

pub fn abort(turn: &Turn, kind: usize, id: RunId, call: &mut Call) {
    let Turn { level, npc } = *turn;
    let kind = &level.kinds[kind];
    npc.last_call.set(call.now());
    // One that a saved game has brought may be aborted before its first tick here.
    let is_saved = || npc.has_saved_run(id) && npc.is_in_tree();
    let Some(run) = npc.run(id).or_else(|| start(turn, kind, is_saved().then_some(id)?, call)) else { return };
    // It gets its end whatever has become of its arguments.
    run.instance.take_arguments(kind, arguments_of(call)).ok();
    npc.while_reading(&|key| call.actor_value(key), || run.abort());
    run.instance.give_outputs(turn, kind, call);
    npc.remove_run(id);
}

/// The kind's one instance, ready for a call. None if it can't be called.
fn shared<'a, 'b>(
    turn: &Turn,
    kind: &'a Kind,
    arguments: impl Iterator<Item = (&'b str, Value)>,
) -> Option<&'a Instance> {
    let instance =
        kind.shared.get_or_init(|| Instance::new(turn.level, kind)).as_ref().filter(|_| turn.npc.is_in_tree())?;
    instance.introduce(turn);
    // The last NPC's call may have changed an export.
    instance.arguments.borrow_mut().fill(None);
    instance.take_arguments(kind, arguments).ok()?;
    Some(instance)
}

pub fn test(turn: &Turn, kind: usize, call: &mut Call) -> bool {
    let kind = &turn.level.kinds[kind];
    let Some(instance) = shared(turn, kind, arguments_of(call)) else { return false };
    let answer = turn.npc.while_reading(&|key| call.actor_value(key), || instance.call(&turn.level.members.test, &[]));
    let has_awaited =
        || answer.try_to::<Gd<Object>>().is_ok_and(|object| object.get_class() == "GDScriptFunctionState");
    if answer.get_type() == VariantType::OBJECT && has_awaited() {
        report::error(format_args!("`{}` awaits, and a condition must answer at once. It counts as false", kind.name));
        return false;
    }
    answer.booleanize()
}

pub fn serve(turn: &Turn, kind: usize, call: &mut Call) {
    let kind = &turn.level.kinds[kind];
    let Some(instance) = shared(turn, kind, arguments_of(call)) else { return };
    turn.npc.while_reading(&|key| call.actor_value(key), || instance.call(&turn.level.members.tick, &[]));
    instance.give_outputs(turn, kind, call);
}

pub fn evaluate(turn: &Turn, kind: usize, arguments: &Arguments) -> Option<Value> {
    let instance = shared(turn, &turn.level.kinds[kind], arguments.named().map(|(name, value)| (name, value.clone())))?;
    let answer =
        turn.npc.while_reading(&|key| arguments.actor_value(key), || instance.call(&turn.level.members.value, &[]));
    report::checked(turn.level.entities.value_of(&answer))
}
