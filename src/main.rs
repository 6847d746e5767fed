//! The `browserlab` binary. It is the browser process, and it starts copies of itself as the
//! renderer and the GPU process.
//!
//! Start reading at `cli.rs` for the commands, and at `docs/architecture.md` for the engine.

mod cli;
mod commands;
mod exit;

use std::process::ExitCode;

use browserlab_protocol::child::Role;
use browserlab_session::Session;
use browserlab_trace::Timestamp;
use clap::Parser;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::cli::{Cli, Command};
use crate::exit::{Error, Status};

fn main() -> ExitCode {
    let launched = Timestamp::now();
    let result = match Role::of_this_process() {
        Some(Role::Renderer) => browserlab_script::main().map_err(Error::from),
        Some(Role::Gpu) => browserlab_gpu::main().map_err(Error::from),
        None => run(Cli::parse().command.unwrap_or(Command::Lab(Default::default())), launched),
    };
    result.map_or_else(Error::report, |()| ExitCode::SUCCESS)
}

fn run(command: Command, launched: Timestamp) -> Result<(), Error> {
    let session = Session::new(std::env::current_exe()?);
    // A signal simply ends the lab, and its children end with it.
    let is_headless = !matches!(command, Command::Lab(_));
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|_| is_headless) {
        // The first signal ends the work in good order. A second one does not wait for that.
        signal_hook::flag::register_conditional_shutdown(
            signal,
            Status::Interrupted as i32,
            session.interrupt_flag(),
        )?;
        signal_hook::flag::register(signal, session.interrupt_flag())?;
    }
    match command {
        Command::Lab(arguments) => commands::lab(session, arguments),
        Command::Bench(arguments) => commands::bench(&session, arguments),
        Command::Run(arguments) => commands::run(&session, arguments, launched),
        Command::Compare(arguments) => commands::compare(&session, arguments),
        Command::Analyze(arguments) => commands::analyze(&arguments),
        Command::Serve(arguments) => commands::serve(&session, arguments),
        Command::List => commands::list(),
        Command::Completions { shell } => commands::completions(shell),
        Command::Doctor => commands::doctor(&session),
    }
}
