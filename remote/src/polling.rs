//! The long-polling transport: the same messages, in requests that the server holds until it has
//! something to say.

use axum::body::Bytes;
use axum::extract::{FromRequest, Query, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use browserlab_protocol::remote::wire;

use crate::access::Refusal;
use crate::line::{self, Attendance, Notice};
use crate::routes::{App, Ticket};

fn json(notices: &[Notice]) -> Response {
    ([("content-type", "application/json")], serde_json::to_string(notices).unwrap_or_default())
        .into_response()
}

pub(crate) async fn connect(
    shared: App,
    Query(ticket): Query<Ticket>,
) -> Result<Response, Refusal> {
    Ok(json(&[line::admit(&shared, ticket.room)?.next_notice().await]))
}

/// Nothing of a body is read until its client is known, and a client has one body in flight.
pub(crate) async fn control(
    shared: App,
    ticket: Query<Ticket>,
    request: Request,
) -> Result<StatusCode, Refusal> {
    let line = shared.lines.find(&ticket.client)?;
    let expel = |status, reason: String| {
        line.end(reason.clone().into());
        (status, reason)
    };
    let _only_one = line
        .sending
        .try_lock()
        .map_err(|_| (StatusCode::CONFLICT, "a client sends one request at a time".to_owned()))?;
    let body = tokio::select! {
        biased;
        // Its notices say why.
        _ = line.ended() => return Ok(StatusCode::NO_CONTENT),
        body = Bytes::from_request(request, &()) => body,
    };
    let body = body.map_err(|why| {
        expel(why.status(), format!("a message is over its quota, or cut short: {why}"))
    })?;
    for message in wire::split(&body) {
        let message = message.map_err(|why| expel(StatusCode::BAD_REQUEST, why.to_string()))?;
        // If the client has been ended, its notices say why.
        if line.messages.send(body.slice_ref(message)).await.is_err() {
            break;
        }
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Notices or a picture, whichever comes first. A browser has only six connections to a server, so
/// one request waits for both. Heartbeats keep it from being held for long, and a client that breaks
/// it off has left.
pub(crate) async fn news(shared: App, ticket: Query<Ticket>) -> Result<Response, Refusal> {
    let line = shared.lines.find(&ticket.client)?;
    let mut attendance = Attendance(Some(line.clone()));
    let response = tokio::select! {
        Some(picture) = async { line.pictures.lock().await.recv().await } => picture.into_response(),
        first = line.next_notice() => {
            let mut waiting = line.notices.try_lock().ok();
            let rest = std::iter::from_fn(|| waiting.as_mut()?.try_recv().ok());
            json(&Vec::from_iter([first].into_iter().chain(rest)))
        }
    };
    attendance.0 = None;
    Ok(response)
}
