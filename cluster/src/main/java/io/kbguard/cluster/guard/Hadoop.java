package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells which HDFS daemon a container runs. Other engines have a "datanode" too. */
final class Hadoop {
  private static final String DAEMON = "(name|data|journal)-?node";
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?:^|[ /])hdfs(?: --\\S++(?: /\\S++)?+){0,32}+ "
              + DAEMON
              + "(?! -)\\b|org\\.apache\\.hadoop\\.hdfs\\.(?:\\w++\\.)*+"
              + DAEMON,
          Pattern.CASE_INSENSITIVE);
  private static final Pattern MENTION = Pattern.compile(DAEMON);
  private static final List<EngineType> DAEMONS =
      List.of(EngineType.NAME_NODE, EngineType.DATA_NODE, EngineType.JOURNAL_NODE);

  private Hadoop() {}

  static Optional<EngineType> daemonIn(EngineEvidence evidence) {
    List<String> images =
        evidence.images().stream().filter(image -> image.matches(".*(hadoop|hdfs).*")).toList();
    return find(COMMAND, evidence.start().work().map(step -> String.join(" ", step.words())))
        .or(() -> find(MENTION, images.stream()))
        .or(() -> images.isEmpty() ? Optional.empty() : byPort(evidence));
  }

  /** One image serves all of Hadoop, and its start scripts often hide the command in an array. */
  private static Optional<EngineType> byPort(EngineEvidence evidence) {
    Set<String> ports =
        evidence
            .container()
            .node()
            .each("ports")
            .map(port -> port.get("containerPort").text())
            .collect(Collectors.toSet());
    return DAEMONS.stream()
        .filter(daemon -> ports.contains(String.valueOf(daemon.defaultPort())))
        .findFirst();
  }

  private static Optional<EngineType> find(Pattern pattern, Stream<String> texts) {
    return texts
        .flatMap(text -> pattern.matcher(text).results())
        .map(match -> Objects.requireNonNullElse(match.group(1), match.group(match.groupCount())))
        .flatMap(
            kind ->
                DAEMONS.stream()
                    .filter(daemon -> daemon.id().contains(kind.toLowerCase(Locale.ROOT))))
        .findFirst();
  }
}
