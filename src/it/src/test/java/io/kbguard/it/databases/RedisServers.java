package io.kbguard.it.databases;

import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/** Redis or Valkey servers in any mode, which want a password. */
abstract class RedisServers extends Servers {
  private final String flavour;

  RedisServers(int size, String flavour) {
    super(size);
    this.flavour = flavour;
  }

  /** Returns the settings of a server's first start, beyond its address and password. */
  abstract String settings(int ordinal);

  abstract List<String> arguments();

  Path program(String name) {
    return Tools.fromCondaForge(flavour + "-" + name, flavour + "-server");
  }

  @Override
  Optional<String> user() {
    return Optional.of("default");
  }

  @Override
  Definition definition() {
    return new Definition(
        engine(),
        engine(),
        port,
        Set.of(Trait.PRIMARY, Trait.NO_MEMBER_LEAVE),
        flavour,
        Stream.concat(Stream.of(flavour + "-server", "server.conf"), arguments().stream())
            .toList());
  }

  @Override
  void start(int ordinal) {
    Path file = node(ordinal).folder.resolve("server.conf");
    if (!Files.exists(file)) {
      String common = "bind %s\nbind-source-addr %1$s\nport %d\nrequirepass %s\nmasterauth %3$s\n";
      Scratch.write(
          file, common.formatted(subnet.address(ordinal), port, PASSWORD) + settings(ordinal));
    }
    node(ordinal).start(Node.program(program("server")).with(file).with(arguments().toArray()));
    await(ordinal, () -> cli(ordinal, "ping").equals("PONG"));
  }

  Program command(int ordinal, Object... words) {
    return Program.of(program("cli"), "-h", subnet.address(ordinal), "-p", port)
        .with("--no-auth-warning", "-a", PASSWORD)
        .with(words);
  }

  String cli(int ordinal, Object... words) {
    return command(ordinal, words).run().out().strip();
  }

  @Override
  OptionalInt primary() {
    return find(each -> cli(each, "role").startsWith("master"));
  }

  /** Cuts a replica off its primary, as a changed password does. */
  void cutLink(int ordinal) {
    cli(ordinal, "config", "set", "masterauth", "wrong");
    cli(ordinal, "client", "kill", "type", "master");
    await(ordinal, () -> cli(ordinal, "info").contains("master_link_status:down"));
  }

  void mendLink(int ordinal) {
    cli(ordinal, "config", "set", "masterauth", PASSWORD);
    awaitLink(ordinal);
  }

  void awaitLink(int ordinal) {
    await(ordinal, () -> cli(ordinal, "info").contains("master_link_status:up"));
  }
}
