package io.kbguard.linter.cache;

import java.util.Optional;

/** Keeps one value under each name, and gives it back only for the key that it was written with. */
interface ResultStore {
  <T> Optional<T> read(String name, String key, Class<T> type);

  void write(String name, String key, Object value);
}
