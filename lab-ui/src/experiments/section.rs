//! One experiment's results.

use browserlab_scenarios::view::{Illustration, JudgedClaim, Plot, Section, Table, Verdict};
use egui::{
    Align, CollapsingHeader, ColorImage, Grid, Id, Layout, RichText, ScrollArea, TextureHandle,
    TextureOptions, Ui,
};

use super::{bars, lines};
use crate::widgets::{prose, title, warning};

/// The charts come first, since they are what fills in during a run.
pub(super) fn show(ui: &mut Ui, section: &Section, other: Option<&Section>) {
    ui.heading(&section.title);
    show_warnings(ui, section);
    show_charts(ui, section, other);
    section.illustration.iter().for_each(|illustration| show_illustration(ui, illustration));
    if !section.findings.is_empty() {
        title(ui, "Findings");
        section.findings.iter().for_each(|finding| prose(ui, finding));
        ui.add_space(8.0);
    }
    if !section.claims.is_empty() {
        title(ui, "Claims");
        section.claims.iter().for_each(|claim| show_claim(ui, claim));
        ui.add_space(8.0);
    }
    show_figures(ui, section);
}

pub(crate) fn show_warnings(ui: &mut Ui, section: &Section) {
    section.warnings.iter().for_each(|text| warning(ui, text));
}

pub(crate) fn show_charts(ui: &mut Ui, section: &Section, other: Option<&Section>) {
    for chart in &section.charts {
        let twin = other.and_then(|other| other.charts.iter().find(|twin| twin.name == chart.name));
        ui.push_id(&chart.name, |ui| match (&chart.plot, twin.map(|twin| &twin.plot)) {
            (Plot::Lines(chart), Some(Plot::Lines(twin))) => lines::show(ui, chart, Some(twin)),
            (Plot::Lines(chart), _) => lines::show(ui, chart, None),
            (Plot::Bars(chart), Some(Plot::Bars(twin))) => bars::show(ui, chart, Some(twin)),
            (Plot::Bars(chart), _) => bars::show(ui, chart, None),
        });
        ui.add_space(10.0);
    }
}

/// Its tables, folded, and its method.
pub(crate) fn show_figures(ui: &mut Ui, section: &Section) {
    for (index, table) in section.tables.iter().enumerate() {
        CollapsingHeader::new(&table.caption).id_salt(index).show(ui, |ui| show_table(ui, table));
    }
    CollapsingHeader::new("Method").show(ui, |ui| {
        prose(ui, &section.description);
        prose(ui, &section.method);
    });
}

fn show_illustration(ui: &mut Ui, illustration: &Illustration) {
    let id = Id::unique(illustration);
    let texture = ui.data(|data| data.get_temp::<TextureHandle>(id)).or_else(|| {
        let bitmap = illustration.bitmap()?;
        let size = [bitmap.size().width, bitmap.size().height].map(|side| side as usize);
        size.iter().all(|side| *side <= ui.input(|input| input.max_texture_side)).then_some(())?;
        let image = ColorImage::from_rgba_premultiplied(size, bitmap.bytes());
        let texture = ui.ctx().load_texture("illustration", image, TextureOptions::NEAREST);
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    });
    texture.inspect(|texture| drop(ui.image(texture)));
    prose(ui, &illustration.caption);
    ui.add_space(8.0);
}

fn show_claim(ui: &mut Ui, claim: &JudgedClaim) {
    ui.horizontal_top(|ui| {
        ui.allocate_ui([96.0, 0.0].into(), |ui| {
            ui.set_width(96.0);
            ui.colored_label(verdict_color(ui, claim.verdict), claim.verdict.name());
        });
        ui.vertical(|ui| {
            prose(ui, &claim.text);
            ui.label(RichText::new(&claim.evidence).small().weak());
        });
    });
}

pub(crate) fn verdict_color(ui: &Ui, verdict: Verdict) -> egui::Color32 {
    match verdict {
        Verdict::Reproduced => ui.visuals().hyperlink_color,
        Verdict::Contradicted => ui.visuals().error_fg_color,
        Verdict::Inconclusive => ui.visuals().weak_text_color(),
    }
}

fn show_table(ui: &mut Ui, table: &Table) {
    ScrollArea::horizontal().show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        Grid::new("table").striped(true).spacing([16.0, 3.0]).show(ui, |ui| {
            let is_numeric =
                Vec::from_iter((0..table.header.len()).map(|column| table.is_numeric(column)));
            for (number, row) in [&table.header].into_iter().chain(&table.rows).enumerate() {
                for (cell, is_numeric) in row.iter().zip(&is_numeric) {
                    let text = if number == 0 {
                        RichText::new(cell).strong()
                    } else {
                        RichText::new(cell)
                    };
                    let layout =
                        if *is_numeric { Layout::right_to_left } else { Layout::left_to_right };
                    ui.with_layout(layout(Align::Center), |ui| ui.label(text));
                }
                ui.end_row();
            }
        });
    });
}
