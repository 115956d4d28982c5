//! What the core asks of the machine that it runs on.

use alloc::{boxed::Box, string::String, sync::Arc};

use super::location::StoreLocation;
use crate::{
    err,
    issue::{Cursor, CursorId},
    report::{Mode, Result},
    values::Zone,
};

/// A driver's answers about its machine. The defaults, which `()` has, describe one with nothing.
pub trait Platform: Send + Sync {
    /// A variable of the environment.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// Names the program and the machine, for the label that a claim leaves.
    fn label(&self) -> Option<String> {
        None
    }

    /// Whether requests go on while no call is waiting. On an edge runtime they may be cut off.
    fn works_between_calls(&self) -> bool {
        false
    }

    /// A time zone with a name such as `Asia/Shanghai`.
    fn zone(&self, _name: &str) -> Option<Arc<dyn Zone>> {
        None
    }

    /// What the text of `store` names, when it is not `memory:`. A machine with files answers with
    /// [`StoreLocation::parse`].
    fn locate(&self, text: &str) -> Result<StoreLocation> {
        Ok(StoreLocation::Url(text.into()))
    }

    /// Opens the cursor of a worker number, in the mode `Worker` or `Exclusive`.
    fn cursor(&self, _id: CursorId, _mode: Mode, _mono_ms: u64) -> Result<Box<dyn Cursor>> {
        Err(err!(InvalidConfig, "a worker number needs a store here"))
    }
}

impl Platform for () {}
