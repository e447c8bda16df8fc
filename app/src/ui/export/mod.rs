//! A tree as a picture for a design document.

mod mermaid;
mod svg;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use egui::Color32;
use regraft::NodeStatus;
use regraft_formats::TreeDoc;

use super::look::fonts;
use super::look::node_card::measurer;
use crate::model::kinds::Kinds;
use crate::model::layout::{Layout, Placed};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Mermaid,
    Svg,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg")) { Self::Svg } else { Self::Mermaid }
    }
}

pub struct Picture<'a> {
    pub name: &'a str,
    pub tree: &'a TreeDoc,
    pub kinds: &'a Kinds,
    pub statuses: Option<&'a HashMap<Arc<str>, NodeStatus>>,
}

impl Picture<'_> {
    pub fn write(&self, format: Format) -> String {
        let mut unfolded = self.tree.clone();
        unfolded.editor.folded = Arc::default();
        // A context of its own measures text as the canvas does, with no window.
        let ctx = egui::Context::default();
        let mut text = String::new();
        fonts::install(&ctx);
        let mut output = ctx.run_ui(egui::RawInput::default(), |ui| {
            let layout = Layout::new(&unfolded, self.kinds, &Layout::default(), &mut measurer(ui.ctx()));
            text = match format {
                Format::Mermaid => mermaid::write(self, &layout),
                Format::Svg => svg::write(self, &layout, ui.ctx()),
            };
        });
        output.textures_delta.clear();
        text
    }

    /// None for a node that the tick left alone.
    fn status(&self, placed: &Placed) -> Option<NodeStatus> {
        self.statuses?.get(placed.node.id.as_str()).copied().filter(|status| *status != NodeStatus::Ready)
    }
}

fn hex(color: Color32) -> String {
    format!("#{:02x}{:02x}{:02x}", color.r(), color.g(), color.b())
}
