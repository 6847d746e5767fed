//! `browserlab lab`, which is also what a bare `browserlab` does.

use browserlab_lab_ui::{Setup, open_window};
use browserlab_session::Session;

use crate::cli::LabArguments;
use crate::exit::Error;

pub(crate) fn lab(session: Session, arguments: LabArguments) -> Result<(), Error> {
    let mut setup = Setup::new(session);
    (setup.overrides, setup.target) = (arguments.settings.overrides()?, arguments.target);
    open_window(setup).map_err(Error::bad_input)
}
