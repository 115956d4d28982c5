//! Where the cursor of a worker number is kept: in a mapped file, or in this process.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Write},
    path::{self, PathBuf},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use etcetera::BaseStrategy;
use memmap2::MmapRaw;
use tickmint_core::{Cursor, CursorId, Result, err};

use crate::fork;

const MAGIC: [u8; 8] = *b"tickmint";
const FORMAT: u64 = 1;
const HEADER_LEN: usize = 32;
const FILE_LEN: usize = HEADER_LEN + size_of::<AtomicU64>();
/// How often the file is opened again, in case it has been deleted.
const CHECK_MS: u64 = 1000;

/// The cursor of a number that this process, or an ancestor, has to itself.
pub(crate) struct Exclusive {
    id: CursorId,
    generation: u64,
    word: &'static AtomicU64,
}

/// This process's cursor for `id`. Fails with `worker_in_use` if an ancestor has the number.
pub(crate) fn exclusive(id: CursorId) -> Result<&'static AtomicU64> {
    let generation = fork::generation();
    let mut registry = fork::registry();
    match registry.iter().find(|cursor| cursor.id == id) {
        Some(cursor) if cursor.generation == generation => Ok(cursor.word),
        Some(_) => Err(err!(
            WorkerInUse,
            "worker {} belongs to the process that forked this one; leave out exclusive, or give \
             a worker callback that returns another number in each process",
            id.worker
        )
        .with_retryable(false)),
        None => {
            let word = Box::leak(Box::default());
            registry.push(Exclusive { id, generation, word });
            Ok(word)
        }
    }
}

/// The directory for cursor files. Fails with `invalid_config` if the user has no home.
pub(crate) fn state_dir() -> Result<PathBuf> {
    let dir = match env::var_os("TICKMINT_STATE_DIR").filter(|dir| !dir.is_empty()) {
        Some(dir) => path::absolute(dir).ok(),
        None => etcetera::choose_base_strategy()
            .ok()
            .map(|dirs| dirs.state_dir().unwrap_or_else(|| dirs.data_dir()).join("tickmint")),
    };
    dir.ok_or_else(|| err!(InvalidConfig, "there is no state directory; set TICKMINT_STATE_DIR"))
}

/// A cursor that all of a user's processes on this machine share.
pub(crate) struct CursorFile {
    path: PathBuf,
    place: String,
    header: Vec<u8>,
    map: Option<Mapping>,
    check_at_ms: u64,
}

/// A whole cursor file, mapped.
struct Mapping(MmapRaw);

impl Mapping {
    fn word(&self) -> &AtomicU64 {
        // SAFETY: the mapping is `FILE_LEN` bytes from a page boundary, so the word is inside it
        // and aligned. It lasts as long as `self`, and every process uses it only atomically.
        unsafe { AtomicU64::from_ptr(self.0.as_mut_ptr().add(HEADER_LEN).cast()) }
    }
}

impl CursorFile {
    pub fn open(dir: &path::Path, id: CursorId, mono_ms: u64) -> Result<Self> {
        let path = dir.join(format!("{:x}-{}.cursor", id.shape, id.worker));
        let numbers = [FORMAT, id.shape, id.worker].map(u64::to_le_bytes);
        let header = [&MAGIC, numbers.as_flattened()].concat();
        let place = path.display().to_string();
        let mut cursor = Self { path, place, header, map: None, check_at_ms: 0 };
        cursor.word(mono_ms)?;
        Ok(cursor)
    }

    fn map(&self) -> io::Result<Mapping> {
        let open = || File::options().read(true).write(true).open(&self.path);
        let file = match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.create().and_then(|()| open())
            }
            file => file,
        }?;
        let mut content = Vec::new();
        if file.metadata()?.len() == FILE_LEN as u64 {
            (&file).read_to_end(&mut content)?;
        }
        if !content.starts_with(&self.header) {
            return Err(io::Error::other("it is damaged, or of another version"));
        }
        MmapRaw::map_raw(&file).map(Mapping)
    }

    /// The file appears whole or not at all, and its block is written before anyone maps it:
    /// writing to a hole on a full disk would kill the process.
    fn create(&self) -> io::Result<()> {
        let dir = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(dir)?;
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(&[&self.header[..], &0_u64.to_ne_bytes()].concat())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(&self.path) {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    }
}

impl Cursor for CursorFile {
    fn word(&mut self, mono_ms: u64) -> Result<&AtomicU64> {
        let map = match self.map.take() {
            Some(map) if mono_ms < self.check_at_ms => map,
            old => {
                let map = self.map().map_err(|error| {
                    err!(
                        InvalidConfig,
                        "worker alone needs the cursor file {}, which cannot be used: {error}. Set \
                         TICKMINT_STATE_DIR to a writable directory, or give a store",
                        self.place
                    )
                })?;
                map.word().fetch_max(old.map_or(0, |old| old.word().load(Relaxed)), Relaxed);
                self.check_at_ms = mono_ms + CHECK_MS;
                map
            }
        };
        Ok(self.map.insert(map).word())
    }

    fn place(&self) -> &str {
        &self.place
    }
}
