package io.kbguard.it.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Takes one cluster through the faults of one seed, and checks three things: no acknowledged write
 * is lost, no other cluster acknowledges one, and the ensemble becomes whole when the faults end.
 */
final class History {
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("kbguard.patience", 180));
  private static final String FOREIGN_KEY = "foreign";

  private interface Attempt {
    void run() throws Exception;
  }

  private final Driver driver;
  private final FaultGenerator generator;
  private final Component component;
  private final Component neighbour;
  private final Writer writer;
  private final Instant began = Instant.now();
  private final StringBuffer journal = new StringBuffer();
  private final Set<Integer> strays = ConcurrentHashMap.newKeySet();
  private final Set<Integer> joiners = new TreeSet<>();

  History(Driver driver, HostsFile hosts, long seed) {
    this.driver = driver;
    generator = new FaultGenerator(seed, driver.volumes().size());
    component = new Component(driver, hosts, "seed" + seed + ".test", this::note);
    neighbour = new Component(driver, hosts, "neighbour" + seed + ".test", this::note);
    writer = new Writer(driver, pod -> component.pod(pod).filter(any -> !strays.contains(pod)));
  }

  /** Returns the number of acknowledged writes. A failure's message tells the whole history. */
  int run() throws InterruptedException {
    try {
      component.setReplicas(generator.founders());
      found(component, component.ordinals(), Writer.FIRST_KEY);
      writer.start();
      recover();
      for (Fault fault : generator.faults()) {
        note(fault.toString());
        apply(fault);
      }
      writer.stop();
      recover();
      return writer.acknowledged().size();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(e + "\n" + journal + component.logs(), e);
    } finally {
      component.killAll();
      neighbour.killAll();
      writer.stop();
      component.delete();
      neighbour.delete();
    }
  }

  @Override
  public String toString() {
    return generator.founders() + " founders, " + generator.faults();
  }

  private void apply(Fault fault) throws InterruptedException {
    List<Integer> pods = fault.pods();
    switch (fault.kind()) {
      case CRASH -> pods.forEach(pod -> component.pod(pod).ifPresent(PodProcess::crash));
      case KILL -> component.kill(pods);
      case FREEZE -> pods.forEach(pod -> component.pod(pod).ifPresent(PodProcess::freeze));
      case BACK_UP -> pods.forEach(component::backUp);
      case WIPE -> {
        retire(pods);
        pods.forEach(pod -> volumes(fault.number()).forEach(each -> component.wipe(pod, each)));
      }
      case ROLL_BACK -> {
        retire(pods);
        pods.forEach(pod -> volumes(fault.number()).forEach(each -> component.rollBack(pod, each)));
      }
      case STRAY -> stray(pods.get(0));
      case SWAP_ADDRESSES -> {
        component.kill(pods);
        component.swapAddresses(pods.get(0), pods.get(1));
        pods.forEach(component::start);
      }
      case STALE_NAME -> restartWithStaleName(pods.get(0));
      case SCALE -> scale(fault.number());
      case RESTART -> restart(fault.number() == 1 && driver.allowsOrderedStart());
      case PAUSE -> Thread.sleep(fault.number());
      case RECOVER -> recover();
    }
  }

  private List<String> volumes(int bits) {
    return IntStream.range(0, driver.volumes().size())
        .filter(index -> (bits >> index & 1) == 1)
        .mapToObj(driver.volumes()::get)
        .toList();
  }

  private void found(Component cluster, List<Integer> pods, String key)
      throws InterruptedException {
    cluster.found(pods);
    until(
        "the founding",
        () -> {
          try (Driver.Client client = driver.connect(cluster.member(pods.get(0)))) {
            if (!client.has(key)) {
              client.put(key);
            }
          }
        });
    pods.forEach(cluster::endPermit);
  }

  /**
   * Kills a minority, and waits until each other member holds every acknowledged write. After that,
   * a majority of the volumes holds them all, whatever becomes of the minority's.
   */
  private void retire(List<Integer> minority) throws InterruptedException {
    component.kill(minority);
    for (int pod : without(minority)) {
      until("a write through pod " + pod, () -> writeAndRead(pod));
    }
  }

  private void stray(int pod) throws InterruptedException {
    retire(List.of(pod));
    strays.add(pod);
    // With its former peers up, the step would join them and found nothing.
    List<Integer> others = without(List.of(pod));
    component.kill(others);
    driver.volumes().forEach(volume -> component.wipe(pod, volume));
    found(component, List.of(pod), FOREIGN_KEY);
    others.forEach(component::start);
  }

  private void restartWithStaleName(int pod) throws InterruptedException {
    if (neighbour.ordinals().isEmpty()) {
      neighbour.setReplicas(1);
      found(neighbour, List.of(0), FOREIGN_KEY);
    }
    component.kill(without(strays));
    component.kill(List.of(pod));
    component.resolve(pod, neighbour.member(0).address());
    without(List.of(pod)).forEach(component::start);
  }

  private void scale(int replicas) throws InterruptedException {
    int before = component.ordinals().size();
    for (int pod = before - 1; pod >= replicas; pod--) {
      Member leaver = component.member(pod);
      until("memberLeave of pod " + pod, () -> driver.memberLeave(leaver, component.member(0)));
      component.kill(List.of(pod));
    }
    component.setReplicas(replicas);
    for (int pod = before; pod < replicas; pod++) {
      joiners.add(pod);
      component.start(pod);
    }
  }

  private void restart(boolean ordered) throws InterruptedException {
    component.kill(without(strays));
    for (int pod : component.ordinals()) {
      component.start(pod);
      if (ordered) {
        until(
            "the server of pod " + pod,
            () -> assertThat(component.pod(pod).filter(PodProcess::hasServer)).isPresent());
      }
    }
  }

  private void recover() throws InterruptedException {
    // kbguard's server replaces a stray's pod, so that its step runs again.
    component.kill(List.copyOf(strays));
    strays.clear();
    for (int pod : component.ordinals()) {
      component.start(pod);
      component.pod(pod).ifPresent(PodProcess::thaw);
    }
    // The engine decides which of the new pods can join first.
    until("memberJoin", this::joinAll);
    for (int pod : component.ordinals()) {
      until("a whole ensemble at pod " + pod, () -> requireWhole(pod));
      Set<String> lost = new TreeSet<>(writer.acknowledged());
      Set<String> held = new HashSet<>();
      until("the keys of pod " + pod, () -> held.addAll(writeAndRead(pod)));
      lost.removeAll(held);
      assertThat(lost).as("acknowledged writes that pod %d lacks", pod).isEmpty();
      assertThat(held.contains(FOREIGN_KEY)).as("pod %d has a foreign key", pod).isFalse();
    }
    assertThat(writer.misplaced()).as("writes that another cluster acknowledged").isEmpty();
    if (!neighbour.ordinals().isEmpty()) {
      until("an untouched neighbour", this::requireUntouchedNeighbour);
    }
  }

  private void joinAll() throws Exception {
    Optional<Exception> failure = Optional.empty();
    for (int pod : new ArrayList<>(joiners)) {
      try {
        driver.memberJoin(component.member(pod), component.member(0));
        joiners.remove(pod);
      } catch (Exception e) {
        failure = Optional.of(e);
      }
    }
    if (failure.isPresent()) {
      replaceHeldPod();
      throw failure.get();
    }
  }

  /** Does what kbguard's server does once all pods run and none has a leader. */
  private void replaceHeldPod() throws InterruptedException {
    List<PodProcess> pods =
        component.ordinals().stream().flatMap(pod -> component.pod(pod).stream()).toList();
    Optional<PodProcess> held =
        pods.stream().filter(pod -> driver.wantsAnotherLook(pod.line())).findFirst();
    if (held.isPresent() && pods.stream().allMatch(PodProcess::hasServer)) {
      int pod = held.get().member().ordinal();
      note("the server replaces pod " + pod);
      component.kill(List.of(pod));
      component.start(pod);
    }
  }

  private void requireWhole(int pod) throws Exception {
    Member member = component.member(pod);
    try (Driver.Client client = driver.connect(member)) {
      assertThat(client.voters()).containsExactlyInAnyOrderElementsOf(member.peers());
    }
  }

  private void requireUntouchedNeighbour() throws Exception {
    try (Driver.Client client = driver.connect(neighbour.member(0))) {
      assertThat(client.keys()).containsExactly(FOREIGN_KEY);
      assertThat(client.voters()).containsExactly(neighbour.host(0));
    }
  }

  private Set<String> writeAndRead(int pod) throws Exception {
    try (Driver.Client client = driver.connect(component.member(pod))) {
      writer.write(client, component.member(pod));
      return client.keys();
    }
  }

  private List<Integer> without(Collection<Integer> pods) {
    return component.ordinals().stream().filter(pod -> !pods.contains(pod)).toList();
  }

  private void until(String awaited, Attempt attempt) throws InterruptedException {
    Instant limit = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        attempt.run();
        return;
      } catch (Exception | AssertionError e) {
        if (Instant.now().isAfter(limit)) {
          throw new AssertionError("waited in vain for " + awaited + ": " + e, e);
        }
      }
      Thread.sleep(300);
    }
  }

  private void note(String event) {
    journal.append(
        "%6.1f s  %s\n".formatted(Duration.between(began, Instant.now()).toMillis() / 1e3, event));
  }
}
