//! Lines, or the cells of one column, each with its line number and in constant memory.

use std::io::{BufRead, Read};

use csv_core::{ReadFieldResult, ReaderBuilder};
use tickmint_core::err;

use super::input;
use crate::output::{Stop, shown};

/// More of a cell than this is not kept. What is kept is already too long for an order number.
const KEPT: usize = 1100;
const MAX_HEADER: u64 = 1 << 20;

fn keep(cell: &mut Vec<u8>, bytes: &[u8]) {
    cell.extend(&bytes[..bytes.len().min(KEPT - cell.len())]);
}

/// Lines may end in LF, CRLF or CR.
pub fn lines(
    mut input: impl BufRead,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut line, mut begun, mut after_cr) = (1, Vec::new(), false);
    loop {
        let block = input.fill_buf()?;
        if block.is_empty() {
            return visit(line, &begun);
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', block) {
            let bytes = &block[start..end.min(start + KEPT)];
            if !begun.is_empty() {
                keep(&mut begun, bytes);
                visit(line, &std::mem::take(&mut begun))?;
            } else if !bytes.is_empty() {
                visit(line, bytes)?;
            } else if after_cr && block[end] == b'\n' {
                line -= 1;
            }
            (line, start, after_cr) = (line + 1, end + 1, block[end] == b'\r');
        }
        keep(&mut begun, &block[start..]);
        let length = block.len();
        input.consume(length);
    }
}

/// Gives each cell to `visit` with its row's line, its index, and whether it ends the row.
fn cells(
    input: impl BufRead,
    delimiter: u8,
    mut visit: impl FnMut(u64, usize, &[u8], bool) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // With a line end after it, the input ends in the middle of a row only inside quotes.
    let (mut input, mut reader) =
        (input.chain(&b"\n"[..]), ReaderBuilder::new().delimiter(delimiter).build());
    let (mut cell, mut part, mut index) = (Vec::new(), [0; KEPT], 0);
    let (mut line, mut row_line, mut previous) = (1, None, 0);
    loop {
        let block = input.fill_buf()?;
        if block.is_empty() {
            return row_line.map_or(Ok(()), |line| {
                Err(err!(
                    InvalidArgument,
                    "a quotation mark in the row on line {line} is never closed"
                )
                .into())
            });
        }
        let (result, read, written) = reader.read_field(block, &mut part);
        for &byte in &block[..read] {
            match byte {
                b'\r' | b'\n' => line += u64::from((previous, byte) != (b'\r', b'\n')),
                _ => _ = row_line.get_or_insert(line),
            }
            previous = byte;
        }
        input.consume(read);
        keep(&mut cell, &part[..written]);
        if let ReadFieldResult::Field { record_end } = result {
            visit(row_line.unwrap_or(line), index, &cell, record_end)?;
            cell.clear();
            (index, row_line) = if record_end { (0, None) } else { (index + 1, row_line) };
        }
    }
}

fn plain(heading: &[u8]) -> String {
    String::from_utf8_lossy(heading).trim().trim_matches('"').trim().to_lowercase()
}

/// The first row of `start` that has the `wanted` heading, or else the first that has any.
fn headings(start: &[u8], delimiter: u8, wanted: &String) -> Vec<String> {
    let (mut row, mut headings) = (Vec::new(), Vec::new());
    let _ = cells(start, delimiter, |_, _, cell, is_last| {
        row.push(plain(cell));
        if is_last {
            let (row, is_first) = (std::mem::take(&mut row), headings.iter().all(String::is_empty));
            if is_first || row.contains(wanted) {
                headings = row;
            }
        }
        if is_last && headings.contains(wanted) { Err(Stop::Reported) } else { Ok(()) }
    });
    headings
}

/// Rows with nothing in them, and those above the headings, are passed over, and a row that is too short has an empty cell.
pub fn column(
    mut input: impl BufRead,
    heading: &str,
    is_number: impl Fn(&str) -> bool,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut start = Vec::new();
    input.by_ref().take(MAX_HEADER).read_to_end(&mut start)?;
    if start.trim_ascii().is_empty() {
        return Err(
            err!(InvalidArgument, "the file is empty, so it has no heading '{heading}'").into()
        );
    }
    let wanted = plain(heading.as_bytes());
    let candidates =
        [b'\t', b';', b','].map(|delimiter| (delimiter, headings(&start, delimiter, &wanted)));
    let best = candidates
        .into_iter()
        .max_by_key(|(_, headings)| (headings.contains(&wanted), headings.len()));
    let (delimiter, headings) = best.unwrap_or_default();
    let places: Vec<_> = (0..headings.len()).filter(|&index| headings[index] == wanted).collect();
    let [place] = places[..] else {
        let (count, all) = (places.len(), shown(&headings.join(", ")));
        let cause = match count {
            0 if input::is_foreign(&start) => format!("{}. Read as UTF-8, its", input::NOT_UTF8),
            _ => "the".into(),
        };
        let fault = format_args!("{count} columns are headed '{heading}'");
        return Err(err!(InvalidArgument, "{fault}; {cause} headings are: {all}").into());
    };
    let (mut chosen, mut is_blank, mut in_body) = (Vec::new(), true, false);
    cells(start.chain(input), delimiter, |line, index, cell, is_last| {
        // A stray quotation mark makes one cell of all the rows up to the next.
        if cell.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
            && cell.contains(&delimiter)
            && String::from_utf8_lossy(cell)
                .split([char::from(delimiter), '\n', '\r'])
                .any(&is_number)
        {
            return Err(err!(
                InvalidArgument,
                "a quotation mark in the row on line {line} seems to take in other rows"
            )
            .into());
        }
        is_blank &= cell.trim_ascii().is_empty();
        if index == place {
            chosen.extend(cell);
        }
        if is_last {
            if in_body && !is_blank {
                visit(line, &chosen)?;
            }
            in_body = in_body || plain(&chosen) == wanted;
            chosen.clear();
            is_blank = true;
        }
        Ok(())
    })
}
