//! `browserlab lab`, which is also what a bare `browserlab` does.

use browserlab_session::Session;

use crate::cli::LabArguments;
use crate::exit::Error;

#[cfg(feature = "gui")]
pub(crate) fn lab(session: Session, arguments: LabArguments) -> Result<(), Error> {
    let mut setup = browserlab_lab_ui::Setup::new(session);
    (setup.overrides, setup.target) = (arguments.settings.overrides()?, arguments.target);
    setup.opens_in_chromium = arguments.engine == crate::cli::EngineName::Chromium;
    browserlab_lab_ui::open_window(setup).map_err(Error::bad_input)
}

#[cfg(not(feature = "gui"))]
pub(crate) fn lab(_: Session, _: LabArguments) -> Result<(), Error> {
    Err(Error::bad_input(
        "this build has no lab, since it lacks the `gui` feature; `bench`, `run` and `compare` work",
    ))
}
