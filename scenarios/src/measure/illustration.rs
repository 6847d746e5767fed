//! `illustration`: a picture of the page for the report.

use base64::prelude::{BASE64_STANDARD, Engine};
use browserlab_protocol::Config;
use browserlab_session::{Options, Page, Session};

use super::record;
use crate::Error;
use crate::experiment::spec;
use crate::results::Illustration;

pub(crate) fn illustrate(
    session: &Session,
    page: &Page,
    config: &Config,
    wanted: &spec::Illustration,
    id: &str,
) -> Result<Illustration, Error> {
    let mut options = Options::default();
    (options.config, options.viewport, options.screenshot) = (config.clone(), wanted.size(), true);
    let (recording, _) = record(session, page, &options, &format!("{id} illustration"), |_| {})?;
    let mut png = Vec::new();
    recording.write_screenshot(&mut png)?;
    Ok(Illustration { caption: wanted.caption.clone(), png: BASE64_STANDARD.encode(png) })
}
