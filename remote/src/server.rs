//! Starts a server on a thread of its own, and holds what its clients share.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use browserlab_session::{LocalServer, Page, Session};
use tokio::sync::{Semaphore, oneshot};

use crate::access::Access;
use crate::line::Lines;
use crate::metrics::Metrics;
use crate::rooms::Rooms;
use crate::{Options, connections, routes, script};

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its options are wrong.
    #[error("{0}")]
    Options(String),
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// It has nothing to draw with.
    #[error("{0}")]
    NoWebGl(String),
    /// The system has refused a thread or a process.
    #[error(transparent)]
    System(#[from] io::Error),
}

pub(crate) struct Shared {
    pub(crate) session: Session,
    pub(crate) options: Options,
    pub(crate) access: Access,
    /// One for each client that there is room for.
    pub(crate) seats: Arc<Semaphore>,
    pub(crate) lines: Lines,
    pub(crate) rooms: Rooms,
    pub(crate) metrics: Metrics,
}

/// A render server. Dropping it ends all its clients.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    script: Arc<[u8]>,
    running: Option<(oneshot::Sender<()>, JoinHandle<io::Result<()>>)>,
}

impl Server {
    /// Returns once it is listening. `session` starts its clients' processes.
    pub fn start(session: &Session, options: Options) -> Result<Self, Error> {
        let access = Access::new(&options).map_err(Error::Options)?;
        let listener = TcpListener::bind(options.listen)
            .map_err(|error| Error::Listen(options.listen, error))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let script = Arc::<[u8]>::from(script::build(session)?.into_bytes());
        let clients = options.quotas.clients as usize;
        let shared = Arc::new(Shared {
            session: session.clone(),
            seats: Arc::new(Semaphore::new(clients)),
            options,
            access,
            lines: Lines::default(),
            rooms: Rooms::default(),
            metrics: Metrics::default(),
        });
        let router = routes::router(shared, script.clone());
        // One thread is enough: all that takes time happens in the clients' own processes.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let serve = async move {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            tokio::select! {
                () = connections::serve(listener, router, clients) => Ok(()),
                _ = stopped => Ok(()),
            }
        };
        let thread = std::thread::Builder::new().spawn(move || runtime.block_on(serve))?;
        Ok(Self { address, script, running: Some((stop, thread)) })
    }

    /// Gives a local page a server of its own, with the client and the demo's model among its files.
    pub fn start_for(session: &Session, page: Page) -> Result<Page, Error> {
        let server = Self::start(session, Options::default())?;
        let page = page.with_file(script::CLIENT, server.script.clone());
        Ok(page.with_file("model.js", script::MODEL.as_bytes()).with_server(Arc::new(server)))
    }
}

impl LocalServer for Server {
    fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            let _ = (stop.send(()), thread.join());
        }
    }
}
