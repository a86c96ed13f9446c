package io.kbguard.cli.lint;

import io.kbguard.linter.config.RuleFiles;
import io.kbguard.rules.model.ReleaseLine;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** What shell completion offers for the values that are no enum. */
final class CompletionCandidates {
  private CompletionCandidates() {}

  static final class Rules implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return RuleFiles.idsWith(List.of()).iterator();
    }
  }

  static final class Lines implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Stream.of(ReleaseLine.values()).map(ReleaseLine::toString).iterator();
    }
  }
}
