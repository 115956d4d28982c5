//! `tickmint doctor`. It issues nothing, and makes no store file.

use std::{env, path::Path, time::Duration};

use clap::Args;
use jiff::Timestamp;
use serde_json::json;
use tickmint::{
    Health, Layout, Mode, Reservation, Result, Status,
    admin::{self, Admin, Marks},
    driver::{Call, Config, Kind, Value},
};
use tickmint_core::{Iso, StoreLocation, keys};

use crate::{
    ntp,
    options::{self, Flags},
    output::{self, Output, Stop},
};

pub const EXAMPLES: &str = "Examples:
  tickmint doctor --store postgres://db/shop --name orders
  tickmint doctor --worker 7 --ntp ntp.example.com";

const YEAR_MS: f64 = 365.25 * 86_400_000.0;
/// A number that is taken further ahead than this was probably spoilt by a wild clock.
const SPOILT_MS: i64 = 86_400_000;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    flags: Flags,
    /// The name whose pool is looked at
    #[arg(long, default_value = "default")]
    name: String,
    /// A time server to compare the clock with
    #[arg(long, env = "TICKMINT_NTP", value_name = "HOST[:PORT]")]
    ntp: Option<String>,
}

type Finding = (Status, String);

fn or_down(finding: Result<Finding>) -> Finding {
    finding.unwrap_or_else(|error| (Status::Down, format!("{}: {error}", error.code())))
}

fn store(store: &Admin) -> Result<Finding> {
    store.check_exists()?;
    Ok(match admin::is_alarmed(store)? {
        true => (
            Status::Down,
            "store_regressed: it has lost writes; repair it with tickmint store advance".into(),
        ),
        false => {
            (Status::Ok, format!("{} answers, and is set up to keep its writes", store.identity()))
        }
    })
}

fn pool(store: &Admin, config: &Config, layout: &Layout, now_ms: i64) -> Result<Finding> {
    let settings = keys::snowflake_settings(&config.name, layout);
    if ![0, settings.count].contains(&store.reserve(&Reservation::read(&settings.key))?) {
        return Ok((
            Status::Down,
            format!("config_mismatch: {} was first used with another layout", config.name),
        ));
    }
    let (prefix, pool) = (keys::snowflake_prefix(&config.name), config.pool().unwrap_or_default());
    let marks = store.list(&prefix)?;
    let marks = marks
        .iter()
        .filter(|(key, _)| key[prefix.len()..].parse().is_ok_and(|worker| pool.contains(&worker)));
    let taken_past = |unix_ms: i64| {
        marks
            .clone()
            .filter(|&&(_, mark)| mark as i64 > (unix_ms - layout.epoch_ms()) / layout.tick_ms())
            .count() as u64
    };
    let (taken, spoilt, size) =
        (taken_past(now_ms), taken_past(now_ms + SPOILT_MS), pool.end - pool.start);
    let status = if spoilt > 0 || taken * 5 >= size * 4 { Status::Degraded } else { Status::Ok };
    Ok((
        status,
        format!("{taken} of {size} worker numbers are taken, {spoilt} of them for over a day"),
    ))
}

fn state_dir() -> Result<Finding> {
    let dir = tickmint::state_dir()?;
    let existing = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    Ok(match tempfile::tempfile_in(existing) {
        Ok(_) => (Status::Ok, format!("{} can be written", dir.display())),
        Err(error) => (
            Status::Down,
            format!("{} cannot be written: {error}; set TICKMINT_STATE_DIR", dir.display()),
        ),
    })
}

fn container(config: &Config) -> Option<Finding> {
    let marked = ["/.dockerenv", "/run/.containerenv"].iter().any(|path| Path::new(path).exists());
    let inside = marked
        || ["KUBERNETES_SERVICE_HOST", "container"].iter().any(|name| env::var_os(name).is_some());
    let risk = match (&config.store, config.fixed_worker()) {
        (Some(StoreLocation::File(_)), _) => {
            "a file store reaches this container alone, and is lost with it unless it is on a volume"
        }
        (None, Some(_)) => {
            "every container from this image would have this worker number, and its cursor is lost unless the state directory is on a volume"
        }
        _ => return None,
    };
    inside.then(|| (Status::Degraded, format!("{risk}; a store on a server is safer")))
}

fn orders(store: &Admin, arguments: &Arguments) -> Result<Finding> {
    let name =
        [("name", Value::Text(arguments.name.clone())), ("store", Value::Text("memory:".into()))];
    let driver = options::driver(
        Kind::OrderNumbers,
        arguments.flags.of(Kind::OrderNumbers).chain(name),
        false,
    )?;
    let settings = driver.config().order_settings().expect("these are order numbers");
    Ok(match store.reserve(&Reservation::read(&settings.key))? {
        found if found == 0 || found == settings.count => {
            (Status::Ok, "the template and key agree with the store".into())
        }
        _ => (
            Status::Down,
            format!(
                "config_mismatch: {} was first used with another template or key",
                arguments.name
            ),
        ),
    })
}

pub fn run(arguments: Arguments, output: &mut Output) -> Result<(), Stop> {
    let given =
        arguments.flags.of(Kind::Snowflake).chain([("name", Value::Text(arguments.name.clone()))]);
    let (driver, now_ms) =
        (options::driver(Kind::Snowflake, given, false)?, Timestamp::now().as_millisecond());
    let (config, health, mut findings) = (driver.config(), driver.health(), Vec::new());
    let layout = config.layout().expect("a Snowflake has a layout");
    if let Some(StoreLocation::File(location) | StoreLocation::Url(location)) = &config.store {
        let admin = Admin::new(location, Duration::from_millis(config.timeout_ms))?;
        findings.push(("store", or_down(store(&admin))));
        if findings[0].1.0 == Status::Ok {
            findings.push(("pool", or_down(pool(&admin, config, layout, now_ms))));
            if arguments.flags.of(Kind::OrderNumbers).any(|(name, _)| name != "store") {
                findings.push(("order numbers", or_down(orders(&admin, &arguments))));
            }
        }
    }
    let years = (layout.end_ms() - now_ms) as f64 / YEAR_MS;
    let lifetime = [format!("it ends at {}, in {years:.1} years", Iso(layout.end_ms()))];
    findings
        .push(("layout", (health.status, [&lifetime[..], &health.reasons].concat().join("; "))));
    if config.mode == Mode::Worker {
        findings.push(("state directory", or_down(state_dir())));
        let cursor = driver
            .finish(Call::warm())
            .map(|_| (Status::Ok, "it is not ahead of the clock".into()));
        findings.push(("cursor", or_down(cursor)));
    }
    if config.store == Some(StoreLocation::Memory) {
        findings.push(("store", (Status::Down, output::MEMORY_WARNING.into())));
    }
    findings.push((
        "clock",
        match &arguments.ntp {
            Some(server) => Health::judge_offset(&ntp::offset_ms(server)),
            None => (Status::Ok, format!("it reads {}; give --ntp to compare it", Iso(now_ms))),
        },
    ));
    findings.extend(container(config).map(|finding| ("container", finding)));
    for (check, (status, message)) in &findings {
        let word = ["ok", "warning", "fault"][*status as usize];
        output.line(
            format_args!("{word:<8} {check}: {message}"),
            || json!({ "check": check, "status": word, "message": message }),
        )?;
    }
    if findings.iter().any(|(_, (status, _))| *status == Status::Down) {
        Err(Stop::Reported)
    } else {
        Ok(())
    }
}
