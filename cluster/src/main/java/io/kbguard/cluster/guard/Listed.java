package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.validate.Stored;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.JsonTrees;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The addons of a cluster, read once, for a command that keeps no watches. */
public final class Listed implements Stored {

  private final Api api;
  private final List<Resource> definitions = new ArrayList<>();
  private final Checker checker = new Checker(Schemas.shipped());

  public Listed(Api api) {
    this.api = api;
    for (Kind kind : KINDS) {
      try {
        api.list(Api.type(kind.group(), kind.version(), kind.toString(), false), "", Map.of())
            .forEach(json -> definitions.add(new Resource(JsonTrees.toNode(json))));
      } catch (KubernetesClientException e) {
        // Not every line of KubeBlocks has every kind.
        if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
          throw e;
        }
      }
    }
  }

  @Override
  public List<Resource> definitions() {
    return definitions;
  }

  @Override
  public Optional<Resource> configMap(String namespace, String name) {
    return api.configMap(namespace, name);
  }

  @Override
  public Checker checker() {
    return checker;
  }

  @Override
  public Optional<Target> target() {
    return Optional.empty();
  }
}
