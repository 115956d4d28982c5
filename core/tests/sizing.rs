//! What a fleet of 10,000 processes asks of its store, in simulated time.
//!
//! Each process is a real [`Generator`]. The table in `docs/sizing.md` has to agree with what they
//! do, and `--nocapture` prints its rows.

use std::sync::Arc;

use tickmint_core::{
    Call, Config, Generator, Kind, MemoryStore, Now, Operation, Options, Poll, Request, Step,
    Value, Want,
};

const PROCESSES: usize = 10_000;
/// 2023-10-15T14:00:00Z.
const START_MS: u64 = 1_697_378_400_000;
/// The processes start evenly over this time, as in a rolling deployment.
const ROLLOUT_MS: u64 = 60_000;
/// The fleet counts as running between these times.
const RUNNING_MS: (u64, u64) = (180_000, 300_000);
const REQUEST_MS: u64 = 2;
const CONNECT_MS: u64 = 10;
/// The native driver closes an idle connection after 100 to 125 ms.
const IDLE_MS: u64 = 125;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Answer,
    Timer,
    Call,
}

struct Process {
    generator: Generator,
    /// The call that waits, if one does.
    call: Option<Call>,
    requests: Vec<Request>,
    timer_ms: Option<u64>,
    connected_until_ms: u64,
}

/// What the store saw in one second.
#[derive(Clone, Copy, Default)]
struct Second {
    reservations: u64,
    looks: u64,
    connections_opened: u64,
    connected_ms: u64,
    waits: u64,
}

/// What is due in each millisecond, and for which process.
struct Events(Vec<Vec<(Event, usize)>>);

impl Events {
    fn add(&mut self, mono_ms: u64, event: Event, index: usize) {
        if let Some(due) = self.0.get_mut(mono_ms as usize) {
            due.push((event, index));
        }
    }
}

struct Fleet {
    processes: Vec<Process>,
    events: Events,
    store: MemoryStore,
    seconds: Vec<Second>,
}

impl Fleet {
    fn new(kind: Kind) -> Self {
        let process = |seed| {
            let mut options = Options::default();
            options.set("store", Value::Text("simulated://".into()));
            // The default layout has 1,024 worker numbers, and the default format a million serials.
            match kind {
                Kind::Snowflake => {
                    options.set("layout", Value::Text("time:41 worker:14 sequence:8".into()));
                }
                Kind::OrderNumbers => {
                    options.set("format", Value::Text("{YYMMDD}{serial:10}".into()))
                }
                Kind::Segments | Kind::Hlc => {}
            }
            let generator = Generator::new(Config::new(kind, options, Arc::new(())).unwrap(), seed);
            let (call, requests, timer_ms, connected_until_ms) = Default::default();
            Process { generator, call, requests, timer_ms, connected_until_ms }
        };
        let mut random = fastrand::Rng::with_seed(1);
        let processes = (0..PROCESSES).map(|_| process(random.u64(..))).collect();
        let mut events = Events(vec![Vec::new(); RUNNING_MS.1 as usize]);
        (0..PROCESSES).for_each(|index| events.add(random.u64(1..ROLLOUT_MS), Event::Call, index));
        let seconds = vec![Second::default(); RUNNING_MS.1 as usize / 1000];
        Self { processes, events, store: MemoryStore::default(), seconds }
    }

    /// Each process draws `count` values every `pace_ms`. No call may fail.
    fn run(&mut self, count: usize, pace_ms: u64) {
        for mono_ms in 0..RUNNING_MS.1 {
            for (event, index) in std::mem::take(&mut self.events.0[mono_ms as usize]) {
                self.step(event, index, mono_ms, (count, pace_ms));
            }
        }
    }

    fn step(&mut self, event: Event, index: usize, mono_ms: u64, (count, pace_ms): (usize, u64)) {
        let (process, second) =
            (&mut self.processes[index], &mut self.seconds[mono_ms as usize / 1000]);
        let Process { generator, call, .. } = process;
        match event {
            Event::Answer => {
                let request = process.requests.remove(0);
                match request.operation {
                    Operation::Reserve(_) => second.reservations += 1,
                    Operation::Look(_) => second.looks += 1,
                }
                let reply = self.store.serve(&request.operation, START_MS + mono_ms);
                generator.answer(request.ticket, Ok(reply), mono_ms);
            }
            Event::Timer if process.timer_ms != Some(mono_ms) => return,
            Event::Timer => process.timer_ms = None,
            Event::Call => {
                let want = match generator.config().kind() {
                    Kind::OrderNumbers => Want::Numbers(count as _, &[]),
                    Kind::Hlc => Want::Value,
                    Kind::Snowflake | Kind::Segments => Want::Values(count as _),
                };
                call.get_or_insert_with(|| generator.config().call(want).unwrap());
                self.events.add(mono_ms + pace_ms, Event::Call, index);
            }
        }
        let now = Now { wall_ms: (START_MS + mono_ms) as i64, mono_ms };
        let mut pause_ms = None;
        match call.as_mut().map(|call| generator.take(call, now).unwrap()) {
            Some(Step::Wait { ms }) => {
                second.waits += u64::from(event == Event::Call);
                pause_ms = Some(ms);
            }
            _ => *call = None,
        }
        self.poll(index, mono_ms, pause_ms);
    }

    /// Does as the native driver does: it connects for work, and lets the connection go after it.
    fn poll(&mut self, index: usize, mono_ms: u64, pause_ms: Option<u64>) {
        let (process, second) =
            (&mut self.processes[index], &mut self.seconds[mono_ms as usize / 1000]);
        let later_ms = loop {
            match process.generator.poll_request(mono_ms) {
                Poll::Send(request) => process.requests.push(request),
                Poll::Later(ms) => break Some(ms),
                Poll::Idle => break None,
            }
            let is_closed = process.connected_until_ms < mono_ms;
            let answer_ms = mono_ms + REQUEST_MS + if is_closed { CONNECT_MS } else { 0 };
            let held_from_ms = process.connected_until_ms.max(mono_ms);
            process.connected_until_ms = held_from_ms.max(answer_ms + IDLE_MS);
            second.connections_opened += u64::from(is_closed);
            second.connected_ms += process.connected_until_ms - held_from_ms;
            self.events.add(answer_ms, Event::Answer, index);
        };
        if let Some(due_ms) = later_ms.into_iter().chain(pause_ms).min().map(|ms| mono_ms + ms)
            && process.timer_ms.is_none_or(|set_ms| due_ms < set_ms)
        {
            process.timer_ms = Some(due_ms);
            self.events.add(due_ms, Event::Timer, index);
        }
    }
}

/// Runs a fleet, and compares it with the row of the docs' table that begins with `name`.
fn check(name: &str, kind: Kind, count: usize, pace_ms: u64) {
    let mut fleet = Fleet::new(kind);
    fleet.run(count, pace_ms);
    let running = &fleet.seconds[RUNNING_MS.0 as usize / 1000..];
    let mean = |of: fn(&Second) -> u64| running.iter().map(of).sum::<u64>() / running.len() as u64;
    let requests = |second: &Second| second.reservations + second.looks;
    let figures = [
        mean(|second| second.reservations),
        mean(|second| second.looks),
        mean(|second| second.connections_opened),
        mean(|second| second.connected_ms) / 1000,
        running.iter().map(requests).max().unwrap(),
        fleet.seconds.iter().map(requests).max().unwrap(),
    ];
    println!("| {name} | {} |", figures.map(|figure| figure.to_string()).join(" | "));
    assert_eq!(running.iter().map(|second| second.waits).sum::<u64>(), 0, "calls waited");

    let mut rows = include_str!("../../docs/sizing.md").lines();
    let row = rows.find_map(|row| row.strip_prefix(&format!("| {name} "))).unwrap();
    let stated = row.split('|').filter_map(|cell| cell.trim().replace(',', "").parse().ok());
    let stated: Vec<u64> = stated.collect();
    let is_close = |(stated, found): (&u64, &u64)| stated.abs_diff(*found) <= found / 10 + 2;
    assert!(
        stated.len() == figures.len() && stated.iter().zip(&figures).all(is_close),
        "docs/sizing.md has {stated:?} for {name}, but the simulation gives {figures:?}"
    );
}

#[test]
fn busy_snowflakes() {
    check("Snowflake IDs, 10 a second", Kind::Snowflake, 10, 1000);
}

#[test]
fn quiet_snowflakes() {
    check("Snowflake IDs, 1 a minute", Kind::Snowflake, 1, 60_000);
}

#[test]
fn segments() {
    check("Segment IDs, 10 a second", Kind::Segments, 10, 1000);
}

#[test]
fn busy_order_numbers() {
    check("Order numbers, 10 a second", Kind::OrderNumbers, 10, 1000);
}

#[test]
fn quiet_order_numbers() {
    check("Order numbers, 1 a minute", Kind::OrderNumbers, 1, 60_000);
}

#[test]
fn stored_stamps() {
    check("Stored HLC stamps, 1 in 10 seconds", Kind::Hlc, 1, 10_000);
}
