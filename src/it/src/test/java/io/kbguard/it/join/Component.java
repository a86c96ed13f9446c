package io.kbguard.it.join;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import io.kbguard.it.harness.Result;
import io.kbguard.it.join.Store.Type;
import io.kbguard.it.pods.PodRunner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stands in for the KubeBlocks controllers of one Component. Every write goes through the API
 * server, so admission applies. In the background it replaces missing pods, labels roles, and calls
 * memberJoin until that succeeds.
 */
final class Component implements AutoCloseable {
  private static final String ROLE = "kubeblocks.io/role";

  private final Store store;
  private final PodRunner runner;
  private final ScheduledExecutorService loops = Executors.newScheduledThreadPool(3);
  private final Set<Integer> joining = new java.util.concurrent.ConcurrentSkipListSet<>();
  private volatile Workload workload;
  private volatile int replicas;
  private volatile boolean joinsPaused;
  private volatile boolean podsPaused;
  private volatile String lastFailure = "";

  Component(Workload workload, PodRunner runner) {
    this.store = workload.store();
    this.workload = workload;
    this.runner = runner;
    repeat(this::align, 300);
    repeat(this::labelRoles, 2500);
    repeat(this::join, 700);
  }

  Workload workload() {
    return workload;
  }

  int replicas() {
    return replicas;
  }

  synchronized void create(int founders) {
    replicas = founders;
    writeFiles();
    store.create(Type.INSTANCE_SET, workload.instanceSet(founders));
  }

  /** Returns at once. {@link #hasJoined} tells when memberJoin has succeeded for every new pod. */
  synchronized void scaleOut(int size) {
    List<Integer> added = IntStream.range(replicas, size).boxed().toList();
    replicas = size;
    joining.addAll(added);
    writeFiles();
    update(size);
  }

  boolean hasJoined() {
    return joining.isEmpty();
  }

  /** Keeps memberJoin from being called, as an agent that cannot be reached would. */
  void pauseJoins(boolean paused) {
    joinsPaused = paused;
  }

  /** Keeps pods from being created, as a controller that is behind would. */
  void pausePods(boolean paused) {
    podsPaused = paused;
  }

  /** Calls memberLeave for each pod that has joined, and then drops the pods. Their claims stay. */
  void scaleIn(int size) {
    for (int ordinal = replicas - 1; ordinal >= size; ordinal--) {
      int leaver = ordinal;
      if (!joining.remove(leaver)) {
        Patience.until("memberLeave of pod " + leaver, () -> call("memberLeave", leaver));
      }
    }
    synchronized (this) {
      replicas = size;
      writeFiles();
      update(size);
    }
    awaitPods(size);
  }

  void stop() {
    update(0);
    awaitPods(0);
  }

  void start() {
    update(replicas);
  }

  /** Deletes the InstanceSet, its pods and its files. The claims stay. */
  void delete() {
    stop();
    store.delete(Type.INSTANCE_SET, workload.name());
    store
        .api()
        .client()
        .configMaps()
        .inNamespace(store.namespace())
        .withLabel("app.kubernetes.io/instance", workload.cluster())
        .delete();
  }

  /** Changes to another definition. Pods keep the old one until they are replaced. */
  synchronized void upgrade(JsonNode definition) {
    workload =
        new Workload(store, workload.cluster(), workload.component(), definition, workload.tls());
    writeFiles();
    update(instanceSet().at("/spec/replicas").asInt());
  }

  /** Deletes a pod, and returns once it is gone. */
  void replace(int ordinal) {
    pod(ordinal)
        .ifPresent(
            old -> {
              store.delete(Type.POD, workload.pod(ordinal));
              String uid = old.getMetadata().getUid();
              Patience.until(
                  "the end of pod " + ordinal,
                  () -> pod(ordinal).filter(p -> p.getMetadata().getUid().equals(uid)).isEmpty());
            });
  }

  /** Takes a member's pod and all its volumes. No action is called, before or after. */
  synchronized void wipe(int ordinal) {
    workload.claims(ordinal).forEach(claim -> store.delete(Type.CLAIM, claim));
    replace(ordinal);
    Patience.until(
        "the end of the claims",
        () ->
            workload.claims(ordinal).stream()
                .allMatch(claim -> store.get(Type.CLAIM, claim).isEmpty()));
  }

  /** Calls memberJoin or memberLeave for a pod once, if its preCondition holds. */
  boolean call(String name, int ordinal) {
    JsonNode action = workload.action(name);
    if (action.path("preCondition").asString("").equals("RuntimeReady")
        && !IntStream.range(0, replicas)
            .allMatch(i -> pod(i).filter(Readiness::isPodReady).isPresent())) {
      lastFailure = name + " waits for RuntimeReady";
      return false;
    }
    String prefix = name.equals("memberJoin") ? "KB_JOIN_MEMBER_POD_" : "KB_LEAVE_MEMBER_POD_";
    Map<String, String> env =
        new HashMap<>(
            Map.of(
                prefix + "NAME", workload.pod(ordinal), prefix + "FQDN", workload.fqdn(ordinal)));
    env.putAll(workload.vars(replicas, withRole("leader")));
    JsonNode exec = action.get("exec");
    int[] targets =
        switch (exec.path("targetPodSelector").asString("")) {
          case "" -> new int[] {ordinal};
          case "Role" -> withRole(exec.get("matchingKey").asString()).toArray();
          case "Any" -> new int[] {new Random().nextInt(replicas)};
          default -> throw new IllegalArgumentException("No stand-in for the selector of " + exec);
        };
    for (int target : targets) {
      Result result = run(exec, target, env);
      if (!result.succeeded()) {
        lastFailure = name + ": exit " + result.exit() + ": " + result.text();
        return false;
      }
    }
    return targets.length > 0;
  }

  String lastFailure() {
    return lastFailure;
  }

  Optional<Pod> pod(int ordinal) {
    return Optional.ofNullable(
        store
            .api()
            .client()
            .pods()
            .inNamespace(store.namespace())
            .withName(workload.pod(ordinal))
            .get());
  }

  ObjectNode instanceSet() {
    return store.get(Type.INSTANCE_SET, workload.name()).orElseThrow();
  }

  private Result run(JsonNode exec, int ordinal, Map<String, String> env) {
    List<String> command =
        Stream.concat(exec.path("command").valueStream(), exec.path("args").valueStream())
            .map(JsonNode::asString)
            .toList();
    return runner.exec(workload.pod(ordinal), Workload.AGENT, command, env, "");
  }

  private void writeFiles() {
    Map<String, String> vars = workload.vars(replicas, withRole("leader"));
    vars.put("NEW_REPLICAS", joining.stream().map(workload::pod).collect(Collectors.joining(",")));
    workload.writeFiles(vars);
  }

  /** As in KubeBlocks, an InstanceSet never takes a new podManagementPolicy from its definition. */
  private synchronized void update(int size) {
    ObjectNode wanted = workload.instanceSet(size);
    wanted.withObject("/spec").remove("podManagementPolicy");
    store.patch(Type.INSTANCE_SET, workload.name(), wanted);
  }

  private void awaitPods(int count) {
    Patience.until(count + " pods", () -> pods().size() == count);
  }

  private List<Pod> pods() {
    return store.api().client().pods().inNamespace(store.namespace()).list().getItems();
  }

  private IntStream withRole(String role) {
    return pods().stream()
        .filter(pod -> role.equals(pod.getMetadata().getLabels().get(ROLE)))
        .mapToInt(this::ordinal);
  }

  private int ordinal(Pod pod) {
    return Integer.parseInt(pod.getMetadata().getName().substring(workload.name().length() + 1));
  }

  private synchronized void align() {
    if (!podsPaused) {
      store.get(Type.INSTANCE_SET, workload.name()).ifPresent(set -> Instances.align(store, set));
    }
  }

  /** A probe that fails leaves the last label in place, until another pod turns out to lead. */
  private void labelRoles() {
    for (Pod pod : pods()) {
      Result probe = run(workload.action("roleProbe").get("exec"), ordinal(pod), Map.of());
      String role = probe.out().strip();
      if (probe.succeeded()
          && !role.isEmpty()
          && !role.equals(pod.getMetadata().getLabels().get(ROLE))) {
        if (role.equals("leader")) {
          withRole(role)
              .forEach(
                  former ->
                      store.patch(
                          Type.POD,
                          workload.pod(former),
                          Json.yaml("metadata: {labels: {%s: null}}", ROLE)));
        }
        store.patch(
            Type.POD,
            pod.getMetadata().getName(),
            Json.yaml(
                "metadata: {uid: '%s', labels: {%s: %s}}", pod.getMetadata().getUid(), ROLE, role));
      }
    }
  }

  private void join() {
    for (int ordinal : joining) {
      if (!joinsPaused && call("memberJoin", ordinal)) {
        joining.remove(ordinal);
      }
    }
  }

  private void repeat(Runnable work, long pauseMillis) {
    loops.scheduleWithFixedDelay(
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            lastFailure = e.toString();
          }
        },
        0,
        pauseMillis,
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    loops.shutdownNow();
  }
}
