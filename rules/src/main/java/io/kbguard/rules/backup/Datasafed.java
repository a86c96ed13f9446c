package io.kbguard.rules.backup;

import io.kbguard.rules.pod.Job;
import io.kbguard.rules.shell.trace.TraceStep;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A call of {@code datasafed}, the program through which a job reaches the backup repository. */
record Datasafed(TraceStep step) {
  private static final Set<String> FLAGS_WITH_A_VALUE =
      Set.of("-z", "--compress", "-d", "--decompress");

  static Optional<Datasafed> of(TraceStep step) {
    return step.program().equals("datasafed") && step.words().size() > 1 && !step.followed()
        ? Optional.of(new Datasafed(step))
        : Optional.empty();
  }

  static Stream<Datasafed> in(Job job) {
    return job.stage().hasRepository()
        ? job.entry().trace().live().flatMap(step -> of(step).stream())
        : Stream.empty();
  }

  String verb() {
    return step.words().get(1);
  }

  boolean pushes() {
    return verb().equals("push");
  }

  boolean pulls() {
    return verb().equals("pull");
  }

  /** Whether it compresses what it pushes, or decompresses what it pulls. */
  boolean converts() {
    return step.words().stream()
        .anyMatch(word -> FLAGS_WITH_A_VALUE.contains(word.replaceFirst("(?s)=.*", "")));
  }

  /** Returns the path in the repository that is pushed or pulled, without a leading slash. */
  String remotePath() {
    List<String> words = step.words();
    return IntStream.range(2, words.size())
        .filter(
            i ->
                (words.get(i).equals("-") || !words.get(i).startsWith("-"))
                    && !FLAGS_WITH_A_VALUE.contains(words.get(i - 1)))
        .mapToObj(words::get)
        .skip(pushes() ? 1 : 0)
        .findFirst()
        .orElse("")
        .replaceFirst("^\\.?/+", "");
  }

  /** Whether the path is the same in every backup, but for the backup's name. */
  boolean hasFixedPath() {
    return !remotePath().isEmpty() && !remotePath().replace("${DP_BACKUP_NAME}", "").contains("$");
  }
}
