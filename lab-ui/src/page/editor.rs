//! The page's HTML. Saving it runs the page again.

use std::path::Path;

use browserlab_scenarios::AtomicFile;
use egui::{Button, Key, Modifiers, ScrollArea, TextEdit, TextStyle, Ui, vec2};

use super::highlight::Highlighter;
use super::{Source, Tab};
use crate::lab::Shared;
use crate::state::Draft;
use crate::widgets::PathPrompt;

/// The editor lays out all of its text, which for more than this would stall the window.
const MAX_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Default)]
pub(super) struct Editor {
    /// The text, or why it cannot be edited. `None` until it is first shown.
    draft: Option<Result<Draft, &'static str>>,
    /// When the text was loaded. egui keeps an undo history for each id, and undoing must never
    /// bring back the text of another page.
    loaded_in_pass: u64,
    highlighter: Highlighter,
    prompt: Option<PathPrompt>,
}

impl Editor {
    pub(super) fn show(&mut self, ui: &mut Ui, tab: &mut Tab, shared: &mut Shared) {
        let key = tab.source.address.clone();
        if self.draft.is_none() {
            self.loaded_in_pass = ui.ctx().cumulative_pass_nr();
        }
        let kept = || shared.state.drafts.get(&key).cloned();
        let draft =
            match self.draft.get_or_insert_with(|| kept().map_or_else(|| load(&tab.source), Ok)) {
                Ok(draft) => draft,
                Err(reason) => {
                    ui.strong("Source");
                    ui.weak(*reason);
                    return;
                }
            };
        let (mut is_reverted, mut is_changed) = (false, false);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.strong("Source");
            let is_pressed = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S));
            if ui.button("Save and run").on_hover_text("Ctrl+S").clicked() || is_pressed {
                // With nothing to write, the file may be newer than what is shown.
                is_reverted = tab.source.file.is_some() && !is_edited(draft);
                shared.notice = save(draft, tab).err().map(Err);
                is_changed = true;
            }
            if ui.button("Save as...").clicked() {
                self.prompt = Some(PathPrompt::to_save("Where to save the page", "page.html"));
            }
            is_reverted |= ui.add_enabled(is_edited(draft), Button::new("Revert")).clicked();
            if is_edited(draft) {
                ui.colored_label(ui.visuals().warn_fg_color, "edited");
            }
        });
        let (text, highlighter) = (&mut draft.text, &mut self.highlighter);
        is_changed |= ui.push_id(self.loaded_in_pass, |ui| edit(ui, text, highlighter)).inner;
        if let Some(path) = PathPrompt::show(&mut self.prompt, ui.ctx()) {
            match write(&path, &encode(draft)) {
                Ok(()) => (shared.to_open, is_reverted) = (Some(path), true),
                Err(cause) => shared.notice = Some(Err(cause)),
            }
        }
        // Edits are kept with the lab's state, so that neither another page nor closing loses them.
        if is_reverted || is_changed && !is_edited(draft) {
            shared.state.drafts.remove(&key);
        } else if is_changed {
            shared.state.drafts.insert(key, draft.clone());
        }
        if is_reverted {
            if tab.source.file.is_none() {
                tab.open(Source::playground());
            }
            self.draft = None;
        }
    }
}

/// Returns whether the text changed.
fn edit(ui: &mut Ui, text: &mut String, highlighter: &mut Highlighter) -> bool {
    let font = TextStyle::Monospace.resolve(ui.style());
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _| {
        ui.painter().layout_job(highlighter.layout(ui, text.as_str(), font.clone()))
    };
    let shown = ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.horizontal_top(|ui| {
            let numbers =
                Vec::from_iter((1..=text.split('\n').count()).map(|line| format!("{line:>3}")));
            let numbers = ui.painter().layout_no_wrap(
                numbers.join("\n"),
                font.clone(),
                ui.visuals().weak_text_color(),
            );
            let (_, gutter) = ui.allocate_space(vec2(numbers.size().x, 0.0));
            // Tab moves on, or the keyboard would never get past the editor.
            let field = TextEdit::multiline(text)
                .code_editor()
                .lock_focus(false)
                .desired_width(f32::INFINITY);
            let output = field.layouter(&mut layouter).show(ui);
            ui.painter().galley(
                egui::pos2(gutter.left(), output.galley_pos.y),
                numbers,
                egui::Color32::GRAY,
            );
            output.response.response.accessible_name("Source code").changed()
        })
    });
    shown.inner.inner
}

fn load(source: &Source) -> Result<Draft, &'static str> {
    let bytes = source
        .page
        .source()
        .filter(|_| !source.page.is_remote())
        .ok_or("This page comes from the network. Only a page in a file can be edited.")?;
    if bytes.len() > MAX_BYTES {
        return Err("This page is over 1 MiB. Change it in your own editor, and press Reload.");
    }
    let base = String::from_utf8(bytes).map_err(
        |_| "This page is not in UTF-8. Change it in your own editor, and press Reload.",
    )?;
    Ok(Draft { text: editable(&base), base })
}

fn editable(file: &str) -> String {
    file.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n")
}

fn is_edited(draft: &Draft) -> bool {
    draft.text != editable(&draft.base)
}

/// The text with the byte order mark and the line ends that the page had.
fn encode(Draft { base, text }: &Draft) -> String {
    let mark = String::from_iter(base.chars().take(1).filter(|first| *first == BYTE_ORDER_MARK));
    mark + &if base.contains("\r\n") { text.replace('\n', "\r\n") } else { text.clone() }
}

fn save(draft: &mut Draft, tab: &mut Tab) -> Result<(), String> {
    let content = encode(draft);
    match &tab.source.file {
        // With no file to go to, the edits stay a draft.
        None => tab.source.page = tab.source.page.clone().with_source(content.into_bytes()),
        Some(_) if !is_edited(draft) => {}
        Some(file) => {
            if std::fs::read(file).is_ok_and(|now| now != draft.base.as_bytes()) {
                return Err(format!(
                    "{} has changed since it was opened, so it was not saved. Save as another file, or revert.",
                    file.display()
                ));
            }
            write(file, &content)?;
            draft.base = content;
        }
    }
    tab.reload();
    Ok(())
}

fn write(path: &Path, content: &str) -> Result<(), String> {
    AtomicFile::create(path)
        .and_then(|file| file.write(|out| out.write_all(content.as_bytes())))
        .map_err(|error| error.to_string())
}
