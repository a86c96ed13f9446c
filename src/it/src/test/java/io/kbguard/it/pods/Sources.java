package io.kbguard.it.pods;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvFromSource;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceFieldSelector;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The values that a pod's spec refers to: its own fields, ConfigMaps and Secrets. */
record Sources(KubernetesClient client, Pod pod, String podAddress, String nodeAddress) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\(([^)]*)\\)");
  private static final Pattern ENTRY = Pattern.compile("metadata\\.(labels|annotations)\\['(.*)']");

  Map<String, String> env(Container container) {
    Map<String, String> env = new LinkedHashMap<>();
    for (EnvFromSource from : container.getEnvFrom()) {
      Map<String, byte[]> data =
          from.getConfigMapRef() != null
              ? configMap(from.getConfigMapRef().getName(), from.getConfigMapRef().getOptional())
              : secret(from.getSecretRef().getName(), from.getSecretRef().getOptional());
      String prefix = Objects.toString(from.getPrefix(), "");
      data.forEach((key, value) -> env.put(prefix + key, new String(value, UTF_8)));
    }
    for (EnvVar variable : container.getEnv()) {
      Optional<String> value =
          variable.getValueFrom() == null
              ? Optional.of(expand(Objects.toString(variable.getValue(), ""), env))
              : value(variable.getValueFrom(), container);
      value.ifPresent(text -> env.put(variable.getName(), text));
    }
    return env;
  }

  /** Replaces $(NAME) as the kubelet does: $$ is one $, and an unknown name stays as written. */
  static String expand(String text, Map<String, String> env) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            m ->
                Matcher.quoteReplacement(
                    m.group(1) == null ? "$" : env.getOrDefault(m.group(1), m.group())));
  }

  private Optional<String> value(EnvVarSource source, Container container) {
    if (source.getFieldRef() != null) {
      return Optional.of(field(source.getFieldRef().getFieldPath()));
    }
    if (source.getResourceFieldRef() != null) {
      return Optional.of(resource(source.getResourceFieldRef(), container));
    }
    if (source.getConfigMapKeyRef() != null) {
      var ref = source.getConfigMapKeyRef();
      return key(configMap(ref.getName(), ref.getOptional()), ref.getKey(), ref.getOptional());
    }
    var ref = source.getSecretKeyRef();
    return key(secret(ref.getName(), ref.getOptional()), ref.getKey(), ref.getOptional());
  }

  private static Optional<String> key(Map<String, byte[]> data, String key, Boolean optional) {
    require(data.containsKey(key), optional, "key " + key);
    return Optional.ofNullable(data.get(key)).map(bytes -> new String(bytes, UTF_8));
  }

  String field(String path) {
    Matcher entry = ENTRY.matcher(path);
    if (entry.matches()) {
      boolean label = entry.group(1).equals("labels");
      return (label ? pod.getMetadata().getLabels() : pod.getMetadata().getAnnotations())
          .getOrDefault(entry.group(2), "");
    }
    return switch (path) {
      case "metadata.name" -> pod.getMetadata().getName();
      case "metadata.namespace" -> pod.getMetadata().getNamespace();
      case "metadata.uid" -> pod.getMetadata().getUid();
      case "metadata.labels" -> lines(pod.getMetadata().getLabels());
      case "metadata.annotations" -> lines(pod.getMetadata().getAnnotations());
      case "spec.nodeName" -> PodRunner.NODE;
      case "spec.serviceAccountName" -> Objects.toString(pod.getSpec().getServiceAccountName(), "");
      case "status.podIP", "status.podIPs" -> podAddress;
      case "status.hostIP", "status.hostIPs" -> nodeAddress;
      default -> throw new IllegalArgumentException("The pod runner has no field " + path);
    };
  }

  private static String lines(Map<String, String> map) {
    return new TreeMap<>(map)
        .entrySet().stream()
            .map(e -> e.getKey() + "=" + JsonMapper.shared().writeValueAsString(e.getValue()))
            .collect(Collectors.joining("\n"));
  }

  /** A missing limit is the node's capacity, and this node claims one core and 512 MiB. */
  String resource(ResourceFieldSelector selector, Container own) {
    Container container =
        Stream.concat(
                pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
            .filter(c -> c.getName().equals(selector.getContainerName()))
            .findFirst()
            .orElse(own);
    String[] path = selector.getResource().split("\\.");
    boolean limit = path[0].equals("limits");
    BigDecimal amount =
        Optional.ofNullable(container.getResources())
            .map(r -> (limit ? r.getLimits() : r.getRequests()).get(path[1]))
            .map(Quantity::getNumericalAmount)
            .orElse(BigDecimal.ZERO);
    if (limit && amount.signum() == 0) {
      amount = BigDecimal.valueOf(path[1].equals("cpu") ? 1 : 512 << 20);
    }
    BigDecimal divisor =
        Optional.ofNullable(selector.getDivisor())
            .map(Quantity::getNumericalAmount)
            .filter(d -> d.signum() > 0)
            .orElse(BigDecimal.ONE);
    return amount.divide(divisor, 0, java.math.RoundingMode.CEILING).toPlainString();
  }

  Map<String, byte[]> configMap(String name, Boolean optional) {
    ConfigMap map = client.configMaps().inNamespace(namespace()).withName(name).get();
    require(map != null, optional, "ConfigMap " + name);
    Map<String, byte[]> data = new TreeMap<>();
    if (map != null) {
      map.getData().forEach((key, text) -> data.put(key, text.getBytes(UTF_8)));
      map.getBinaryData().forEach((key, text) -> data.put(key, Base64.getDecoder().decode(text)));
    }
    return data;
  }

  Map<String, byte[]> secret(String name, Boolean optional) {
    Secret secret = client.secrets().inNamespace(namespace()).withName(name).get();
    require(secret != null, optional, "Secret " + name);
    Map<String, byte[]> data = new TreeMap<>();
    if (secret != null) {
      secret.getData().forEach((key, text) -> data.put(key, Base64.getDecoder().decode(text)));
    }
    return data;
  }

  static void require(boolean present, Boolean optional, String what) {
    if (!present && !Boolean.TRUE.equals(optional)) {
      throw new NotYet(what);
    }
  }

  private String namespace() {
    return pod.getMetadata().getNamespace();
  }
}
