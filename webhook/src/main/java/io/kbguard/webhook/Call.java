package io.kbguard.webhook;

import io.kbguard.cluster.Request;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the address of a review says of it.
 *
 * @param deadline when the answer must leave, in the time of {@link System#nanoTime}
 * @param expected which requests its path is for
 */
record Call(long deadline, Predicate<Request> expected) {
  private static final Pattern TIMEOUT = Pattern.compile("[?&]timeout=([1-9][0-9]?)s");
  private static final Pattern TOKEN = Pattern.compile("/[a-z0-9]{40}$");
  private static final int LONGEST_TIMEOUT_SECONDS = 30;

  /**
   * The API server states how long it waits. It began to count before it had dialled, so a fifth of
   * that time is left unused.
   */
  static Call of(String uri, Callers callers) {
    Matcher stated = TIMEOUT.matcher(uri);
    long seconds = stated.find() ? Long.parseLong(stated.group(1)) : LONGEST_TIMEOUT_SECONDS;
    return new Call(
        System.nanoTime() + Duration.ofSeconds(seconds).toNanos() / 5 * 4,
        callers.expectedAt(pathOf(uri)).orElse(request -> false));
  }

  static String pathOf(String uri) {
    return new QueryStringDecoder(uri).rawPath();
  }

  /** Returns the path without the token that may follow it, such as {@code /guard}. */
  static String routeOf(String uri) {
    return TOKEN.matcher(pathOf(uri)).replaceFirst("");
  }

  long nanosLeft() {
    return deadline - System.nanoTime();
  }
}
