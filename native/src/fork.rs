//! Forks. A child must not issue from its parent's ranges, nor wait on a lock whose holder is gone.
//!
//! `pthread_atfork` sees forks that a language's own hooks miss, such as uWSGI's.

use std::{
    marker::PhantomData,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak,
        atomic::{
            AtomicI32, AtomicPtr, AtomicU64,
            Ordering::{AcqRel, Acquire, Relaxed},
        },
    },
    time::Instant,
};

use tickmint_core::{Now, Resumption};

use crate::clock;

static GENERATION: AtomicU64 = AtomicU64::new(0);
static GLOBALS: Mutex<()> = Mutex::new(());
static FILE_WORK: Mutex<Vec<Weak<FileWork>>> = Mutex::new(Vec::new());

/// A piece of work on a SQLite file.
#[cfg_attr(not(unix), allow(dead_code))]
pub(crate) struct FileWork {
    began: Instant,
    /// The descriptor that holds the file's lock, or -1. A child closes its copy, which would
    /// otherwise keep the file locked if the parent ended before it had unlocked it.
    pub descriptor: AtomicI32,
}

/// How many forks lie between this process and the one that first used Tickmint.
pub(crate) fn generation() -> u64 {
    #[cfg(unix)]
    handlers::install();
    GENERATION.load(Relaxed)
}

/// Makes forks wait for work on a SQLite file, until the result is dropped. SQLite has locks of its
/// own in memory, and a child that inherited one of them locked could never use a file store.
#[cfg(feature = "sqlite")]
pub(crate) fn begin_file_work() -> Arc<FileWork> {
    let mut all = lock(&FILE_WORK);
    let work = Arc::new(FileWork { began: Instant::now(), descriptor: AtomicI32::new(-1) });
    all.retain(|other| other.strong_count() > 0);
    all.push(Arc::downgrade(&work));
    work
}

/// Makes forks wait while global state is changed, until the result is dropped.
pub(crate) fn hold_off() -> MutexGuard<'static, ()> {
    lock(&GLOBALS)
}

/// Locks data that a panic cannot leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod handlers {
    use std::{cell::Cell, mem::ManuallyDrop, sync::Once, thread, time::Duration};

    use super::*;

    /// Work on a file that has taken this long is waiting for a disk, where it holds none of
    /// SQLite's locks in memory. A fork goes ahead without it.
    const DISK_PATIENCE: Duration = Duration::from_secs(1);

    type Guards = (MutexGuard<'static, ()>, MutexGuard<'static, Vec<Weak<FileWork>>>);

    thread_local! {
        /// With no destructor, it is there even for a thread that forks as it exits.
        static HELD: Cell<Option<ManuallyDrop<Guards>>> = const { Cell::new(None) };
    }

    pub fn install() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            // SAFETY: the handlers do not unwind, and the child's takes no lock of ours.
            let code = unsafe { libc::pthread_atfork(Some(prepare), Some(release), Some(child)) };
            assert_eq!(code, 0, "there is no memory for fork handlers");
        });
    }

    extern "C" fn prepare() {
        let file_work = lock(&FILE_WORK);
        let is_moving = |work: Arc<FileWork>| work.began.elapsed() < DISK_PATIENCE;
        while file_work.iter().filter_map(Weak::upgrade).any(is_moving) {
            thread::sleep(Duration::from_micros(200));
        }
        HELD.set(Some(ManuallyDrop::new((hold_off(), file_work))));
    }

    extern "C" fn release() {
        drop(HELD.take().map(ManuallyDrop::into_inner));
    }

    extern "C" fn child() {
        GENERATION.fetch_add(1, Relaxed);
        let Some((_globals, mut file_work)) = HELD.take().map(ManuallyDrop::into_inner) else {
            return;
        };
        let works = file_work.drain(..).filter_map(|work| work.upgrade());
        for descriptor in works.map(|work| work.descriptor.load(Relaxed)).filter(|&fd| fd >= 0) {
            // SAFETY: it was open at the fork, and the thread that owned it is not in this process.
            unsafe { libc::close(descriptor) };
        }
    }
}

/// Tells that the process may be a resumed snapshot, which has none of its threads and shares its
/// connections with other copies.
#[derive(Default)]
pub(crate) struct Resumes(Option<Instant>, Resumption);

impl Resumes {
    /// Whether that has happened since this was last asked.
    pub fn has_happened(&mut self) -> bool {
        let mono_ms = self.0.get_or_insert_with(Instant::now).elapsed().as_millis() as u64;
        self.1.has_happened(Now { wall_ms: clock::wall_ms(), mono_ms })
    }
}

/// A global value that each process starts with the default of.
pub(crate) struct PerProcess<T>(OnceLock<ForkLocal<T>>);

impl<T: Default> PerProcess<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn get(&self) -> &T {
        let value = self.0.get().unwrap_or_else(|| {
            generation();
            // A fork that came between would leave it half made.
            let _no_fork = hold_off();
            self.0.get_or_init(|| ForkLocal::new(T::default()))
        });
        value.get_or_renew(|_| T::default())
    }
}

/// A value that each process makes anew. A child leaks its parent's without dropping it.
pub(crate) struct ForkLocal<T> {
    /// From `Box::into_raw`. Only `drop` frees one, so a reference lasts as long as `self`.
    slot: AtomicPtr<Slot<T>>,
    owns: PhantomData<Arc<T>>,
}

struct Slot<T> {
    generation: u64,
    value: T,
}

impl<T> ForkLocal<T> {
    pub fn new(value: T) -> Self {
        Self { slot: AtomicPtr::new(Self::slot(value)), owns: PhantomData }
    }

    fn slot(value: T) -> *mut Slot<T> {
        Box::into_raw(Box::new(Slot { generation: generation(), value }))
    }

    /// The value, unless it is an ancestor's.
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: only `drop` frees a slot, and `self` is borrowed. The load pairs with the exchange in `renew`.
        let slot = unsafe { &*self.slot.load(Acquire) };
        (slot.generation == GENERATION.load(Relaxed)).then_some(&slot.value)
    }

    /// The value. In a new process, `make` is given the ancestor's, whose locks it must not take.
    #[inline]
    pub fn get_or_renew(&self, make: impl Fn(&T) -> T) -> &T {
        self.get().unwrap_or_else(|| self.renew(make))
    }

    #[cold]
    fn renew(&self, make: impl Fn(&T) -> T) -> &T {
        loop {
            let inherited = self.slot.load(Acquire);
            if let Some(value) = self.get() {
                return value;
            }
            // SAFETY: the slot is an ancestor's, and those are never freed.
            let fresh = Self::slot(make(unsafe { &(*inherited).value }));
            if self.slot.compare_exchange(inherited, fresh, AcqRel, Acquire).is_err() {
                // SAFETY: another thread was first, so `fresh` was never shared.
                drop(unsafe { Box::from_raw(fresh) });
            }
        }
    }
}

impl<T> Drop for ForkLocal<T> {
    fn drop(&mut self) {
        if self.get().is_some() {
            // SAFETY: the slot is this process's own, and no reference outlives `self`.
            drop(unsafe { Box::from_raw(*self.slot.get_mut()) });
        }
    }
}
