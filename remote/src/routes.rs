//! The server's routes, and the checks before them.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use crate::access::Refusal;
use crate::server::Shared;
use crate::{polling, script, sockets};

pub(crate) type App = State<Arc<Shared>>;

const JAVASCRIPT: [(HeaderName, &str); 1] =
    [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")];

/// What a client puts in the query of each request.
#[derive(Deserialize)]
pub(crate) struct Ticket {
    token: Option<String>,
    pub(crate) room: Option<String>,
    /// What the server called it in its welcome.
    #[serde(default)]
    pub(crate) client: String,
}

/// Each layer guards the routes above it.
pub(crate) fn router(shared: Arc<Shared>, client: Arc<[u8]>) -> Router {
    Router::new()
        .route("/control", get(sockets::control))
        .route("/pictures", get(sockets::pictures))
        .route("/poll/connect", post(polling::connect))
        .route("/poll/control", post(polling::control))
        .route("/poll/news", get(polling::news))
        .route("/metrics", get(metrics))
        .route_layer(from_fn_with_state(shared.clone(), check_token))
        .route("/", get(Html(script::DEMO)))
        .route_layer(from_fn_with_state(shared.clone(), check_origin))
        .route("/model.js", get((JAVASCRIPT, script::MODEL)))
        .route(&format!("/{}", script::CLIENT), get((JAVASCRIPT, Bytes::from_owner(client))))
        .route_layer(from_fn_with_state(shared.clone(), check_host))
        .route("/health", get(health))
        .layer(DefaultBodyLimit::max(shared.options.quotas.message_bytes() + size_of::<u32>()))
        .layer(map_response(allow_reading))
        .with_state(shared)
}

fn text_of(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

async fn check_host(shared: App, request: Request, next: Next) -> Result<Response, Refusal> {
    shared.access.check_host(text_of(&request, header::HOST).unwrap_or_default())?;
    Ok(next.run(request).await)
}

async fn check_origin(shared: App, request: Request, next: Next) -> Result<Response, Refusal> {
    shared.access.check_origin(text_of(&request, header::ORIGIN))?;
    Ok(next.run(request).await)
}

/// A page cannot give a WebSocket a header, so the token may be in the query too.
async fn check_token(
    shared: App,
    ticket: Query<Ticket>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let bearer =
        text_of(&request, header::AUTHORIZATION).and_then(|text| text.strip_prefix("Bearer "));
    shared.access.check_token(ticket.token.as_deref().or(bearer))?;
    Ok(next.run(request).await)
}

/// A page that may not connect gets only the script and the reason, so any page may read any answer.
async fn allow_reading(mut response: Response) -> Response {
    for (name, value) in [
        ("access-control-allow-origin", "*"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("cache-control", "no-store"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// A full server is still well, and has to keep the requests of the clients that it has.
async fn health(shared: App) -> impl IntoResponse {
    (StatusCode::OK, if shared.seats.available_permits() == 0 { "full\n" } else { "ok\n" })
}

async fn metrics(shared: App) -> impl IntoResponse {
    let capacity = shared.options.quotas.clients as usize;
    let text = shared.metrics.render(capacity - shared.seats.available_permits(), capacity);
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text)
}
