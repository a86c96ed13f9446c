package io.kbguard.cluster.api;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Two clients that share their connections, so closing one closes both.
 *
 * @param prompt for a call that somebody waits for
 * @param patient for a watch, and for any other call that should outwait a lack of CPU
 */
record ApiClients(KubernetesClient prompt, KubernetesClient patient) {
  // Well inside the 10 s that the API server gives a webhook by default.
  private static final int PROMPT_MILLIS = 4_000;
  // A server opens some twenty watches at once. With little CPU their TLS handshakes outlast a
  // short timeout, and each retry would start them all again.
  private static final int PATIENT_MILLIS = 60_000;
  // The client doubles this up to five times, so a kind is watched within 3 s of its CRD's arrival.
  private static final int WATCH_RETRY_MILLIS = 100;

  static ApiClients of(Optional<Path> kubeconfig, Optional<String> context, Duration replyTimeout) {
    Config base =
        kubeconfig
            .map(file -> Config.fromKubeconfig(context.orElse(null), file.toFile()))
            .orElseGet(() -> Config.autoConfigure(context.orElse(null)));
    // The client would fall back on the current context, which may be another cluster.
    if (context.isPresent()
        && base.getContexts().stream().noneMatch(each -> each.getName().equals(context.get()))) {
      throw new KubernetesClientException("the kubeconfig has no context " + context.get());
    }
    KubernetesClient prompt =
        new KubernetesClientBuilder()
            .withConfig(
                new ConfigBuilder(base)
                    .withRequestTimeout(PROMPT_MILLIS)
                    .withConnectionTimeout(PATIENT_MILLIS)
                    .withRequestRetryBackoffLimit(1)
                    .withWatchReconnectInterval(WATCH_RETRY_MILLIS)
                    .build())
            .withHttpClientBuilderConsumer(
                http ->
                    http.addOrReplaceInterceptor("reply-timeout", new ReplyTimeout(replyTimeout)))
            .build();
    KubernetesClient patient =
        prompt
            .newClient(
                new RequestConfigBuilder(prompt.getConfiguration().getRequestConfig())
                    .withRequestTimeout(PATIENT_MILLIS)
                    .build())
            .adapt(KubernetesClient.class);
    return new ApiClients(prompt, patient);
  }
}
