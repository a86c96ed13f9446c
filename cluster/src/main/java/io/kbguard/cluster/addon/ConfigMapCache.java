package io.kbguard.cluster.addon;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.kbguard.cluster.api.Api;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The ConfigMaps that were read lately. Every read still asks the API server, but only for the
 * metadata, and the content is fetched again if the ConfigMap has changed. It is thread-safe.
 */
final class ConfigMapCache {
  private static final long MAX_BYTES = 16 << 20;
  private static final int BYTES_PER_NODE = 150;
  // After a restore of etcd, a resource version can come a second time.
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private record Name(String namespace, String name) {}

  private final Api api;
  private final Cache<Name, Resource> recent =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES)
          .weigher((Name name, Resource map) -> bytes(map))
          .expireAfterWrite(LIFETIME)
          .build();

  ConfigMapCache(Api api) {
    this.api = api;
  }

  Optional<Resource> read(String namespace, String name) {
    Name key = new Name(namespace, name);
    Resource known = recent.getIfPresent(key);
    if (known != null && isCurrent(known)) {
      return Optional.of(known);
    }
    Optional<Resource> read = api.get(Api.CONFIG_MAPS, namespace, name).map(TrimmedObjects::stored);
    read.ifPresentOrElse(map -> recent.put(key, map), () -> recent.invalidate(key));
    return read;
  }

  private boolean isCurrent(Resource map) {
    PartialObjectMetadata stored =
        api.client()
            .configMaps()
            .inNamespace(map.namespace())
            .withName(map.name())
            .getAsPartialObjectMetadata();
    return stored != null && isSameVersion(stored.getMetadata(), map.node().get("metadata"));
  }

  private static boolean isSameVersion(ObjectMeta stored, Node known) {
    return known.get("uid").text().equals(stored.getUid())
        && known.get("resourceVersion").text().equals(stored.getResourceVersion());
  }

  private static int bytes(Resource map) {
    AtomicInteger bytes = new AtomicInteger();
    map.node().walk(node -> bytes.addAndGet(BYTES_PER_NODE + node.text().length()));
    return bytes.get();
  }
}
