//! Godot's variants as a key's values. A node is the entity that has its instance id.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use godot::prelude::*;
use regraft::{Entity, Message, Value};

pub fn entity_of(id: InstanceId) -> Entity {
    Entity(id.to_i64().cast_unsigned())
}

fn id_of(entity: Entity) -> Option<InstanceId> {
    InstanceId::try_from_i64(entity.0.cast_signed()).filter(|_| entity.is_set())
}

/// None once it has been freed.
pub fn node_of(entity: Entity) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id_of(entity)?).ok()
}

pub fn is_alive(entity: Entity) -> bool {
    id_of(entity).is_some_and(InstanceId::lookup_validity)
}

/// A node that has been freed is null, and is left out of a list.
pub fn to_variant(value: &Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Int(number) => number.to_variant(),
        Value::Float(number) => number.to_variant(),
        Value::String(text) => GString::from(&**text).to_variant(),
        Value::Vec2(parts) => Vector2::from_array(*parts).to_variant(),
        Value::Vec3(parts) => Vector3::from_array(*parts).to_variant(),
        Value::Entity(entity) => node_of(*entity).map(|node| node.to_variant()).unwrap_or_default(),
        Value::List(items) => {
            items.iter().map(to_variant).filter(|item| !item.is_nil()).collect::<VarArray>().to_variant()
        }
        _ => Variant::nil(),
    }
}

/// The values that games write in every frame.
pub enum Plain {
    /// A float that fits in 32 bits, and so is taken as one that a game in any other language gives.
    Narrow(f32),
    Wide(f64),
    Node(Entity),
}

/// The nodes that keys may hold, so that those which are freed can be taken out again.
#[derive(Default)]
pub struct Entities {
    known: RefCell<BTreeSet<u64>>,
    /// Those whose names the editor hasn't been given.
    unnamed: RefCell<Vec<Entity>>,
    last_node: RefCell<Option<(Variant, Entity)>>,
}

impl Entities {
    pub fn add(&self, entity: Entity) -> Entity {
        if self.known.borrow_mut().insert(entity.0) {
            self.unnamed.borrow_mut().push(entity);
        }
        entity
    }

    pub fn take_all(&self) -> Self {
        Self { known: self.known.take().into(), ..Self::default() }
    }

    pub fn take_unnamed(&self) -> Vec<Entity> {
        self.unnamed.take()
    }

    pub fn take_freed(&self) -> Vec<Entity> {
        self.known.borrow_mut().extract_if(.., |&number| !is_alive(Entity(number))).map(Entity).collect()
    }

    /// A shortcut past [`Self::value_of`].
    #[inline]
    pub fn plain(&self, variant: &Variant) -> Option<Plain> {
        match variant.get_type() {
            VariantType::FLOAT => {
                let number: f64 = variant.try_to().ok()?;
                let narrow = number as f32;
                Some(if f64::from(narrow) == number { Plain::Narrow(narrow) } else { Plain::Wide(number) })
            }
            VariantType::NIL => Some(Plain::Node(Entity::NONE)),
            // Many NPCs in a row are given the same node, and asking Godot about one is slow.
            VariantType::OBJECT if variant.booleanize() => {
                let mut last = self.last_node.borrow_mut();
                if last.as_ref().is_none_or(|(other, entity)| other != variant || !is_alive(*entity)) {
                    let node: Gd<Node> = variant.try_to().ok()?;
                    *last = Some((variant.clone(), self.add(entity_of(node.instance_id()))));
                }
                last.as_ref().map(|&(_, entity)| Plain::Node(entity))
            }
            _ => None,
        }
    }

    /// The key's own type decides later whether the value fits.
    pub fn value_of(&self, variant: &Variant) -> Result<Value, String> {
        let unfit = || format!("a key can't hold {variant}, which is of type {:?}", variant.get_type());
        let value = match variant.get_type() {
            VariantType::FLOAT => variant.try_to().map(Value::from_game_float),
            VariantType::INT => variant.try_to().map(Value::Int),
            VariantType::BOOL => variant.try_to().map(Value::Bool),
            VariantType::NIL => Ok(Value::Entity(Entity::NONE)),
            VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH => {
                Ok(Value::String(variant.to_string().into()))
            }
            VariantType::VECTOR2 | VariantType::VECTOR2I => {
                variant.try_to_relaxed().map(|at: Vector2| Value::Vec2(at.to_array()))
            }
            VariantType::VECTOR3 | VariantType::VECTOR3I => {
                variant.try_to_relaxed().map(|at: Vector3| Value::Vec3(at.to_array()))
            }
            // One that has been freed is false.
            VariantType::OBJECT if !variant.booleanize() => Ok(Value::Entity(Entity::NONE)),
            VariantType::OBJECT => {
                variant.try_to().map(|node: Gd<Node>| Value::Entity(self.add(entity_of(node.instance_id()))))
            }
            _ => return self.list_of(&variant.try_to_relaxed().map_err(|_| unfit())?),
        };
        value.map_err(|_| unfit())
    }

    fn list_of(&self, array: &AnyArray) -> Result<Value, String> {
        let mut items = Vec::new();
        for item in array.iter_shared() {
            // An array can hold itself.
            if item.get_type() == VariantType::ARRAY {
                return Err("a key can't hold an array of arrays".to_owned());
            }
            items.push(self.value_of(&item)?);
        }
        items.retain(|item| *item != Value::Entity(Entity::NONE));
        Ok(Value::List(Arc::new(items)))
    }

    /// An event with its `values` by name. An empty detail is none.
    pub fn message(&self, event: &str, values: &AnyDictionary, with: &str) -> Result<Message, String> {
        let mut message = Message::new(event).with(Some(with).filter(|with| !with.is_empty()));
        for (name, value) in values.iter_shared() {
            message = message.set_value(&name.to_string(), self.value_of(&value)?);
        }
        Ok(message)
    }
}
