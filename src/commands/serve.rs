//! `browserlab serve`.

use std::time::Duration;

use browserlab_remote::{self as remote, Server};
use browserlab_session::{LocalServer, Session};

use super::{remark, say};
use crate::cli::ServeArguments;
use crate::exit::{Error, Status};

/// A signal is the ordinary way to stop a server, so it is no failure.
pub(crate) fn serve(session: &Session, arguments: ServeArguments) -> Result<(), Error> {
    let mut options = arguments.options();
    options.log = |line| remark(line);
    let query = if options.token.is_some() { "?token=..." } else { "" };
    let server = Server::start(session, options).map_err(|error| match error {
        remote::Error::Options(_) | remote::Error::Listen(..) => Error::bad_input(error),
        _ => Error::new(Status::Failed, error),
    })?;
    say(format_args!("Serving on http://{}/{query}", server.address()))?;
    while !session.is_interrupted() {
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
