//! The issuer that a generator holds, of whichever kind.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};

use super::{config::Config, kind::Kind, location::StoreLocation, settings::Settings};
use crate::{
    issue::{
        backfill::Backfilling, hlc::Hlc, issuer::Issuer, orders::Numbers, segments::Segments,
        snowflake::Snowflake,
    },
    reserve::{Reservation, keys},
    values::mix,
};

/// Segments stand apart because they alone may have a fallback file.
pub(super) enum AnyIssuer {
    Segments(Box<Segments>),
    Other(Box<dyn Issuer>),
}

impl AnyIssuer {
    /// An issuer, and the reservation that writes or checks the fingerprint of its settings.
    pub fn new(config: &Config, random: &mut fastrand::Rng) -> (Self, Reservation) {
        let Config { name, mode, store, timeout_ms, .. } = config;
        match config.settings.clone() {
            Settings::Snowflake(own) => {
                assert!(Kind::Snowflake.is_linked());
                let first = keys::snowflake_settings(name, &own.layout);
                let in_memory = *store == Some(StoreLocation::Memory);
                let random = random.fork();
                let seed = (!in_memory).then(|| mix(random.get_seed()));
                let live = Snowflake::new(own.clone(), *mode, in_memory, *timeout_ms, random);
                let issuer = Backfilling::new(live, own, seed);
                (Self::Other(Box::new(issuer)), first)
            }
            Settings::Segments(own) => {
                assert!(Kind::Segments.is_linked());
                let first = keys::settings(name, "segment", own.table.as_deref().unwrap_or(""));
                (Self::Segments(Box::new(Segments::new(own, name))), first)
            }
            Settings::Orders(own) => {
                assert!(Kind::OrderNumbers.is_linked());
                let first = keys::order_settings(name, &own.format, own.scrambler.as_ref());
                (Self::Other(Box::new(Numbers::new(own, name))), first)
            }
            Settings::Hlc(own) => {
                assert!(Kind::Hlc.is_linked());
                let issuer = Hlc::new(own, store.is_some(), random.u64(..));
                (Self::Other(Box::new(issuer)), keys::settings(name, "hlc", ""))
            }
        }
    }

    /// The segments, if they have a fallback file.
    pub fn with_fallback(&mut self) -> Option<&mut Segments> {
        match self {
            Self::Segments(segments) if segments.has_fallback() => Some(segments),
            _ => None,
        }
    }
}

impl Deref for AnyIssuer {
    type Target = dyn Issuer;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Segments(segments) => {
                assert!(Kind::Segments.is_linked());
                &**segments
            }
            Self::Other(issuer) => &**issuer,
        }
    }
}

impl DerefMut for AnyIssuer {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Segments(segments) => {
                assert!(Kind::Segments.is_linked());
                &mut **segments
            }
            Self::Other(issuer) => &mut **issuer,
        }
    }
}
