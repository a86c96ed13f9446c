package io.kbguard.it.pods;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.BindingBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;

/** The life of one Pod object, on a thread of its own. */
final class PodRun {
  private static final Duration LONGEST_GRACE = Duration.ofSeconds(3);

  private final Node node;
  private final Volumes volumes;
  private final Map<String, ContainerRun> containers = new LinkedHashMap<>();
  private final Map<String, PodCondition> conditions = new LinkedHashMap<>();
  private final AtomicBoolean stale = new AtomicBoolean(true);
  private final String startTime = ContainerRun.now();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile Pod pod;
  private volatile boolean abandoned;
  private volatile String trouble = "";
  private boolean bound;
  private volatile boolean mounted;
  private PodStatus published;

  /** What all pods of a runner share. */
  record Node(
      KubernetesClient client,
      Network network,
      Claims claims,
      Function<String, Image> images,
      Predicate<String> isHeld) {}

  PodRun(Node node, Pod pod, Path folder) {
    this.node = node;
    this.pod = pod;
    this.volumes = new Volumes(folder.resolve("volumes"), node.claims());
    for (Container spec : pod.getSpec().getInitContainers()) {
      containers.put(spec.getName(), new ContainerRun(folder.resolve(spec.getName()), spec, true));
    }
    boolean runsOnce = !"Always".equals(pod.getSpec().getRestartPolicy());
    for (Container spec : pod.getSpec().getContainers()) {
      containers.put(
          spec.getName(), new ContainerRun(folder.resolve(spec.getName()), spec, runsOnce));
    }
  }

  void startAfter(CompletableFuture<Void> predecessor) {
    Thread thread = new Thread(() -> live(predecessor), "pod " + name());
    thread.setDaemon(true);
    thread.start();
  }

  private void live(CompletableFuture<Void> predecessor) {
    try {
      predecessor.join();
      Network.Port port = node.network().attach(name());
      try {
        node.network().resolve(name(), port.address(), hostNames());
        while (!abandoned && !pod.isMarkedForDeletion()) {
          attempt(() -> step(port));
          Host.pause(100);
        }
      } finally {
        stop();
        node.network().resolve(name(), port.address(), List.of());
        node.network().detach(port);
      }
      while (!abandoned && !attempt(this::finishDeletion)) {
        Host.pause(200);
      }
    } catch (RuntimeException e) {
      trouble = e.toString();
      throw e;
    } finally {
      ended.complete(null);
    }
  }

  private boolean attempt(Runnable work) {
    try {
      work.run();
      trouble = "";
      return true;
    } catch (NotYet | KubernetesClientException e) {
      trouble = e.getMessage();
      stale.set(true);
      Host.pause(300);
      return false;
    }
  }

  private List<String> hostNames() {
    String host = Sandbox.hostName(pod);
    if (pod.getSpec().getSubdomain() == null) {
      return List.of(host);
    }
    String service = host + "." + pod.getSpec().getSubdomain();
    String namespaced = service + "." + pod.getMetadata().getNamespace();
    return List.of(
        namespaced + ".svc.cluster.local", namespaced + ".svc", namespaced, service, host);
  }

  private void step(Network.Port port) {
    bind();
    if (!mounted && node.isHeld().test(name())) {
      return;
    }
    boolean refresh = stale.getAndSet(false);
    Pod current = pod;
    Sources sources = new Sources(node.client(), current, port.address(), node.network().gateway());
    if (refresh) {
      syncVolumes(sources);
    }
    var shared = new Sandbox.Shared(sources, volumes, port, node.network().hostsFolder());
    boolean initialized = true;
    for (Container spec : current.getSpec().getInitContainers()) {
      if (initialized) {
        container(spec.getName()).step(spec, node.images(), shared);
        initialized = container(spec.getName()).isCompleted();
      }
    }
    if (initialized) {
      current
          .getSpec()
          .getContainers()
          .forEach(spec -> container(spec.getName()).step(spec, node.images(), shared));
    }
    publish(status(initialized, port.address()));
  }

  private void syncVolumes(Sources sources) {
    try {
      volumes.sync(sources);
      mounted = true;
    } catch (NotYet e) {
      // A running pod keeps the files of an object that has been deleted.
      if (!mounted) {
        throw e;
      }
    }
  }

  /** The API server deletes a pod that is on no node at once, without waiting for its processes. */
  private void bind() {
    if (!bound && pod.getSpec().getNodeName() == null) {
      var binding =
          new BindingBuilder()
              .withNewMetadata()
              .withName(name())
              .withUid(uid())
              .endMetadata()
              .withNewTarget()
              .withKind("Node")
              .withName(PodRunner.NODE)
              .endTarget()
              .build();
      node.client().raw(uri() + "/binding", "POST", binding);
    }
    bound = true;
  }

  private PodStatus status(boolean initialized, String address) {
    List<ContainerStatus> regular = statuses(pod.getSpec().getContainers());
    boolean ready = regular.stream().allMatch(ContainerStatus::getReady);
    condition("PodScheduled", true);
    condition("Initialized", initialized);
    condition("ContainersReady", ready);
    condition("Ready", ready);
    return new PodStatusBuilder()
        .withPhase(phase(initialized))
        .withStartTime(startTime)
        .withHostIP(node.network().gateway())
        .withPodIP(address)
        .addNewPodIP(address)
        .withConditions(List.copyOf(conditions.values()))
        .withInitContainerStatuses(statuses(pod.getSpec().getInitContainers()))
        .withContainerStatuses(regular)
        .build();
  }

  private String phase(boolean initialized) {
    if (containers.values().stream().allMatch(ContainerRun::isCompleted)) {
      return "Succeeded";
    }
    return initialized ? "Running" : "Pending";
  }

  private List<ContainerStatus> statuses(List<Container> specs) {
    return specs.stream().map(spec -> container(spec.getName()).status()).toList();
  }

  private void condition(String type, boolean holds) {
    String status = holds ? "True" : "False";
    if (!conditions.containsKey(type) || !conditions.get(type).getStatus().equals(status)) {
      conditions.put(
          type,
          new PodConditionBuilder()
              .withType(type)
              .withStatus(status)
              .withLastTransitionTime(ContainerRun.now())
              .build());
    }
  }

  private void publish(PodStatus status) {
    if (!status.equals(published)) {
      String patch =
          node.client()
              .getKubernetesSerialization()
              .asJson(Map.of("metadata", Map.of("uid", uid()), "status", status));
      node.client()
          .pods()
          .inNamespace(pod.getMetadata().getNamespace())
          .withName(name())
          .subresource("status")
          .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
      published = status;
    }
  }

  private void stop() {
    Instant deadline = Instant.now().plus(abandoned ? Duration.ZERO : LONGEST_GRACE);
    sandboxes().forEach(sandbox -> sandbox.signal("TERM"));
    while (!sandboxes().isEmpty()) {
      if (Instant.now().isAfter(deadline)) {
        sandboxes().forEach(Sandbox::kill);
      }
      Host.pause(50);
    }
  }

  private void finishDeletion() {
    Map<String, Object> options =
        Map.of("gracePeriodSeconds", 0, "preconditions", Map.of("uid", uid()));
    node.client().raw(uri(), "DELETE", options);
  }

  void update(Pod latest) {
    boolean changed =
        !latest.getMetadata().getAnnotations().equals(pod.getMetadata().getAnnotations())
            || !latest.getMetadata().getLabels().equals(pod.getMetadata().getLabels());
    pod = latest;
    if (changed) {
      refresh();
    }
  }

  void refresh() {
    stale.set(true);
  }

  /** Ends the processes at once, and leaves the object alone. */
  void abandon() {
    abandoned = true;
  }

  CompletableFuture<Void> ended() {
    return ended;
  }

  List<Sandbox> sandboxes() {
    return containers.values().stream().flatMap(c -> c.running().stream()).toList();
  }

  ContainerRun container(String name) {
    return requireNonNull(containers.get(name), () -> name() + " has no container " + name);
  }

  String report(int lines) {
    StringBuilder text =
        new StringBuilder(
            "== "
                + name()
                + " from "
                + startTime
                + (ended.isDone() ? ", ended " : " ")
                + trouble
                + "\n");
    containers.forEach(
        (name, run) ->
            text.append("-- ")
                .append(name)
                .append(", restarts: ")
                .append(run.status().getRestartCount())
                .append(
                    Optional.ofNullable(run.status().getState().getWaiting())
                        .map(w -> " " + w.getReason() + " " + Objects.toString(w.getMessage(), ""))
                        .orElse(""))
                .append('\n')
                .append(Host.tail(run.log(), lines))
                .append('\n'));
    return text.toString();
  }

  boolean mounts(String claim) {
    return mounted && Claims.uses(pod, claim);
  }

  String name() {
    return pod.getMetadata().getName();
  }

  String uid() {
    return pod.getMetadata().getUid();
  }

  private String uri() {
    return "/api/v1/namespaces/" + pod.getMetadata().getNamespace() + "/pods/" + name();
  }
}
