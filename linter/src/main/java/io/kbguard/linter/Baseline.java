package io.kbguard.linter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.form.Form;
import io.kbguard.rules.form.FormException;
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
record Baseline(SourceFile file, List<Identity> findings, Map<Identity, Integer> lines) {
  static final Baseline EMPTY = new Baseline(new SourceFile("", ""), List.of(), Map.of());

  private static final Comparator<Identity> ORDER =
      Comparator.comparing(Identity::chart)
          .thenComparing(Identity::file)
          .thenComparing(Identity::rule)
          .thenComparing(Identity::message)
          .thenComparing(Identity::fingerprint);

  static Baseline read(Path path, Reach reach) throws InputException {
    try {
      SourceFile file = reach.around(path).text(path);
      Node top = Form.read(file.text(), "findings");
      if (!top.get("version").isPresent() || !top.get("findings").isList()) {
        throw new FormException("a baseline has a `version` and a list of `findings`");
      }
      List<Identity> findings = new ArrayList<>();
      Map<Identity, Integer> lines = new HashMap<>();
      for (Node entry : top.get("findings").items()) {
        Identity finding = parse(entry);
        findings.add(finding);
        lines.put(finding, entry.get("rule").span().line());
      }
      return new Baseline(file, findings, lines);
    } catch (IOException e) {
      throw InputException.in(path, e);
    } catch (FormException e) {
      throw new InputException(path, "the baseline cannot be read: " + e.getMessage());
    }
  }

  private static Identity parse(Node entry) throws FormException {
    Form.requireKeys(
        entry, "rule", "severity", "chart", "file", "object", "message", "fingerprint");
    return new Identity(
        Form.text(entry.get("rule")),
        Form.severity(entry.get("severity")).orElseThrow(),
        Form.optionalText(entry.get("chart")),
        Form.text(entry.get("file")),
        Form.optionalText(entry.get("object")),
        Form.text(entry.get("message")),
        Form.text(entry.get("fingerprint")));
  }

  /** The same findings always give the same bytes. */
  static void write(List<Identity> findings, Path path, Reach reach) throws InputException {
    ObjectNode top = JsonNodeFactory.instance.objectNode().put("version", Form.VERSION);
    ArrayNode list = top.putArray("findings");
    for (Identity finding : findings.stream().sorted(ORDER).toList()) {
      list.addObject()
          .put("rule", finding.rule())
          .put("severity", finding.severity().toString())
          .put("chart", finding.chart())
          .put("file", finding.file())
          .put("object", finding.object())
          .put("message", finding.message())
          .put("fingerprint", finding.fingerprint());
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
      reach.around(path).write(path, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw InputException.writing(path, e);
    }
  }

  /** Returns the findings that some entries match nothing. */
  List<Report.Entry> asStale(List<Identity> gone, Project project) {
    Identity.Maker identities = new Identity.Maker("", "");
    List<Report.Entry> entries = new ArrayList<>();
    for (Identity entry : gone) {
      Finding finding =
          Finding.ofFile(
              Report.STALE_BASELINE,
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
          new Report.Entry(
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
