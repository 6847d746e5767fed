//! Markdown: paragraphs, headings, lists, quotations, emphasis and code.

use egui::text::LayoutJob;
use egui::{Align, Color32, FontId, Label, TextFormat, TextStyle, Ui};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const BODY_SIZE: f32 = 15.0;
const LINE_HEIGHT: f32 = 20.0;

/// HTML in it is shown as the text that it is, and a link as its text and its address.
pub(crate) fn markdown(ui: &mut Ui, text: &str) {
    let mut writer = Writer::default();
    for event in Parser::new(text) {
        match event {
            Event::Start(tag) => writer.begin(ui, tag),
            Event::End(tag) => writer.end(ui, tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                writer.add(ui, &text, false)
            }
            Event::Code(code) => writer.add(ui, &code, true),
            Event::SoftBreak => writer.add(ui, " ", false),
            Event::HardBreak => writer.add(ui, "\n", false),
            Event::Rule => drop(ui.separator()),
            _ => {}
        }
    }
    writer.flush(ui);
}

/// Plain text in which code stands between backticks.
pub(crate) fn prose(ui: &mut Ui, text: &str) {
    ui.add(Label::new(with_code(ui, text)).wrap());
}

/// [`prose`], as the text of a control.
pub(crate) fn with_code(ui: &Ui, text: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (index, part) in text.split('`').enumerate() {
        let style = if index % 2 == 1 { TextStyle::Monospace } else { TextStyle::Body };
        let format = TextFormat::simple(style.resolve(ui.style()), ui.visuals().text_color());
        job.append(part, 0.0, TextFormat { valign: Align::Center, ..format });
    }
    job
}

#[derive(Default)]
struct Writer {
    block: LayoutJob,
    /// What stands before the block, if it begins an item of a list.
    bullet: Option<String>,
    /// The next number of each open list, or `None` for one with bullets.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    strong: u32,
    slanted: u32,
    is_heading: bool,
    is_code: bool,
}

impl Writer {
    fn begin(&mut self, ui: &mut Ui, tag: Tag) {
        match tag {
            Tag::Strong => self.strong += 1,
            Tag::Emphasis | Tag::BlockQuote(_) => self.slanted += 1,
            Tag::Heading { .. } => self.is_heading = true,
            Tag::CodeBlock(_) => self.is_code = true,
            Tag::Link { dest_url, .. } => self.links.push(dest_url.into_string()),
            Tag::List(first) => {
                self.flush(ui);
                self.lists.push(first);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                self.bullet = Some(number.map_or("•".into(), |number| {
                    format!("{}.", std::mem::replace(number, *number + 1))
                }));
            }
            _ => {}
        }
    }

    fn end(&mut self, ui: &mut Ui, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.strong -= 1,
            TagEnd::Emphasis | TagEnd::BlockQuote(_) => self.slanted -= 1,
            TagEnd::Link => {
                let address =
                    self.links.pop().filter(|address| !self.block.text.ends_with(address));
                address.iter().for_each(|address| self.add(ui, &format!(" ({address})"), false));
            }
            TagEnd::Image => {}
            TagEnd::Item => self.flush(ui),
            _ => {
                self.flush(ui);
                (self.is_heading, self.is_code) = (false, false);
                if matches!(tag, TagEnd::List(_)) {
                    self.lists.pop();
                }
                ui.add_space(5.0);
            }
        }
    }

    fn add(&mut self, ui: &Ui, text: &str, is_code: bool) {
        let (is_code, visuals) = (is_code || self.is_code, ui.visuals());
        let format = TextFormat {
            font_id: match () {
                _ if is_code => FontId::monospace(BODY_SIZE - 2.0),
                _ if self.is_heading => FontId::proportional(BODY_SIZE + 3.0),
                _ => FontId::proportional(BODY_SIZE),
            },
            color: visuals.text_color(),
            background: match () {
                // The font has no bold.
                _ if self.strong > 0 => {
                    crate::theme::YELLOW.gamma_multiply(if visuals.dark_mode { 0.2 } else { 0.4 })
                }
                _ if is_code => visuals.faint_bg_color,
                _ => Color32::TRANSPARENT,
            },
            italics: self.slanted > 0,
            line_height: Some(if is_code { LINE_HEIGHT - 2.0 } else { LINE_HEIGHT }),
            ..TextFormat::default()
        };
        self.block.append(text, 0.0, format);
    }

    fn flush(&mut self, ui: &mut Ui) {
        let block = std::mem::take(&mut self.block);
        if block.is_empty() {
            return;
        }
        ui.horizontal_top(|ui| {
            ui.add_space(self.lists.len() as f32 * 10.0);
            if let Some(bullet) = self.bullet.take() {
                ui.label(egui::RichText::new(bullet).size(BODY_SIZE));
            }
            ui.vertical(|ui| ui.add(Label::new(block).wrap()));
        });
    }
}
