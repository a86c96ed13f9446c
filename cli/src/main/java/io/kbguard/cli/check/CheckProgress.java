package io.kbguard.cli.check;

import io.kbguard.cli.lint.Terminal;
import io.kbguard.cluster.guard.ClusterVisits;
import io.kbguard.ensemble.safety.Explanations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;

/**
 * Says on standard error how far a look at many Clusters has come. On a terminal that is one line,
 * which goes away. Elsewhere it is a line now and then.
 */
final class CheckProgress implements ClusterVisits.Progress {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(1);

  private final PrintWriter err;
  private final String noun;
  private final boolean redraws = Terminal.showsProgress();
  private Instant lastLine = Instant.now();
  private boolean ended;

  CheckProgress(PrintWriter err, String noun) {
    this.err = err;
    this.noun = noun;
  }

  /**
   * Only the first look shows its progress, and none that {@code --watch} or {@code --wait} adds.
   */
  @Override
  public void at(int done, int total) {
    if (ended) {
      return;
    }
    ended = done == total;
    String line = "Checked %d of %s".formatted(done, Explanations.count(total, noun));
    if (redraws) {
      err.append(Terminal.CLEAR_LINE).append(ended ? "" : line).flush();
    } else if (!ended && Instant.now().isAfter(lastLine.plus(BETWEEN_LINES))) {
      lastLine = Instant.now();
      err.println(line);
      err.flush();
    }
  }
}
