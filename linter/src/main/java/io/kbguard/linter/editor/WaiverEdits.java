package io.kbguard.linter.editor;

import io.kbguard.linter.Analysis;
import io.kbguard.linter.InputException;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.waiver.FindingWaiver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the waiver of a finding, as a comment or as an annotation. */
public final class WaiverEdits {
  private static final String PLACEHOLDER = " -- TODO: give the reason";
  private static final Pattern HASH_COMMENTS = Pattern.compile(".*\\.(ya?ml|sh|bash)");
  private static final Pattern ENTRY = Pattern.compile("( *+)\"?([\\w./-]++)\"?: *+(.*?)\\s*+");

  private final Analysis analysis;
  private final Diagnostic finding;
  private final String waiver;

  public WaiverEdits(Analysis analysis, Diagnostic finding) {
    this.analysis = analysis;
    this.finding = finding;
    waiver = finding.rule() + PLACEHOLDER;
  }

  /** Returns a comment above the finding's line, if one can stand there and change nothing. */
  public Optional<LineEdit> comment() throws InputException {
    Path file = RealPaths.of(finding.location().path());
    List<String> lines = LineEdit.linesOf(file, analysis.project());
    int index = Math.min(finding.location().line(), lines.size()) - 1;
    while (index > 0 && lines.get(index - 1).stripTrailing().endsWith("\\")) {
      index--;
    }
    String line = lines.get(index);
    String comment;
    if (("/" + finding.identity().file()).contains("/templates/") && !finding.chart().isEmpty()) {
      // Either form leaves what the template renders as it is, byte for byte.
      comment =
          (line.strip().startsWith("{{-") ? "{{- /* %s */}}" : "{{/* %s */ -}}")
              .formatted(FindingWaiver.MARK + " " + waiver);
    } else if (takesHashComment(file, lines, index)) {
      comment = "# " + FindingWaiver.MARK + " " + waiver;
    } else {
      return Optional.empty();
    }
    return Optional.of(new LineEdit(file, index, index, indentOf(line) + comment + endOf(lines)));
  }

  private static boolean takesHashComment(Path file, List<String> lines, int index) {
    String text = String.join("", lines);
    boolean shell = text.startsWith("#!") || file.toString().endsWith("sh");
    return (shell || HASH_COMMENTS.matcher(file.toString()).matches())
        && !lines.get(index).startsWith("#!")
        && !(shell && Script.isInText(text, String.join("", lines.subList(0, index)).length()));
  }

  /** Returns the annotation on the finding's object, if its metadata is written as a block. */
  public Optional<LineEdit> annotation() throws InputException {
    for (ManifestSet set : analysis.sets()) {
      for (Resource object : set.resources()) {
        if (object.kindName().equals(finding.kind()) && object.name().equals(finding.name())) {
          return annotation(object.node().get("metadata"), set);
        }
      }
    }
    return Optional.empty();
  }

  private Optional<LineEdit> annotation(Node metadata, ManifestSet set) throws InputException {
    Node annotations = metadata.get("annotations");
    Node holder = annotations.get(FindingWaiver.ANNOTATION).or(annotations).or(metadata);
    Location at = set.locate(Place.key(holder));
    Path file = RealPaths.of(at.file().path());
    Matcher entry = ENTRY.matcher(at.file().line(at.line()));
    if (!entry.matches() || !entry.group(2).equals(holder.key()) || !Files.exists(file)) {
      return Optional.empty();
    }
    List<String> lines = LineEdit.linesOf(file, analysis.project());
    String value = entry.group(3);
    String inner = entry.group(1) + " ".repeat(stepOf(holder));
    List<String> added;
    if (holder.key().equals(FindingWaiver.ANNOTATION)) {
      if (value.matches("\\|[-+]?") && at.line() < lines.size()) {
        added = List.of(indentOf(lines.get(at.line())) + waiver);
      } else if (value.contains(holder.text()) && holder.hasText()) {
        String key = entry.group(1) + holder.key() + ": |";
        String text = String.join(endOf(lines), key, inner + holder.text(), inner + waiver);
        return Optional.of(new LineEdit(file, at.line() - 1, at.line(), text + endOf(lines)));
      } else {
        return Optional.empty();
      }
    } else if (!value.isEmpty()) {
      return Optional.empty();
    } else {
      String annotation = FindingWaiver.ANNOTATION + ": \"" + waiver + "\"";
      added =
          holder.equals(metadata)
              ? List.of(inner + "annotations:", inner + "  " + annotation)
              : List.of(inner + annotation);
    }
    return Optional.of(
        new LineEdit(file, at.line(), at.line(), String.join(endOf(lines), added) + endOf(lines)));
  }

  /** Returns how much deeper than its key a mapping's entries are rendered. */
  private static int stepOf(Node map) {
    return map.fields().stream()
        .findFirst()
        .map(first -> first.keySpan().column() - map.keySpan().column())
        .filter(step -> step > 0)
        .orElse(2);
  }

  private static String indentOf(String line) {
    return line.isBlank() ? "" : line.substring(0, line.length() - line.stripLeading().length());
  }

  private static String endOf(List<String> lines) {
    return lines.get(0).endsWith("\r\n") ? "\r\n" : "\n";
  }
}
