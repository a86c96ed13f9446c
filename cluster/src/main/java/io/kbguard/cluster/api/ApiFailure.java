package io.kbguard.cluster.api;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import tools.jackson.core.JacksonException;

/** What a failed call to the API server means. Every message about one is worded here. */
public final class ApiFailure {
  private static final String SILENCE = "the API server did not answer";

  private ApiFailure() {}

  public static boolean isNotFound(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
  }

  /** Whether a request was sent, or tried, and no reply came. */
  public static boolean isSilence(Throwable failure) {
    return failure instanceof KubernetesClientException call
        && call.getStatus() == null
        && has(call, IOException.class, TimeoutException.class);
  }

  /** Quotes neither the request nor the reply, for a reader who may have no right to them. */
  public static String brief(KubernetesClientException failure) {
    if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
      return "kbguard's RBAC role forbids it";
    }
    return failure.getCode() > 0 ? "HTTP status " + failure.getCode() : SILENCE;
  }

  /** Words a failure for someone whose request it has held up, and who may not read the details. */
  public static String forRequester(KubernetesClientException failure) {
    if (failure.getCode() > 0) {
      return "the API server refused a call of kbguard's (" + brief(failure) + ")";
    }
    return failure.getCause() == null ? String.valueOf(failure.getMessage()) : SILENCE;
  }

  /** Describes any failure of work that needs the API server, for a log or a report. */
  public static String describe(Throwable failure) {
    for (Throwable each : Throwables.getCausalChain(failure)) {
      if (each instanceof KubernetesClientException call) {
        return isSilence(call) ? SILENCE + " (" + cause(call) + ")" : cause(call);
      }
    }
    return failure instanceof IOException
        ? String.valueOf(failure.getMessage())
        : "internal error: " + failure;
  }

  /** The same for a watch, which gets the transport's failures as they are. */
  static String describeWatch(Throwable failure) {
    return describe(
        !has(failure, KubernetesClientException.class)
                && has(failure, IOException.class, TimeoutException.class)
            ? new KubernetesClientException(SILENCE, failure)
            : failure);
  }

  /** Words a failure for the user of a command, whose own rights were used. */
  public static IOException forCommand(KubernetesClientException failure) {
    return new IOException("cannot ask the API server: " + cause(failure), failure);
  }

  /** Returns the API server's own message, or else why there is none. */
  private static String cause(KubernetesClientException failure) {
    if (failure.getStatus() != null) {
      return Objects.requireNonNullElse(failure.getStatus().getMessage(), brief(failure));
    }
    // The JDK's client gives these failures no message, or one that misleads.
    if (has(failure, HttpTimeoutException.class, TimeoutException.class)) {
      return "it does not reply in time";
    }
    if (has(failure, UnresolvedAddressException.class, UnknownHostException.class)) {
      return "its host name does not resolve";
    }
    if (has(failure, ConnectException.class)) {
      return "it refuses connections, or there is no route to it";
    }
    // A parser's message would quote the reply, which may be a Secret.
    if (has(failure, JacksonException.class, YamlEngineException.class)) {
      return "its reply is not a Kubernetes object";
    }
    return Throwables.getCausalChain(failure).stream()
        .map(Throwable::getMessage)
        .filter(Objects::nonNull)
        .reduce(SILENCE, (outer, inner) -> inner);
  }

  private static boolean has(Throwable failure, Class<?>... types) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> Stream.of(types).anyMatch(type -> type.isInstance(cause)));
  }
}
