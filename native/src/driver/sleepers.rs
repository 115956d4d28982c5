//! Waiting out a pause, by blocking or by being woken.
//!
//! Wakers are called by a thread of Tickmint's own, which runs only while a caller waits. So no
//! wait depends on a timer of the host's, which a test may have faked.

use std::{task::Waker, time::Instant};

use tickmint_core::{Result, err};

use super::{
    agenda::SLEEPERS,
    shared::{Pause, Shared},
};
use crate::fork;

impl Shared {
    /// Blocks until the pause is over.
    pub fn sleep(&self, Pause { until, events }: Pause) {
        let (state, time) = (fork::lock(&self.state), until - Instant::now());
        drop(self.answered.wait_timeout_while(state, time, |state| state.events == events));
    }

    /// Has `waker` called when the pause is over. Fails if no thread can be started for that.
    pub fn wake_after(&self, pause: Pause, waker: Waker) -> Result<()> {
        let (mut state, now) = (fork::lock(&self.state), Instant::now());
        match SLEEPERS.add(if state.events == pause.events { pause.until } else { now }, waker) {
            Ok(entry) => {
                let sleepers = &mut state.sleepers;
                if sleepers.len() == sleepers.capacity() {
                    sleepers.retain(|entry| entry.due > now);
                    // With room for as many again, the list is gone through only now and then.
                    sleepers.reserve(sleepers.len());
                }
                sleepers.push(entry);
                Ok(())
            }
            Err((reason, _waker)) => {
                drop(state);
                Err(err!(StoreUnavailable, "no thread can wait for the store: {reason}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        sync::{Arc, mpsc},
        task::Wake,
        thread,
        time::Duration,
    };

    use tickmint_core::{Kind, Options, Reply};

    use super::*;
    use crate::driver::{Driver, Host};

    struct Signal(mpsc::Sender<()>);

    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            self.0.send(()).unwrap();
        }
    }

    #[test]
    fn an_answer_ends_a_pause_that_would_last_an_hour() {
        let driver = Driver::new(Kind::Hlc, Options::default(), Host::default()).unwrap();
        let pause = Pause { until: Instant::now() + Duration::from_secs(3600), events: 0 };
        let ((sender, woken), shared) = (mpsc::channel(), driver.shared().clone());
        shared.wake_after(pause, Arc::new(Signal(sender.clone())).into()).unwrap();
        thread::spawn(move || (shared.sleep(pause), sender.send(())));
        assert!(woken.recv_timeout(Duration::from_millis(200)).is_err());
        driver.answer(0, Ok(Reply::Mark(0)));
        for _ in 0..2 {
            woken.recv_timeout(Duration::from_secs(20)).unwrap();
        }
    }
}
