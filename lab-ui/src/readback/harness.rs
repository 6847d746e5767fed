//! The same page three times, made to take turns: on the software path, on the hardware path, and
//! there again with a fence.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use browserlab_protocol::inspect::Ask;
use browserlab_protocol::message::Output;
use browserlab_protocol::{ClockKind, Config, RenderPath};
use browserlab_raster::{CssSize, PixelSize};
use browserlab_session::{LivePage, Options, Page, Session, Update};
use egui::Context;

use super::turn::{Turn, is_stamp};

/// Between two rounds the window is redrawn. That takes processor time, which no turn should share.
const REST: Duration = Duration::from_millis(200);
/// How many rounds the plots show.
pub(super) const HISTORY: usize = 60;
/// A turn that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(120);

/// What the page does in a turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Workload {
    pub(super) size: [u32; 2],
    pub(super) will_read_frequently: Option<bool>,
}

impl Workload {
    pub(super) fn bytes(&self) -> f64 {
        PixelSize::new(self.size[0], self.size[1]).bytes() as f64
    }
}

/// Each side's path, and the function of the page that takes its turn.
const SETUPS: [(RenderPath, &str); 3] = [
    (RenderPath::Software, "takeTurn"),
    (RenderPath::Hardware, "takeTurn"),
    (RenderPath::Hardware, "takeFencedTurn"),
];

/// One turn of each side.
pub(super) struct Round {
    pub(super) workload: Workload,
    pub(super) turns: [Turn; 3],
}

/// The window's end of the thread that conducts. Dropping it ends the pages.
pub(super) struct Harness {
    pub(super) config: Config,
    pub(super) rounds: VecDeque<Round>,
    pub(super) failure: Option<String>,
    /// `None` is a pause.
    orders: Sender<Option<Workload>>,
    last_order: Option<Workload>,
    results: Receiver<Result<Round, String>>,
}

impl Harness {
    pub(super) fn start(session: &Session, config: Config, context: &Context) -> Self {
        let ((orders, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        let sides = SETUPS.map(|setup| Side::open(session, &config, setup));
        let context = context.clone();
        std::thread::spawn(move || {
            conduct(sides, &inbox, |result| {
                let _ = outbox.send(result);
                context.request_repaint();
            })
        });
        Self { config, rounds: VecDeque::new(), failure: None, orders, last_order: None, results }
    }

    pub(super) fn order(&mut self, workload: Option<Workload>) {
        if std::mem::replace(&mut self.last_order, workload) != workload {
            let _ = self.orders.send(workload);
        }
    }

    /// Returns how many rounds are new.
    pub(super) fn collect(&mut self) -> usize {
        let before = self.rounds.len();
        for result in self.results.try_iter() {
            match result {
                Ok(round) => self.rounds.push_back(round),
                Err(cause) => self.failure = Some(cause),
            }
        }
        let new = self.rounds.len() - before;
        self.rounds.drain(..self.rounds.len().saturating_sub(HISTORY));
        new
    }
}

fn conduct(
    mut sides: [Side; 3],
    orders: &Receiver<Option<Workload>>,
    report: impl Fn(Result<Round, String>),
) {
    let (mut order, mut number) = (None, 0);
    loop {
        let rest_ends = Instant::now() + REST;
        loop {
            let wait = if order.is_some() {
                rest_ends.saturating_duration_since(Instant::now())
            } else {
                Duration::MAX
            };
            match orders.recv_timeout(wait) {
                Ok(next) => order = next,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
        let Some(workload) = order else { continue };
        number += 1;
        let round = play_round(&mut sides, number, workload);
        let has_failed = round.is_err();
        report(round);
        if has_failed {
            return;
        }
    }
}

fn play_round(sides: &mut [Side; 3], number: u64, workload: Workload) -> Result<Round, String> {
    let mut turns = <[Turn; 3]>::default();
    for (turn, side) in turns.iter_mut().zip(sides) {
        *turn = side.take_turn(number, workload)?;
    }
    Ok(Round { workload, turns })
}

struct Side {
    page: LivePage,
    function: &'static str,
    /// Says when the page has loaded or ended a turn, or why it will not.
    signals: Receiver<Result<(), String>>,
    /// How many of the recording's events have been read, with those that it has forgotten.
    events_read: u64,
    last: Option<Turn>,
}

impl Side {
    fn open(
        session: &Session,
        config: &Config,
        (path, function): (RenderPath, &'static str),
    ) -> Self {
        let mut options = Options::default();
        (options.config, options.viewport) = (config.clone(), CssSize::new(16, 16));
        let config = &mut options.config;
        (config.render_path, config.clock) = (path, ClockKind::Real);
        (config.trace_script, config.trace_paint, config.trace_loading) = (true, true, true);
        config.trace_buffer_kib = Config::default().trace_buffer_kib;
        let page =
            Page::from_memory("readback.html", &include_bytes!("../../pages/readback.html")[..]);
        let (signal, signals) = mpsc::channel();
        let page = session.open(page, options, move |update| {
            let _ = signal.send(match update {
                Update::Trace(event) if is_stamp(event, "ready") || is_stamp(event, "turn-end") => {
                    Ok(())
                }
                Update::Output(Output::Uncaught(text)) => Err(text.clone()),
                Update::Ended(Err(failure)) => Err(failure.to_string()),
                _ => return,
            });
        });
        Self { page, function, signals, events_read: 0, last: None }
    }

    fn wait(&self) -> Result<(), String> {
        self.signals.recv_timeout(PATIENCE).map_err(|_| "the page stopped answering")?
    }

    fn take_turn(
        &mut self,
        round: u64,
        Workload { size: [width, height], will_read_frequently }: Workload,
    ) -> Result<Turn, String> {
        if self.last.is_none() {
            self.wait()?;
        }
        let hint = will_read_frequently.map_or("undefined".into(), |hint| hint.to_string());
        self.page.ask(Ask::Evaluate(format!("{}({width}, {height}, {hint})", self.function)));
        self.wait()?;
        let recording = self.page.recording();
        let (events, forgotten) = (recording.events(), recording.unkept_events());
        let new = &events[self.events_read.saturating_sub(forgotten) as usize..];
        self.events_read = forgotten + events.len() as u64;
        let turn = Turn::read(round, new, self.last.as_ref());
        Ok(self.last.insert(turn).clone())
    }
}
