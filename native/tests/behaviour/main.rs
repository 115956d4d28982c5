//! The Rust API with real threads, files, forks and clocks.

mod callbacks;
mod claims;
mod clocks;
mod facts;
mod pending;
mod refill;
mod sharing;
mod sqlite;
mod support;
mod threads;
