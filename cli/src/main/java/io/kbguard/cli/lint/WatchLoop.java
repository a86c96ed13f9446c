package io.kbguard.cli.lint;

import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.cache.SessionCache;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.watch.InputWatcher;
import io.kbguard.rules.Printable;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** {@code lint --watch}, which reports again after each change until it is interrupted. */
final class WatchLoop implements ProgressListener {
  /** One run of {@code lint}. It names the files that it is about to read to the watcher. */
  interface LintRun {
    LintReport lint(SessionCache session, InputWatcher watcher, ProgressListener progress)
        throws IOException;
  }

  /** Prints and saves a report. */
  interface Reporter {
    void report(LintReport report) throws IOException;
  }

  private static final int MOST_NAMES = 5;

  private final PrintWriter err;
  private final Set<String> checked = new ConcurrentSkipListSet<>();

  WatchLoop(PrintWriter err) {
    this.err = err;
  }

  /** A report that is the same as the last is not given again, so its own file starts no loop. */
  void run(LintRun lint, Reporter reporter) throws IOException, InterruptedException {
    SessionCache session = new SessionCache();
    LintReport last = null;
    try (InputWatcher watcher = new InputWatcher()) {
      while (true) {
        checked.clear();
        LintReport report = lint.lint(session, watcher, this);
        if (!report.equals(last)) {
          reporter.report(report);
          say("Watching for changes; Ctrl-C ends it.");
        } else if (!checked.isEmpty()) {
          say("The report is the same.");
        }
        last = report;
        watcher.awaitChange();
      }
    }
  }

  private void say(String sentence) {
    String names =
        checked.size() > MOST_NAMES ? checked.size() + " inputs" : String.join(", ", checked);
    err.println(
        Printable.line(
            "[%s] %s%s"
                .formatted(
                    DateTimeFormatter.ofPattern("HH:mm:ss")
                        .format(LocalTime.now(ZoneId.systemDefault())),
                    checked.isEmpty() ? "" : "Checked " + names + ". ",
                    sentence)));
    err.flush();
  }

  @Override
  public void at(int done, int total, String activity) {}

  @Override
  public void notCached(String path) {
    checked.add(path);
  }
}
