//! Puts the client together from the modules in `web/`.

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Session, Update};

use crate::Error;

pub(crate) const CLIENT: &str = "remote-webgl.js";
pub(crate) const MODEL: &str = include_str!("../web/model.js");
pub(crate) const DEMO: &str = include_str!("../web/demo.html");

/// Each after those that it imports.
const MODULES: [&str; 10] = [
    include_str!("../web/client/wire.js"),
    include_str!("../web/client/transports.js"),
    include_str!("../web/client/connection.js"),
    include_str!("../web/client/screen.js"),
    include_str!("../web/client/preprocess.js"),
    include_str!("../web/client/declarations.js"),
    include_str!("../web/client/programs.js"),
    include_str!("../web/client/state.js"),
    include_str!("../web/client/framebuffers.js"),
    include_str!("../web/client/context.js"),
];

/// One classic script. The modules import only from each other, so they can share one scope.
pub(crate) fn build(session: &Session) -> Result<String, Error> {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    let code = Vec::from_iter(lines.map(|line| line.trim_start_matches("export "))).join("\n");
    let description = describe(session)?;
    Ok(format!("(() => {{\n\"use strict\";\nconst WEBGL = {description};\n{code}\n}})();\n"))
}

/// Asks the engine's WebGL for its names, limits and defaults, so that the client repeats none.
fn describe(session: &Session) -> Result<String, Error> {
    let page = Page::from_memory("describe.html", &include_bytes!("../web/describe.html")[..]);
    let mut description = None;
    let recording = session.run(&page, &Options::default(), |update| {
        if let Update::Output(Output::Console(line)) = update {
            description = Some(line.clone());
        }
    })?;
    description.ok_or_else(|| {
        let advice = session.adapter().err().map(|advice| advice.to_string());
        let failure = recording.outcome.err().map(|failure| failure.to_string());
        Error::NoWebGl(
            advice.or(failure).or(recording.exceptions.into_iter().next()).unwrap_or_default(),
        )
    })
}
