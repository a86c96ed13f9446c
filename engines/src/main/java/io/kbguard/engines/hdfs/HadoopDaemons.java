package io.kbguard.engines.hdfs;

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
final class HadoopDaemons {
  private static final String DAEMON = "(name|data|journal)-?node";
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?:^|[ /])hdfs(?: --\\S++(?: /\\S++)?+){0,32}+ "
              + DAEMON
              + "(?! -)\\b|org\\.apache\\.hadoop\\.hdfs\\.(?:\\w++\\.)*+"
              + DAEMON,
          Pattern.CASE_INSENSITIVE);
  private static final Pattern MENTION = Pattern.compile(DAEMON);
  private static final List<Daemon> DAEMONS =
      List.of(
          new Daemon(NameNodeEngine.ID, NameNodeEngine.HTTP_PORT),
          new Daemon(DataNodeEngine.ID, DataNodeEngine.HTTP_PORT),
          new Daemon(JournalNodeEngine.ID, JournalNodeEngine.HTTP_PORT));

  private record Daemon(String id, int port) {}

  private HadoopDaemons() {}

  /** Returns the id of the engine. */
  static Optional<String> in(EngineEvidence evidence) {
    List<String> images =
        evidence.images().stream().filter(image -> image.matches(".*(hadoop|hdfs).*")).toList();
    return find(COMMAND, evidence.start().work().map(step -> String.join(" ", step.words())))
        .or(() -> find(MENTION, images.stream()))
        .or(() -> images.isEmpty() ? Optional.empty() : byPort(evidence))
        .map(Daemon::id);
  }

  /** One image serves all of Hadoop, and its start scripts often hide the command in an array. */
  private static Optional<Daemon> byPort(EngineEvidence evidence) {
    Set<String> ports =
        evidence
            .container()
            .node()
            .each("ports")
            .map(port -> port.get("containerPort").text())
            .collect(Collectors.toSet());
    return DAEMONS.stream()
        .filter(daemon -> ports.contains(String.valueOf(daemon.port())))
        .findFirst();
  }

  private static Optional<Daemon> find(Pattern pattern, Stream<String> texts) {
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
