package io.kbguard.it.guard;

import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.Scratch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A real ensemble, whose members stand for the pods {@code demo-db-N}. */
abstract class Voters implements AutoCloseable {
  static final int CLIENT_PORT = Scratch.freePort();

  /** The ordinal of a member that a test may add to three founders. */
  static final int SPARE = 3;

  final Subnet subnet = Subnet.next();
  final List<Integer> founders;
  private final Map<Integer, Node> nodes = new HashMap<>();

  Voters(Integer... founders) {
    this.founders = List.of(founders);
  }

  static String name(int ordinal) {
    return "demo-db-" + ordinal;
  }

  /** Returns the name of the engine, its image and its container. */
  abstract String engine();

  abstract void start(int ordinal);

  abstract boolean leads(int ordinal);

  /** Tries one write through a member, with the engine's own client. */
  abstract boolean takesWrite(int ordinal);

  /** Starts the spare as a member that follows the leader and has no vote. */
  abstract void addNonVoter();

  /** Returns the command by which a person removes a member. */
  abstract String removal(int ordinal);

  Node node(int ordinal) {
    return nodes.computeIfAbsent(ordinal, key -> new Node());
  }

  void discard(int ordinal) {
    node(ordinal).kill();
    nodes.remove(ordinal);
  }

  /** Brings every founder back, and waits until each takes writes. */
  void heal() {
    discard(SPARE);
    founders.forEach(ordinal -> node(ordinal).thaw());
    founders.stream().filter(ordinal -> !node(ordinal).isStarted()).forEach(this::start);
    founders.forEach(this::awaitWrite);
  }

  void awaitWrite(int ordinal) {
    node(ordinal).awaitUntil(() -> takesWrite(ordinal));
  }

  int leader() {
    return await()
        .atMost(Call.PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(() -> running().filter(this::leads).findFirst(), Optional::isPresent)
        .orElseThrow();
  }

  List<Integer> followers() {
    int leader = leader();
    return running().filter(ordinal -> ordinal != leader).toList();
  }

  /** Leaves exactly one founder dead, and returns it. One that is dead already saves a start. */
  int loseOne() {
    List<Integer> dead = founders.stream().filter(each -> !node(each).isStarted()).toList();
    if (dead.size() == 1) {
      discard(SPARE);
      running().forEach(this::awaitWrite);
      return dead.get(0);
    }
    heal();
    int victim = followers().get(0);
    node(victim).kill();
    return victim;
  }

  String endpoint(int ordinal) {
    return subnet.address(ordinal) + ":" + CLIENT_PORT;
  }

  private Stream<Integer> running() {
    return founders.stream().filter(ordinal -> node(ordinal).isStarted());
  }

  void thaw() {
    nodes.values().forEach(Node::thaw);
  }

  @Override
  public void close() {
    nodes.values().forEach(Node::kill);
  }
}
