package io.kbguard.cluster.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads a Component's certificate and account. It uses no Secret that merely bears their name. */
final class Credentials {
  /** The Component has TLS on, and its certificate cannot be had. */
  static final class UnavailableException extends IOException {
    private static final long serialVersionUID = 1L;

    UnavailableException(String cause) {
      super(cause);
    }
  }

  private final Api api;

  Credentials(Api api) {
    this.api = api;
  }

  /**
   * Returns the TLS settings for the client port, if it has TLS.
   *
   * @throws IOException if TLS is being switched on or off, so that no one way fits all members
   */
  Optional<Tls> tls(Ensemble ensemble) throws IOException {
    return hasTls(ensemble) && ensemble.profile().guarded().clientPortHasTls(ensemble)
        ? Optional.of(certificate(ensemble))
        : Optional.empty();
  }

  /** Returns the same for the port on which the members reach each other. */
  Optional<Tls> peerTls(Ensemble ensemble) throws IOException {
    return hasTls(ensemble) && ensemble.profile().guarded().peerPortHasTls(ensemble)
        ? Optional.of(certificate(ensemble))
        : Optional.empty();
  }

  private Tls certificate(Ensemble ensemble) throws UnavailableException {
    Node declared = ensemble.profile().spec().get("tls");
    String name = ensemble.name() + "-tls-certs";
    Map<String, String> files =
        secret(ensemble, name)
            .orElseThrow(
                () ->
                    new UnavailableException(
                        "the Component has no Secret " + name + " that kbguard may read"));
    List<String> pem = new ArrayList<>();
    for (String field : List.of("caFile", "certFile", "keyFile")) {
      String content = files.get(declared.get(field).text());
      if (content == null) {
        throw new UnavailableException(
            "the Secret " + name + " lacks the definition's tls." + field);
      }
      pem.add(content);
    }
    try {
      return Tls.fromPem(pem.get(0), pem.get(1), pem.get(2));
    } catch (IOException e) {
      throw new UnavailableException("the Secret " + name + " holds no usable certificate");
    }
  }

  private static boolean hasTls(Ensemble ensemble) throws IOException {
    String volume = ensemble.profile().spec().get("tls", "volumeName").text();
    Set<Boolean> mounted =
        Stream.concat(
                Stream.of(ensemble.workload().at("/spec/template")),
                ensemble.pods().values().stream())
            .filter(pod -> !pod.at("/spec/containers").isEmpty())
            .map(pod -> Patches.named(pod.at("/spec/volumes"), volume).isPresent())
            .collect(Collectors.toSet());
    if (mounted.size() > 1) {
      throw new IOException("its pods are part of the way through a change of TLS");
    }
    return mounted.contains(true) || ensemble.owner().at("/spec/tlsConfig/enable").asBoolean(false);
  }

  /**
   * Returns an account, if the probe needs one. There is none for a port without TLS where TLS is
   * on, nor while a pod that the workload does not own stands among the members.
   *
   * @param cluster gives the Components of its Cluster, whose account its definition may refer to
   */
  Optional<Login> login(Ensemble ensemble, Supplier<List<Ensemble>> cluster) throws IOException {
    Workload workload = new Workload(ensemble.workload());
    if (ensemble.profile().engine().usualUser().isEmpty()
        || (hasTls(ensemble) && !ensemble.profile().guarded().clientPortHasTls(ensemble))
        || !ensemble.pods().values().stream().allMatch(workload::owns)) {
      return Optional.empty();
    }
    Optional<String> own = accountOf(ensemble.profile());
    return own.isPresent() ? login(ensemble, own.get()) : referredLogin(ensemble, cluster);
  }

  /** KubeBlocks gives the pods this password itself, as it gives shards that of their cluster. */
  private Optional<Login> referredLogin(Ensemble ensemble, Supplier<List<Ensemble>> cluster) {
    return ensemble
        .profile()
        .spec()
        .each("vars")
        .map(variable -> variable.get("valueFrom", "credentialVarRef"))
        .filter(source -> source.get("password").hasText())
        .flatMap(
            source ->
                cluster.get().stream()
                    .filter(other -> other.profile().engine().equals(ensemble.profile().engine()))
                    .filter(
                        other ->
                            new NamePattern(source.get("compDef").text())
                                .matches(other.owner().at("/spec/compDef").asString("")))
                    .flatMap(other -> login(other, source.get("name").text()).stream()))
        .findFirst();
  }

  private Optional<Login> login(Ensemble ensemble, String account) {
    return secret(ensemble, ensemble.name() + "-account-" + account.replace('_', '-'))
        .filter(secret -> secret.containsKey("password"))
        .map(
            secret ->
                new Login(
                    secret.getOrDefault("username", ""), secret.getOrDefault("password", "")));
  }

  /** Returns the account that the join step logs in with, or else the initial one. */
  static Optional<String> accountOf(DefinitionProfile profile) {
    Optional<String> ofStep =
        profile
            .spec()
            .each("vars")
            .map(variable -> variable.get("valueFrom", "credentialVarRef"))
            .filter(source -> profile.hasJoinStep() && source.get("password").hasText())
            .map(source -> source.get("name").text())
            .findFirst();
    return profile
        .spec()
        .each("systemAccounts")
        .max(
            Comparator.comparing((Node each) -> ofStep.equals(Optional.of(each.get("name").text())))
                .thenComparing(each -> each.get("initAccount").isTrue())
                .thenComparing(
                    each ->
                        profile.engine().usualUser().equals(Optional.of(each.get("name").text()))))
        .map(account -> account.get("name").text());
  }

  private Optional<Map<String, String>> secret(Ensemble ensemble, String name) {
    return Api.ifAllowed(() -> api.get(Api.SECRETS, ensemble.namespace(), name))
        .flatMap(secret -> secret)
        .filter(secret -> belongsTo(secret, ensemble.owner()))
        .map(
            secret ->
                secret
                    .path("data")
                    .propertyStream()
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey,
                            each ->
                                new String(
                                    Base64.getDecoder().decode(each.getValue().asString("")),
                                    UTF_8))));
  }

  /**
   * One that has lost its owner, as in a restore of the namespace, still has KubeBlocks' labels.
   */
  static boolean belongsTo(JsonNode secret, JsonNode component) {
    JsonNode owners = secret.at("/metadata/ownerReferences");
    return owners.isEmpty()
        ? KubeBlocksMetadata.label(secret, "app.kubernetes.io/managed-by").equals("kubeblocks")
            && Stream.of(KubeBlocksMetadata.CLUSTER_LABEL, KubeBlocksMetadata.COMPONENT_LABEL)
                .allMatch(
                    key ->
                        KubeBlocksMetadata.label(secret, key)
                            .equals(KubeBlocksMetadata.label(component, key)))
        : owners
            .valueStream()
            .anyMatch(owner -> owner.path("uid").asString("").equals(Api.uidOf(component)));
  }
}
