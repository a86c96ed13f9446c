package io.kbguard.linter.cache;

import io.kbguard.linter.render.Renderings;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a process that stays up remembers from one run to the next: the latest rendering and result
 * of each addon. Its runs must follow one another, with the same schemas and the same Helm. Nothing
 * of it reaches the disk, since a run may have seen text that was never saved.
 */
public final class SessionCache implements ResultStore {
  private record Keyed(String key, Object value) {}

  private final Map<String, Keyed> results = new ConcurrentHashMap<>();
  private final Renderings renderings = new Renderings();

  public Renderings renderings() {
    return renderings;
  }

  @Override
  public <T> Optional<T> read(String name, String key, Class<T> type) {
    return Optional.ofNullable(results.get(name))
        .filter(kept -> kept.key().equals(key))
        .map(kept -> type.cast(kept.value()));
  }

  @Override
  public void write(String name, String key, Object value) {
    results.put(name, new Keyed(key, value));
  }
}
