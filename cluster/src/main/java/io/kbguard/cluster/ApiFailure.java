package io.kbguard.cluster;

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

/** What a failed call to the API server means, and words for it. */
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

  /** Describes any failure of work that needs the API server. */
  public static String describe(Throwable failure) {
    if (failure instanceof KubernetesClientException call) {
      return isSilence(call) ? SILENCE + " (" + cause(call) + ")" : cause(call);
    }
    return "internal error: " + failure;
  }

  /** Returns the API server's own message, or else why there is none. */
  public static String cause(KubernetesClientException failure) {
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
