package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.kbguard.it.harness.ApiServer;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** A ComponentDefinition with as much as the guards read. */
public record Definition(
    String engine,
    String portName,
    int port,
    Set<Trait> traits,
    String image,
    List<String> arguments) {
  /** Makes one whose image has the engine's name, and is given no arguments. */
  public Definition(String engine, String portName, int port, Set<Trait> traits) {
    this(engine, portName, port, traits, engine, List.of());
  }

  public Definition with(Trait trait) {
    return new Definition(
        engine, portName, port, Sets.union(traits, Set.of(trait)), image, arguments);
  }

  /** How a definition differs from the usual one, which has memberJoin and memberLeave. */
  public enum Trait {
    JOIN_STEP,
    NO_MEMBER_LEAVE,
    NO_MEMBER_JOIN,
    NO_ROLES,
    POST_PROVISION,
    /** It has no account of its own, and refers to that of the definition {@code mongodb}. */
    BORROWS_ACCOUNT,
    /** Its roles are those of a primary and its replicas, which do not vote. */
    PRIMARY,
    /** Its memberJoin adds the pods from ordinal 3 on as observers. */
    OBSERVERS
  }

  public static Definition of(Voters voters, Trait... traits) {
    return new Definition(voters.engine(), "client", Voters.CLIENT_PORT, Set.of(traits));
  }

  /** Returns one of an engine that has no probe, and no memberJoin. */
  public static Definition unprobed(Trait... traits) {
    Set<Trait> all = EnumSet.of(Trait.NO_MEMBER_JOIN, traits);
    return new Definition("ledger", "client", Voters.CLIENT_PORT, all);
  }

  public static Definition ofHdfs(String daemon, Trait... traits) {
    return new Definition("hadoop-" + daemon, "http", Hdfs.HTTP_PORT, Set.of(traits));
  }

  public String container() {
    return "{name: %s, image: 'example.invalid/%s:1', args: %s, ports: [{name: %s, containerPort: %d}]}"
        .formatted(
            engine, image, JsonMapper.shared().writeValueAsString(arguments), portName, port);
  }

  /** Returns the role of a pod, where pod 0 leads. */
  public String role(int ordinal) {
    if (traits.contains(Trait.NO_ROLES)) {
      return "";
    }
    return (traits.contains(Trait.PRIMARY)
            ? List.of("primary", "secondary")
            : List.of("leader", "follower"))
        .get(Math.min(ordinal, 1));
  }

  private String memberJoin() {
    String command =
        traits.contains(Trait.OBSERVERS)
            ? "sh, -c, 'n=${KB_JOIN_MEMBER_POD_NAME##*-}; as=participant; if [ $n -ge 3 ]; then"
                + " as=observer; fi; join $as'"
            : "join";
    return traits.contains(Trait.NO_MEMBER_JOIN)
        ? ""
        : "memberJoin: {preCondition: Immediately, exec: {command: [%s], targetPodSelector: Any}}"
            .formatted(command);
  }

  public String roles() {
    if (traits.contains(Trait.PRIMARY)) {
      return "[{name: primary}, {name: secondary}]";
    }
    return traits.contains(Trait.NO_ROLES)
        ? "[]"
        : "[{name: leader, participatesInQuorum: true}, {name: follower, participatesInQuorum:"
            + " true}]";
  }

  /** Stores it, unless that has been done, and returns its name. */
  public String store(ApiServer api) {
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
          %s
          lifecycleActions:
            accountProvision: {exec: {command: [provision]}}
            %s
            %s
            %s
        """
            .formatted(
                name,
                step ? "kbguard.io/injected: 'true'" : "",
                container(),
                step ? "{name: kbguard-join, image: kbguard}" : "",
                roles(),
                traits.contains(Trait.BORROWS_ACCOUNT)
                    ? "vars: [{name: PASSWORD, valueFrom: {credentialVarRef: {compDef: mongodb,"
                        + " name: root, password: Required}}}]"
                    : "systemAccounts: [{name: root, initAccount: true}]",
                traits.contains(Trait.POST_PROVISION)
                    ? "postProvision: {exec: {command: [register]}}"
                    : "",
                memberJoin(),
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
