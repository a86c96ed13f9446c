package io.kbguard.bench.lint;

import static java.util.Objects.requireNonNull;

import io.kbguard.bench.Charts;
import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.bench.Usage;
import io.kbguard.it.editor.Editor;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times the way from an edit to its findings, in a process that stays up, and the peer in turn. */
@Command(
    name = "edit",
    description = "Compare lsp and lint --watch with helm template and conftest.")
public final class EditBenchmark implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "CHARTS", description = "A folder of addon charts.")
  private Path folder = Path.of("");

  @Parameters(index = "1", paramLabel = "POLICY", description = "The peer's rules, in Rego.")
  private Path policy = Path.of("");

  @Option(names = "--file", required = true, description = "The template to edit, below CHARTS.")
  private Path file = Path.of("");

  @Option(names = "--edits", description = "How many to time. Default: ${DEFAULT-VALUE}.")
  private int edits = 30;

  private record Round(double ours, double peer) {}

  /** Makes an edit, and returns once its findings have arrived. */
  private interface Edit {
    void make(String text) throws IOException;
  }

  private final Table table =
      new Table("An edit in", "The first, s", "Median, s", "Slowest, s", "Peer, s", "Ratio");

  @Override
  public Integer call() throws IOException {
    Path copy = Charts.copy(folder, Scratch.folder("charts").resolve("addons"));
    Path chart = copy.resolve(file.getName(0));
    Path template = copy.resolve(file);
    String text = Scratch.read(template);
    ConftestRun peer = new ConftestRun(List.of(chart), policy);
    try (Editor editor = new Editor()) {
      editor.open(template);
      measure("lsp", text, edited -> editor.edit(template, edited), peer);
      System.out.printf(
          "Peak of the language server: %.0f MB%n",
          Usage.of(editor.process().pid()).peakMegabytes());
    }
    Process watch =
        new ProcessBuilder(Tools.KBGUARD.toString(), "lint", chart.toString(), "--watch")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (BufferedReader status = watch.errorReader()) {
      requireNonNull(status.readLine());
      measure(
          "lint --watch",
          text,
          edited -> {
            Scratch.write(template, edited);
            requireNonNull(status.readLine());
          },
          peer);
    } finally {
      watch.destroy();
    }
    System.out.println(table);
    return 0;
  }

  /** No edit is left out as a warm-up, since a user's first edits count too. */
  private void measure(String name, String text, Edit edit, ConftestRun peer) throws IOException {
    List<Round> done = new ArrayList<>();
    while (done.size() < edits) {
      long start = System.nanoTime();
      edit.make(text + "\n# edit " + done.size());
      done.add(new Round((System.nanoTime() - start) / 1e9, peer.run().wallSeconds()));
    }
    Samples ours = Samples.of(done, Round::ours);
    table.row(
        name,
        done.get(0).ours(),
        ours.median(),
        ours.max(),
        Samples.of(done, Round::peer).median(),
        Samples.of(done, round -> round.ours() / round.peer()).median());
  }
}
