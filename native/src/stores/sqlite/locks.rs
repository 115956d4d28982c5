//! Keeping other threads and processes out of a store file.
//!
//! SQLite's locks on Unix belong to the process: closing any descriptor of the file drops them, and
//! two copies of SQLite do not keep each other out. So there the store locks the file itself.

use std::{
    collections::HashMap,
    fs::{File, TryLockError},
    ops::Deref,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
};
#[cfg(unix)]
use std::{os::fd::AsRawFd, sync::atomic::Ordering::SeqCst};

use crate::fork::{self, FileWork, PerProcess};

/// The lock at which this process's threads queue for one file, so that they need not poll the
/// file's own. Each file has its own, and so a disk that hangs holds up no other store.
pub(super) fn queue(path: &Path) -> Arc<Mutex<()>> {
    static QUEUES: PerProcess<Mutex<HashMap<PathBuf, Weak<Mutex<()>>>>> = PerProcess::new();

    let mut queues = fork::lock(QUEUES.get());
    queues.get(path).and_then(Weak::upgrade).unwrap_or_else(|| {
        let queue = Arc::default();
        queues.retain(|_, other| other.strong_count() > 0);
        queues.insert(path.into(), Arc::downgrade(&queue));
        queue
    })
}

/// A file with a lock that belongs to its descriptor, and that keeps other users of SQLite out too.
pub(super) struct LockedFile(File, #[cfg_attr(not(unix), allow(dead_code))] Arc<FileWork>);

impl LockedFile {
    pub fn new(file: File, work: &Arc<FileWork>) -> Result<Self, TryLockError> {
        let locked = Self(file, work.clone());
        #[cfg(unix)]
        work.descriptor.store(locked.as_raw_fd(), SeqCst);
        set_lock(&locked, true).map(|()| locked)
    }
}

impl Deref for LockedFile {
    type Target = File;

    fn deref(&self) -> &File {
        &self.0
    }
}

impl Drop for LockedFile {
    /// Closing alone would not release the lock while a new child still has the descriptor.
    fn drop(&mut self) {
        let _ = set_lock(&self.0, false);
        #[cfg(unix)]
        self.1.descriptor.store(-1, SeqCst);
    }
}

#[cfg(any(target_os = "linux", target_os = "android"))]
fn set_lock(file: &File, locks: bool) -> Result<(), TryLockError> {
    use std::io;

    let l_type = if locks { libc::F_WRLCK } else { libc::F_UNLCK } as _;
    // SAFETY: all fields are integers. Zeros stand for the whole file.
    let whole = libc::flock { l_type, ..unsafe { std::mem::zeroed() } };
    // SAFETY: the descriptor is open, and the pointer is to a live `flock`.
    if unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &whole) } == 0 {
        return Ok(());
    }
    Err(match io::Error::last_os_error() {
        error if error.kind() == io::ErrorKind::WouldBlock => TryLockError::WouldBlock,
        error => TryLockError::Error(error),
    })
}

/// On macOS and the BSDs, `flock` is such a lock. On Windows, SQLite's own is.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn set_lock(file: &File, locks: bool) -> Result<(), TryLockError> {
    match (cfg!(unix), locks) {
        (true, true) => file.try_lock(),
        (true, false) => file.unlock().map_err(TryLockError::Error),
        (false, _) => Ok(()),
    }
}
