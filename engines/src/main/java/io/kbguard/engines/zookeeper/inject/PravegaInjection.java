package io.kbguard.engines.zookeeper.inject;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.inject.InjectedOperator;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.engines.zookeeper.join.MemberClaims;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Adds the join step to a pod of the Pravega operator, which always has the same two mounts. */
public final class PravegaInjection implements InjectedOperator {
  private static final String FIRST = "-0";

  @Override
  public String id() {
    return "pravega";
  }

  @Override
  public Optional<StepContainer> stepFor(JsonNode pod, String image) throws InjectionException {
    for (JsonNode container : pod.at("/spec/containers")) {
      List<JsonNode> mounts =
          container
              .path("volumeMounts")
              .valueStream()
              .filter(mount -> mount.path("mountPath").asString("").matches("/(data|conf)/?"))
              .toList();
      if (mounts.size() == 2) {
        String user = KubeBlocksMetadata.annotation(pod, "kbguard.io/run-as-user");
        StepContainer step =
            StepContainer.beside(container, pod.path("spec"), image, user)
                .with("--engine", id())
                .with("--config-file", "/conf/zoo.cfg")
                .with("--home", "/data");
        mounts.forEach(step::mount);
        return Optional.of(step);
      }
    }
    return Optional.empty();
  }

  @Override
  public Map<String, String> variablesFor(JsonNode pod, String namespace, Api api) {
    String name = Api.nameOf(pod);
    Optional<String> claim = dataClaimOf(pod).filter(each -> each.endsWith("-" + name));
    if (!name.endsWith(FIRST) || claim.isEmpty()) {
      return Map.of();
    }
    return api.get(ResourceTypes.STATEFUL_SETS, namespace, stemOf(name))
        .map(set -> claimsBeside(claim.get(), set, api.list(Api.CLAIMS, namespace, Map.of())))
        .orElse(MemberClaims.NONE)
        .variables();
  }

  private static Optional<String> dataClaimOf(JsonNode pod) {
    return StepContainer.in(pod.path("spec")).stream()
        .flatMap(step -> step.json().path("volumeMounts").valueStream())
        .filter(mount -> mount.path("mountPath").asString("").matches("/data/?"))
        .flatMap(
            mount ->
                Patches.named(pod.at("/spec/volumes"), mount.path("name").asString("")).stream())
        .map(volume -> volume.at("/persistentVolumeClaim/claimName").asString(""))
        .findFirst();
  }

  /**
   * The controller makes the first pod's PVC first, and the next one only once that pod is Ready.
   * PVCs that were all made beforehand, in their order, show nothing.
   */
  static MemberClaims claimsBeside(String ownName, JsonNode statefulSet, List<JsonNode> claims) {
    if (statefulSet.at("/spec/podManagementPolicy").asString("").equals("Parallel")) {
      return MemberClaims.NONE;
    }
    Optional<JsonNode> own =
        claims.stream().filter(each -> Api.nameOf(each).equals(ownName)).findFirst();
    Instant ownTime = own.map(Api::createdAt).orElse(Instant.MAX);
    Pattern sibling = Pattern.compile(Pattern.quote(stemOf(ownName)) + "-([1-9][0-9]{0,2})");
    SortedSet<Integer> ordinals = new TreeSet<>();
    boolean replaced = false;
    for (JsonNode claim : claims) {
      Matcher name = sibling.matcher(Api.nameOf(claim));
      if (name.matches() && !Api.isDeleting(claim)) {
        boolean older = Api.createdAt(claim).isBefore(ownTime);
        replaced |= older;
        if (older || Api.createdAt(claim).isAfter(Api.createdAt(statefulSet))) {
          ordinals.add(Integer.valueOf(name.group(1)));
        }
      }
    }
    return new MemberClaims(List.copyOf(ordinals), replaced ? own.map(Api::uidOf).orElse("") : "");
  }

  private static String stemOf(String first) {
    return first.substring(0, first.length() - FIRST.length());
  }

  @Override
  public String mismatch() {
    return "no container mounts /data and /conf, as a ZooKeeper pod of the Pravega operator does";
  }
}
