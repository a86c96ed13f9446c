package io.kbguard.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.kbguard.cluster.validate.AddonCache;
import io.kbguard.cluster.validate.HelmReleases;
import io.kbguard.cluster.validate.Validation;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** All that a server does in a cluster, wired to one API server. */
public final class Services implements AutoCloseable {
  // Well inside the 10 s that the API server gives a webhook by default.
  private static final int REQUEST_TIMEOUT_MILLIS = 4_000;

  private final KubernetesClient client;
  private final AddonCache cache;
  private final Admission validation;

  /** Starts to fill the caches, without waiting for them. */
  public Services(Settings settings) {
    Config base =
        settings
            .kubeconfig()
            .map(file -> Config.fromKubeconfig(file.toFile()))
            .orElseGet(() -> Config.autoConfigure(null));
    client =
        new KubernetesClientBuilder()
            .withConfig(
                new ConfigBuilder(base)
                    .withRequestTimeout(REQUEST_TIMEOUT_MILLIS)
                    .withRequestRetryBackoffLimit(1)
                    .build())
            .build();
    cache = new AddonCache(client);
    validation =
        new Validation(cache, new HelmReleases(client), settings, UnaryOperator.identity());
  }

  public Admission validation() {
    return validation;
  }

  /** Says why the server cannot answer yet, if it cannot. */
  public Optional<String> whyNotReady() {
    return cache.whyNotReady();
  }

  @Override
  public void close() {
    cache.close();
    client.close();
  }
}
