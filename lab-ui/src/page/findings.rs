//! The advice that `run` ends with, for the live page and for a trace.

use browserlab_findings::{Finding, Summary};
use browserlab_protocol::Config;
use egui::{CollapsingHeader, Panel, RichText, ScrollArea, Ui};

use super::{Source, Tab};

pub(super) fn show(ui: &mut Ui, tab: &Tab) {
    let Some(recording) = tab.recording() else { return };
    let (findings, missing) =
        (recording.summary.findings(&tab.config), missing_apis(&recording.summary));
    drop(recording);
    show_list(ui, &findings, &words_for(&tab.source, &tab.config), missing.as_slice());
}

/// `page` is what [`words_for`] gives, and `remarks` follow the findings. With nothing to say there is no panel.
pub(crate) fn show_list(ui: &mut Ui, findings: &[Finding], page: &[String], remarks: &[String]) {
    if findings.is_empty() && remarks.is_empty() {
        return;
    }
    let list = |ui: &mut Ui| {
        for finding in findings {
            ui.label(finding.to_string());
            if let Some(command) = finding.proof(page).filter(|_| !page.is_empty()) {
                ui.label(RichText::new(command).monospace().weak());
            }
        }
        remarks.iter().for_each(|remark| drop(ui.label(remark)));
    };
    Panel::bottom("findings").resizable(false).show(ui, |ui| {
        let title = format!("Findings: {}", findings.len());
        CollapsingHeader::new(title).id_salt("findings").default_open(true).show(ui, |ui| {
            ScrollArea::vertical()
                .min_scrolled_height(110.0)
                .max_height(110.0)
                .auto_shrink([false, true])
                .show(ui, list)
        });
    });
}

pub(crate) fn missing_apis(summary: &Summary) -> Option<String> {
    let missing = Vec::from_iter(summary.missing_apis().map(|(api, _)| api)).join(", ");
    (!missing.is_empty())
        .then(|| format!("The page looked for standard APIs that are missing here: {missing}"))
}

/// The page and its settings, as `compare` takes them. A page that is only in memory has none.
pub(crate) fn words_for(source: &Source, config: &Config) -> Vec<String> {
    if source.address.is_empty() {
        return Vec::new();
    }
    let flags =
        config.changes_from(&Config::default()).into_iter().flat_map(|one| ["--set".into(), one]);
    std::iter::once(source.address.clone()).chain(flags).collect()
}
