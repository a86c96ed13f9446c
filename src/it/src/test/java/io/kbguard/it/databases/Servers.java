package io.kbguard.it.databases;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.guard.Node;
import io.kbguard.it.guard.Subnet;
import io.kbguard.it.harness.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Real servers of one engine, which stand for the pods of one Component. */
abstract class Servers implements AutoCloseable {
  static final String PASSWORD = "pass-word-7";

  final Subnet subnet = Subnet.next();
  final int port = Scratch.freePort();
  final int size;
  private final Map<Integer, Node> nodes = new ConcurrentHashMap<>();

  Servers(int size) {
    this.size = size;
  }

  /** Returns the value of {@code check --engine}. */
  abstract String engine();

  abstract Definition definition();

  /** Starts all for the first time, and waits until they take writes. */
  abstract void form();

  /** Starts one, with the data that it has. */
  abstract void start(int ordinal);

  /** Makes one write, and throws or returns false if that is not acknowledged. */
  abstract boolean write() throws Exception;

  /** Returns the account that the servers want, if they want one. */
  Optional<String> user() {
    return Optional.empty();
  }

  /** Returns the member that takes the writes, if there is only one such. */
  OptionalInt primary() {
    return OptionalInt.empty();
  }

  final IntStream ordinals() {
    return IntStream.range(0, size);
  }

  final List<Integer> replicas() {
    int primary = primary().orElseThrow();
    return ordinals().filter(each -> each != primary).boxed().toList();
  }

  final Node node(int ordinal) {
    return nodes.computeIfAbsent(ordinal, key -> new Node());
  }

  final String address(int ordinal) {
    return subnet.address(ordinal) + ":" + port;
  }

  final String addresses() {
    return ordinals().mapToObj(this::address).collect(Collectors.joining(","));
  }

  final boolean takesWrite() {
    try {
      return write();
    } catch (Exception refused) {
      return false;
    }
  }

  /** Waits for a condition. If a server ends first, the test fails with its log. */
  final void await(int ordinal, Callable<Boolean> condition) {
    node(ordinal)
        .awaitUntil(
            () -> {
              try {
                return condition.call();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            });
  }

  /** Returns the first member that passes a test, as soon as there is one. */
  final OptionalInt find(IntPredicate test) {
    return Call.patiently()
        .ignoreExceptions()
        .until(
            () -> ordinals().filter(each -> node(each).isStarted()).filter(test).findFirst(),
            OptionalInt::isPresent);
  }

  /** Stores the objects of a Component for these servers, with its account. */
  Component deploy(Namespace namespace, String name, Definition definition) {
    return withAccount(new Component(namespace, name, definition, subnet, size));
  }

  final Component withAccount(Component component) {
    user()
        .ifPresent(
            user ->
                component.storeSecret(
                    "account-root", Map.of("username", user, "password", PASSWORD), true));
    return component;
  }

  @Override
  public void close() {
    nodes.values().forEach(Node::kill);
  }
}
