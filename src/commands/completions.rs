//! `browserlab completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::say;
use crate::cli::Cli;
use crate::exit::Error;

pub(crate) fn completions(shell: Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "browserlab", &mut script);
    Ok(say(String::from_utf8_lossy(&script).trim_end())?)
}
