//! Registers the game's nodes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemAccess;
use regraft::{Key, KeyValue, Nodes, Registration, Type, Value};

use crate::{Brain, Task};

/// What a node that is registered through [`RegraftApp::regraft_nodes`] is handed.
#[non_exhaustive]
pub struct Turn<'a> {
    /// The world, without the [`Regraft`](crate::Regraft) resource and without this NPC's agent.
    pub world: &'a mut World,
    /// The entity whose brain is ticking.
    pub npc: Entity,
    /// In a parallel tick, the real world.
    shared_world: Option<&'a World>,
}

impl<'a> Turn<'a> {
    pub(crate) fn alone(world: &'a mut World, npc: Entity) -> Self {
        Self { world, npc, shared_world: None }
    }

    /// For a game that has no node of its own making, so that nothing looks at the `empty_world`.
    pub(crate) fn beside_others(world: &'a World, empty_world: &'a mut World, npc: Entity) -> Self {
        Self { world: empty_world, npc, shared_world: Some(world) }
    }
}

impl regraft::Context for Turn<'static> {
    type Of<'a> = Turn<'a>;
}

/// A key or a parameter of type `entity`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Target(pub Option<Entity>);

impl From<Target> for regraft::Entity {
    fn from(target: Target) -> Self {
        target.0.map_or(Self::NONE, |entity| Self(entity.to_bits()))
    }
}

impl KeyValue for Target {
    fn value_type() -> Type {
        Type::Entity
    }

    fn into_value(self) -> Value {
        Value::Entity(self.into())
    }

    fn from_value(value: Value) -> Option<Self> {
        regraft::Entity::from_value(value).map(|key| Self(Entity::try_from_bits(key.0).filter(|_| key.is_set())))
    }
}

/// A node's arguments, as they were when it started.
pub struct Args {
    pub(crate) npc: Entity,
    pub(crate) values: Vec<(Arc<str>, Value)>,
}

impl Args {
    /// The entity whose brain runs the node.
    pub fn npc(&self) -> Entity {
        self.npc
    }

    /// A parameter's argument. One that wasn't registered is logged, and gives the type's default.
    pub fn get<T: KeyValue>(&self, param: Key<T>) -> T {
        let argument = self.values.iter().find(|(name, _)| **name == *param.name());
        argument.and_then(|(_, value)| T::from_value(value.clone())).unwrap_or_else(|| {
            let ty = T::value_type();
            tracing::warn!("a node asked for the {ty} parameter `{}`, which it doesn't have", param.name());
            T::default()
        })
    }
}

/// Spawns an action's entity.
pub(crate) type Starter = Arc<dyn Fn(&mut World, Task, &Args) -> Entity + Send + Sync>;

/// The game's nodes. `nodes` moves into the runtime when that is made.
#[derive(Resource, Default)]
pub(crate) struct Registered {
    nodes: Nodes<Turn<'static>>,
    pub starters: HashMap<String, Starter>,
    /// How many of the nodes are components.
    action_count: usize,
    /// One for each condition and function.
    initializers: Vec<Initializer>,
    /// Whether those may be asked in parallel.
    pub shares_world: bool,
    pub may_tick_in_parallel: bool,
}

/// Readies a system, and says what it reads.
type Initializer = Box<dyn FnOnce(&mut World) -> SystemAccess + Send + Sync>;

/// Takes the game's nodes for the runtime, and notes whether they let brains tick in parallel.
pub(crate) fn take_nodes(world: &mut World) -> Nodes<Turn<'static>> {
    let brain = world.register_component::<Brain>();
    let initializers = std::mem::take(&mut world.resource_mut::<Registered>().initializers);
    let accesses: Vec<_> = initializers.into_iter().map(|initialize| initialize(world)).collect();
    // Other brains are in the middle of their own ticks.
    let reads_brains = accesses.iter().any(|access| access.to_filtered_access_set().combined_access().has_read(brain));
    let mut registered = world.resource_mut::<Registered>();
    let shared_count = if registered.shares_world && !reads_brains { accesses.len() } else { 0 };
    registered.may_tick_in_parallel = registered.nodes.count() == registered.action_count + shared_count;
    std::mem::take(&mut registered.nodes)
}

/// Makes a read-only system into something that any thread can ask. One that can't run gives the default.
fn question<T: Default + 'static, S: ReadOnlySystem<In = In<Args>, Out = T>>(
    app: &mut App,
    system: S,
) -> impl Fn(&Turn, Vec<(Arc<str>, Value)>) -> T + Send + Sync + use<T, S> {
    let system = Arc::new(Mutex::new(system));
    let to_initialize = system.clone();
    let initialize =
        move |world: &mut World| to_initialize.lock().unwrap_or_else(PoisonError::into_inner).initialize(world);
    app.world_mut().get_resource_or_init::<Registered>().initializers.push(Box::new(initialize));
    move |turn, values| {
        let mut system = system.lock().unwrap_or_else(PoisonError::into_inner);
        system.run_readonly(Args { npc: turn.npc, values }, turn.shared_world.unwrap_or(turn.world)).unwrap_or_default()
    }
}

/// Registers the game's nodes, before the app runs. Chain `input`, `output` and `help` to describe each.
pub trait RegraftApp {
    /// An action that is a component. When a tree starts it, an entity is spawned with what `start` makes and a
    /// [`Task`](crate::Task), for systems to query and for observers of `Add` and of [`Aborted`](crate::Aborted).
    fn add_action<B: Bundle>(
        &mut self,
        name: &str,
        start: impl Fn(&Args) -> B + Send + Sync + 'static,
    ) -> Registration<'_, Turn<'static>>;

    /// A condition that is a system. It may be asked at any time, so it can only read. One that can't run is false.
    fn add_condition<M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        S: IntoSystem<In<Args>, bool, M, System: ReadOnlySystem> + 'static;

    /// A function for expressions, which is a system that can only read. One that can't run gives the type's default.
    fn add_function<T, M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        T: KeyValue + 'static,
        S: IntoSystem<In<Args>, T, M, System: ReadOnlySystem> + 'static;

    /// All the nodes, to add services, composites and actions that run inside the tick, or to export them.
    /// A node that is added here gets the whole world, so brains then tick one after another.
    fn regraft_nodes(&mut self) -> &mut Nodes<Turn<'static>>;
}

impl RegraftApp for App {
    fn add_action<B: Bundle>(
        &mut self,
        name: &str,
        start: impl Fn(&Args) -> B + Send + Sync + 'static,
    ) -> Registration<'_, Turn<'static>> {
        let starter: Starter = Arc::new(move |world, task, args| world.spawn((task, start(args))).id());
        let mut registered = self.world_mut().get_resource_or_init::<Registered>();
        registered.starters.insert(name.to_owned(), starter);
        registered.action_count += 1;
        self.regraft_nodes().external_action(name)
    }

    fn add_condition<M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        S: IntoSystem<In<Args>, bool, M, System: ReadOnlySystem> + 'static,
    {
        let ask = question(self, IntoSystem::into_system(system));
        self.regraft_nodes().condition(name, move |turn, call| {
            ask(turn, call.args().map(|(name, value)| (name.clone(), value)).collect())
        })
    }

    fn add_function<T, M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        T: KeyValue + 'static,
        S: IntoSystem<In<Args>, T, M, System: ReadOnlySystem> + 'static,
    {
        let ask = question(self, IntoSystem::into_system(system));
        self.regraft_nodes().function(name, move |turn, arguments| {
            ask(turn, arguments.named().map(|(name, value)| (name.into(), value.clone())).collect())
        })
    }

    fn regraft_nodes(&mut self) -> &mut Nodes<Turn<'static>> {
        &mut self.world_mut().get_resource_or_init::<Registered>().into_inner().nodes
    }
}
