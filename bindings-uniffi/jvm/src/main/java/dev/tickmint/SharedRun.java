package dev.tickmint;

import dev.tickmint.internal.Engine;
import dev.tickmint.internal.RawException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Hands out values from the one run that the core has granted, with an atomic step for each.
 *
 * <p>Runs are leased and ended under a lock, so values rise across threads. Nothing waits for the
 * store or calls the host under it.
 */
final class SharedRun {
  /** No value can be had without waiting. */
  static final long NONE = Long.MIN_VALUE;

  private record Run(long first, long count, int shift, long unixMs, AtomicLong next) {}

  private static final Run EMPTY = new Run(0, 0, 0, -1, new AtomicLong());

  /** Stands in for the clock of segment runs, which so end when a generator stops. */
  static final AtomicLong NOTICES = new AtomicLong();

  private final Engine engine;
  private final boolean timed;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile Run run = EMPTY;

  SharedRun(Engine engine, boolean timed) {
    this.engine = engine;
    this.timed = timed;
  }

  long next() throws RawException {
    long value = take(now());
    return value != NONE ? value : renew();
  }

  private long now() {
    return timed ? System.currentTimeMillis() : NOTICES.get();
  }

  private long take(long unixMs) {
    Run current = run;
    long index = current.unixMs == unixMs ? current.next.getAndIncrement() : Long.MAX_VALUE;
    return index < current.count ? current.first + (index << current.shift) : NONE;
  }

  private long renew() throws RawException {
    lock.lock();
    try {
      // Read before the core reads its own, so that the run ends no later than its tick.
      long unixMs = now();
      long value = take(unixMs);
      if (value == NONE) {
        value = engine.lease(retire());
      }
      if (value >= 0 || value == NONE) {
        return value;
      }
      long shape = engine.leaseShape();
      run = new Run(~value, shape / 64, (int) (shape % 64), unixMs, new AtomicLong(1));
      return ~value;
    } finally {
      lock.unlock();
    }
  }

  /** Ends the run, and returns how many values followed its first. */
  private long retire() {
    Run ended = run;
    run = EMPTY;
    return ended == EMPTY ? 0 : Math.min(ended.next.getAndSet(ended.count), ended.count) - 1;
  }

  /** Has the core count what has been handed out so far. */
  void count() {
    lock.lock();
    try {
      if (run != EMPTY) {
        engine.countLease(Math.min(run.next.get(), run.count) - 1);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Call it after any other use of the engine: what that gave lies above the run. */
  void end() {
    lock.lock();
    try {
      long used = retire();
      if (used > 0) {
        engine.countLease(used);
      }
    } finally {
      lock.unlock();
    }
  }
}
