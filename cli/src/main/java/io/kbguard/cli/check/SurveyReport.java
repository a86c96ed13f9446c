package io.kbguard.cli.check;

import io.kbguard.cli.ExitStatus;
import io.kbguard.cluster.health.ComponentHealth;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One line for each Component, with the worst first. */
record SurveyReport(List<ComponentHealth> components) implements Report {
  private long count(ComponentHealth.Level level) {
    return components.stream().filter(each -> each.level() == level).count();
  }

  @Override
  public int exitStatus() {
    if (count(ComponentHealth.Level.OUTAGE) + count(ComponentHealth.Level.DEGRADED) > 0) {
      return 1;
    }
    return count(ComponentHealth.Level.UNCHECKED) > 0 ? ExitStatus.COULD_NOT : 0;
  }

  @Override
  public String shortfall() {
    return Explanations.count(count(ComponentHealth.Level.UNCHECKED), "Component")
        + " could not be checked";
  }

  @Override
  public void print(PrintWriter out) {
    if (components.isEmpty()) {
      out.println("There is no Component.");
      return;
    }
    TextTable table =
        new TextTable(
            "", List.of("NAMESPACE", "COMPONENT", "ENGINE", "STATE", "SERVING", "BEARS", "DETAIL"));
    for (ComponentHealth each : components) {
      Optional<EnsembleStatus> status = each.status();
      table.add(
          List.of(
              each.namespace(),
              each.name(),
              status.map(found -> found.engine().id()).orElse(""),
              Report.word(each.level()),
              serving(each)
                  .map(count -> count + "/" + status.orElseThrow().ownMembers().size())
                  .orElse(""),
              bears(each).filter(count -> count >= 0).map(String::valueOf).orElse(""),
              each.detail()),
          List.of());
    }
    table.print(out);
    out.println(
        Stream.of(ComponentHealth.Level.values())
            .filter(level -> count(level) > 0)
            .map(level -> count(level) + " " + Report.word(level))
            .collect(
                Collectors.joining(
                    ", ", Explanations.count(components.size(), "Component") + ": ", ".")));
  }

  @Override
  public void addTo(ObjectNode json) {
    ArrayNode list = json.putArray("components");
    for (ComponentHealth each : components) {
      Optional<EnsembleStatus> status = each.status();
      list.addObject()
          .put("namespace", each.namespace())
          .put("component", each.name())
          .put("engine", status.map(found -> found.engine().id()).orElse(null))
          .put("state", Report.word(each.level()))
          .put("members", status.map(found -> found.ownMembers().size()).orElse(null))
          .put("serving", serving(each).orElse(null))
          .put("bears", bears(each).orElse(null))
          .put("presumed", status.flatMap(found -> found.snapshot().presumed()).orElse(null))
          .put("detail", each.detail());
    }
  }

  private static Optional<EnsembleStatus> known(ComponentHealth health) {
    return health.status().filter(status -> health.level() != ComponentHealth.Level.UNCHECKED);
  }

  private static Optional<Long> serving(ComponentHealth health) {
    return known(health)
        .map(status -> status.ownMembers().stream().filter(status::isSound).count());
  }

  private static Optional<Integer> bears(ComponentHealth health) {
    return known(health).flatMap(status -> status.knownTolerance().stream().boxed().findFirst());
  }
}
