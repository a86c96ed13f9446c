package io.kbguard.cli.check;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The form of {@code kbguard check} that needs no Kubernetes. */
final class AddressCheck {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");
  private static final int HIGHEST_PORT = 65_535;
  private static final String PASSWORD = "KBGUARD_PASSWORD";
  private static final String COORDINATOR_PASSWORD = "KBGUARD_COORDINATOR_PASSWORD";

  @Spec private CommandSpec spec;

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      completionCandidates = EngineNames.class,
      description = "One of: ${COMPLETION-CANDIDATES}.")
  private String engine = "";

  @Option(
      names = "--members",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "The ports that the engine's probe dials.")
  private List<String> members = List.of();

  @Option(names = "--join-step", description = "New members catch up before they vote.")
  private boolean joinStep;

  @Option(
      names = "--tls",
      paramLabel = "CA[,CERT,KEY]",
      split = ",",
      hideParamSyntax = true,
      description =
          "PEM files: the authority, and a client's certificate and key if one is needed.")
  private List<Path> tlsFiles = List.of();

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "The account to log in with. Its password is read from " + PASSWORD + ".")
  private String user = "";

  boolean isGiven() {
    return !engine.isEmpty()
        || !members.isEmpty()
        || CoordinatorOptions.anyGiven(spec)
        || joinStep
        || !user.isEmpty()
        || !tlsFiles.isEmpty();
  }

  Report.Subject source(PlanOption plan, Duration probeTime) throws IOException {
    if (engine.isEmpty() || members.isEmpty()) {
      throw misuse("name a Cluster, or give both --engine and --members; or use -A or --node");
    }
    Engine chosen =
        EngineNames.find(engine)
            .orElseThrow(
                () ->
                    misuse(
                        "--engine: `%s` is none of %s"
                            .formatted(engine, String.join(", ", new EngineNames()))));
    // Under its alias, an engine's members are all that its coordinators report on.
    boolean byAlias = !chosen.id().equalsIgnoreCase(engine);
    List<Endpoint> asked = byAlias ? List.of() : endpoints(members, chosen, PASSWORD);
    List<Endpoint> coordinators = coordinators(chosen, byAlias);
    Optional<Plan> request = plan.parse();
    if (!byAlias) {
      request.ifPresent(each -> plan.requireKnown(each, members));
    }
    Set<String> leaving = request.map(Plan::leave).orElse(Set.of());
    ProbeRequest probe =
        new ProbeRequest(
            asked, coordinators, leaving, request.map(Plan::wipe).orElse(Set.of()), probeTime);
    MembershipPolicy membership =
        new MembershipPolicy(
            joinStep
                ? MembershipPolicy.Growth.CATCHES_UP_FIRST
                : MembershipPolicy.Growth.VOTES_FIRST,
            true,
            request.filter(each -> each.kind() == Plan.Kind.SHARD_REMOVAL).isPresent(),
            Set.of());
    AtomicReference<Instant> led = new AtomicReference<>(Instant.now());
    return () -> {
      Snapshot snapshot = chosen.probe(probe);
      Instant now = Instant.now();
      Duration leaderless =
          Duration.between(led.updateAndGet(last -> snapshot.isLed() ? now : last), now);
      EnsembleStatus status = EnsembleStatus.of(chosen, snapshot, membership, leaderless);
      List<String> names = snapshot.members().stream().map(MemberStatus::name).toList();
      if (byAlias && snapshot.isLed()) {
        request.ifPresent(each -> plan.requireKnown(each, names));
      }
      return new CheckReport(
          List.of(status),
          Map.of(),
          request
              .map(each -> each.isEmpty() ? each.stopping(names, 1) : each)
              .map(each -> Safety.judge(status, each)));
    };
  }

  private List<Endpoint> coordinators(Engine chosen, boolean byAlias) throws IOException {
    if (chosen.coordinator().isEmpty()) {
      return List.of();
    }
    Engine.Coordinator coordinator = chosen.coordinator().get();
    List<String> addresses = byAlias ? members : CoordinatorOptions.given(spec, coordinator);
    if (addresses.isEmpty() && coordinator.isRequired()) {
      throw misuse("--engine " + engine + " needs " + coordinator.option());
    }
    return endpoints(
        addresses,
        EngineRegistry.ENGINES.find(coordinator.engine()).orElseThrow(),
        System.getenv(COORDINATOR_PASSWORD) == null ? PASSWORD : COORDINATOR_PASSWORD);
  }

  private List<Endpoint> endpoints(List<String> addresses, Engine type, String passwordVariable)
      throws IOException {
    Optional<Tls> tls = tls();
    Optional<Login> login = login(type, passwordVariable);
    List<Endpoint> endpoints = new ArrayList<>();
    for (String address : new LinkedHashSet<>(addresses)) {
      Matcher match = ADDRESS.matcher(address);
      int port =
          match.matches()
              ? Optional.ofNullable(match.group(3))
                  .map(Integer::parseInt)
                  .orElse(type.clientPorts(tls.isPresent()).get(0).number())
              : 0;
      if (port == 0 || port > HIGHEST_PORT) {
        throw misuse("`" + address + "` is not of the form HOST:PORT");
      }
      endpoints.add(
          new Endpoint(address, Objects.requireNonNullElse(match.group(1), match.group(2)), port)
              .with(tls, login));
    }
    return endpoints;
  }

  private Optional<Login> login(Engine type, String variable) {
    Optional<String> password = Optional.ofNullable(System.getenv(variable));
    if (!user.isEmpty() && password.isEmpty()) {
      throw misuse("--user needs its password in the variable " + variable);
    }
    return type.usualUser()
        .flatMap(usual -> password.map(text -> new Login(user.isEmpty() ? usual : user, text)));
  }

  private Optional<Tls> tls() throws IOException {
    if (tlsFiles.isEmpty()) {
      return Optional.empty();
    }
    if ((tlsFiles.size() != 1 && tlsFiles.size() != 3)
        || !tlsFiles.stream().allMatch(Files::isRegularFile)) {
      throw misuse("--tls takes one or three files that exist: CA or CA,CERT,KEY");
    }
    if (tlsFiles.size() == 1) {
      return Optional.of(Tls.trusting(Files.readString(tlsFiles.get(0))));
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
