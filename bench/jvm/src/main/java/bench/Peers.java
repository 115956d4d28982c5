package bench;

import dev.tickmint.Segments;
import dev.tickmint.Snowflake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import me.ahoo.cosid.segment.IdSegmentDistributor;
import me.ahoo.cosid.segment.SegmentChainId;
import me.ahoo.cosid.snowflake.MillisecondSnowflakeId;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times the jar beside its peers. {@code docs/benchmarks.md} has the method. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 1, time = 4)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class Peers {
  private static final int BURST = 2000;
  private static final int MILLION = 1_000_000;

  @Param({"Tickmint", "Hutool", "CosId"})
  public String library;

  private Path store;
  private LongSupplier ids;
  private LongSupplier segments;
  private Supplier<long[]> million;

  /** Lets the clock catch up, outside the measured time. */
  @State(Scope.Thread)
  public static class Pause {
    @Setup(Level.Invocation)
    public void sleep() throws InterruptedException {
      Thread.sleep(3);
    }
  }

  /** The same for a million IDs over 16 lanes. */
  @State(Scope.Thread)
  public static class LongPause {
    @Setup(Level.Invocation)
    public void sleep() throws InterruptedException {
      Thread.sleep(20);
    }
  }

  /** CosId's blocks come from memory, and are large. */
  record Counter(String getNamespace, String getName, long getStep, AtomicLong maxId)
      implements IdSegmentDistributor {
    @Override
    public long nextMaxId(long step) {
      return maxId.addAndGet(step);
    }
  }

  @Setup
  public void open() throws Exception {
    store = Files.createTempFile("tickmint", ".db");
    million =
        () -> {
          long[] values = new long[MILLION];
          Arrays.setAll(values, index -> ids.getAsLong());
          return values;
        };
    switch (library) {
      case "Hutool" -> ids = new cn.hutool.core.lang.Snowflake(1, 1)::nextId;
      case "CosId" -> {
        ids = new MillisecondSnowflakeId(1)::generate;
        segments =
            new SegmentChainId(new Counter("bench", "ids", 100_000, new AtomicLong()))::generate;
      }
      default -> {
        ids = Snowflake.builder().store(store).build()::nextId;
        segments = Segments.builder().store(store).build()::nextId;
        var wide = Snowflake.builder().store(store).name("wide").lanes(16).build();
        million = () -> wide.nextIds(MILLION);
      }
    }
  }

  @TearDown
  public void delete() {
    store.toFile().deleteOnExit();
  }

  @Benchmark
  @OperationsPerInvocation(BURST)
  public void burst(Pause pause, Blackhole sink) {
    for (int index = 0; index < BURST; index++) {
      sink.consume(ids.getAsLong());
    }
  }

  @Benchmark
  @OperationsPerInvocation(MILLION)
  public long[] million(LongPause pause) {
    return million.get();
  }

  @Benchmark
  public long segment() {
    return segments.getAsLong();
  }

  public static void main(String[] arguments) throws Exception {
    String[][] jobs = {
      {"burst", "ID, burst", "Tickmint,Hutool,CosId"},
      {"million", "a million IDs, 16 lanes", "Tickmint,Hutool,CosId"},
      {"segment", "segment ID", "Tickmint,CosId"}
    };
    for (String[] job : jobs) {
      String[] libraries = job[2].split(",");
      var options =
          new OptionsBuilder()
              .include("Peers." + job[0])
              .param("library", libraries)
              .verbosity(VerboseMode.SILENT)
              .shouldFailOnError(true);
      var medians = new HashMap<String, Double>();
      for (var result : new Runner(options.build()).run()) {
        medians.put(
            result.getParams().getParam("library"),
            result.getPrimaryResult().getStatistics().getPercentile(50));
      }
      double ours = medians.remove("Tickmint");
      medians.forEach(
          (peer, ns) ->
              System.out.printf(
                  "| JVM | %s | %.1f | %s | %.1f | %.2f |%n", job[1], ours, peer, ns, ns / ours));
    }
  }
}
