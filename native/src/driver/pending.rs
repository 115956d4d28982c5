//! A call that is under way, and the three ways to wait for it.

use std::{
    future,
    ops::Deref,
    task::{Poll, Waker},
};

use tickmint_core::{Call, Result, Step, StoreLocation, Want};

use super::{
    generator::Driver,
    host::{self, Host},
    shared::Pause,
};

/// A call on the driver behind `D`, which may be a reference or an `Arc`.
///
/// [`finish`](Self::finish) blocks and [`finish_async`](Self::finish_async) awaits. A host that
/// waits in its own way repeats [`step`](Self::step), and after [`Step::Wait`] calls
/// [`wait`](Self::wait) or [`wake`](Self::wake). Dropping it early only leaves a gap.
pub struct Pending<D> {
    driver: D,
    /// Takes what the host's callbacks gave, and holds the results after [`Step::Done`].
    pub call: Call,
    pause: Option<Pause>,
}

impl Driver {
    /// Begins a call. Fails with `invalid_argument` if the count or the fields are wrong.
    #[inline]
    pub fn begin(&self, want: Want<'_>) -> Result<Pending<&Self>> {
        Pending::new(self, want)
    }
}

impl<D: Deref<Target = Driver>> Pending<D> {
    /// [`Driver::begin`] for a call that has to outlive a borrow.
    #[inline]
    pub fn new(driver: D, want: Want<'_>) -> Result<Self> {
        Ok(Self { call: driver.config().call(want)?, driver, pause: None })
    }

    /// Moves the call on, and never waits for the store or the clock. It runs the callbacks that
    /// [`Host`] has, and asks for the others. After an error or [`Step::Done`] the call is over.
    #[inline]
    pub fn step(&mut self) -> Result<Step> {
        let (driver, call) = (&*self.driver, &mut self.call);
        let (id, Host { clock, worker, .. }) = (driver.shared().id(), &driver.host);
        if driver.config().store == Some(StoreLocation::Host) || worker.is_some() {
            host::check_not_inside(id)?;
        }
        loop {
            let step;
            (step, self.pause) = host::guard(|| driver.take(call))??;
            match (step, clock, worker) {
                (Step::ReadClock, Some(clock), _) => {
                    call.give_reading(host::call(id, &**clock).flatten())
                }
                (Step::AskWorker, _, Some(worker)) => {
                    call.give_worker(host::call(id, &**worker).flatten())
                }
                _ => return Ok(step),
            }
        }
    }

    /// Blocks until the next step is due, which is 50 ms at most.
    pub fn wait(&self) {
        self.pause.into_iter().for_each(|pause| self.driver.shared().sleep(pause));
    }

    /// Has `waker` called once, when the next step is due. After [`Step::Wait`] that happens on a
    /// thread of Tickmint's, with no lock held. Fails if that thread cannot be started.
    pub fn wake(&self, waker: Waker) -> Result<()> {
        let Some(pause) = self.pause else {
            waker.wake();
            return Ok(());
        };
        self.driver.shared().wake_after(pause, waker)
    }

    /// Blocks until the call is done, for `timeout_ms` at most. [`Host`] must have every callback.
    #[inline]
    pub fn finish(mut self) -> Result<Call> {
        self.finish_in_place()?;
        Ok(self.call)
    }

    /// The same, leaving the results in [`call`](Self::call). Moving a call costs as much as a step.
    #[inline]
    pub(crate) fn finish_in_place(&mut self) -> Result<()> {
        while !self.is_done()? {
            self.wait();
        }
        Ok(())
    }

    /// The same with no blocking, on any executor.
    pub async fn finish_async(mut self) -> Result<Call> {
        future::poll_fn(|context| -> Poll<Result<()>> {
            if self.is_done()? {
                return Poll::Ready(Ok(()));
            }
            self.wake(context.waker().clone())?;
            Poll::Pending
        })
        .await?;
        Ok(self.call)
    }

    #[inline]
    fn is_done(&mut self) -> Result<bool> {
        match self.step()? {
            Step::Done => Ok(true),
            Step::Wait { .. } => Ok(false),
            Step::ReadClock | Step::AskWorker => Err(tickmint_core::err!(
                InvalidConfig,
                "an option names a callback, but there is none"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use tickmint_core::{Code, Kind, Options};

    use super::*;

    #[test]
    fn a_panic_under_the_lock_is_an_error_and_stops_the_generator() {
        let clock = Driver::new(Kind::Hlc, Options::default(), Host::default()).unwrap();
        let now = || clock.begin(Want::Value)?.finish();
        now().unwrap();
        let panicked = host::guard(|| {
            let _locked = clock.shared().lock();
            panic!("a fault in the middle of a change");
        });
        assert_eq!(panicked.unwrap_err().code(), Code::Internal);
        assert_eq!(now().unwrap_err().code(), Code::Internal);
    }
}
