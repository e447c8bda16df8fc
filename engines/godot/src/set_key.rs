//! `RegraftAgent.set_key`, which games call for each NPC in each frame.
//!
//! It is registered by hand. A `#[func]` would first check the brain's class, which takes longer than the write.

#![expect(unsafe_code, reason = "Godot calls these functions with raw pointers")]

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::prelude::*;
use godot::private::{Storage, as_storage};
use godot::register::info::MethodFlags;
use godot::register::private::method::ClassMethodInfo;
use godot::sys;

use crate::agent_class::RegraftAgent;
use crate::level::Level;
use crate::report;

/// To be called once the class has been registered.
pub fn register() {
    // SAFETY: both functions take an instance of this class, and these parameters.
    let method = unsafe {
        ClassMethodInfo::from_signature::<RegraftAgent, (StringName, Variant), ()>(
            "set_key".into(),
            Some(call_with_variants),
            Some(call_with_pointers),
            MethodFlags::DEFAULT,
            &["key", "value"],
            Vec::new(),
        )
    };
    method.register_extension_class_method();
}

#[inline]
fn set_key(brain: InstanceId, key: &StringName, value: &Variant) {
    // The crate's panic hook has reported it.
    let _ = catch_unwind(AssertUnwindSafe(|| {
        if let Some(level) = Level::get() {
            level.npc(brain).set_key(&level, level.key(key), value);
        }
    }));
}

/// # Safety
/// `instance` must be that of a live [`RegraftAgent`].
#[inline]
unsafe fn id_of(instance: sys::GDExtensionClassInstancePtr) -> InstanceId {
    // SAFETY: the caller vouches for the instance, and so for its object.
    let id = unsafe {
        let object = as_storage::<RegraftAgent>(instance).base().obj_sys();
        sys::interface_fn!(object_get_instance_id)(object)
    };
    InstanceId::from_i64(id.cast_signed())
}

unsafe extern "C" fn call_with_variants(
    _: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: sys::GDExtensionInt,
    _: sys::GDExtensionVariantPtr,
    _: *mut sys::GDExtensionCallError,
) {
    if count != 2 {
        return report::error("`set_key` takes a key and a value");
    }
    // SAFETY: Godot passes `count` variants that outlive the call, and a `Variant` has their layout.
    let [key, value] = unsafe { *arguments.cast::<[&Variant; 2]>() };
    match key.try_to().or_else(|_| key.try_to_relaxed()) {
        // SAFETY: Godot calls a method only on an instance of its class.
        Ok(key) => set_key(unsafe { id_of(instance) }, &key, value),
        Err(_) => report::error(format_args!("`set_key` takes a key's name first, not {key}")),
    }
}

unsafe extern "C" fn call_with_pointers(
    _: *mut c_void,
    instance: sys::GDExtensionClassInstancePtr,
    arguments: *const sys::GDExtensionConstTypePtr,
    _: sys::GDExtensionTypePtr,
) {
    // SAFETY: Godot passes the declared parameters, whose Rust types have their layout, and an instance of the class.
    unsafe { set_key(id_of(instance), &*(*arguments).cast(), &*(*arguments.add(1)).cast()) }
}
