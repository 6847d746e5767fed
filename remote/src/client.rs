//! One client's whole life.
//!
//! ```text
//! calls > queue > renderer: render, readback, encode > picture in flight > shown
//! ```
//!
//! There is one picture in flight. Calls that come meanwhile wait in the queue, and all of them then
//! make one picture. So a slow link gets fewer frames, and never older ones.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Bytes;
use browserlab_protocol::remote::wire::{Batch, Message, VERSION};
use browserlab_protocol::remote::{Fidelity, Hello, Replay, Replayed};
use tokio::time::{Instant, interval_at, sleep_until, timeout};

use crate::line::{Ending, Mailbox, Notice};
use crate::pacing::{Quality, Rate};
use crate::renderer::{News, Renderer};
use crate::rooms::Member;
use crate::server::Shared;

/// After so long without a frame, the canvas is at rest.
const REST: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(5);
/// For a client that says nothing, and for a renderer that does not finish.
const PATIENCE: Duration = Duration::from_secs(30);
/// With this much in the queue, it is played without a picture, and no more is read until then.
const MAX_QUEUED_BYTES: usize = 1 << 20;
const MAX_QUEUED_BATCHES: usize = 32;

type Step = Result<(), Ending>;

/// A frame that the client has drawn.
#[derive(Clone, Copy)]
struct Frame {
    number: u32,
    arrived: Instant,
}

/// The last frame, and what it is still owed.
#[derive(Clone, Copy)]
enum Owed {
    Nothing,
    Lossy(Frame),
    /// From this moment on.
    Lossless(Frame, Instant),
}

/// What the renderer is doing.
struct Job {
    started: Instant,
    picture: Option<(Frame, Fidelity)>,
}

/// A picture that has not been shown yet.
struct Flight {
    sent: Instant,
    making: Duration,
    fidelity: Fidelity,
}

pub(crate) struct Client<'a> {
    shared: &'a Shared,
    mailbox: Mailbox,
    member: Option<&'a Member>,
    hello: Hello,
    renderer: Renderer,
    queue: Vec<Bytes>,
    queued_bytes: usize,
    owed: Owed,
    job: Option<Job>,
    flight: Option<Flight>,
    quality: Quality,
    rate: Rate,
    throttled_until: Option<Instant>,
    last_heard: Instant,
}

fn silence() -> Ending {
    format!("it has been silent for {} s", PATIENCE.as_secs()).into()
}

impl Client<'_> {
    /// No process is started for a client that does not say hello.
    pub(crate) async fn serve(
        shared: &Shared,
        mut mailbox: Mailbox,
        room: Option<String>,
    ) -> Result<Infallible, Ending> {
        let first = timeout(PATIENCE, mailbox.messages.recv()).await.map_err(|_| silence())?;
        let Message::Hello(hello) = Message::decode(&first.ok_or(Ending::Left)?)? else {
            return Err("a message is malformed: the first is no hello".into());
        };
        let (member, notices) = (room.map(|name| shared.rooms.join(name)), mailbox.notices.clone());
        let client = Client {
            shared,
            mailbox,
            member: member.as_ref(),
            hello,
            renderer: Renderer::start(shared),
            queue: Vec::new(),
            queued_bytes: 0,
            owed: Owed::Nothing,
            job: None,
            flight: None,
            quality: Quality::default(),
            rate: Rate::new(shared.options.quotas.rate_mib, Instant::now()),
            throttled_until: None,
            last_heard: Instant::now(),
        };
        tokio::select! {
            ending = client.run() => ending,
            Some(()) = async { member.as_ref()?.listen(notices).await } => Err(Ending::Left),
        }
    }

    async fn run(mut self) -> Result<Infallible, Ending> {
        let mut heartbeats = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        loop {
            self.start_job();
            let is_reading = self.has_room() && self.throttled_until.is_none();
            let rest_begins = self.rest_begins();
            tokio::select! {
                Some(message) = self.mailbox.messages.recv(), if is_reading => self.on_message(message)?,
                Some(news) = self.renderer.news.recv() => self.on_news(news).await?,
                Some(()) = wait(self.throttled_until) => self.throttled_until = None,
                Some(()) = wait(rest_begins) => {}
                _ = heartbeats.tick() => self.on_heartbeat().await?,
            }
            if !is_reading {
                self.last_heard = Instant::now();
            }
        }
    }

    fn on_message(&mut self, bytes: Bytes) -> Step {
        self.last_heard = Instant::now();
        self.throttled_until = self.rate.spend(bytes.len(), self.last_heard);
        self.shared.metrics.throttled.add(self.throttled_until.iter().count());
        self.shared.metrics.received_bytes.add(bytes.len());
        match Message::decode(&bytes)? {
            Message::Calls(batch) => self.on_calls(&batch, bytes.clone()),
            Message::Shown => self.on_shown(),
            Message::Share(text) => {
                self.member.ok_or("it shared a text, and is in no room")?.share(text)
            }
            Message::Heartbeat => Ok(()),
            Message::Goodbye => Err(Ending::Left),
            Message::Hello(_) => Err("a message is malformed: it is a second hello".into()),
        }
    }

    fn on_calls(&mut self, batch: &Batch, bytes: Bytes) -> Step {
        let (width, height, quota) =
            (batch.size.width, batch.size.height, self.shared.options.quotas.side);
        if width.max(height) > quota {
            return Err(format!(
                "its canvas of {width}x{height} is over the quota of {quota} px a side"
            )
            .into());
        }
        if let Some(number) = batch.frame {
            self.owed = Owed::Lossy(Frame { number, arrived: Instant::now() });
        }
        self.queued_bytes += bytes.len();
        self.queue.push(bytes);
        Ok(())
    }

    fn on_shown(&mut self) -> Step {
        let flight =
            self.flight.take().ok_or("a message is malformed: no picture was in flight")?;
        self.shared.metrics.deliver.add_time(flight.sent.elapsed());
        if flight.fidelity != Fidelity::Lossless {
            self.quality.adapt(flight.making, flight.sent.elapsed());
        }
        // A page may have been waiting for this picture to draw its next frame.
        if let Owed::Lossless(_, from) = &mut self.owed {
            *from = Instant::now() + REST;
        }
        Ok(())
    }

    fn has_room(&self) -> bool {
        self.queued_bytes < MAX_QUEUED_BYTES && self.queue.len() < MAX_QUEUED_BATCHES
    }

    fn rest_begins(&self) -> Option<Instant> {
        let Owed::Lossless(_, from) = self.owed else { return None };
        (self.job.is_none() && self.flight.is_none()).then_some(from)
    }

    fn start_job(&mut self) {
        if self.job.is_some() || self.flight.is_some() && self.has_room() {
            return;
        }
        let started = Instant::now();
        let (picture, owed) = match self.owed {
            _ if self.flight.is_some() => (None, self.owed),
            Owed::Lossy(frame) => {
                (Some((frame, Fidelity::Lossy(self.quality.0))), Owed::Lossless(frame, started))
            }
            Owed::Lossless(frame, from) if from <= started => {
                (Some((frame, Fidelity::Lossless)), Owed::Nothing)
            }
            owed => (None, owed),
        };
        if picture.is_some() || !self.queue.is_empty() {
            let batches = self.queue.drain(..).map(|bytes| Vec::from(bytes).into()).collect();
            self.renderer.replay(Replay {
                hello: self.hello,
                batches,
                picture: picture.map(|wanted| wanted.1),
            });
            (self.owed, self.queued_bytes, self.job) = (owed, 0, Some(Job { started, picture }));
        }
    }

    async fn on_news(&mut self, news: News) -> Step {
        let replayed = match news {
            News::Replayed(replayed) => replayed,
            News::Warning(text) => return self.tell(Notice::Warning { text }).await,
            News::Failed(reason) => return Err(reason.into()),
        };
        let metrics = &self.shared.metrics;
        metrics.render.add_time(replayed.render);
        metrics.readback.add_time(replayed.readback);
        metrics.encode.add_time(replayed.encode);
        if !replayed.errors.is_empty() || !replayed.verdicts.is_empty() {
            self.tell(Notice::Report {
                errors: replayed.errors.clone(),
                verdicts: replayed.verdicts.clone(),
            })
            .await?;
        }
        let Some(Job { started, picture: Some((frame, fidelity)) }) = self.job.take() else {
            return Ok(());
        };
        let message = picture_message(frame, fidelity, &replayed);
        metrics.picture_bytes.add(message.len());
        if fidelity == Fidelity::Lossless { &metrics.pngs } else { &metrics.jpegs }.add(1);
        self.flight = Some(Flight { sent: Instant::now(), making: started.elapsed(), fidelity });
        Ok(self
            .mailbox
            .pictures
            .try_send(message)
            .map_err(|_| "it has shown a picture that it did not fetch")?)
    }

    async fn on_heartbeat(&mut self) -> Step {
        if self.job.as_ref().is_some_and(|job| job.started.elapsed() > PATIENCE) {
            return Err(format!("its drawing has taken over {} s", PATIENCE.as_secs()).into());
        }
        if self.last_heard.elapsed() > PATIENCE {
            return Err(silence());
        }
        self.tell(Notice::Heartbeat).await
    }

    async fn tell(&self, notice: Notice) -> Step {
        let sent = timeout(PATIENCE, self.mailbox.notices.send(notice)).await;
        sent.map_err(|_| silence())?.map_err(|_| Ending::Left)
    }
}

async fn wait(moment: Option<Instant>) -> Option<()> {
    sleep_until(moment?).await;
    Some(())
}

/// The file, behind its frame's number and the microseconds that the server has spent on it.
fn picture_message(frame: Frame, fidelity: Fidelity, replayed: &Replayed) -> Bytes {
    let Replayed { render, readback, encode, .. } = *replayed;
    let wait = frame.arrived.elapsed().saturating_sub(render + readback + encode);
    let mut message =
        vec![VERSION, if let Fidelity::Lossy(quality) = fidelity { quality } else { 0 }];
    message.extend(frame.number.to_le_bytes());
    for time in [wait, render, readback, encode] {
        message.extend(u32::try_from(time.as_micros()).unwrap_or(u32::MAX).to_le_bytes());
    }
    message.extend_from_slice(replayed.picture.as_deref().unwrap_or_default());
    message.into()
}
