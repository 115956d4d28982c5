//! The fleet, its faults, and the checks that concern it as a whole.

use std::{
    collections::HashSet,
    sync::{Arc, atomic::AtomicU64},
};

use fastrand::Rng;
use tickmint_core::{Config, Cursor, CursorId, Kind, Mode, Options, Platform, Poll, Value};

use crate::{
    clock::{Clock, MAX_OFFSET_MS},
    losses::{self, Losses, SEGMENTS_END},
    network::Network,
    node::Node,
    released::Released,
};

const FAULTS_END_MS: u64 = 70_000;
/// By then the furthest jump of a clock, what was reserved from there, and any fence have passed.
const RECOVERED_MS: u64 = FAULTS_END_MS + 85_000;
const END_MS: u64 = RECOVERED_MS + 5000;

/// What befalls the store.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Intact,
    /// It restarts and loses nothing, and released clients use it too.
    Restarts,
    /// It is also rewound. Clocks are then no further ahead than the skew that is allowed.
    Rewinds,
    /// It is rewound and does not show that, which breaks the promise.
    Forgets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Claimed,
    Cursor,
    Segments,
    Orders,
    Hlc,
}

pub struct World {
    subject: Subject,
    nodes: Vec<Node>,
    network: Network,
    /// Each value, with the node for a stamp: two nodes may share one.
    seen: HashSet<(usize, i64)>,
    fate: Fate,
    pub losses: Losses,
    released: Released,
    random: Rng,
}

/// Layouts with few numbers and short sequences, so that generators meet all the time.
/// Each comes with whether it allows lanes.
const LAYOUTS: [(&str, bool); 3] = [
    ("time:41 worker:4 sequence:3", true),
    ("time:39 sequence:4 worker:3 tick_ms=10", false),
    ("time:33 zone:2 worker:2 sequence:7 tick_ms=250", true),
];

/// The machine of all the nodes, which has the cursor of their one worker number.
struct Machine(&'static AtomicU64);

impl Platform for Machine {
    fn cursor(&self, _: CursorId, _: Mode, _: u64) -> tickmint_core::Result<Box<dyn Cursor>> {
        Ok(Box::new(self.0))
    }
}

fn new_node(
    subject: Subject,
    index: usize,
    (layout, has_lanes): (&str, bool),
    machine: &Arc<Machine>,
    random: &mut Rng,
) -> Node {
    let mut options = Options::default();
    let mut choose = |name, choices: &[i128]| {
        let choice = *random.choice(choices).unwrap();
        options.set(name, Value::Int(choice));
        choice
    };
    choose("timeout_ms", &[300, 1000, 5000]);
    let (kind, rising, text) = match subject {
        Subject::Claimed | Subject::Cursor => {
            choose("max_lead_ms", &[0, 20, 1000]);
            choose("hold_ms", &[0, 1000, 20_000]);
            choose("wait_ms", &[0, 100, 1500]);
            let rising = if subject == Subject::Cursor {
                choose("worker", &[3]);
                true
            } else {
                choose("reserve_ahead_ms", &[0, 2000, 15_000]);
                choose("lanes", if has_lanes { &[1, 1, 3] } else { &[1] });
                choose("spare_ms", &[0, 0, 3000]) == 0
            };
            (Kind::Snowflake, rising, Some(("layout", layout.into())))
        }
        Subject::Segments => {
            choose("step", &[1, 7, 1000]);
            choose("start", &[1, 500]);
            choose("end", &[SEGMENTS_END.into()]);
            let has_fallback = cfg!(feature = "native") && index == 0;
            if has_fallback {
                choose("fallback_size", &[300]);
            }
            (Kind::Segments, !has_fallback, has_fallback.then(|| ("fallback", "spare.db".into())))
        }
        Subject::Orders => {
            (Kind::OrderNumbers, false, Some(("format", "{YYMMDDHHmm}{shop:1}{serial:6}".into())))
        }
        Subject::Hlc => (Kind::Hlc, true, Some(("node", format!("node-{index}")))),
    };
    if let Some((name, text)) = text {
        options.set(name, Value::Text(text));
    }
    if subject != Subject::Cursor {
        options.set("store", Value::Text("simulated://".into()));
    }
    if index == 2 && subject != Subject::Segments {
        options.set("clock", Value::Host);
    }
    Node::new(Config::new(kind, options, machine.clone()).unwrap(), rising, random.u64(..))
}

impl World {
    pub fn new(subject: Subject, fate: Fate, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let layout = random.choice(LAYOUTS).unwrap();
        let machine = Arc::new(Machine(Box::leak(Box::default())));
        Self {
            subject,
            nodes: (0..5)
                .map(|index| new_node(subject, index, layout, &machine, &mut random))
                .collect(),
            network: Network::default(),
            seen: HashSet::new(),
            fate,
            losses: Losses::default(),
            released: Released::default(),
            random,
        }
    }

    /// Returns how many values were issued, or what went wrong.
    pub fn run(&mut self) -> Result<usize, String> {
        let (mut now_ms, mut issued) = (0, 0);
        while now_ms < END_MS {
            let step_ms = self.random.u64(..20);
            now_ms += step_ms;
            self.network.store.now_ms = now_ms;
            self.inflict(now_ms, step_ms);
            self.draw_as_released()?;
            while let Some(((index, life, ticket), reply)) =
                self.network.receive(now_ms, &mut self.random)
            {
                if self.nodes[index].life == life {
                    self.nodes[index].generator.answer(ticket, reply, now_ms);
                }
            }
            for index in 0..self.nodes.len() {
                issued += self
                    .serve(index, now_ms)
                    .map_err(|fault| format!("node {index} at {now_ms} ms: {fault}"))?;
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(dipped) = &node.dipped {
                return Err(format!("node {index}: {dipped}"));
            }
            let failure = node.failed.as_ref().filter(|(at_ms, _)| *at_ms > RECOVERED_MS);
            if failure.is_some() || node.served_ms < RECOVERED_MS {
                return Err(format!("node {index} did not resume: {:?}", node.failed));
            }
        }
        Ok(issued)
    }

    fn inflict(&mut self, now_ms: u64, step_ms: u64) {
        let random = &mut self.random;
        if self.fate == Fate::Rewinds && random.u32(..100) == 0 {
            losses::give_floors(&self.network.store, random);
        }
        self.network.faulty = now_ms < FAULTS_END_MS;
        if !self.network.faulty {
            self.network.down = false;
            return self.nodes.iter_mut().for_each(|node| node.clock = Clock::default());
        }
        match random.u32(..2000) {
            0 => self.network.down = true,
            1..8 => self.network.down = false,
            8 if self.fate == Fate::Forgets => {
                self.network.store.marks.take();
                self.nodes.iter_mut().for_each(|node| node.crash(random.u64(..)));
            }
            _ => {}
        }
        let may_lose = self.fate == Fate::Rewinds;
        if (may_lose || self.fate == Fate::Restarts)
            && self.losses.inflict(&mut self.network.store, may_lose, random)
        {
            self.network.cut(now_ms);
        }
        for node in &mut self.nodes {
            node.clock.misbehave(step_ms, if may_lose { 1900 } else { MAX_OFFSET_MS }, random);
            match random.u32(..1500) {
                0..2 => node.crash(random.u64(..)),
                2 => node.drop_reserved(random.u64(..)),
                3 => node.quiet_until_ms = now_ms + random.u64(..12_000),
                _ => {}
            }
        }
    }

    fn draw_as_released(&mut self) -> Result<(), String> {
        if (self.subject, self.fate) != (Subject::Segments, Fate::Restarts)
            || self.random.u32(..50) > 0
        {
            return Ok(());
        }
        let block = self.released.draw(&self.network.store, "default");
        let block = block.ok_or("a restart stopped a released client")?;
        self.note(0, block.map(|id| id as i64))
    }

    fn note(&mut self, node: usize, values: impl IntoIterator<Item = i64>) -> Result<(), String> {
        let node = if self.subject == Subject::Hlc { node } else { 0 };
        let repeat = values.into_iter().find(|&value| !self.seen.insert((node, value)));
        repeat.map_or(Ok(()), |value| Err(format!("{value} was issued twice")))
    }

    fn serve(&mut self, index: usize, now_ms: u64) -> Result<usize, String> {
        let random = &mut self.random;
        let remote = self.nodes[random.usize(..self.nodes.len())].highest;
        let node = &mut self.nodes[index];
        // Once the faults are over, the load has to fit the smallest layout.
        if random.u32(..if now_ms < FAULTS_END_MS { 4 } else { 60 }) == 0
            || now_ms > node.served_ms + 2000
        {
            node.begin(remote, now_ms, random);
        }
        let values = node.serve(now_ms, random)?;
        while let Some(job) = node.generator.poll_file(now_ms) {
            node.generator.answer_file(&job, job.run(|each| Ok(node.file.reserve(each))), now_ms);
        }
        while let Poll::Send(request) = node.generator.poll_request(now_ms) {
            self.network.request(index, node.life, request, now_ms, random);
        }
        let layout = node.generator.config().layout().filter(|_| self.subject == Subject::Claimed);
        for (layout, &id) in layout.into_iter().cycle().zip(&values) {
            let parts = layout.decode(id).unwrap();
            let tick = ((parts.unix_ms - layout.epoch_ms()) / layout.tick_ms()) as u64;
            let grants =
                self.network.grants.get(&(index, format!("snowflake/default/{}", parts.worker)));
            if !grants.into_iter().flatten().rev().any(|ticks| ticks.contains(&tick)) {
                return Err(format!("{id} lies in no grant of this node's"));
            }
        }
        self.note(index, values.iter().copied()).map(|()| values.len())
    }
}
