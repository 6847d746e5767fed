//! Joins a client's connections to the task that serves it, whichever transport they use.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::StatusCode;
use serde::Serialize;
use tokio::sync::{Mutex, SetOnce, mpsc};

use crate::access::Refusal;
use crate::client::Client;
use crate::server::Shared;

const MAX_WAITING_NOTICES: usize = 64;
const MAX_ROOM_NAME_BYTES: usize = 256;
/// A client that was between two polls when it was ended has this long to ask why.
const LINGER: Duration = Duration::from_secs(5);

/// What the server says on the control connection, as JSON.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Notice {
    Welcome { client: String, max_message_bytes: usize },
    Heartbeat,
    Report { errors: Vec<u32>, verdicts: BTreeMap<u32, Option<String>> },
    Warning { text: String },
    Shared { text: String },
    Closed { reason: String },
}

/// Why a client is no more.
#[derive(Clone)]
pub(crate) enum Ending {
    Left,
    Expelled(String),
}

impl<T: std::fmt::Display> From<T> for Ending {
    fn from(reason: T) -> Self {
        Self::Expelled(reason.to_string())
    }
}

/// The connections' end. Every queue is bounded, so a client can only ever make itself wait.
pub(crate) struct Line {
    pub(crate) messages: mpsc::Sender<Bytes>,
    /// Held while a polling client's request is read and passed on.
    pub(crate) sending: Mutex<()>,
    pub(crate) notices: Mutex<mpsc::Receiver<Notice>>,
    pub(crate) pictures: Mutex<mpsc::Receiver<Bytes>>,
    ending: SetOnce<Ending>,
}

/// The task's end.
pub(crate) struct Mailbox {
    pub(crate) messages: mpsc::Receiver<Bytes>,
    pub(crate) notices: mpsc::Sender<Notice>,
    pub(crate) pictures: mpsc::Sender<Bytes>,
}

impl Line {
    /// The first reason counts.
    pub(crate) fn end(&self, ending: Ending) {
        let _ = self.ending.set(ending);
    }

    pub(crate) async fn ended(&self) -> &Ending {
        self.ending.wait().await
    }

    /// When there are no more, it says why.
    pub(crate) async fn next_notice(&self) -> Notice {
        match self.notices.lock().await.recv().await {
            Some(notice) => notice,
            None => match self.ended().await {
                Ending::Left => Notice::Closed { reason: "a connection was closed".into() },
                Ending::Expelled(reason) => Notice::Closed { reason: reason.clone() },
            },
        }
    }
}

/// Ends a client when a connection of its is dropped, at whichever `await` that happens.
pub(crate) struct Attendance(pub(crate) Option<Arc<Line>>);

impl Drop for Attendance {
    fn drop(&mut self) {
        self.0.iter().for_each(|line| line.end(Ending::Left));
    }
}

/// By the clients' names, which cannot be guessed.
#[derive(Default)]
pub(crate) struct Lines(std::sync::Mutex<HashMap<String, Arc<Line>>>);

impl Lines {
    fn all(&self) -> MutexGuard<'_, HashMap<String, Arc<Line>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn find(&self, name: &str) -> Result<Arc<Line>, Refusal> {
        let advice = "this server has no such client; a load balancer has to route by `route`";
        self.all().get(name).cloned().ok_or((StatusCode::NOT_FOUND, advice.into()))
    }
}

/// Takes on a new client, whose first notice is its welcome.
pub(crate) fn admit(shared: &Arc<Shared>, room: Option<String>) -> Result<Arc<Line>, Refusal> {
    if room.as_ref().is_some_and(|name| name.len() > MAX_ROOM_NAME_BYTES) {
        return Err((
            StatusCode::BAD_REQUEST,
            format!("a room's name has at most {MAX_ROOM_NAME_BYTES} bytes"),
        ));
    }
    let seat = shared.seats.clone().try_acquire_owned().map_err(|_| {
        shared.metrics.refused.add(1);
        let limit = shared.options.quotas.clients;
        (
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the server is full (--max-clients is {limit}); try again later"),
        )
    })?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    let name = format!("{:032x}", u128::from_ne_bytes(secret));

    let (messages, notices, pictures) =
        (mpsc::channel(1), mpsc::channel(MAX_WAITING_NOTICES), mpsc::channel(1));
    let max_message_bytes = shared.options.quotas.message_bytes();
    let _ = notices.0.try_send(Notice::Welcome { client: name.clone(), max_message_bytes });
    let mailbox = Mailbox { messages: messages.1, notices: notices.0, pictures: pictures.0 };
    let line = Arc::new(Line {
        messages: messages.0,
        sending: Mutex::default(),
        notices: notices.1.into(),
        pictures: pictures.1.into(),
        ending: SetOnce::new(),
    });
    shared.lines.all().insert(name.clone(), line.clone());
    shared.metrics.admitted.add(1);

    let (shared, own) = (shared.clone(), line.clone());
    tokio::spawn(async move {
        // Dropping the client kills its processes, and that frees all that it had.
        tokio::select! {
            Err(ending) = Client::serve(&shared, mailbox, room) => own.end(ending),
            _ = own.ended() => {}
        }
        drop(seat);
        if let Ending::Expelled(reason) = own.ended().await {
            shared.metrics.expelled.add(1);
            (shared.options.log)(&format!("a client was ended: {reason}"));
            tokio::time::sleep(LINGER).await;
        }
        shared.lines.all().remove(&name);
    });
    Ok(line)
}
