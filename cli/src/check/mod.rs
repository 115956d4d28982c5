//! `tickmint check`.

mod cells;

use std::{
    fs::File,
    io::{self, BufReader, IsTerminal, Read, Write},
    path::PathBuf,
};

use clap::Args;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;
use tickmint::{Code, OrderFormat, OrderParser};
use tickmint_core::err;

use crate::{
    json,
    output::{Output, Stop, shown},
};

pub const EXAMPLES: &str = "Examples:
  tickmint check numbers.txt
  tickmint check export.csv --column 'Order number'
  tickmint check --format 'SO{YYYYMMDD}{serial:8}{damm}' --json < numbers.txt";

#[derive(Args)]
pub struct Arguments {
    /// A number on each line, in UTF-8 or UTF-16 [default: the standard input]
    file: Option<PathBuf>,
    /// Read CSV, separated by commas, semicolons or tabs, and check the column with this heading
    #[arg(long)]
    column: Option<String>,
    /// The template of the numbers. Give it again for each other one that they may have
    #[arg(long, env = "TICKMINT_FORMAT", default_values_t = [OrderFormat::default()])]
    format: Vec<OrderFormat>,
}

pub fn run(Arguments { file, column, format }: Arguments, output: &mut Output) -> Result<(), Stop> {
    let format = OrderParser::new(format)?;
    let (input, bar): (Box<dyn Read>, _) = match file.filter(|path| path.as_os_str() != "-") {
        None => (Box::new(io::stdin()), ProgressBar::hidden()),
        Some(path) => {
            let file = File::open(&path).map_err(|error| {
                err!(InvalidArgument, "{} cannot be read: {error}", path.display())
            })?;
            let bar =
                ProgressBar::new(file.metadata()?.len()).with_finish(ProgressFinish::AndClear);
            (Box::new(bar.wrap_read(file)), bar)
        }
    };
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let input = BufReader::with_capacity(1 << 16, decoded);
    let (mut checked, mut bad, on_terminal) = (0_u64, 0_u64, io::stdout().is_terminal());
    let visit = |line: u64, bytes: &[u8]| {
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        if !format.is_valid(&text)
            && let Err(error) = format.parse(&text)
        {
            if error.code() == Code::Empty
                && column.is_none()
                && !bytes.iter().any(u8::is_ascii_graphic)
            {
                return Ok(());
            }
            bad += 1;
            let report =
                format_args!("line {line}: {}: {error}: \"{}\"", error.code(), shown(&text));
            output.line(
                report,
                || json!({ "line": line, "input": text, "error": json::error(&error) }),
            )?;
            if on_terminal {
                bar.suspend(|| output.writer.flush())?;
            }
        }
        checked += 1;
        Ok(())
    };
    let read = match &column {
        Some(heading) => {
            let is_number = |text: &str| {
                format.parse(text).err().is_none_or(|error| error.code() == Code::BadCheckDigit)
            };
            cells::column(input, heading, is_number, visit)
        }
        None => cells::lines(input, visit),
    };
    bar.finish_and_clear();
    match read.and_then(|()| Ok(output.writer.flush()?)) {
        Err(Stop::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => Err(Stop::Reported),
        Err(stop) => Err(stop),
        Ok(()) => {
            let summary = if output.json {
                json!({ "checked": checked, "bad": bad }).to_string()
            } else {
                format!("{checked} checked, {bad} bad")
            };
            let _ = writeln!(io::stderr(), "{summary}");
            if bad == 0 { Ok(()) } else { Err(Stop::Reported) }
        }
    }
}
