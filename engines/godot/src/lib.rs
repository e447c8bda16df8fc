//! Regraft in Godot 4: the native half of the add-on in `addons/regraft`.
//!
//! Games call the add-on's GDScript classes, which call the classes here. It all runs on Godot's main thread.
//!
//! | file | job |
//! |---|---|
//! | `report` | problems, into Godot's output |
//! | `values` | Godot's variants as a key's values, and nodes as entities |
//! | `kinds` | the game's scripts, as kinds of node |
//! | `calls` | what happens when a tree calls one |
//! | `moving` | the ready-made nodes that need no script |
//! | `npc` | one brain's agent, and its running actions |
//! | `level` | the runtime, and the frame in which every brain is ticked |
//! | `saving` | saved games |
//! | `agent_class`, `crowd_class`, `server_class`, `project_class` | what GDScript sees of brains, of the level, and of the project's files |
//! | `set_key` | the one method of a brain that is registered by hand |

mod addresses;
mod agent_class;
mod calls;
mod crowd_class;
mod kinds;
mod level;
mod moving;
mod npc;
mod patch;
mod project_class;
mod report;
mod saving;
mod server_class;
mod set_key;
mod values;

#[expect(unsafe_code, reason = "Godot finds the library by this function")]
mod entry {
    use godot::init::InitStage;
    use godot::prelude::*;

    struct Extension;

    // SAFETY: only the main thread gets a level, and no object is kept past `on_stage_deinit`.
    #[gdextension(entry_symbol = regraft_godot_init)]
    unsafe impl ExtensionLibrary for Extension {
        fn on_stage_init(stage: InitStage) {
            if stage == InitStage::Scene {
                crate::report::take_the_log();
                crate::set_key::register();
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                crate::level::Level::shut_down();
            }
        }
    }
}
