package io.kbguard.ensemble.join;

/**
 * An option of {@code kbguard join} that an engine declares. Injected definitions store it for
 * good, so it must never change its meaning. Engines that declare the same name must agree on its
 * type.
 *
 * @param label what stands for its value in the help
 */
public record JoinOption<T>(
    String name, String label, Class<T> type, boolean repeatable, String description) {

  public static <T> JoinOption<T> of(String name, String label, Class<T> type, String description) {
    return new JoinOption<>(name, label, type, false, description);
  }
}
