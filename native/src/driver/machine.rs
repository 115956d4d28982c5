//! What this machine answers when the core asks: its environment, zones, files and cursors.

use std::{
    env,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use tickmint_core::{Cursor, CursorId, Mode, Platform, Result, StoreLocation, Zone};

use crate::{
    cursors::{self, CursorFile, Exclusive},
    zones,
};

#[derive(Default)]
pub(super) struct Machine {
    state_dir: OnceLock<Result<PathBuf>>,
}

impl Machine {
    /// The directory for cursor files, as the environment named it when this was first called.
    pub fn state_dir(&self) -> Result<&PathBuf> {
        self.state_dir.get_or_init(cursors::state_dir).as_ref().map_err(Clone::clone)
    }
}

impl Platform for Machine {
    fn variable(&self, name: &str) -> Option<String> {
        Some(env::var_os(name)?.to_string_lossy().into())
    }

    fn label(&self) -> Option<String> {
        let arguments = env::args_os().map(|each| each.to_string_lossy().into_owned());
        let script = arguments.skip(1).find(|each| is_script(each)).map(PathBuf::from);
        let program = script.or_else(|| env::current_exe().ok()).unwrap_or_default();
        let program = program.file_name().unwrap_or_default().display();
        Some(format!("{program}@{}", whoami::hostname().unwrap_or_default()))
    }

    fn works_between_calls(&self) -> bool {
        true
    }

    fn zone(&self, name: &str) -> Option<Arc<dyn Zone>> {
        zones::find(name)
    }

    fn locate(&self, text: &str) -> Result<StoreLocation> {
        StoreLocation::parse(text)
    }

    fn cursor(&self, id: CursorId, mode: Mode, mono_ms: u64) -> Result<Box<dyn Cursor>> {
        Ok(match mode {
            Mode::Worker => Box::new(CursorFile::open(self.state_dir()?, id, mono_ms)?),
            _ => Box::new(Exclusive::open(id)?),
        })
    }
}

/// Whether an argument names what an interpreter runs. Options and URLs never do, and they may
/// hold secrets.
fn is_script(argument: &str) -> bool {
    let path = Path::new(argument);
    let has_suffix = |suffix| path.extension().is_some_and(|own| own == suffix);
    let is_named = ["py", "js", "mjs", "cjs", "ts", "jar"].into_iter().any(has_suffix)
        || path.parent().is_some_and(|folder| folder.ends_with("bin"));
    is_named && !argument.starts_with('-') && !argument.contains(['=', '@', '\n'])
}

/// A number other than 0 that no other live thread has.
#[inline(always)]
pub(super) fn thread() -> u64 {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| std::ptr::from_ref(place).addr() as u64)
}
