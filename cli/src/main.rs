//! The `tickmint` command.

fn main() -> std::process::ExitCode {
    tickmint_cli::run(std::env::args_os()).into()
}
