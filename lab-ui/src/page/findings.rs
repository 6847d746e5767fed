//! The advice that `run` ends with, for the live page.

use browserlab_protocol::Config;
use egui::{CollapsingHeader, Panel, RichText, ScrollArea, Ui};

use super::Tab;

/// A clean page gets no panel.
pub(super) fn show(ui: &mut Ui, tab: &Tab) {
    let Some(recording) = tab.recording() else { return };
    let findings = recording.advice.findings(&tab.config);
    let missing = Vec::from_iter(recording.advice.missing_apis().map(|(api, _)| api)).join(", ");
    drop(recording);
    if findings.is_empty() && missing.is_empty() {
        return;
    }
    let title = format!("Findings: {}", findings.len() + usize::from(!missing.is_empty()));
    let list = |ui: &mut Ui| {
        for finding in &findings {
            let place = finding.line.as_ref().map(|line| format!("{line}: ")).unwrap_or_default();
            ui.label(place + &finding.text);
            if let Some(command) =
                finding.proof(&words_of(tab)).filter(|_| !tab.source.address.is_empty())
            {
                ui.label(RichText::new(command).monospace().weak());
            }
        }
        if !missing.is_empty() {
            ui.label(format!("The page looked for standard APIs that are missing here: {missing}"));
        }
    };
    Panel::bottom("findings").resizable(false).show(ui, |ui| {
        CollapsingHeader::new(title).id_salt("findings").default_open(true).show(ui, |ui| {
            ScrollArea::vertical()
                .min_scrolled_height(110.0)
                .max_height(110.0)
                .auto_shrink([false, true])
                .show(ui, list)
        });
    });
}

/// The page and its settings, as `compare` takes them.
fn words_of(tab: &Tab) -> Vec<String> {
    let flags = tab
        .config
        .changes_from(&Config::default())
        .into_iter()
        .flat_map(|one| ["--set".into(), one]);
    std::iter::once(tab.source.address.clone()).chain(flags).collect()
}
