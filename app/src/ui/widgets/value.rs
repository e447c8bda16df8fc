//! A fitting widget for a value of each type, and one for choosing a type.

use egui::{DragValue, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Json, ProjectDoc, Type};
use serde_json::json;

use super::{icon_button, line, name_picker, named, picker, text_field};

/// What values can name besides themselves.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub project: &'a ProjectDoc,
    /// The things that an entity can be. In a tree's file there are none.
    pub things: &'a [&'a str],
}

pub fn zero(ty: &Type, project: &ProjectDoc) -> Json {
    match ty {
        Type::Bool => json!(false),
        Type::Int | Type::Float => json!(0),
        Type::String => json!(""),
        Type::Vec2 => json!([0, 0]),
        Type::Vec3 => json!([0, 0, 0]),
        Type::Enum(name) => json!(project.enums.get(name).and_then(|values| values.first()).map_or("", String::as_str)),
        Type::List(_) => json!([]),
        _ => Json::Null,
    }
}

/// A number without the noise of a drag, and without `.0`.
fn tidy_number(value: f64) -> Json {
    let value = if value.is_finite() { format!("{value:.6}").parse().unwrap_or(value) } else { 0.0 };
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

pub fn number(ui: &mut Ui, name: &str, mut value: f64) -> Option<f64> {
    let field = DragValue::new(&mut value).speed(0.05).custom_formatter(|value, _| tidy_number(value).to_string());
    named(ui.add(field), name).changed().then(|| tidy_number(value).as_f64().unwrap_or_default())
}

/// Returns the new value when it changes.
pub fn edit(ui: &mut Ui, name: &str, ty: &Type, value: &Json, names: Names) -> Option<Json> {
    let items = || value.as_array().cloned().unwrap_or_default();
    match ty {
        Type::Bool => {
            let mut value = value.as_bool().unwrap_or_default();
            named(ui.checkbox(&mut value, ""), name).changed().then_some(value.into())
        }
        Type::Int => {
            let mut value = value.as_i64().unwrap_or_else(|| value.as_f64().unwrap_or_default() as i64);
            named(ui.add(DragValue::new(&mut value).speed(0.2)), name).changed().then_some(value.into())
        }
        Type::Float => number(ui, name, value.as_f64().unwrap_or_default()).map(tidy_number),
        Type::Enum(enum_name) => {
            let values = names.project.enums.get(enum_name).into_iter().flatten().map(String::as_str);
            name_picker(ui, name, value.as_str().unwrap_or_default(), values).map(Json::from)
        }
        Type::Entity if names.things.is_empty() => {
            ui.weak("none");
            None
        }
        Type::Entity => {
            let things = names.things.iter().map(|&thing| (json!(thing), thing.to_owned()));
            picker(ui, name, value.as_str().unwrap_or("none"), || {
                [(Json::Null, "none".to_owned())].into_iter().chain(things).collect()
            })
        }
        Type::Vec2 | Type::Vec3 => {
            let mut parts = items();
            parts.resize(if *ty == Type::Vec2 { 2 } else { 3 }, json!(0));
            let mut has_changed = false;
            ui.horizontal(|ui| {
                ui.spacing_mut().interact_size.x = 26.0;
                for (part, axis) in parts.iter_mut().zip(["x", "y", "z"]) {
                    if let Some(edited) = number(ui, &format!("{name} {axis}"), part.as_f64().unwrap_or_default()) {
                        *part = tidy_number(edited);
                        has_changed = true;
                    }
                }
            });
            has_changed.then(|| parts.into())
        }
        Type::List(item) => ui.vertical(|ui| list(ui, name, item, items(), names)).inner,
        _ => text_field(ui, name, value.as_str().unwrap_or_default(), "").map(Json::from),
    }
}

fn list(ui: &mut Ui, name: &str, ty: &Type, before: Vec<Json>, names: Names) -> Option<Json> {
    let mut items = Vec::new();
    for (index, item) in before.iter().enumerate() {
        let name = format!("{name} {}", index + 1);
        let mut is_removed = false;
        let remove = |ui: &mut Ui| is_removed = icon_button(ui, icon::MINUS, &tr!("Remove {0}", name)).clicked();
        let edited = line(ui, remove, |ui| edit(ui, &name, ty, item, names));
        if !is_removed {
            items.push(edited.unwrap_or_else(|| item.clone()));
        }
    }
    if icon_button(ui, icon::PLUS, &tr!("Add to {0}", name)).clicked() {
        items.push(zero(ty, names.project));
    }
    (items != before).then(|| items.into())
}

pub fn type_picker(ui: &mut Ui, name: &str, current: &Type, project: &ProjectDoc) -> Option<Type> {
    picker(ui, &tr!("Type of {0}", name), &current.to_string(), || {
        let single: Vec<Type> =
            Type::BUILT_IN.into_iter().chain(project.enums.keys().cloned().map(Type::Enum)).collect();
        let lists = single.clone().into_iter().map(|item| Type::List(Box::new(item)));
        single.into_iter().chain(lists).map(|ty| (ty.clone(), ty.to_string())).collect()
    })
}
