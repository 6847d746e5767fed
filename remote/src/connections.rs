//! Accepts connections, and bounds what those of strangers can take before any check has seen them.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// A polling browser needs up to six. A WebSocket counts only until it is open, and has a seat then.
const CONNECTIONS_PER_CLIENT: usize = 6;
const SPARE_CONNECTIONS: usize = 512;
/// All that a connection holds of a request that nothing reads. Its headers have to fit.
const BUFFER_BYTES: usize = 64 << 10;
/// For a request's headers to arrive, and so for a connection to stay idle.
const PATIENCE: Duration = Duration::from_secs(30);

/// Serves `router` to up to so many `clients`, until it is dropped. A connection too many waits.
pub(crate) async fn serve(mut listener: TcpListener, router: Router, clients: usize) {
    let places = Arc::new(Semaphore::new(SPARE_CONNECTIONS + CONNECTIONS_PER_CLIENT * clients));
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, _) = Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .max_buf_size(BUFFER_BYTES)
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()))
            .with_upgrades();
        tokio::spawn(async move { drop((connection.await, place)) });
    }
}
