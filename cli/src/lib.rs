//! The `tickmint` command, as a function that the wheel can call too.

mod output;
mod store;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use output::{Output, Stop};

/// IDs, order numbers and stamps that fail rather than repeat.
#[derive(Parser)]
#[command(name = "tickmint", bin_name = "tickmint", version, after_help = output::EXIT_CODES)]
struct Arguments {
    /// Write JSON, an object a line, with IDs and marks as strings
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set up, show, repair or prune a store
    Store(store::Arguments),
}

/// Runs the command, and returns its exit code. The first argument is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { json, command } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error) => return output::usage(&error),
    };
    let mut output = Output::new(json);
    let result: Result<(), Stop> = match command {
        Command::Store(arguments) => store::run(arguments, &mut output),
    };
    output.finish(result)
}
