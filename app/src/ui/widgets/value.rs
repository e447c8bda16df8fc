//! A fitting widget for a value of each type, and one for choosing a type.

use egui::{Button, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;
use indexmap::IndexMap;
use regraft_formats::{Json, ProjectDoc, Type};
use serde_json::json;

use super::{icon_button, line, name_picker, named, picker, removable, text_field};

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

/// An angle in degrees. Returns the new one when it changes.
pub fn angle(ui: &mut Ui, name: &str, mut degrees: f64) -> Option<f64> {
    let field = DragValue::new(&mut degrees).max_decimals(0).suffix("°");
    named(ui.add(field), name).changed().then(|| degrees.rem_euclid(360.0))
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
        Type::List(item) if **item == Type::Entity && !names.things.is_empty() => {
            ui.vertical(|ui| thing_list(ui, name, items(), names.things)).inner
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

/// A list of things, with a button for each that can be added. It opens no popup, and so works inside one.
fn thing_list(ui: &mut Ui, name: &str, mut items: Vec<Json>, things: &[&str]) -> Option<Json> {
    let id = ui.make_persistent_id((name, "is adding"));
    let mut is_adding = ui.data(|data| data.get_temp(id).unwrap_or(false));
    let count = items.len();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [3.0, 3.0].into();
        items.retain(|item| {
            let thing = item.as_str().unwrap_or("none");
            let chip = ui.add(Button::new((thing, RichText::new(icon::X).weak().small())).small());
            !named(chip, &tr!("Remove {0}", thing)).clicked()
        });
        let glyph = if is_adding { icon::CARET_UP } else { icon::PLUS };
        is_adding ^= named(ui.add(Button::new(glyph).small()), &tr!("Add to {0}", name)).clicked();
    });
    if is_adding {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = [3.0, 3.0].into();
            for &thing in things {
                let button = Button::new(RichText::new(format!("{} {thing}", icon::PLUS)).weak()).small();
                if named(ui.add(button.frame_when_inactive(false)), &tr!("Add {0}", thing)).clicked() {
                    items.push(thing.into());
                }
            }
        });
    }
    ui.data_mut(|data| data.insert_temp(id, is_adding));
    (items.len() != count).then(|| items.into())
}

/// A line for each of `values`, and a picker with the title `add` that adds one of the `keys` which it lacks.
pub fn edit_values(ui: &mut Ui, values: &mut IndexMap<String, Json>, keys: &[(String, Type)], add: &str, names: Names) {
    values.retain(|name, value| {
        !removable(ui, name, |ui| match keys.iter().find(|(key, _)| key == name) {
            Some((_, ty)) => *value = edit(ui, name, ty, value, names).unwrap_or(value.take()),
            None => {
                ui.weak(value.to_string());
            }
        })
    });
    let lacking: Vec<_> =
        keys.iter().filter(|(name, _)| !values.contains_key(name)).map(|key| (key, key.0.clone())).collect();
    if !lacking.is_empty()
        && let Some((name, ty)) = picker(ui, add, add, || lacking)
    {
        values.insert(name.clone(), zero(ty, names.project));
    }
}

/// A button for each of `all` the tags, which puts it into `chosen` or takes it out.
pub fn toggle_tags(ui: &mut Ui, all: &[String], chosen: &mut Vec<String>) {
    for tag in all {
        let is_on = chosen.contains(tag);
        if ui.add(Button::new(format!("#{tag}")).selected(is_on).small()).clicked() {
            *chosen = all
                .iter()
                .filter(|&other| if other == tag { !is_on } else { chosen.contains(other) })
                .cloned()
                .collect();
        }
    }
}

/// Two numbers side by side, such as a place or a size. Returns whether they have changed.
pub fn edit_pair(ui: &mut Ui, name: &str, pair: &mut [f64; 2]) -> bool {
    let before = *pair;
    ui.horizontal(|ui| {
        for (part, axis) in pair.iter_mut().zip(["x", "y"]) {
            *part = number(ui, &format!("{name} {axis}"), *part).unwrap_or(*part);
        }
    });
    *pair != before
}

pub fn type_picker(ui: &mut Ui, name: &str, current: &Type, project: &ProjectDoc) -> Option<Type> {
    picker(ui, &tr!("Type of {0}", name), &current.to_string(), || {
        let single: Vec<Type> =
            Type::BUILT_IN.into_iter().chain(project.enums.keys().cloned().map(Type::Enum)).collect();
        let lists = single.clone().into_iter().map(|item| Type::List(Box::new(item)));
        single.into_iter().chain(lists).map(|ty| (ty.clone(), ty.to_string())).collect()
    })
}
