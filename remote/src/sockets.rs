//! The WebSocket transport: one socket for calls and notices, and one for pictures, so that neither
//! waits behind the other.

use std::error::Error;
use std::time::Duration;

use axum::extract::Query;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use tokio::time::timeout;

use crate::access::Refusal;
use crate::line::{self, Attendance, Ending, Line, Notice};
use crate::routes::{App, Ticket};

/// For a client that has been ended to take the last of what it was sent.
const FAREWELL: Duration = Duration::from_secs(2);
/// Nothing but a close or a pong should come up the socket for pictures.
const MAX_STRAY_BYTES: usize = 1024;

pub(crate) async fn control(
    shared: App,
    Query(ticket): Query<Ticket>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let (line, limit) = (line::admit(&shared, ticket.room)?, shared.options.quotas.message_bytes());
    let attendance = Attendance(Some(line.clone()));
    Ok(upgrade.max_message_size(limit).max_frame_size(limit).on_upgrade(async move |socket| {
        while_wanted(&line, attendance, relay_control(socket, &line)).await;
    }))
}

pub(crate) async fn pictures(
    shared: App,
    ticket: Query<Ticket>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let line = shared.lines.find(&ticket.client)?;
    let upgrade = upgrade.max_message_size(MAX_STRAY_BYTES).max_frame_size(MAX_STRAY_BYTES);
    Ok(upgrade.read_buffer_size(MAX_STRAY_BYTES).on_upgrade(async move |socket| {
        while_wanted(&line, Attendance(Some(line.clone())), relay_pictures(socket, &line)).await;
    }))
}

/// A peer that does not read would otherwise keep its socket for ever.
async fn while_wanted(line: &Line, _: Attendance, relay: impl Future<Output = Option<()>>) {
    tokio::pin!(relay);
    tokio::select! {
        _ = &mut relay => {}
        _ = line.ended() => drop(timeout(FAREWELL, relay).await),
    }
}

async fn relay_control(mut socket: WebSocket, line: &Line) -> Option<()> {
    // A message that has been read, and that the client's task has no room for yet.
    let mut held = None;
    let mut is_sound = true;
    loop {
        tokio::select! {
            message = socket.recv(), if is_sound && held.is_none() => match message? {
                Ok(Message::Binary(bytes)) => held = Some(bytes),
                Ok(Message::Text(_)) => line.end("a message is malformed: it is text".into()),
                Ok(Message::Close(_)) => line.end(Ending::Left),
                Ok(_) => {}
                Err(error) => {
                    is_sound = false;
                    line.end(ending_for(&error));
                }
            },
            room = line.messages.reserve(), if held.is_some() => {
                room.ok().zip(held.take()).into_iter().for_each(|(room, bytes)| room.send(bytes));
            }
            notice = line.next_notice() => {
                socket.send(Message::text(serde_json::to_string(&notice).ok()?)).await.ok()?;
                if let Notice::Closed { .. } = notice {
                    return socket.send(Message::Close(None)).await.ok();
                }
            }
        }
    }
}

fn ending_for(error: &axum::Error) -> Ending {
    match error.source().and_then(|source| source.downcast_ref()) {
        Some(tungstenite::Error::Capacity(how)) => {
            format!("a message is over its quota: {how}").into()
        }
        _ => Ending::Left,
    }
}

async fn relay_pictures(mut socket: WebSocket, line: &Line) -> Option<()> {
    let mut pictures = line.pictures.try_lock().ok()?;
    loop {
        tokio::select! {
            message = socket.recv() => drop(message?.ok()?),
            picture = pictures.recv() => socket.send(Message::Binary(picture?)).await.ok()?,
        }
    }
}
