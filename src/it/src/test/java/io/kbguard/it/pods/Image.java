package io.kbguard.it.pods;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What stands in for a container image: files and variables laid over the machine's own /usr. Each
 * method returns a changed copy.
 *
 * @param scripts the text of executable files, by their path in the container
 * @param binds files and folders of the machine, by their path in the container; read-only
 * @param user the user for a container that names none
 */
public record Image(
    List<String> entrypoint,
    Map<String, String> env,
    Map<String, String> scripts,
    Map<String, Path> binds,
    long user) {

  /** A shell, the usual tools and Java, run as root. */
  public static Image base() {
    return new Image(List.of(), Map.of(), Map.of(), Map.of(), 0)
        .bind("/opt/java", Path.of(System.getProperty("java.home")))
        .env("JAVA_HOME", "/opt/java")
        .env("PATH", "/opt/java/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
  }

  public Image entrypoint(String... words) {
    return new Image(List.of(words), env, scripts, binds, user);
  }

  public Image env(String name, String value) {
    return new Image(entrypoint, with(env, name, value), scripts, binds, user);
  }

  /** Puts a folder at the front of PATH. */
  public Image path(String folder) {
    return env("PATH", folder + ":" + env.get("PATH"));
  }

  public Image script(String path, String text) {
    return new Image(entrypoint, env, with(scripts, path, text), binds, user);
  }

  public Image bind(String path, Path source) {
    return new Image(entrypoint, env, scripts, with(binds, path, source), user);
  }

  public Image user(long id) {
    return new Image(entrypoint, env, scripts, binds, id);
  }

  private static <T> Map<String, T> with(Map<String, T> map, String key, T value) {
    Map<String, T> copy = new TreeMap<>(map);
    copy.put(key, value);
    return Collections.unmodifiableMap(copy);
  }
}
