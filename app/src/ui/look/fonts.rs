//! The fonts: our own for Latin text and icons, and the system's for Chinese.

use std::sync::{Arc, OnceLock};

use egui::{Context, FontData, FontDefinitions, FontFamily, FontId};

/// Families that have Chinese, best first, on Linux, Windows and macOS.
const CHINESE_FAMILIES: [&str; 10] = [
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei UI",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
];

/// Never translated, since it is shown when the translation couldn't be drawn.
pub const NO_CHINESE_FONT: &str =
    "Chinese text needs a font that this system lacks. Install one (on Debian: fonts-wqy-microhei), and start again.";

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

fn chinese() -> Option<&'static Arc<FontData>> {
    static FOUND: OnceLock<Option<Arc<FontData>>> = OnceLock::new();
    let find = || {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let families = CHINESE_FAMILIES.map(fontdb::Family::Name);
        let face = system.query(&fontdb::Query { families: &families, ..Default::default() })?;
        system.with_face_data(face, |bytes, index| Arc::new(FontData { index, ..FontData::from_owned(bytes.to_vec()) }))
    };
    FOUND.get_or_init(find).as_ref()
}

pub fn has_chinese() -> bool {
    chinese().is_some()
}

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let own = [
        ("regular", ttf_noto_sans::REGULAR),
        ("bold", ttf_noto_sans::BOLD),
        ("icons", egui_phosphor::Variant::Regular.font_bytes()),
    ];
    for (name, bytes) in own {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
    }
    if let Some(font) = chinese() {
        fonts.font_data.insert("chinese".to_owned(), font.clone());
    }
    // egui's own monospace font has the arrows that the text font lacks.
    for (family, first) in
        [(FontFamily::Proportional, "regular"), (bold(1.0).family, "bold"), (FontFamily::Monospace, "Hack")]
    {
        let names = [first, "icons", "Hack", "chinese", "NotoEmoji-Regular", "emoji-icon-font"].into_iter();
        let present = names.filter(|name| fonts.font_data.contains_key(*name)).map(str::to_owned).collect();
        fonts.families.insert(family, present);
    }
    ctx.set_fonts(fonts);
}
