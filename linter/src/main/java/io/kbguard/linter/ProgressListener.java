package io.kbguard.linter;

/** Hears how far a run has come. */
public interface ProgressListener {
  ProgressListener NONE = (done, total, activity) -> {};

  /**
   * Work on one more addon begins, after {@code done} others. It is called by one thread at a time.
   */
  void at(int done, int total, String activity);

  /** The rules run on the addon at a path, since no result is cached. Any thread may call it. */
  default void notCached(String path) {}
}
