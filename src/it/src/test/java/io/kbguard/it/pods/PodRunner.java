package io.kbguard.it.pods;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.kbguard.it.harness.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Stands in for the scheduler, the kubelet and the volume controllers in one namespace. It runs
 * each Pod as the API server has stored it, so whatever admission changed takes effect.
 */
public final class PodRunner implements AutoCloseable {
  /** The node that every pod is bound to. No Node object exists. */
  public static final String NODE = "pod-runner";

  private final Path folder;
  private final PodRun.Node node;
  private final List<PodRun> runs = new CopyOnWriteArrayList<>();
  private final Set<String> held = ConcurrentHashMap.newKeySet();
  private final List<Runnable> closers = new CopyOnWriteArrayList<>();
  private final Thread atExit = new Thread(this::release);
  private boolean closed;

  /** Starts with the images of {@link Images#byName}. */
  public PodRunner(KubernetesClient client, String namespace, Path folder) {
    this(client, namespace, folder, Images::byName);
  }

  /** Keeps volumes and logs in the folder, and asks for an image at each start of a container. */
  public PodRunner(
      KubernetesClient client, String namespace, Path folder, Function<String, Image> images) {
    this.folder = folder.toAbsolutePath();
    Claims claims = new Claims(client, namespace, this.folder.resolve("claims"));
    node =
        new PodRun.Node(
            client, new Network(this.folder.resolve("dns")), claims, images, held::contains);
    Runtime.getRuntime().addShutdownHook(atExit);
    try {
      closers.add(
          client.pods().inNamespace(namespace).inform(handler(this::seen, this::gone))::close);
      closers.add(
          client.configMaps().inNamespace(namespace).inform(handler(this::refresh, this::refresh))
              ::close);
      closers.add(
          client.secrets().inNamespace(namespace).inform(handler(this::refresh, this::refresh))
              ::close);
      var stored = client.persistentVolumeClaims().inNamespace(namespace).inform();
      closers.add(stored::close);
      ScheduledExecutorService binder = Executors.newSingleThreadScheduledExecutor();
      closers.add(binder::shutdownNow);
      binder.scheduleWithFixedDelay(
          () -> stored.getStore().list().forEach(this::sync), 0, 200, TimeUnit.MILLISECONDS);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The machine's own address, as pods see it. */
  public String hostAddress() {
    return node.network().gateway();
  }

  /** The address that every pod of this name has, or will have. */
  public String address(String pod) {
    return node.network().address(pod);
  }

  /** Lets pods reach a loopback port of the machine. Returns the port on {@link #hostAddress}. */
  public int expose(int loopbackPort) {
    Relay relay = new Relay(hostAddress(), loopbackPort);
    closers.add(relay::close);
    return relay.port();
  }

  /** Makes a name, such as a Service's, resolve in every pod. */
  public void resolve(String name, String address) {
    node.network().resolve("~" + name, address, List.of(name));
  }

  public Result exec(String pod, String container, String... command) {
    return exec(pod, container, List.of(command), Map.of(), "");
  }

  /** Runs a command as the container's user, with its variables and some more, for up to 60 s. */
  public Result exec(
      String pod, String container, List<String> command, Map<String, String> env, String input) {
    return latest(pod)
        .flatMap(run -> run.container(container).running())
        .map(sandbox -> sandbox.exec(command, env, input, Duration.ofSeconds(60)))
        .orElse(
            new Result(
                String.join(" ", command), 126, "", pod + "/" + container + " is not running"));
  }

  /** Crashes a container. It restarts, and its pod's init containers do not run again. */
  public void kill(String pod, String container) {
    latest(pod).flatMap(run -> run.container(container).running()).orElseThrow().kill();
  }

  /** Stops a pod's processes: it still accepts connections, and answers none. */
  public void freeze(String pod) {
    latest(pod).orElseThrow().sandboxes().forEach(sandbox -> sandbox.signal("STOP"));
  }

  /** The same for one container, so that the pod's others go on. */
  public void freeze(String pod, String container) {
    latest(pod).flatMap(run -> run.container(container).running()).orElseThrow().signal("STOP");
  }

  public void thaw(String pod) {
    latest(pod).orElseThrow().sandboxes().forEach(sandbox -> sandbox.signal("CONT"));
  }

  /** Keeps later pods of this name Pending, as a node that is full would. */
  public void hold(String pod) {
    held.add(pod);
  }

  public void unhold(String pod) {
    held.remove(pod);
  }

  /** The output of all runs of a container in the latest pod of this name. */
  public String log(String pod, String container) {
    return latest(pod).map(run -> run.container(container).log()).orElse("");
  }

  /** The folder behind a claim. */
  public Path volume(String claim) {
    return node.claims().folder(claim);
  }

  /** The last lines of every container that has run, to explain a failure. */
  public String report(int lines) {
    return runs.stream().map(run -> run.report(lines)).collect(Collectors.joining());
  }

  private Optional<PodRun> latest(String pod) {
    return runs.stream().filter(run -> run.name().equals(pod)).reduce((older, newer) -> newer);
  }

  private synchronized void seen(Pod pod) {
    String name = pod.getMetadata().getName();
    Optional<PodRun> last = latest(name);
    if (last.isPresent() && last.get().uid().equals(pod.getMetadata().getUid())) {
      last.get().update(pod);
    } else if (!closed) {
      last.ifPresent(PodRun::abandon);
      PodRun run = new PodRun(node, pod, folder.resolve("pods").resolve(runs.size() + "-" + name));
      runs.add(run);
      run.startAfter(last.map(PodRun::ended).orElse(CompletableFuture.completedFuture(null)));
    }
  }

  private void gone(Pod pod) {
    runs.stream()
        .filter(run -> run.uid().equals(pod.getMetadata().getUid()))
        .forEach(PodRun::abandon);
  }

  private void refresh(HasMetadata changed) {
    runs.forEach(PodRun::refresh);
  }

  private void sync(PersistentVolumeClaim claim) {
    try {
      node.claims()
          .sync(
              claim,
              name -> runs.stream().anyMatch(run -> !run.ended().isDone() && run.mounts(name)));
    } catch (KubernetesClientException e) {
      LoggerFactory.getLogger(PodRunner.class).debug("Trying the claim again", e);
    }
  }

  public static <T> ResourceEventHandler<T> handler(Consumer<T> changed, Consumer<T> deleted) {
    return new ResourceEventHandler<>() {
      @Override
      public void onAdd(T object) {
        changed.accept(object);
      }

      @Override
      public void onUpdate(T before, T object) {
        changed.accept(object);
      }

      @Override
      public void onDelete(T object, boolean stateUnknown) {
        deleted.accept(object);
      }
    };
  }

  /** Ends every process and removes the network. The objects and the folder stay. */
  @Override
  public void close() {
    release();
    Runtime.getRuntime().removeShutdownHook(atExit);
  }

  private void release() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    try {
      closers.forEach(Runnable::run);
      runs.forEach(PodRun::abandon);
      runs.forEach(run -> run.ended().completeOnTimeout(null, 30, TimeUnit.SECONDS).join());
    } finally {
      node.network().close();
    }
  }
}
