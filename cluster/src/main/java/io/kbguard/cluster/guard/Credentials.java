package io.kbguard.cluster.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.Tls;
import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  private static final String CLIENT_TLS = "CLIENT_TLS";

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
    if (!hasTls(ensemble) || coversPeersOnly(ensemble)) {
      return Optional.empty();
    }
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
      return Optional.of(Tls.fromPem(pem.get(0), pem.get(1), pem.get(2)));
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

  /** An etcd addon may leave the client port without TLS, which a variable says. */
  private static boolean coversPeersOnly(Ensemble ensemble) {
    return ensemble.profile().engine() == EngineType.ETCD
        && Patches.named(ensemble.owner().at("/spec/env"), CLIENT_TLS)
            .map(variable -> variable.path("value").asString(""))
            .or(
                () ->
                    ensemble
                        .profile()
                        .spec()
                        .each("vars")
                        .filter(variable -> variable.get("name").text().equals(CLIENT_TLS))
                        .map(variable -> variable.get("value").text())
                        .findFirst())
            .equals(Optional.of("false"));
  }

  /**
   * Returns etcd's account. There is none for a port without TLS where TLS is on, nor while a pod
   * that the workload does not own stands among the members.
   */
  Optional<EtcdClient.Login> login(Ensemble ensemble) throws IOException {
    Workload workload = new Workload(ensemble.workload());
    if (ensemble.profile().engine() != EngineType.ETCD
        || (hasTls(ensemble) && coversPeersOnly(ensemble))
        || !ensemble.pods().values().stream().allMatch(workload::owns)) {
      return Optional.empty();
    }
    return ensemble
        .profile()
        .spec()
        .each("systemAccounts")
        .max(Comparator.comparing(each -> each.get("initAccount").isTrue()))
        .flatMap(
            account ->
                secret(
                    ensemble,
                    ensemble.name() + "-account-" + account.get("name").text().replace('_', '-')))
        .filter(secret -> secret.containsKey("password"))
        .map(
            secret ->
                new EtcdClient.Login(
                    secret.getOrDefault("username", ""), secret.getOrDefault("password", "")));
  }

  private Optional<Map<String, String>> secret(Ensemble ensemble, String name) {
    return Api.ifAllowed(() -> api.get(Api.SECRETS, ensemble.namespace(), name))
        .flatMap(secret -> secret)
        .filter(secret -> belongsTo(secret, ensemble))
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
  private static boolean belongsTo(JsonNode secret, Ensemble ensemble) {
    JsonNode owners = secret.at("/metadata/ownerReferences");
    return owners.isEmpty()
        ? Kinds.label(secret, "app.kubernetes.io/managed-by").equals("kubeblocks")
            && Stream.of(Kinds.CLUSTER_LABEL, Kinds.COMPONENT_LABEL)
                .allMatch(
                    key -> Kinds.label(secret, key).equals(Kinds.label(ensemble.owner(), key)))
        : owners
            .valueStream()
            .anyMatch(owner -> owner.path("uid").asString("").equals(Api.uidOf(ensemble.owner())));
  }
}
