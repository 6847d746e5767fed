//! A run of the bench on another thread, with what it has found so far.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};

use browserlab_scenarios::view::Section;
use browserlab_scenarios::{Error, Progress, Results};
use browserlab_session::{Failure, Session};
use egui::{Button, Context, ProgressBar, Ui};

use crate::lab::Shared;

/// Results, ready to be drawn.
pub(crate) struct Findings {
    pub(crate) results: Results,
    pub(crate) sections: Vec<Section>,
}

impl From<Results> for Findings {
    fn from(results: Results) -> Self {
        Self { sections: results.sections(), results }
    }
}

enum News {
    Planned(u64),
    Starting(String),
    Findings(Box<Findings>),
    Ended(Result<(), Error>),
}

/// Dropping it cancels it.
pub(crate) struct Measurement {
    session: Session,
    news: Receiver<News>,
    planned: u64,
    started: u64,
    doing: String,
    pub(crate) findings: Option<Findings>,
    /// How it ended, once it has.
    outcome: Option<Result<(), Error>>,
}

impl Measurement {
    /// A button that is off while another measurement runs, since the two would disturb each other.
    pub(crate) fn button(ui: &mut Ui, name: &str, is_possible: bool, shared: &Shared) -> bool {
        let is_free = !shared.is_measuring && shared.machine.is_some();
        let button = Button::new(name).fill(ui.visuals().selection.bg_fill);
        ui.add_enabled(is_possible && is_free, button).clicked()
    }

    pub(crate) fn start(
        shared: &mut Shared,
        context: &Context,
        work: impl FnOnce(&Session, &mut Results, &mut dyn FnMut(Progress)) -> Result<(), Error>
        + Send
        + 'static,
    ) -> Option<Self> {
        let mut results = Results::new(shared.machine.clone()?);
        let (session, context) = (Session::new(shared.session.executable()), context.clone());
        shared.bench = session.clone();
        let ((sender, news), own) = (mpsc::channel(), session.clone());
        std::thread::spawn(move || {
            let tell = |news| {
                let _ = sender.send(news);
                context.request_repaint();
            };
            let outcome = work(&own, &mut results, &mut |progress| match progress {
                Progress::Planned(count) => tell(News::Planned(count)),
                Progress::Starting(what) => tell(News::Starting(what.into())),
                Progress::Interim(results) | Progress::Checkpoint(results) => {
                    tell(News::Findings(Box::new(results.clone().into())));
                }
                _ => {}
            });
            tell(News::Findings(Box::new(results.into())));
            tell(News::Ended(outcome));
        });
        let doing = "Preparing".into();
        Some(Self { session, news, planned: 0, started: 0, doing, findings: None, outcome: None })
    }

    /// Takes in the news, and returns whether it is still running.
    pub(crate) fn poll(&mut self) -> bool {
        while self.outcome.is_none() {
            match self.news.try_recv() {
                Ok(News::Planned(count)) => self.planned = count,
                Ok(News::Starting(what)) => (self.started, self.doing) = (self.started + 1, what),
                Ok(News::Findings(findings)) => self.findings = Some(*findings),
                Ok(News::Ended(outcome)) => self.outcome = Some(outcome),
                Err(mpsc::TryRecvError::Empty) => return true,
                Err(_) => {
                    self.outcome = Some(Err(Error::Measurement("the measurement broke off".into())))
                }
            }
        }
        false
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        matches!(self.outcome, Some(Ok(())))
    }

    /// Its progress and a way to cancel, or what went wrong.
    pub(crate) fn show_status(&self, ui: &mut Ui) {
        match &self.outcome {
            None => drop(ui.horizontal(|ui| {
                if ui.button("Cancel").clicked() {
                    self.cancel();
                }
                let share = self.started.saturating_sub(1) as f32 / self.planned.max(1) as f32;
                let text = format!("Process {} of {}: {}", self.started, self.planned, self.doing);
                ui.add(ProgressBar::new(share).text(text));
            })),
            Some(Ok(())) => {}
            Some(Err(Error::Page { failure: Failure::Interrupted, .. })) => {
                ui.colored_label(
                    ui.visuals().warn_fg_color,
                    "Cancelled. The figures that were finished are kept.",
                );
            }
            Some(Err(error)) => drop(ui.colored_label(
                ui.visuals().error_fg_color,
                format!("It could not be finished: {error}"),
            )),
        }
    }

    fn cancel(&self) {
        self.session.interrupt_flag().store(true, Relaxed);
    }
}

impl Drop for Measurement {
    fn drop(&mut self) {
        self.cancel();
    }
}
