//! An SVG picture, laid out as on the canvas.

use egui::{Color32, Context, FontId, Galley, Pos2, Vec2, pos2, vec2};
use regraft::NodeStatus;

use super::{Picture, hex};
use crate::model::layout::{InMachine, Layout, Placed, arrowhead};
use crate::ui::look::node_card::{self, CardText};
use crate::ui::look::theme::{self, LIGHT};

const MARGIN: f32 = 16.0;
const LEGEND_STEP: f32 = 84.0;

/// XML has no way at all to write some characters.
fn escaped(text: &str) -> String {
    let text = text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), " ");
    quick_xml::escape::escape(text).into_owned()
}

/// Each row is held to its measured width, so that it fits its node in whatever font the reader has.
fn text(galley: &Galley, at: Pos2, color: Color32, is_bold: bool) -> String {
    let size = galley.job.sections.first().map_or(0.0, |section| section.format.font_id.size);
    let weight = if is_bold { r#" font-weight="bold""# } else { "" };
    let rows = galley.rows.iter().filter_map(|row| {
        let glyphs = &row.glyphs[..row.glyphs.iter().rposition(|glyph| glyph.chr != ' ')? + 1];
        let Pos2 { x, y } = pos2(at.x, at.y + row.pos.y + glyphs[0].pos.y);
let width = glyphs.last()?.max_x();
        let words = escaped(&glyphs.iter().map(|glyph| glyph.chr).collect::<String>());
        Some(format!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}"{weight} fill="{}" textLength="{width:.1}" lengthAdjust="spacingAndGlyphs">{words}</text>"#,
            hex(color)
        ))
    });
    rows.collect()
}

/// A status as a shape, so that it doesn't depend on colour or on a font.
fn badge(status: NodeStatus, Pos2 { x, y }: Pos2) -> String {
    let shape = match status {
        NodeStatus::Running => "m-2 -3l5 3l-5 3z",
        NodeStatus::Success => "m-3 0l2 2.5l4 -5",
        NodeStatus::Failure => "m-2.5 -2.5l5 5m0 -5l-5 5",
        NodeStatus::Aborted | NodeStatus::Ready => "m-3 0h6",
    };
    let fill = hex(LIGHT.status(status));
    let ink = hex(LIGHT.on_figure);
    format!(
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="7" fill="{fill}"/><path d="M{x:.1} {y:.1}{shape}" fill="none" stroke="{ink}" stroke-width="1.5"/>"#
    )
}

fn small(ctx: &Context, words: String, at: Pos2) -> String {
    text(
        &ctx.fonts_mut(|fonts| fonts.layout_no_wrap(words, FontId::proportional(10.5), LIGHT.dim)),
        at,
        LIGHT.dim,
        false,
    )
}

fn card(picture: &Picture, placed: &Placed, ctx: &Context) -> String {
    let rect = placed.rect;
    let status = picture.status(placed);
    let color = status.map(|status| LIGHT.status(status));
    let [fill, edge] = [color.map_or(LIGHT.raised, |color| LIGHT.tint(color)), color.unwrap_or(LIGHT.wire)].map(hex);
    let dot = node_card::icon_center(rect, 1.0);
    let category = hex(LIGHT.category(placed.category));
    let CardText { title, detail } = node_card::card_text(ctx, rect, 1.0, placed, &LIGHT);
    let parts = [
        format!(
            r#"<g opacity="{}"><title>{}</title>"#,
            if placed.is_off { 0.5 } else { 1.0 },
            escaped(&placed.label.text())
        ),
        format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{}" height="{}" rx="6" fill="{fill}" stroke="{edge}"/>"#,
            rect.left(),
            rect.top(),
            rect.width().round(),
            rect.height().round()
        ),
        format!(r#"<circle cx="{:.1}" cy="{:.1}" r="4" fill="{category}"/>"#, dot.x, dot.y),
        text(&title.galley, title.at, LIGHT.strong, placed.label.is_named),
        text(&detail.galley, detail.at, LIGHT.dim, false),
        status.map(|status| badge(status, rect.right_top() + vec2(-2.0, 1.0))).unwrap_or_default(),
    ];
    parts.concat() + "</g>"
}

fn points(corners: &[Pos2]) -> String {
    corners.iter().map(|corner| format!("{:.1},{:.1}", corner.x, corner.y)).collect::<Vec<_>>().join(" ")
}

/// A state machine's frame, and its transitions' arrows.
fn machine(layout: &Layout, index: usize) -> String {
    let frame = layout.machine_frame(index, |_| Vec2::ZERO);
    let (Pos2 { x, y }, Vec2 { x: width, y: height }) = (frame.min, frame.size());
    let [edge, ink] = [LIGHT.line, LIGHT.dim].map(hex);
    let mut shapes = format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="10" fill="none" stroke="{edge}"/>"#
    );
    for transition in layout.children(index) {
        let parts: Vec<_> = layout.arrow(transition, |_| Vec2::ZERO).into_iter().flatten().collect();
        for part in &parts {
            shapes +=
                &format!(r#"<polyline points="{}" fill="none" stroke="{ink}" stroke-width="1.4"/>"#, points(part));
        }
        if let Some(&[_, knee, tip]) = parts.last() {
            shapes += &format!(r#"<polygon points="{}" fill="{ink}"/>"#, points(&arrowhead(knee, tip, 8.0)));
        }
    }
    shapes
}

pub fn write(picture: &Picture, layout: &Layout, ctx: &Context) -> String {
    let mut bounds = layout.bounds().expand(MARGIN);
    let mut lines: Vec<_> =
        (0..layout.nodes.len()).filter(|&index| layout.is_machine(index)).map(|index| machine(layout, index)).collect();
    let mut wired: Vec<usize> = (0..layout.nodes.len()).filter(|&index| layout.nodes[index].parent.is_some()).collect();
    wired.sort_by_key(|&index| picture.status(&layout.nodes[index]).map(|status| status == NodeStatus::Running));
    for (index, corners) in wired.into_iter().filter_map(|index| Some((index, layout.wire(index, |_| Vec2::ZERO)?))) {
        let placed = &layout.nodes[index];
        let points = points(&corners);
        let color = hex(picture.status(placed).map_or(LIGHT.wire, |status| LIGHT.status(status)));
        let width = if picture.status(placed) == Some(NodeStatus::Running) { 2.6 } else { 1.2 };
        lines.push(format!(r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="{width}"/>"#));
        let has_siblings = placed.parent.is_some_and(|parent| layout.nodes[parent].node.children.len() > 1);
        if has_siblings && placed.in_machine == InMachine::No {
            let offset = if layout.is_listed(index) { vec2(-10.0, -14.0) } else { vec2(4.0, -14.0) };
            lines.push(small(ctx, (placed.rank + 1).to_string(), corners[3] + offset));
        }
    }
    lines.extend(layout.nodes.iter().map(|placed| card(picture, placed, ctx)));
    if picture.statuses.is_some() {
        let mut at = pos2(bounds.left() + MARGIN + 7.0, bounds.bottom() + 7.0);
        for status in theme::STATUSES.into_iter().filter(|status| *status != NodeStatus::Ready) {
            lines.push(badge(status, at) + &small(ctx, theme::status_word(status), at + vec2(11.0, -7.0)));
            at.x += LEGEND_STEP;
        }
        bounds.extend_with(at + vec2(0.0, MARGIN));
    }
    let Pos2 { x, y } = bounds.min.floor();
    let Vec2 { x: width, y: height } = bounds.size().ceil();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="Noto Sans, Helvetica, Arial, sans-serif" xml:space="preserve">
<title>{}</title>
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{}"/>
{}
</svg>
"#,
        escaped(picture.name),
        hex(LIGHT.canvas),
        lines.join("\n")
    )
}
