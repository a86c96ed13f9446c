package io.kbguard.it.guard;

import java.util.function.Function;

/**
 * An OpsRequest for the Cluster {@code demo}.
 *
 * @param fields those of its spec that the type needs
 */
public record Ops(Namespace namespace, String type, String fields, String annotations) {
  public Ops forced() {
    return new Ops(namespace, type, "force: true, " + fields, annotations);
  }

  public Ops overriding(String reason) {
    return new Ops(namespace, type, fields, "kbguard.io/override: " + reason);
  }

  public Call call() {
    return namespace.create(
        Component.OPERATIONS,
        "OpsRequest",
        """
        metadata: {generateName: request-, annotations: {%s}}
        spec: {clusterName: demo, type: %s, %s}
        """
            .formatted(annotations, type, fields));
  }

  public Call.Reply isAllowed(String... warning) {
    return call().isAllowed(warning);
  }

  public Call.Reply passes() {
    return call().passes();
  }

  public Call.Reply isDenied(String reason, String... phrases) {
    return call().isDenied(reason, phrases);
  }

  /** Stores the request, which must be safe, and returns a maker of patches to it or its status. */
  public Function<String, Call> store() {
    String name = call().real().isAllowed().json().at("/metadata/name").asString();
    return patch -> namespace.patch(Component.OPERATIONS, "opsrequests/" + name, patch);
  }
}
