//! A lesson's question. No file says which answer is right: the run does.

use browserlab_scenarios::view::{Section, Verdict};
use browserlab_scenarios::{Bench, Lesson};
use egui::{RichText, ScrollArea, Ui};

use crate::experiments::{Measurement, show_charts, show_figures, show_warnings, verdict_color};
use crate::lab::Shared;
use crate::widgets::{empty_state, markdown, prose, with_code};

#[derive(Default)]
pub(super) struct Quiz {
    answer: Option<usize>,
    run: Option<Measurement>,
}

impl Quiz {
    pub(super) fn poll(&mut self) -> bool {
        self.run.as_mut().is_some_and(Measurement::poll)
    }

    fn section(&self) -> Option<&Section> {
        self.run.as_ref()?.findings.as_ref()?.sections.first()
    }

    fn is_finished(&self) -> bool {
        self.run.as_ref().is_some_and(Measurement::has_succeeded)
    }

    pub(super) fn show_question(&mut self, ui: &mut Ui, lesson: &Lesson, shared: &mut Shared) {
        markdown(ui, &lesson.question);
        // A prediction that could be changed after the run would be none.
        ui.add_enabled_ui(self.section().is_none() && !shared.is_measuring, |ui| {
            for (index, answer) in lesson.answers().enumerate() {
                ui.radio_value(&mut self.answer, Some(index), with_code(ui, answer));
            }
        });
        ui.add_space(6.0);
        if let Some(run) = &mut self.run {
            run.offer_to_run_again(ui, shared);
        } else if Measurement::button(ui, "Run and check", self.answer.is_some(), shared) {
            let experiment = lesson.experiment.clone();
            self.run = Measurement::of_experiment(shared, ui.ctx(), Bench::default(), experiment);
        }
        if self.is_finished() {
            ui.separator();
            markdown(ui, &lesson.explanation);
        }
    }

    pub(super) fn show_outcome(&self, ui: &mut Ui, lesson: &Lesson) {
        let Some(run) = &self.run else {
            return empty_state(
                ui,
                "Predict first",
                "Choose an answer on the left. The lab then measures it on this machine.",
            );
        };
        run.show_status(ui);
        let Some(section) = self.section() else { return };
        ScrollArea::vertical().id_salt(&lesson.id).auto_shrink(false).show(ui, |ui| {
            if self.is_finished() {
                self.show_verdicts(ui, section);
            }
            show_warnings(ui, section);
            show_charts(ui, section, None);
            show_figures(ui, section);
        });
    }

    fn show_verdicts(&self, ui: &mut Ui, section: &Section) {
        let own =
            self.answer.and_then(|answer| section.claims.get(answer)).map(|claim| claim.verdict);
        ui.heading(match own {
            Some(Verdict::Reproduced) => "The run bears your answer out.",
            Some(Verdict::Contradicted) => "The run says otherwise.",
            _ => "The run cannot decide on your answer. Run again, which adds to the evidence.",
        });
        for (index, claim) in section.claims.iter().enumerate() {
            let word = match claim.verdict {
                Verdict::Reproduced => "Holds",
                Verdict::Contradicted => "Does not hold",
                Verdict::Inconclusive => "Undecided",
            };
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(verdict_color(ui, claim.verdict), format!("{word}:"));
                prose(
                    ui,
                    &format!(
                        "{}{}",
                        claim.text,
                        if self.answer == Some(index) { " (your answer)" } else { "" }
                    ),
                );
            });
            ui.label(RichText::new(&claim.evidence).small().weak());
        }
        ui.add_space(8.0);
    }
}
