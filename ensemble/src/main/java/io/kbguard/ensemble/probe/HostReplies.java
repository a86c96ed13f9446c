package io.kbguard.ensemble.probe;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What some members answered when all were asked at once.
 *
 * @param silences for each member that gave no answer, its address and the cause
 */
public record HostReplies<T>(List<T> answers, List<String> silences) {
  /** Each question has time limits of its own, which add up to less than this. */
  private static final Duration LONGEST = Duration.ofMinutes(2);

  /** A question to one member. */
  public interface HostQuestion<T> {
    T ask(String host) throws IOException, InterruptedException;
  }

  public static <T> HostReplies<T> of(Collection<String> hosts, int port, HostQuestion<T> question)
      throws InterruptedException {
    List<String> asked = hosts.stream().distinct().toList();
    Map<String, T> answers = new ConcurrentHashMap<>();
    Map<String, Exception> failures = new ConcurrentHashMap<>();
    try (ProbeRun run = new ProbeRun(LONGEST)) {
      for (String host : asked) {
        run.start(
            () -> {
              try {
                answers.put(host, question.ask(host));
              } catch (IOException | RuntimeException e) {
                failures.put(host, e);
              }
            });
      }
      run.awaitAll();
    }
    List<T> inOrder = new ArrayList<>();
    List<String> silences = new ArrayList<>();
    for (String host : asked) {
      T answer = answers.get(host);
      if (answer != null) {
        inOrder.add(answer);
      } else {
        Exception cause = failures.getOrDefault(host, new SocketTimeoutException());
        silences.add(host + ":" + port + " (" + describe(cause) + ")");
      }
    }
    return new HostReplies<>(inOrder, silences);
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
