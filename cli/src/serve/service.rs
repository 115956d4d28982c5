//! The service's generators, and their health and metrics as a whole.

use std::sync::{Arc, Mutex, PoisonError};

use hyper::StatusCode;
use serde_json::json;
use tickmint::{Code, FindingCode, Health, Mode, Status, metrics};

use super::{
    reply::{Reply, json_reply, reply},
    settings::Generator,
    store::Store,
};
use crate::json;

pub struct Service {
    pub generators: Vec<Generator>,
    pub token: Option<String>,
    /// Whether callers need no token.
    pub is_open: bool,
    pub store: Option<Arc<Store>>,
    /// The clock's latest offset from the time server, or why that gave none.
    pub offset_ms: Option<Mutex<Result<f64, String>>>,
}

impl Service {
    pub fn set_offset(&self, offset_ms: Result<f64, String>) {
        if let Some(latest) = &self.offset_ms {
            *latest.lock().unwrap_or_else(PoisonError::into_inner) = offset_ms;
        }
    }

    fn offset_ms(&self) -> Option<Result<f64, String>> {
        Some(self.offset_ms.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// Whether some generator has values to give, so that a probe should leave the service in.
    fn can_serve<'a>(
        &self,
        healths: impl Iterator<Item = &'a Health> + Clone,
        store: Option<&'a Health>,
    ) -> bool {
        // An idle generator has not noticed a failing store, so the others speak for it.
        let store_fails =
            healths.clone().chain(store).flat_map(|health| &health.findings).any(|finding| {
                matches!(
                    finding.code,
                    FindingCode::Error(
                        Code::StoreUnavailable | Code::StoreUnsafe | Code::StoreRegressed
                    )
                )
            });
        let is_a_store = self.generators.is_empty() && !store_fails;
        is_a_store
            || self.generators.iter().zip(healths).any(|(Generator { driver, .. }, health)| {
                let stocked = || driver.stats().stock > 0 && health.runway_ms != Some(0);
                health.status != Status::Down
                    && match health.mode {
                        Mode::Store => !store_fails || stocked(),
                        mode => mode != Mode::Local,
                    }
            })
    }

    /// The fields of `health()` for the service as a whole. A probe with no token gets the status.
    pub(super) fn health(&self, in_full: bool) -> Reply {
        let all: Vec<_> =
            self.generators.iter().map(|each| (each.driver.config(), each.health())).collect();
        let offset_ms = self.offset_ms();
        let clock = offset_ms.as_ref().map(Health::judge_offset);
        let (status, reason) = clock.filter(|(status, _)| *status != Status::Ok).unzip();
        let store = self.store.as_ref().map(Store::health);
        let first = all.first().map(|(_, health)| health).or(store.as_ref());
        let mut whole = first.expect("a service has generators or a store").clone();
        (whole.status, whole.reasons) =
            (status.unwrap_or(Status::Ok), reason.into_iter().collect());
        whole.findings = all.iter().flat_map(|(_, health)| health.findings.clone()).collect();
        let worst = if self.can_serve(all.iter().map(|(_, health)| health), store.as_ref()) {
            Status::Degraded
        } else {
            Status::Down
        };
        if let Some(store) = &store {
            whole.status = whole.status.max(store.status.min(worst));
            whole.reasons.extend(store.reasons.iter().map(|reason| format!("store: {reason}")));
            whole.findings.extend(store.findings.iter().cloned());
            whole.last_seam_ms = whole.last_seam_ms.max(store.last_seam_ms);
        }
        let mut generators = serde_json::Map::new();
        for (config, health) in &all {
            let name = format!("{}/{}", config.kind().as_str(), config.name);
            whole.status = whole.status.max(health.status.min(worst));
            whole.reasons.extend(health.reasons.iter().map(|reason| format!("{name}: {reason}")));
            whole.runway_ms = whole.runway_ms.into_iter().chain(health.runway_ms).min();
            whole.last_seam_ms = whole.last_seam_ms.max(health.last_seam_ms);
            generators.insert(name, json::health(health));
        }
        let mut body = json::health(&whole);
        (body["generators"], body["clock_offset_ms"]) =
            (generators.into(), offset_ms.and_then(Result::ok).into());
        let mut reply =
            json_reply(&if in_full { body } else { json!({ "status": body["status"] }) });
        if whole.status == Status::Down {
            *reply.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
        }
        reply
    }

    pub(super) fn metrics(&self) -> Reply {
        let snapshots: Vec<_> =
            self.generators.iter().map(|each| each.driver.metrics_with(&each.health())).collect();
        let mut text = metrics::text(&snapshots);
        self.store.iter().for_each(|store| text += &store.metrics());
        let mut gauge = |name: &str, help: &str, value: f64| {
            text += &format!(
                "# HELP tickmint_{name} {help}\n# TYPE tickmint_{name} gauge\ntickmint_{name} {value}\n"
            );
        };
        if let Some(offset_ms) = self.offset_ms() {
            gauge("ntp_up", "1 if the NTP server answered.", u8::from(offset_ms.is_ok()).into());
            offset_ms.iter().for_each(|ms| {
                gauge(
                    "clock_offset_seconds",
                    "How far the NTP server is ahead of the clock.",
                    ms / 1e3,
                )
            });
        }
        reply("text/plain; version=0.0.4; charset=utf-8", text)
    }
}
