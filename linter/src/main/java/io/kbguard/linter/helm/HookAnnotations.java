package io.kbguard.linter.helm;

/**
 * The embedded Helm leaves hooks out of its output, though an install creates them. So their
 * annotation gets another name in all that Helm reads, and its own name back in what Helm prints.
 */
final class HookAnnotations {
  // This is the end of helm.sh/hook, since --set writes the dot with a backslash before it.
  private static final String REAL = ".sh/hook";
  // It is as long, and sorts in the same place among Helm's other annotations.
  private static final String HIDDEN = ".sh/h0_k";

  private HookAnnotations() {}

  static String hide(String input) {
    return input
        .replace("helm" + REAL, "helm" + HIDDEN)
        .replace("helm\\" + REAL, "helm\\" + HIDDEN);
  }

  static String restore(String output) {
    return output.replace(HIDDEN, REAL);
  }
}
