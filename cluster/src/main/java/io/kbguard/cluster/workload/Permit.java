package io.kbguard.cluster.workload;

import io.kbguard.ensemble.join.JoiningPod;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The right to found an ensemble, kept as an annotation of its InstanceSet. Once that is removed,
 * only a person can bring it back. A person's choice of one pod's data is kept in the same way,
 * with one entry in place of the founders that is no pod's name, and so lets nobody found.
 *
 * @param since when it was granted; what a pod showed before that does not end it
 * @param issued when each founder's pod first received it
 * @param claims the UID of each founder's first PVCs, by their name
 */
public record Permit(
    List<String> founders, Instant since, Map<String, Instant> issued, Map<String, String> claims) {
  static final String ANNOTATION = "kbguard.io/permit";
  private static final int FORMAT = 1;

  static Permit granted(List<String> founders, Instant now) {
    return new Permit(founders, now.truncatedTo(ChronoUnit.SECONDS), Map.of(), Map.of());
  }

  static Permit choice(String pod, Instant now) {
    return granted(List.of(JoiningPod.CHOSEN + pod), now);
  }

  /** Returns the pod that a person has chosen, if this is a choice. */
  Optional<String> chosen() {
    return founders.stream()
        .filter(entry -> entry.startsWith(JoiningPod.CHOSEN))
        .map(entry -> entry.substring(JoiningPod.CHOSEN.length()))
        .findFirst();
  }

  /** Says why a workload's permit must be left alone, if a later kbguard has written it. */
  static Optional<String> whyTooNew(Workload workload) {
    try {
      return Optional.of(stored(workload).path("version").asLong(0))
          .filter(version -> version > FORMAT)
          .map(
              version ->
                  "the annotation %s of %s has version %d, and this kbguard knows only %d; use a newer kbguard"
                      .formatted(ANNOTATION, workload.name(), version, FORMAT));
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  private static JsonNode stored(Workload workload) {
    return JsonMapper.shared()
        .readTree(workload.json().at("/metadata/annotations").path(ANNOTATION).asString("{}"));
  }

  /** Reads a workload's permit. One that cannot be read permits nothing. */
  public static Optional<Permit> of(Workload workload) {
    try {
      JsonNode json = stored(workload);
      if (json.path("version").asInt(0) != FORMAT) {
        return Optional.empty();
      }
      return Optional.of(
          new Permit(
              json.path("founders").valueStream().map(JsonNode::asString).toList(),
              Instant.parse(json.path("since").asString()),
              json.path("issued")
                  .propertyStream()
                  .collect(
                      Collectors.toMap(
                          Map.Entry::getKey, each -> Instant.parse(each.getValue().asString()))),
              json.path("claims")
                  .propertyStream()
                  .collect(
                      Collectors.toMap(Map.Entry::getKey, each -> each.getValue().asString()))));
    } catch (JacksonException | DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Returns a copy of a workload with this permit. */
  JsonNode writeTo(JsonNode workload) {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("version", FORMAT).put("since", since.toString());
    founders.forEach(json.putArray("founders")::add);
    new TreeMap<>(issued)
        .forEach((pod, time) -> json.withObjectProperty("issued").put(pod, time.toString()));
    new TreeMap<>(claims)
        .forEach((claim, uid) -> json.withObjectProperty("claims").put(claim, uid));
    ObjectNode copy = (ObjectNode) workload.deepCopy();
    copy.withObjectProperty("metadata")
        .withObjectProperty("annotations")
        .put(ANNOTATION, json.toString());
    return copy;
  }

  /** Returns a copy of an object without an annotation. */
  static JsonNode without(String annotation, JsonNode object) {
    JsonNode copy = object.deepCopy();
    if (copy.at("/metadata/annotations") instanceof ObjectNode annotations) {
      annotations.remove(annotation);
    }
    return copy;
  }

  /**
   * Whether a pod may receive the permit now.
   *
   * <p>Once a majority has it, a leader can come and go. A server that has not watched since then
   * cannot know that none did, and the majority needs no further permit to found.
   *
   * @param current the UID of each PVC that exists, by its name
   */
  boolean covers(
      String pod, Workload workload, Map<String, String> current, Instant watchingSince) {
    if (chosen().isPresent()) {
      return Instant.now().isBefore(since.plus(DataChoices.LIFETIME));
    }
    boolean sameVolumes =
        workload.claimsOf(pod).stream()
            .filter(claims::containsKey)
            .allMatch(claim -> Objects.equals(claims.get(claim), current.get(claim)));
    long unwatched = issued.values().stream().filter(time -> time.isBefore(watchingSince)).count();
    return founders.contains(pod) && sameVolumes && unwatched <= founders.size() / 2;
  }

  Permit issuedTo(String pod, Instant now) {
    Map<String, Instant> more = new HashMap<>(issued);
    more.putIfAbsent(pod, now);
    return new Permit(founders, since, more, claims);
  }

  /** Returns the permit tied to those of the founders' PVCs that it sees for the first time. */
  Permit boundTo(Workload workload, Map<String, String> current) {
    Map<String, String> more = new HashMap<>(claims);
    founders.stream()
        .flatMap(pod -> workload.claimsOf(pod).stream())
        .filter(current::containsKey)
        .forEach(claim -> more.putIfAbsent(claim, current.get(claim)));
    return new Permit(founders, since, issued, more);
  }
}
