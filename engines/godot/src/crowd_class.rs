//! `RegraftCrowd`, which sets a key of many brains in one call.

use std::rc::Rc;

use godot::prelude::*;

use crate::agent_class::RegraftAgent;
use crate::level::Level;
use crate::report;

#[derive(GodotClass)]
#[class(base = RefCounted, init)]
pub struct RegraftCrowd {
    /// None for an item that was no brain.
    brains: Vec<Option<InstanceId>>,
}

#[godot_api]
impl RegraftCrowd {
    #[func]
    fn of(brains: AnyArray) -> Gd<Self> {
        let id_of = |brain: Variant| brain.try_to::<Gd<RegraftAgent>>().ok().map(|brain| brain.instance_id());
        let brains: Vec<_> = brains.iter_shared().map(id_of).collect();
        if brains.contains(&None) {
            report::error("a crowd is made of brains, and has been given something else");
        }
        Gd::from_object(Self { brains })
    }

    /// Gives each brain its item of `values`, which is an array of any sort. A brain that has been freed is skipped.
    #[func]
    fn set_key(&self, key: StringName, values: Variant) {
        let Some(level) = Level::get() else { return };
        let key = level.key(&key);
        let npcs = self.brains.iter().map(|brain| level.npc_if_alive((*brain)?));
        let fits = |count: usize| {
            if count != self.brains.len() {
                report::error(format_args!("`{}`: {count} values for {} brains", key.name(), self.brains.len()));
            }
            count == self.brains.len()
        };
        if values.get_type() == VariantType::PACKED_FLOAT32_ARRAY
            && let Ok(numbers) = values.try_to::<PackedFloat32Array>()
        {
            if fits(numbers.len()) {
                for (npc, &number) in pairs(npcs, numbers.as_slice()) {
                    npc.set_plain_key(key, number);
                }
            }
        } else if let Ok(values) = values.try_to_relaxed::<AnyArray>() {
            if fits(values.len()) {
                for (npc, value) in pairs(npcs, values.iter_shared()) {
                    npc.set_key(&level, key, &value);
                }
            }
        } else {
            report::error(format_args!("`{}`: a crowd takes an array, with a value for each brain", key.name()));
        }
    }
}

fn pairs<N, V>(
    npcs: impl Iterator<Item = Option<Rc<N>>>,
    values: impl IntoIterator<Item = V>,
) -> impl Iterator<Item = (Rc<N>, V)> {
    npcs.zip(values).filter_map(|(npc, value)| Some((npc?, value)))
}
