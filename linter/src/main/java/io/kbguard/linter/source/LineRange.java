package io.kbguard.linter.source;

/** Some lines of a file, the last one included. */
record LineRange(SourceFile file, int first, int last) {
  static LineRange whole(SourceFile file) {
    return new LineRange(file, 1, file.lines().size());
  }
}
