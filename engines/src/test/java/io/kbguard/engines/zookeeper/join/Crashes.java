package io.kbguard.engines.zookeeper.join;

import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Kills a step at each of its checkpoints in turn. */
public final class Crashes implements JoinProgress {
  /** Nothing catches this and nothing cleans up after it, so it leaves what a kill leaves. */
  private static final class Killed extends Error {
    private static final long serialVersionUID = 1L;
  }

  /** Fills a fresh folder, and returns the way to make a step for it. */
  interface Scene {
    Function<JoinProgress, JoinStep> set(Path root) throws IOException;
  }

  private int left;

  private Crashes(int survived) {
    left = survived;
  }

  static JoinProgress never() {
    return new Crashes(Integer.MAX_VALUE);
  }

  @Override
  public void checkpoint(String change) {
    if (left-- == 0) {
      throw new Killed();
    }
  }

  @Override
  public void waiting(String reason) {}

  /** Returns the files after each kill and the run that follows it; last, after no kill at all. */
  static List<Map<String, String>> outcomes(Path folder, Scene scene) throws Exception {
    List<Map<String, String>> outcomes = new ArrayList<>();
    for (boolean killed = true; killed; ) {
      Path root = Files.createDirectories(folder.resolve("run-" + outcomes.size()));
      Function<JoinProgress, JoinStep> step = scene.set(root);
      try {
        step.apply(new Crashes(outcomes.size())).run();
        killed = false;
      } catch (Killed e) {
        step.apply(never()).run();
      }
      outcomes.add(files(root));
    }
    return outcomes;
  }

  /** Returns each file's text, without the parts of names that differ from run to run. */
  static Map<String, String> files(Path root) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(root)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        files.put(
            root.relativize(file).toString().replaceAll("aside-[^/]*", "aside"),
            Files.readString(file).replace(root.toString(), ""));
      }
    }
    return files;
  }

  public static void write(Path root, Map<String, String> files) throws IOException {
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = root.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.writeString(path, file.getValue().replace("ROOT", root.toString()));
    }
  }
}
