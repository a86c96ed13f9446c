package io.kbguard.cluster.audit;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.Pods;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** What a pod's status says of it. {@code pod} is a missing node if there is no such pod. */
public record PodStatus(String name, JsonNode pod, GracePeriod grace) {
  private static final int REPEATED = 3;
  // The kubelet forgets a container's crashes once it has run this long.
  private static final Duration STABLE = Duration.ofMinutes(10);
  private static final int LONGEST_QUOTE = 300;

  static PodStatus of(Ensemble ensemble, String name, GracePeriod grace) {
    return new PodStatus(name, ensemble.pod(name), grace);
  }

  /** Says why a pod is Pending, or how it keeps crashing, if it does either. */
  public static Optional<String> causeOfDelay(JsonNode pod) {
    PodStatus status =
        new PodStatus(Api.nameOf(pod), pod, new GracePeriod(Instant.now(), Duration.ZERO));
    return status.crashLoop().or(status::pending);
  }

  boolean exists() {
    return pod.isObject();
  }

  boolean isReady() {
    return Pods.isReady(pod);
  }

  /** Whether it has lately come, gone or restarted. A crash loop does not keep a pod young. */
  boolean isSettling() {
    Stream<JsonNode> times =
        Stream.of(pod.at("/metadata/creationTimestamp"), pod.at("/metadata/deletionTimestamp"));
    if (crashLoop().isEmpty()) {
      Stream<JsonNode> starts = containers().map(each -> each.at("/state/running/startedAt"));
      times =
          Stream.concat(
              Stream.concat(times, starts),
              Stream.of(condition("Ready").path("lastTransitionTime")));
    }
    return grace.isRecent(GracePeriod.latest(times.map(GracePeriod::time)));
  }

  /** Whether it is new, and has neither had a role nor crashed. */
  boolean isStarting() {
    boolean killed =
        containers()
            .anyMatch(each -> lastEnd(each).path("reason").asString("").equals("OOMKilled"));
    return grace.isRecent(Api.createdAt(pod))
        && Pods.role(pod).isEmpty()
        && !killed
        && crashLoop().isEmpty();
  }

  /** Says how a container keeps crashing, if one does. */
  Optional<String> crashLoop() {
    return containers()
        .filter(this::crashLoops)
        .findFirst()
        .map(
            status -> {
              JsonNode end = lastEnd(status);
              return "its container %s keeps crashing, last with exit code %s%s"
                  .formatted(
                      status.path("name").asString(""),
                      end.path("exitCode").asString("unknown"),
                      quoted(end.path("reason").asString("").replace("Error", ""), end));
            });
  }

  private boolean crashLoops(JsonNode status) {
    if (status.at("/state/waiting/reason").asString("").equals("CrashLoopBackOff")) {
      return true;
    }
    JsonNode end = lastEnd(status);
    Instant ended = GracePeriod.time(end.path("finishedAt"));
    return status.path("restartCount").asInt(0) >= REPEATED
        && end.path("exitCode").asInt(0) != 0
        && ended.isBefore(GracePeriod.time(end.path("startedAt")).plus(STABLE))
        && grace.now().isBefore(ended.plus(STABLE));
  }

  private static JsonNode lastEnd(JsonNode status) {
    JsonNode now = status.at("/state/terminated");
    return now.isObject() ? now : status.at("/lastState/terminated");
  }

  /** Says why it is Pending, if it is. */
  Optional<String> pending() {
    if (!pod.at("/status/phase").asString("").equals("Pending")) {
      return Optional.empty();
    }
    JsonNode scheduled = condition("PodScheduled");
    if (scheduled.path("status").asString("").equals("False")) {
      return Optional.of(
          "it is Pending" + quoted(scheduled.path("reason").asString(""), scheduled));
    }
    return Optional.of(
        containers()
            .filter(each -> each.at("/state/terminated/exitCode").asInt(1) != 0)
            .findFirst()
            .map(PodStatus::holdUp)
            .orElse("it is Pending"));
  }

  private static String holdUp(JsonNode status) {
    JsonNode waiting = status.at("/state/waiting");
    return "it is Pending, at its container "
        + status.path("name").asString("")
        + quoted(waiting.path("reason").asString(""), waiting);
  }

  /** Says what is wrong with it, if its status tells. */
  Optional<String> trouble() {
    if (!exists()) {
      return Optional.of("it has no pod");
    }
    return crashLoop()
        .or(this::pending)
        .or(() -> isReady() ? Optional.empty() : Optional.of("its pod is not Ready"));
  }

  /** Returns the command that shows more. */
  String command() {
    String namespace = Api.namespaceOf(pod);
    return containers()
        .filter(this::crashLoops)
        .findFirst()
        .map(
            status ->
                "`kubectl -n %s logs %s -c %s --previous`"
                    .formatted(namespace, name, status.path("name").asString("")))
        .orElse("`kubectl -n %s describe pod %s`".formatted(namespace, name));
  }

  /** A message may be the end of a log, in which the last line that is no stack frame counts. */
  private static String quoted(String reason, JsonNode holder) {
    String line =
        holder
            .path("message")
            .asString("")
            .lines()
            .map(String::strip)
            .filter(each -> !each.isEmpty() && !each.startsWith("at ") && !each.startsWith("... "))
            .reduce((earlier, later) -> later)
            .map(each -> each.substring(0, Math.min(each.length(), LONGEST_QUOTE)))
            .orElse("");
    return (reason.isEmpty() ? "" : " (" + reason + ")")
        + (line.isEmpty() ? "" : ": \"" + line + "\"");
  }

  private Stream<JsonNode> containers() {
    return Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
        .flatMap(path -> pod.at(path).valueStream());
  }

  private JsonNode condition(String type) {
    return pod.at("/status/conditions")
        .valueStream()
        .filter(each -> each.path("type").asString("").equals(type))
        .findFirst()
        .orElse(JsonNodeFactory.instance.missingNode());
  }
}
