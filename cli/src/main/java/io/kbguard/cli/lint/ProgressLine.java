package io.kbguard.cli.lint;

import io.kbguard.linter.ProgressListener;
import io.kbguard.rules.Printable;
import java.io.PrintWriter;

/** One line on a terminal that says how far a run of several charts has come. */
final class ProgressLine implements ProgressListener, AutoCloseable {

  private final PrintWriter err;
  private boolean drawn;

  ProgressLine(PrintWriter err) {
    this.err = err;
  }

  @Override
  public void at(int done, int total, String activity) {
    drawn = drawn || (total > 1 && done == 0 && Terminal.showsProgress());
    if (drawn) {
      err.append(
              Terminal.CLEAR_LINE
                  + "["
                  + (done + 1)
                  + "/"
                  + total
                  + "] "
                  + Printable.line(activity))
          .flush();
    }
  }

  @Override
  public void close() {
    if (drawn) {
      err.append(Terminal.CLEAR_LINE).flush();
    }
  }
}
