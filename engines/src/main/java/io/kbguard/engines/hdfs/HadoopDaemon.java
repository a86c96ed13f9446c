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

/** The daemons of HDFS, and which of them a container runs. Other engines have a "datanode" too. */
enum HadoopDaemon {
  NAME_NODE("hdfs-namenode", 9870),
  DATA_NODE("hdfs-datanode", 9864),
  JOURNAL_NODE("hdfs-journalnode", 8480);

  private static final String DAEMON = "(name|data|journal)-?node";
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?:^|[ /])hdfs(?: --\\S++(?: /\\S++)?+){0,32}+ "
              + DAEMON
              + "(?! -)\\b|org\\.apache\\.hadoop\\.hdfs\\.(?:\\w++\\.)*+"
              + DAEMON,
          Pattern.CASE_INSENSITIVE);
  private static final Pattern MENTION = Pattern.compile(DAEMON);

  private final String id;
  private final int httpPort;

  HadoopDaemon(String id, int httpPort) {
    this.id = id;
    this.httpPort = httpPort;
  }

  String id() {
    return id;
  }

  int httpPort() {
    return httpPort;
  }

  static Optional<HadoopDaemon> in(EngineEvidence evidence) {
    List<String> images =
        evidence.images().stream().filter(image -> image.matches(".*(hadoop|hdfs).*")).toList();
    return find(COMMAND, evidence.start().work().map(step -> String.join(" ", step.words())))
        .or(() -> find(MENTION, images.stream()))
        .or(() -> images.isEmpty() ? Optional.empty() : byPort(evidence));
  }

  /** One image serves all of Hadoop, and its start scripts often hide the command in an array. */
  private static Optional<HadoopDaemon> byPort(EngineEvidence evidence) {
    Set<String> ports =
        evidence
            .container()
            .node()
            .each("ports")
            .map(port -> port.get("containerPort").text())
            .collect(Collectors.toSet());
    return Stream.of(values())
        .filter(daemon -> ports.contains(String.valueOf(daemon.httpPort)))
        .findFirst();
  }

  private static Optional<HadoopDaemon> find(Pattern pattern, Stream<String> texts) {
    return texts
        .flatMap(text -> pattern.matcher(text).results())
        .map(match -> Objects.requireNonNullElse(match.group(1), match.group(match.groupCount())))
        .flatMap(
            kind ->
                Stream.of(values())
                    .filter(daemon -> daemon.id().contains(kind.toLowerCase(Locale.ROOT))))
        .findFirst();
  }
}
