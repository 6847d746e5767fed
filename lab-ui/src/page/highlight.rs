//! Colours for HTML, and for the CSS and script in it.

use std::sync::LazyLock;

use egui::text::LayoutJob;
use egui::{Color32, FontId, TextFormat};
use syntect::easy::HighlightLines;
use syntect::highlighting::ThemeSet;
use syntect::parsing::SyntaxSet;
use syntect::util::LinesWithEndings;

use crate::job::Job;

/// A larger page takes seconds, and stays plain.
const MAX_BYTES: usize = 200_000;

/// The colour of each stretch of a text, by its length.
struct Colored {
    text: String,
    is_dark: bool,
    runs: Vec<(usize, Color32)>,
}

/// Works on another thread, so typing never waits for it.
#[derive(Default)]
pub(super) struct Highlighter {
    done: Option<Colored>,
    working: Job<Colored>,
}

impl Highlighter {
    /// Until `text` itself has been coloured, what it shares with the last one keeps its colours.
    pub(super) fn layout(&mut self, ui: &egui::Ui, text: &str, font: FontId) -> LayoutJob {
        self.done = self.working.take().or(self.done.take());
        let (is_dark, plain) = (ui.visuals().dark_mode, ui.visuals().text_color());
        let done = self.done.as_ref().filter(|done| done.is_dark == is_dark);
        if done.is_none_or(|done| done.text != text)
            && !self.working.is_running()
            && text.len() <= MAX_BYTES
        {
            let text = text.to_owned();
            self.working = Job::start(ui.ctx(), move || color(text, is_dark));
        }
        let (mut job, mut end) = (LayoutJob::default(), 0);
        let mut append_up_to = |to: usize, color| {
            let to = text.floor_char_boundary(to).max(end);
            job.append(
                &text[std::mem::replace(&mut end, to)..to],
                0.0,
                TextFormat::simple(font.clone(), color),
            );
        };
        if let Some(Colored { text: old, runs, .. }) = done {
            let edit = old.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
            let mut at = 0;
            for &(length, color) in runs {
                at += length;
                append_up_to(
                    if at < edit { at } else { (at + text.len()).saturating_sub(old.len()) },
                    color,
                );
            }
        }
        append_up_to(text.len(), plain);
        job
    }
}

fn color(text: String, is_dark: bool) -> Colored {
    static SETS: LazyLock<(SyntaxSet, ThemeSet)> =
        LazyLock::new(|| (SyntaxSet::load_defaults_newlines(), ThemeSet::load_defaults()));
    let (syntaxes, themes) = &*SETS;
    let theme = &themes.themes[if is_dark { "base16-eighties.dark" } else { "InspiredGitHub" }];
    let html =
        syntaxes.find_syntax_by_extension("html").unwrap_or(syntaxes.find_syntax_plain_text());
    let mut lines = HighlightLines::new(html, theme);
    let styled =
        LinesWithEndings::from(&text).map_while(|line| lines.highlight_line(line, syntaxes).ok());
    let runs = styled.flatten().map(|(style, part)| {
        let ink = style.foreground;
        (part.len(), Color32::from_rgb(ink.r, ink.g, ink.b))
    });
    Colored { runs: runs.collect(), text, is_dark }
}
