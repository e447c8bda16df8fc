//! Registers the game's nodes.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use regraft::{Key, KeyValue, Nodes, Registration, Type, Value};

/// What a node that is registered through [`RegraftApp::regraft_nodes`] is handed.
#[non_exhaustive]
pub struct Turn<'a> {
    /// The world, without the [`Regraft`](crate::Regraft) resource and without this NPC's agent.
    pub world: &'a mut World,
    /// The entity whose brain is ticking.
    pub npc: Entity,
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
pub(crate) type Starter = Arc<dyn Fn(&mut World, &Args) -> Entity + Send + Sync>;

/// The game's nodes. `nodes` moves into the runtime when that is made.
#[derive(Resource, Default)]
pub(crate) struct Registered {
    pub nodes: Nodes<Turn<'static>>,
    pub starters: HashMap<String, Starter>,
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
    fn regraft_nodes(&mut self) -> &mut Nodes<Turn<'static>>;
}

impl RegraftApp for App {
    fn add_action<B: Bundle>(
        &mut self,
        name: &str,
        start: impl Fn(&Args) -> B + Send + Sync + 'static,
    ) -> Registration<'_, Turn<'static>> {
        let starter: Starter = Arc::new(move |world, args| world.spawn((crate::Task::new(args.npc), start(args))).id());
        self.world_mut().get_resource_or_init::<Registered>().starters.insert(name.to_owned(), starter);
        self.regraft_nodes().external_action(name)
    }

    fn add_condition<M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        S: IntoSystem<In<Args>, bool, M, System: ReadOnlySystem> + 'static,
    {
        let system = self.world_mut().register_system(system);
        self.regraft_nodes().condition(name, move |turn, call| {
            let args = Args { npc: turn.npc, values: call.args().map(|(name, value)| (name.clone(), value)).collect() };
            turn.world.run_system_with(system, args).unwrap_or(false)
        })
    }

    fn add_function<T, M, S>(&mut self, name: &str, system: S) -> Registration<'_, Turn<'static>>
    where
        T: KeyValue + 'static,
        S: IntoSystem<In<Args>, T, M, System: ReadOnlySystem> + 'static,
    {
        let system = self.world_mut().register_system(system);
        self.regraft_nodes().function(name, move |turn, arguments| {
            let values = arguments.named().map(|(name, value)| (name.into(), value.clone())).collect();
            turn.world.run_system_with(system, Args { npc: turn.npc, values }).unwrap_or_default()
        })
    }

    fn regraft_nodes(&mut self) -> &mut Nodes<Turn<'static>> {
        &mut self.world_mut().get_resource_or_init::<Registered>().into_inner().nodes
    }
}
