//! Generated from the core's declarations by `make generate`. Do not edit.

use tickmint_core::Value;

use crate::{builder::Builder, generators::{Hlc, OrderNumbers, Segments, Snowflake}};

impl<T> Builder<T> {
    /// Keeps this generator apart from others on the store. Give each ID column a name of its own.
    /// The default is `default`.
    pub fn name(self, name: impl Into<String>) -> Self {
        self.set("name", Value::Text(name.into()))
    }

    /// Vouches that all generators of the store run on this machine. A file store needs it on a
    /// platform that replicates containers, such as Kubernetes. So does a browser's store, for a
    /// Snowflake with no `worker`.
    pub fn one_machine(self, one_machine: bool) -> Self {
        self.set("one_machine", Value::Bool(one_machine))
    }

    /// The longest that one call may wait. The default is 5,000 ms.
    pub fn timeout_ms(self, timeout_ms: u64) -> Self {
        self.set("timeout_ms", Value::Int(timeout_ms.into()))
    }
}

impl Builder<Snowflake> {
    /// Vouches that no other process has the worker number.
    pub fn exclusive(self, exclusive: bool) -> Self {
        self.set("exclusive", Value::Bool(exclusive))
    }

    /// How many worker numbers to hold at once, for that many times the sustained rate. More than
    /// one needs a store. The default is 1.
    pub fn lanes(self, lanes: u64) -> Self {
        self.set("lanes", Value::Int(lanes.into()))
    }

    /// Refuses to issue at or below this ID.
    pub fn above(self, above: impl Into<i128>) -> Self {
        self.set("above", Value::Int(above.into()))
    }

    /// How far ahead of the clock IDs may be dated when ticks fill up, before calls wait. The
    /// default is one second, or none with `exclusive`.
    pub fn max_lead_ms(self, max_lead_ms: u64) -> Self {
        self.set("max_lead_ms", Value::Int(max_lead_ms.into()))
    }

    /// If the clock goes back by this much or less, IDs go on from its highest reading. The default
    /// is 1,000 ms.
    pub fn hold_ms(self, hold_ms: u64) -> Self {
        self.set("hold_ms", Value::Int(hold_ms.into()))
    }

    /// If the clock goes back further than the hold and by this much at most, a call waits until
    /// the clock has caught up. The default is 0 ms.
    pub fn wait_ms(self, wait_ms: u64) -> Self {
        self.set("wait_ms", Value::Int(wait_ms.into()))
    }

    /// If the clock goes back further than the wait and by this much at most, the generator claims
    /// another worker number, and its next IDs are lower than its last. It needs a store. The
    /// default is 0 ms.
    pub fn spare_ms(self, spare_ms: u64) -> Self {
        self.set("spare_ms", Value::Int(spare_ms.into()))
    }

    /// How far ahead a generator in use reserves. It rides out a store outage of two thirds of
    /// this. The default is a minute, or two seconds if there are fewer than 256 worker numbers to
    /// claim. With 0, it lets its number go between calls.
    pub fn reserve_ahead_ms(self, reserve_ahead_ms: u64) -> Self {
        self.set("reserve_ahead_ms", Value::Int(reserve_ahead_ms.into()))
    }

    /// What `tickmint inspect --store` shows as the holder of this generator's worker numbers: up
    /// to 64 of `A-Z a-z 0-9 . _ - @`. The default is the program and the host, as in
    /// `shop.py@web-1`.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.set("label", Value::Text(label.into()))
    }
}

impl Builder<Segments> {
    /// The lowest ID. Raising it later skips ahead. The default is 1.
    pub fn start(self, start: u64) -> Self {
        self.set("start", Value::Int(start.into()))
    }

    /// IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1.
    pub fn end(self, end: u64) -> Self {
        self.set("end", Value::Int(end.into()))
    }

    /// The smallest block of IDs to reserve. The default is 1,000.
    pub fn step(self, step: u64) -> Self {
        self.set("step", Value::Int(step.into()))
    }

    /// The longest store outage that a busy generator stocks up for. The default is 600,000 ms.
    pub fn reserve_ahead_ms(self, reserve_ahead_ms: u64) -> Self {
        self.set("reserve_ahead_ms", Value::Int(reserve_ahead_ms.into()))
    }

    /// A local SQLite file that keeps a range of IDs for use during an outage. The range is
    /// discarded if the file is found to be a copy.
    pub fn fallback(self, fallback: impl Into<String>) -> Self {
        self.set("fallback", Value::Text(fallback.into()))
    }

    /// How many IDs the fallback file keeps. The default is 100,000.
    pub fn fallback_size(self, fallback_size: u64) -> Self {
        self.set("fallback_size", Value::Int(fallback_size.into()))
    }
}

impl Builder<OrderNumbers> {
    /// The zone of the printed date, such as `Asia/Shanghai` or `+08:00`. The default is UTC.
    pub fn zone(self, zone: impl Into<String>) -> Self {
        self.set("zone", Value::Text(zone.into()))
    }

    /// 64 hexadecimal digits that shuffle the serials, to hide how many there are.
    pub fn scramble_key(self, scramble_key: impl Into<String>) -> Self {
        self.set("scramble_key", Value::Text(scramble_key.into()))
    }
}

impl Builder<Hlc> {
    /// The name in the text form of stamps, and in the store key. Give each clock its own. The
    /// default is a random one.
    pub fn node(self, node: impl Into<String>) -> Self {
        self.set("node", Value::Text(node.into()))
    }

    /// A stamp to go on from.
    pub fn last(self, last: i64) -> Self {
        self.set("last", Value::Int(last.into()))
    }

    /// How far ahead of the clock a remote stamp may be. One that is further ahead fails with
    /// `drift_exceeded`, and changes nothing. The default is 60,000 ms.
    pub fn max_drift_ms(self, max_drift_ms: u64) -> Self {
        self.set("max_drift_ms", Value::Int(max_drift_ms.into()))
    }

    /// How far ahead a clock in use reserves. It rides out a store outage of three quarters of
    /// this. With a given `node`, its stamps may be this far ahead after a restart. It is at most
    /// three quarters of `max_drift_ms`. The default is that or 45 seconds, whichever is less, and
    /// 0 for a store on the same device.
    pub fn reserve_ahead_ms(self, reserve_ahead_ms: u64) -> Self {
        self.set("reserve_ahead_ms", Value::Int(reserve_ahead_ms.into()))
    }
}
