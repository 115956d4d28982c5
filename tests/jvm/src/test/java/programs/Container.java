package programs;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Deploys {@link Application}, or the class in the property {@code application}, again and again
 * from one long-lived thread, as a servlet container does. Its arguments are the number of
 * deployments, and then class paths that take turns. Tickmint is on those alone. It needs Linux,
 * and assertions enabled.
 */
public final class Container {
  private static final String APPLICATION =
      System.getProperty("application", "programs.Application");
  private static final Set<Long> IDS = new HashSet<>();
  private static final List<WeakReference<ClassLoader>> LOADERS = new ArrayList<>();

  private Container() {}

  @SuppressWarnings("unchecked")
  private static void deploy(String classPath) throws Exception {
    var urls = new ArrayList<URL>();
    for (String entry : classPath.split(File.pathSeparator)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    var thread = Thread.currentThread();
    var own = thread.getContextClassLoader();
    try (var loader = new URLClassLoader(urls.toArray(URL[]::new), own.getParent())) {
      LOADERS.add(new WeakReference<>(loader));
      thread.setContextClassLoader(loader);
      var application = loader.loadClass(APPLICATION).getConstructor().newInstance();
      for (long id : ((Function<Path, long[]>) application).apply(Path.of("ids.db"))) {
        assert IDS.add(id) : id + " was repeated by deployment " + LOADERS.size();
      }
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private static long liveLoaders() {
    return LOADERS.stream().filter(loader -> !loader.refersTo(null)).count();
  }

  private static long residentKilobytes() throws Exception {
    var lines = Files.readAllLines(Path.of("/proc/self/status")).stream();
    String line = lines.filter(each -> each.startsWith("VmRSS:")).findFirst().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", ""));
  }

  /** Native threads count too, apart from the JVM's collectors and compilers, which come and go. */
  private static long threads() {
    long count = 0;
    for (File thread : new File("/proc/self/task").listFiles()) {
      try {
        count +=
            Files.readString(thread.toPath().resolve("comm")).matches("(?s)(GC|G1|C1|C2).*")
                ? 0
                : 1;
      } catch (IOException ended) {
        // It has ended since it was listed.
      }
    }
    return count;
  }

  private record Usage(long threads, long kilobytes, long libraries) {}

  private static Usage afterCollection() throws Exception {
    for (int turn = 0; turn < 600 && liveLoaders() > 0; turn++) {
      System.gc();
      Thread.sleep(50);
    }
    assert liveLoaders() == 0 : liveLoaders() + " of " + LOADERS.size() + " loaders are alive";
    long libraries =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains(" r-xp ") && line.contains("tickmint_ffi"))
            .count();
    return new Usage(threads(), residentKilobytes(), libraries);
  }

  public static void main(String[] arguments) throws Exception {
    var classPaths = List.of(arguments).subList(1, arguments.length);
    Usage first = null;
    // Each round is collected, since the memory of classes is otherwise given back only late.
    while (LOADERS.size() < Integer.parseInt(arguments[0])) {
      for (int turn = 0; turn < 10; turn++) {
        deploy(classPaths.get(turn % classPaths.size()));
      }
      var usage = afterCollection();
      first = first == null ? usage : first;
      System.out.println(LOADERS.size() + " deployments: " + usage);
      assert usage.libraries == classPaths.size();
      // The JVM adds memory of its own as it warms up. A leak adds 8 MB a deployment.
      assert usage.threads < first.threads + 10 && usage.kilobytes < first.kilobytes + 100_000;
    }
  }
}
