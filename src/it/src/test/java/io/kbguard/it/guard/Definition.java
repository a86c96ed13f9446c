package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** A ComponentDefinition with as much as the guards read. */
record Definition(String engine, String portName, int port, Set<Trait> traits) {
  /** How a definition differs from the usual one, which has memberJoin and memberLeave. */
  enum Trait {
    JOIN_STEP,
    NO_MEMBER_LEAVE,
    NO_ROLES
  }

  static Definition of(Voters voters, Trait... traits) {
    return new Definition(voters.engine(), "client", Voters.CLIENT_PORT, Set.of(traits));
  }

  static Definition ofHdfs(String daemon, Trait... traits) {
    return new Definition("hadoop-" + daemon, "http", Hdfs.HTTP_PORT, Set.of(traits));
  }

  String container() {
    return "{name: %s, image: 'example.invalid/%1$s:1', ports: [{name: %s, containerPort: %d}]}"
        .formatted(engine, portName, port);
  }

  String roles() {
    return traits.contains(Trait.NO_ROLES)
        ? "[]"
        : "[{name: leader, participatesInQuorum: true}, {name: follower, participatesInQuorum:"
            + " true}]";
  }

  /** Stores it, unless that has been done, and returns its name. */
  String store(ApiServer api) {
    String name =
        traits.stream()
            .sorted()
            .map(trait -> "-" + trait.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .collect(Collectors.joining("", engine, ""));
    boolean step = traits.contains(Trait.JOIN_STEP);
    String manifest =
        """
        apiVersion: apps.kubeblocks.io/v1
        kind: ComponentDefinition
        metadata: {name: %s, labels: {%s}}
        spec:
          runtime: {containers: [%s], initContainers: [%s]}
          roles: %s
          tls: {volumeName: tls, mountPath: /tls, caFile: ca.pem, certFile: cert.pem, keyFile: key.pem}
          systemAccounts: [{name: root, initAccount: true}]
          lifecycleActions:
            memberJoin: {preCondition: Immediately, exec: {command: [join], targetPodSelector: Any}}
            %s
        """
            .formatted(
                name,
                step ? "kbguard.io/injected: 'true'" : "",
                container(),
                step ? "{name: kbguard-join, image: kbguard}" : "",
                roles(),
                traits.contains(Trait.NO_MEMBER_LEAVE)
                    ? ""
                    : "memberLeave: {exec: {command: [leave]}}");
    Call.Reply reply =
        new Call(api, "POST", "/apis/apps.kubeblocks.io/v1/componentdefinitions", manifest)
            .real()
            .send();
    assertThat(reply.status()).as(reply.toString()).isIn(201, 409);
    return name;
  }
}
