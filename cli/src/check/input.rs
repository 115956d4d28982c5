//! The file or the standard input as UTF-8, with a progress bar.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::PathBuf,
};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tickmint_core::err;

use crate::output::Stop;

pub const NOT_UTF8: &str =
    "the file is not in UTF-8; give its --encoding, such as gbk, shift_jis, windows-1252 or utf-16";

/// How files start that are mistaken for text, and what to do with each.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unpack the archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip; pipe it in through zcat"),
    (b"%PDF-", "a PDF; export the numbers as text or CSV"),
];

/// Takes the names that browsers know, and Windows' code pages for the East Asian ones.
pub fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let name = name.to_ascii_lowercase();
    let label = match name.as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "latin-1" => "latin1",
        other => other,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("use a name such as gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16")
}

pub fn open(
    path: Option<PathBuf>,
    encoding: Option<&'static Encoding>,
) -> Result<(impl BufRead, ProgressBar), Stop> {
    let (mut input, length): (Box<dyn Read>, _) = match path.filter(|path| path.as_os_str() != "-")
    {
        None => (Box::new(io::stdin()), None),
        Some(path) => {
            let file = File::open(&path).map_err(|error| {
                err!(InvalidArgument, "{} cannot be read: {error}", path.display())
            })?;
            let metadata = file.metadata()?;
            (Box::new(file), metadata.is_file().then_some(metadata.len()))
        }
    };
    let mut start = Vec::new();
    input.by_ref().take(5).read_to_end(&mut start)?;
    if let Some((_, what)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(err!(InvalidArgument, "the file is not text: it is {what}").into());
    }
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{wide_bar} {pos}/{len} bytes, {eta} left"),
        // It would be drawn over what is being typed.
        None if io::stdin().is_terminal() => (ProgressBar::hidden(), ""),
        None => (ProgressBar::no_length(), "{spinner} {bytes} read"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(bar.wrap_read(io::Cursor::new(start).chain(input)));
    Ok((BufReader::with_capacity(1 << 16, decoded), bar))
}

/// Whether some bytes, which may end in the middle of a character, are in another encoding.
pub fn is_foreign(bytes: &[u8]) -> bool {
    bytes.contains(&0) || str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some())
}
