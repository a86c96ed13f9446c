package io.kbguard.linter.source;

/** Some lines of a file, the last one included. */
record Stretch(SourceFile file, int first, int last) {
  static Stretch whole(SourceFile file) {
    return new Stretch(file, 1, file.lines().size());
  }
}
