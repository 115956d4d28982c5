//! `tickmint store`.

use std::time::Duration;

use clap::{Args, Subcommand};
use jiff::Timestamp;
use serde_json::json;
use tickmint::{
    OrderFormat,
    admin::{self, Admin, Advance, Marks, Resume},
};
use tickmint_core::{Iso, TextForm, err};

use crate::output::{Output, Stop};

#[derive(Args)]
pub struct Arguments {
    /// The path of a SQLite file, or a server's URL
    #[arg(long, global = true, env = "TICKMINT_STORE", hide_env_values = true)]
    store: Option<String>,
    /// The longest that one step may take
    #[arg(long, global = true, default_value_t = 30_000, value_parser = clap::value_parser!(u64).range(1..=86_400_000))]
    timeout_ms: u64,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set up a new store, and check that it is safe. Redis needs this; never put it in a start-up script
    #[command(after_help = "Example: tickmint store init --store redis://cache/0")]
    Init,
    /// List keys and marks. Exits with 1 if the store is marked as having lost writes
    #[command(after_help = "Example: tickmint store show --store ids.db --prefix segment/")]
    Show {
        /// Only keys that start with this
        #[arg(long, default_value = "")]
        prefix: String,
    },
    /// Repair a store after a restore, a flush or a failover that lost writes
    #[command(
        after_help = "Example: tickmint store advance --store ids.db --floor payment=9000000"
    )]
    Advance {
        /// Issue no segment ID of NAME below ID. Go well above the highest in use, for what is in stock
        #[arg(long, value_name = "NAME=ID", value_parser = named)]
        floor: Vec<(String, u64)>,
        /// Skip COUNT segment IDs of NAME above the mark that the store has
        #[arg(long, value_name = "NAME=COUNT", value_parser = named)]
        margin: Vec<(String, u64)>,
        /// When the lost store last granted anything, such as 2025-03-01T12:00:00Z [default: now]
        #[arg(long, value_name = "TIME")]
        lost_until: Option<Timestamp>,
        /// How far past that Snowflake grants may reach: the largest reserve_ahead_ms, plus a
        /// minute for leads, batches and clocks that run fast
        #[arg(long, default_value_t = 120_000)]
        ahead_ms: u32,
    },
    /// Give a floor to a segment name that a repair left out, or 1 to one that is new since
    #[command(after_help = "Example: tickmint store floor --store ids.db refund=1")]
    Floor {
        #[arg(value_name = "NAME=ID", value_parser = named)]
        floor: (String, u64),
    },
    /// Delete the keys of order periods long past, which are then closed for good
    #[command(after_help = "Example: tickmint store prune --store ids.db --keep-days 30")]
    Prune {
        /// The generator's name
        #[arg(long, default_value = "default")]
        name: String,
        /// The generator's template
        #[arg(long, default_value_t)]
        format: OrderFormat,
        /// The generator's key, if it has one
        #[arg(long, env = "TICKMINT_SCRAMBLE_KEY", hide_env_values = true)]
        scramble_key: Option<String>,
        /// Periods that ended less long ago stay
        #[arg(long, default_value_t = 30)]
        keep_days: u32,
    },
}

fn named(text: &str) -> Result<(String, u64), tickmint::HostError> {
    let (name, number) = text.split_once('=').ok_or("write NAME=NUMBER")?;
    Ok((name.trim().into(), TextForm::Decimal.decode(number)?))
}

fn marks(output: &mut Output, mut marks: Vec<(String, u64)>) -> Result<(), Stop> {
    marks.sort();
    for (key, mark) in marks {
        output.line(
            format_args!("{key}\t{mark}"),
            || json!({ "key": key, "mark": mark.to_string() }),
        )?;
    }
    Ok(())
}

pub fn run(
    Arguments { store, timeout_ms, command }: Arguments,
    output: &mut Output,
) -> Result<(), Stop> {
    let location =
        store.ok_or_else(|| err!(InvalidConfig, "give --store, or set TICKMINT_STORE"))?;
    let (store, now_ms) = (
        Admin::new(&location, Duration::from_millis(timeout_ms))?,
        Timestamp::now().as_millisecond(),
    );
    if !matches!(command, Command::Init) {
        store.check_exists()?;
    }
    match command {
        Command::Init => {
            store.init()?;
            let name = store.identity();
            Ok(output.line(format_args!("{name} is set up"), || json!({ "store": name }))?)
        }
        Command::Show { prefix } => {
            let alarmed = admin::is_alarmed(&store)?;
            marks(output, store.list(&prefix)?)?;
            if alarmed {
                output.line(
                    "The store has lost writes; repair it with tickmint store advance.",
                    || json!({ "alarm": true }),
                )?;
                return Err(Stop::Reported);
            }
            Ok(())
        }
        Command::Advance { floor, margin, lost_until, ahead_ms } => {
            let lost_until_ms = lost_until.map_or(now_ms, Timestamp::as_millisecond);
            // A fence cannot be taken back.
            if !(1..=now_ms).contains(&lost_until_ms) {
                return Err(err!(
                    InvalidArgument,
                    "--lost-until is not in the past; it is now {}",
                    Iso(now_ms)
                )
                .into());
            }
            let floors = floor.into_iter().map(|(name, id)| (name, Resume::Floor(id)));
            let margins = margin.into_iter().map(|(name, count)| (name, Resume::Margin(count)));
            let segments = floors.chain(margins).collect();
            store.revive()?;
            marks(
                output,
                Advance {
                    lost_until_ms: lost_until_ms as u64,
                    ahead_ms: ahead_ms.into(),
                    segments,
                }
                .apply(&store)?,
            )
        }
        Command::Floor { floor: (name, floor) } => {
            admin::set_floor(&store, &name, floor)?;
            marks(output, vec![(tickmint_core::keys::segment_fence(&name), floor)])
        }
        Command::Prune { name, format, scramble_key, keep_days } => {
            let deleted =
                admin::prune(&store, &name, &format, scramble_key.as_deref(), keep_days, now_ms)?;
            Ok(output
                .line(format_args!("{deleted} keys deleted"), || json!({ "deleted": deleted }))?)
        }
    }
}
