package io.kbguard.ensemble;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * What some members answered when all were asked at once.
 *
 * @param silences for each member that gave no answer, its address and the cause
 */
public record Survey<T>(List<T> answers, List<String> silences) {
  /** A question to one member. It must come to an end by itself. */
  public interface Question<T> {
    T ask(String host) throws IOException, InterruptedException;
  }

  public static <T> Survey<T> of(Collection<String> hosts, int port, Question<T> question)
      throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<String, Future<T>> asked = new LinkedHashMap<>();
      hosts.forEach(
          host -> asked.computeIfAbsent(host, each -> threads.submit(() -> question.ask(each))));
      List<T> answers = new ArrayList<>();
      List<String> silences = new ArrayList<>();
      for (Map.Entry<String, Future<T>> each : asked.entrySet()) {
        try {
          answers.add(each.getValue().get());
        } catch (ExecutionException e) {
          silences.add(
              each.getKey() + ":" + port + " (" + describe(requireNonNull(e.getCause())) + ")");
        }
      }
      return new Survey<>(answers, silences);
    } finally {
      threads.shutdownNow();
    }
  }

  private static String describe(Throwable cause) {
    if (cause instanceof UnknownHostException) {
      return "no such host";
    }
    if (cause instanceof SocketTimeoutException) {
      return "timed out; is a NetworkPolicy in the way?";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }

  /** Says that nobody answered, and why not. */
  public String silence() {
    return silences.isEmpty()
        ? "there is no peer to ask"
        : "no peer is live: " + String.join(", ", silences);
  }
}
