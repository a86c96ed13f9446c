package io.kbguard.linter.filter;

import com.google.common.base.CharMatcher;
import io.kbguard.linter.files.Digest;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import io.kbguard.rules.script.MissingScript;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * What tells a finding from others, in terms that outlive moved lines and new chart versions.
 *
 * @param chart the chart's path from the project's root, or empty for manifests
 * @param severity as the rule gave it, before any setting
 * @param file the path from the project's root
 * @param object its kind and name
 * @param fingerprint unique within a run; it also covers the text of the line
 * @param about a hash of the field and the text that it points at, which owes nothing to its
 *     message or its file's name. A baseline of version 1 has none
 */
public record FindingIdentity(
    String rule,
    Severity severity,
    String chart,
    String file,
    String object,
    String message,
    String fingerprint,
    String about) {
  /** Stands where the chart's version was written. */
  static final String VERSION = "{version}";

  private static final Pattern LISTED = Pattern.compile("(`[^`]*+`|#)(?:(?:, | and | or )\\1)++");

  private static final Pattern TERM = Pattern.compile("`([^`]*+)`");
  private static final Pattern SCRIPT_NAME =
      Pattern.compile("(?<![\\w.-])[\\w.-]+\\.(?:sh|bash|py)(?![\\w.-])");

  /**
   * The result of comparing findings with known ones. {@code present} gives each twin that was
   * found.
   */
  record Comparison(
      List<Diagnostic> unknown,
      List<FindingIdentity> gone,
      Map<FindingIdentity, FindingIdentity> present) {}

  /** Gives identities to the findings of one chart, in the order of their lines. */
  public static final class Factory {
    private final String chart;
    private final String version;
    private final Map<String, Integer> seen = new HashMap<>();

    public Factory(String chart, String version) {
      this.chart = chart;
      this.version = version;
    }

    public FindingIdentity of(Finding finding, String file, Location at) {
      String message = timeless(finding.message());
      String path = file.contains(".tgz/") ? timeless(file) : file;
      String code = plain(timeless(at.file().line(at.line()).strip()));
      String common = new Digest().add(chart, finding.rule(), path, plain(message), code).finish();
      return new FindingIdentity(
          finding.rule(),
          finding.severity(),
          chart,
          path,
          timeless(finding.subject().kindName() + " " + finding.subject().name()).strip(),
          message,
          new Digest().add(common, seen.merge(common, 1, Integer::sum).toString()).finish(),
          about(finding, at));
    }

    private String about(Finding finding, Location at) {
      Place place = finding.place();
      Node node = place.node();
      String text =
          switch (place.part()) {
            case KEY -> node.root().isPresent() ? "" : at.file().line(at.line()).strip();
            case VALUE -> node.text();
            case TEXT -> linesAround(node.text(), place.start(), place.end());
          };
      // The name of a script that is missing is what that finding is about.
      String meant = finding.rule().equals(MissingScript.ID) ? text : withoutScriptNames(text);
      return new Digest()
          .add(finding.subject().kindName(), plain(timeless(pathOf(node))), plain(timeless(meant)))
          .finish();
    }

    /** Returns the marked text, and the line in which it starts. */
    private static String linesAround(String text, int start, int end) {
      int lineEnd = text.indexOf('\n', start);
      String line =
          text.substring(
              text.lastIndexOf('\n', start - 1) + 1, lineEnd < 0 ? text.length() : lineEnd);
      return CharMatcher.whitespace()
          .trimAndCollapseFrom(line + " " + text.substring(start, end), ' ');
    }

    /** An item of a list goes by its name, and a ConfigMap's file by none. */
    private static String pathOf(Node node) {
      return node.parent()
          .map(
              parent ->
                  pathOf(parent)
                      + "/"
                      + (parent.isList()
                          ? node.get("name").text()
                          : parent.pathFrom(node.root()).equals("data") ? "" : node.key()))
          .orElse("");
    }

    private String timeless(String text) {
      return withoutVersion(text, version);
    }
  }

  public static String withoutVersion(String text, String version) {
    return version.isEmpty() || !text.contains(version)
        ? text
        : text.replaceAll(
            "(?<![0-9.]|KubeBlocks v)" + Pattern.quote(version) + "(?![0-9])", VERSION);
  }

  private static String withoutScriptNames(String text) {
    return SCRIPT_NAME.matcher(text).replaceAll("script");
  }

  /** Returns what its message puts in backquotes, without numbers. */
  List<String> terms() {
    return TERM.matcher(plain(message)).results().map(term -> term.group(1)).toList();
  }

  /** Stands in for {@link #about} where an entry has none. */
  private List<String> termsWithoutScripts() {
    return rule.equals(MissingScript.ID)
        ? terms()
        : terms().stream().map(FindingIdentity::withoutScriptNames).sorted().toList();
  }

  /** Leaves out all numbers, and how many versions of one name a message lists. */
  private static String plain(String text) {
    String numberless = Finding.withoutVersions(text.replace(VERSION, "0"));
    return LISTED.matcher(numberless).replaceAll("$1").replace(" and # more", "");
  }

  /**
   * Pairs findings with known ones, each of which accounts for one finding that is no more severe.
   * The closest pairs are made first, so that of two alike the untouched one is the old one.
   */
  static Comparison compare(List<Diagnostic> entries, List<FindingIdentity> known) {
    List<Diagnostic> unknown = entries;
    List<FindingIdentity> gone = known;
    Map<FindingIdentity, FindingIdentity> present = new HashMap<>();
    List<Function<FindingIdentity, List<Object>>> likenesses =
        List.of(
            each -> List.of(each.fingerprint),
            each -> List.of(plain(each.message), each.file),
            each -> List.of(plain(each.message), plain(each.object)),
            each -> List.of(each.about, plain(each.object)),
            each -> List.of(each.about, each.file),
            each -> List.of(each.termsWithoutScripts(), plain(each.object)));
    for (Function<FindingIdentity, List<Object>> likeness : likenesses) {
      if (unknown.isEmpty() || gone.isEmpty()) {
        break;
      }
      Function<FindingIdentity, List<Object>> key =
          each -> List.of(each.chart, each.rule, likeness.apply(each));
      boolean byTerms = likeness.equals(likenesses.get(likenesses.size() - 1));
      Twins twins =
          new Twins(
              gone, key, each -> !byTerms || (each.about.isEmpty() && !each.terms().isEmpty()));
      List<Diagnostic> unpaired = new ArrayList<>();
      for (Diagnostic each : unknown) {
        twins
            .take(each.identity())
            .ifPresentOrElse(twin -> present.put(twin, each.identity()), () -> unpaired.add(each));
      }
      unknown = unpaired;
      gone = twins.untaken();
    }
    return new Comparison(unknown, gone, present);
  }
}
