package io.kbguard.linter.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.InputException;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.files.FileBoundary;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.report.LintReport;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FileFormat;
import io.kbguard.rules.format.FileValues;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.tree.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The findings that a repository has agreed to live with for now, each with its line. */
public record Baseline(
    SourceFile file, List<FindingIdentity> findings, Map<FindingIdentity, Integer> lines) {
  public static final Baseline EMPTY = new Baseline(new SourceFile("", ""), List.of(), Map.of());

  private static final int VERSION = 2;
  private static final Comparator<FindingIdentity> ORDER =
      Comparator.comparing(FindingIdentity::chart)
          .thenComparing(FindingIdentity::file)
          .thenComparing(FindingIdentity::rule)
          .thenComparing(FindingIdentity::message)
          .thenComparing(FindingIdentity::fingerprint);

  public static Baseline read(Path path, FileBoundary boundary) throws InputException {
    try {
      SourceFile file = boundary.around(path).text(path);
      Node top = FileFormat.BASELINE.read(file.text());
      List<FindingIdentity> findings = new ArrayList<>();
      Map<FindingIdentity, Integer> lines = new HashMap<>();
      for (Node entry : top.get("findings").items()) {
        FindingIdentity finding = parse(entry);
        findings.add(finding);
        lines.put(finding, entry.get("rule").span().line());
      }
      return new Baseline(file, findings, lines);
    } catch (IOException e) {
      throw InputException.in(path, e);
    } catch (FormatException e) {
      throw new InputException(path, "the baseline cannot be read: " + e.getMessage());
    }
  }

  private static FindingIdentity parse(Node entry) {
    return new FindingIdentity(
        entry.get("rule").text(),
        FileValues.severity(entry.get("severity")).orElseThrow(),
        entry.get("chart").text(),
        entry.get("file").text(),
        entry.get("object").text(),
        entry.get("message").text(),
        entry.get("fingerprint").text(),
        entry.get("about").text());
  }

  /** The same findings always give the same bytes. */
  public static void write(List<FindingIdentity> findings, Path path, FileBoundary boundary)
      throws InputException {
    ObjectNode top = JsonNodeFactory.instance.objectNode().put("version", VERSION);
    ArrayNode list = top.putArray("findings");
    for (FindingIdentity finding : findings.stream().sorted(ORDER).toList()) {
      list.addObject()
          .put("rule", finding.rule())
          .put("severity", finding.severity().toString())
          .put("chart", finding.chart())
          .put("file", finding.file())
          .put("object", finding.object())
          .put("message", finding.message())
          .put("fingerprint", finding.fingerprint())
          .put("about", finding.about());
    }
    DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
    DefaultPrettyPrinter layout =
        new DefaultPrettyPrinter(
                Separators.createDefaultInstance()
                    .withObjectNameValueSpacing(Separators.Spacing.AFTER))
            .withObjectIndenter(indenter)
            .withArrayIndenter(indenter);
    String text = JsonMapper.shared().writer().with(layout).writeValueAsString(top) + "\n";
    try {
      boundary.around(path).write(path, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw InputException.writing(path, e);
    }
  }

  /** Returns the findings that some entries match nothing. */
  List<Diagnostic> asStale(List<FindingIdentity> gone, Project project) {
    FindingIdentity.Factory identities = new FindingIdentity.Factory("", "");
    List<Diagnostic> entries = new ArrayList<>();
    for (FindingIdentity entry : gone) {
      Finding finding =
          Finding.ofFile(
              LintReport.STALE_BASELINE,
              Severity.NOTE,
              "`%s` is no longer found in %s: %s"
                  .formatted(entry.rule(), entry.file(), entry.message()),
              "the entry would hide this defect if it came back",
              "run `kbguard lint --prune-baseline`");
      int line = lines.getOrDefault(entry, 1);
      String text = file.line(line);
      Location at =
          new Location(
              file, line, text.length() - text.stripLeading().length() + 1, text.strip().length());
      entries.add(
          Diagnostic.of(
              finding,
              "",
              at,
              List.of(),
              List.of(),
              identities.of(finding, project.relative(file.path()), at)));
    }
    return entries;
  }
}
