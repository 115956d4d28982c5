package bench;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** The method: contenders take turns, and each gets the median of its rounds. */
final class Race {
  /**
   * {@code calls} are made between two readings of the stopwatch, and each gives {@code values}.
   */
  record Pace(int rounds, int calls, int values, long pauseMs, long lengthMs) {}

  record Contender(String name, IntToLongFunction loop) {}

  static final Pace BURST = new Pace(301, 2000, 1, 3, 0);
  static final Pace SUSTAINED = new Pace(1, 2000, 1, 0, 3000);
  static final Pace STEADY = new Pace(31, 20_000, 1, 0, 0);
  private static final long WARM_UP_MS = 600;

  /** What contenders leave their objects in. */
  static Object kept;

  private static long sum;

  private Race() {}

  /** A batch, after a pause in which the clock catches up with it. */
  static Pace batch(int values) {
    return new Pace(
        values < 100_000 ? 101 : 5, Math.max(1, 1000 / values), values, 1 + values / 30_000, 0);
  }

  /** {@code call} is given the number of the call, to pick its input by. */
  static Contender timed(String name, IntToLongFunction call) throws Exception {
    try (var code = Loop.class.getResourceAsStream("Loop.class")) {
      var copy = MethodHandles.lookup().defineHiddenClass(code.readAllBytes(), true).lookupClass();
      return new Contender(name, (IntToLongFunction) copy.getConstructors()[0].newInstance(call));
    }
  }

  static long keep(Object result) {
    kept = result;
    return 0;
  }

  private static double time(Contender contender, Pace pace, long lengthMs) {
    long start = System.nanoTime();
    for (long values = 0; ; ) {
      sum += contender.loop.applyAsLong(pace.calls);
      values += (long) pace.calls * pace.values;
      long ns = System.nanoTime() - start;
      if (ns >= lengthMs * 1_000_000) {
        return (double) ns / values;
      }
    }
  }

  /** Prints a row for each peer. */
  static void race(String job, Pace pace, IntToLongFunction ours, Contender... peers)
      throws Exception {
    var all = Arrays.copyOf(peers, peers.length + 1);
    all[peers.length] = timed("", ours);
    for (var contender : all) {
      time(contender, pace, WARM_UP_MS);
    }
    // The warm-up may have run a second ahead of the clock.
    Thread.sleep(pace.pauseMs > 0 ? 1000 : 0);
    var times = new double[all.length][pace.rounds];
    for (int round = 0; round < pace.rounds; round++) {
      for (int index = 0; index < all.length; index++) {
        // So the pause is the time since its own last call, however many others there are.
        if (pace.pauseMs > 0 && pace.rounds > 10) {
          time(all[index], pace, 0);
        }
        Thread.sleep(pace.pauseMs);
        times[index][round] = time(all[index], pace, pace.lengthMs);
      }
    }
    Arrays.stream(times).forEach(Arrays::sort);
    for (int index = 0; index < peers.length; index++) {
      System.out.println(
          String.join(
              "\t",
              "JVM",
              job,
              "" + times[peers.length][pace.rounds / 2],
              peers[index].name,
              "" + times[index][pace.rounds / 2]));
    }
  }
}
