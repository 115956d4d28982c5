//! Reading the service's TOML file.

use std::{fs, path::PathBuf};

use tickmint::Result;
use tickmint_core::err;
use toml::Table;

pub fn read(path: &PathBuf) -> Result<Table> {
    let text = fs::read_to_string(path).map_err(|error| {
        err!(InvalidConfig, "{} cannot be read as UTF-8: {error}", path.display())
    })?;
    // The parser's own message quotes the line, which may hold a password.
    text.parse().map_err(|error: toml::de::Error| {
        let line = text.as_bytes()[..error.span().map_or(0, |span| span.start)]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count()
            + 1;
        err!(InvalidConfig, "{}, line {line}: {}", path.display(), error.message())
    })
}

/// Takes a setting out of a table.
macro_rules! take {
    ($table:expr, $name:expr, $what:literal) => {
        $table
            .remove($name)
            .map(|value| {
                value.try_into().map_err(|_| err!(InvalidConfig, "{} must be {}", $name, $what))
            })
            .transpose()?
    };
}
pub(super) use take;
