//! What the rules make of a write.

use crate::{report::Error, reserve::Seam};

pub(super) enum Verdict {
    /// It goes to the store as it is.
    Write,
    /// It is answered with the mark, which stays. The generator that asked goes on as it should.
    Read,
    /// The service has done what it stands for, and this is the answer.
    Done(u64),
}

pub(super) enum Denial {
    /// The token may not do this.
    Refused(Error),
    /// The store failed.
    Failed(Error),
}

impl From<Error> for Denial {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Judged<T = Verdict> = Result<T, Denial>;

pub(super) fn refuse<T>(error: Error) -> Judged<T> {
    Err(Denial::Refused(error))
}

/// Refuses what may have been right before `seam`. A generator that has not heard of that yet
/// looks again, and its callers wait.
pub(super) fn refuse_after<T>(seam: Seam, error: Error) -> Judged<T> {
    refuse(error.with_retryable(seam.unix_ms > 0))
}
