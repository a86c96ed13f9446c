package io.kbguard.cli;

import io.kbguard.cluster.guard.Health;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.safety.Situation;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Traits;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The form of {@code kbguard check} that needs no Kubernetes. */
final class AddressCheck {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");
  private static final int HIGHEST_PORT = 65_535;

  @Spec private CommandSpec spec;

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description =
          "zookeeper, etcd, hdfs-namenode, hdfs-datanode or hdfs-journalnode. With hdfs, the"
              + " members are NameNodes, and the plan is for their DataNodes.")
  private String engine = "";

  @Option(
      names = "--members",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "Client ports; for HDFS, HTTP ports.")
  private List<String> members = List.of();

  @Option(
      names = "--namenodes",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "Needed for DataNodes and JournalNodes.")
  private List<String> nameNodes = List.of();

  @Option(
      names = "--plan",
      paramLabel = "PLAN",
      description = "restart, evict=MEMBER, remove=MEMBER,..., add=COUNT or switchover=MEMBER.")
  private String plan = "";

  @Option(names = "--join-step", description = "New members catch up before they vote.")
  private boolean joinStep;

  @Option(
      names = "--tls",
      paramLabel = "CA,CERT,KEY",
      split = ",",
      hideParamSyntax = true,
      description = "Three PEM files.")
  private List<Path> tlsFiles = List.of();

  boolean isGiven() {
    return !engine.isEmpty()
        || !members.isEmpty()
        || !nameNodes.isEmpty()
        || !plan.isEmpty()
        || joinStep
        || !tlsFiles.isEmpty();
  }

  Checkup.Source source(Duration probeTime) throws IOException {
    if (engine.isEmpty() || members.isEmpty()) {
      throw misuse("name a Cluster, or give both --engine and --members");
    }
    boolean viaMembers = engine.equals("hdfs");
    EngineType type = viaMembers ? EngineType.DATA_NODE : type();
    List<Endpoint> asked = viaMembers ? List.of() : endpoints(members, type);
    List<Endpoint> authorities = endpoints(viaMembers ? members : nameNodes, EngineType.NAME_NODE);
    if (type.needsNameNodes() && authorities.isEmpty()) {
      throw misuse("--engine " + engine + " needs --namenodes");
    }
    Optional<Plan> request = Optional.of(plan).filter(text -> !text.isEmpty()).map(this::parse);
    if (!viaMembers) {
      request.ifPresent(each -> requireKnown(each, members));
    }
    Probe probe =
        type.probe(
            tls(),
            Optional.empty(),
            authorities,
            request.filter(each -> !each.leave().isEmpty()).isPresent());
    Traits.Growth growth = joinStep ? Traits.Growth.CATCHES_UP_FIRST : Traits.Growth.VOTES_FIRST;
    Traits traits =
        new Traits(type == EngineType.JOURNAL_NODE ? Traits.Growth.FIXED : growth, true);
    AtomicReference<Instant> led = new AtomicReference<>(Instant.now());
    return () -> {
      Snapshot snapshot = probe.ask(asked, probeTime);
      Instant now = Instant.now();
      Duration leaderless =
          Duration.between(led.updateAndGet(last -> snapshot.isLed() ? now : last), now);
      Health health =
          new Health(
              "",
              type,
              new Situation(snapshot, traits, Set.of(), Set.of(), Set.of(), leaderless),
              Optional.empty());
      List<String> names = snapshot.members().stream().map(Member::name).toList();
      if (viaMembers && snapshot.isLed()) {
        request.ifPresent(each -> requireKnown(each, names));
      }
      return new Checkup(
          List.of(health),
          request.map(
              each -> health.judge(plan.equals("restart") ? each.stopping(names, 1) : each)));
    };
  }

  private EngineType type() {
    List<EngineType> known =
        Stream.of(EngineType.values()).filter(type -> type != EngineType.OTHER).toList();
    return known.stream()
        .filter(type -> type.id().equalsIgnoreCase(engine))
        .findFirst()
        .orElseThrow(
            () ->
                misuse(
                    "--engine: `"
                        + engine
                        + "` is none of hdfs, "
                        + known.stream().map(EngineType::id).collect(Collectors.joining(", "))));
  }

  private List<Endpoint> endpoints(List<String> addresses, EngineType type) {
    List<Endpoint> endpoints = new ArrayList<>();
    for (String address : new LinkedHashSet<>(addresses)) {
      Matcher match = ADDRESS.matcher(address);
      int port =
          match.matches()
              ? Optional.ofNullable(match.group(3))
                  .map(Integer::parseInt)
                  .orElse(type.defaultPort())
              : 0;
      if (port == 0 || port > HIGHEST_PORT) {
        throw misuse("`" + address + "` is not of the form HOST:PORT");
      }
      endpoints.add(
          new Endpoint(address, Objects.requireNonNullElse(match.group(1), match.group(2)), port));
    }
    return endpoints;
  }

  private Plan parse(String text) {
    String operand = text.substring(text.indexOf('=') + 1);
    if (text.equals("restart")) {
      return Plan.of("restart", Plan.Kind.ROUTINE);
    }
    if (text.matches("add=[1-9][0-9]{0,2}")) {
      return Plan.of("scale-out", Plan.Kind.ROUTINE)
          .adding(
              IntStream.range(0, Integer.parseInt(operand))
                  .mapToObj(number -> "new member " + number)
                  .toList());
    }
    return switch (text.substring(0, text.indexOf('=') + 1)) {
      case "evict=" ->
          Plan.of("eviction of " + operand, Plan.Kind.EVICTION).stopping(Set.of(operand), 1);
      case "remove=" ->
          Plan.of("removal of " + operand, Plan.Kind.ROUTINE)
              .removing(List.of(operand.split(",", -1)));
      case "switchover=" -> Plan.of("switchover", Plan.Kind.SWITCHOVER).promoting(operand);
      default ->
          throw misuse(
              "--plan: `"
                  + text
                  + "` is none of restart, evict=MEMBER, remove=MEMBER, add=COUNT and"
                  + " switchover=MEMBER");
    };
  }

  /** A plan for a mistyped member would touch nobody, and so look safe. */
  private void requireKnown(Plan request, List<String> names) {
    Stream.concat(request.released().stream(), request.candidate().stream())
        .filter(name -> !names.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw misuse(
                  "--plan: `" + name + "` is not one of the members " + String.join(", ", names));
            });
  }

  private Optional<Tls> tls() throws IOException {
    if (tlsFiles.isEmpty()) {
      return Optional.empty();
    }
    if (tlsFiles.size() != 3 || !tlsFiles.stream().allMatch(Files::isRegularFile)) {
      throw misuse("--tls takes three files that exist: CA,CERT,KEY");
    }
    return Optional.of(
        Tls.fromPem(
            Files.readString(tlsFiles.get(0)),
            Files.readString(tlsFiles.get(1)),
            Files.readString(tlsFiles.get(2))));
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), Printable.line(problem));
  }
}
