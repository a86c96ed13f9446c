package io.kbguard.linter.filter;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.files.Digest;
import io.kbguard.linter.report.Diagnostic;
import io.kbguard.linter.source.Location;
import io.kbguard.rules.Finding;
import io.kbguard.rules.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What tells a finding from others, in terms that outlive moved lines and new chart versions.
 *
 * @param chart the chart's path from the project's root, or empty for manifests
 * @param severity as the rule gave it, before any setting
 * @param file the path from the project's root
 * @param object its kind and name
 * @param fingerprint unique within a run; it also covers the text of the line
 */
public record FindingIdentity(
    String rule,
    Severity severity,
    String chart,
    String file,
    String object,
    String message,
    String fingerprint) {
  /** Stands where the chart's version was written. */
  static final String VERSION = "{version}";

  private static final Pattern LISTED = Pattern.compile("(`[^`]*+`|#)(?:(?:, | and | or )\\1)++");

  /** The result of comparing findings with those that are known. */
  record Comparison(List<Diagnostic> unknown, List<FindingIdentity> gone) {}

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
          new Digest().add(common, seen.merge(common, 1, Integer::sum).toString()).finish());
    }

    private String timeless(String text) {
      return withoutVersion(text, version);
    }
  }

  public static String withoutVersion(String text, String version) {
    return version.isEmpty()
        ? text
        : text.replaceAll(
            "(?<![0-9.]|KubeBlocks v)" + Pattern.quote(version) + "(?![0-9])", VERSION);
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
    List<Diagnostic> unknown = new ArrayList<>(entries);
    List<FindingIdentity> gone = new ArrayList<>(known);
    List<Function<FindingIdentity, String>> likenesses =
        List.of(FindingIdentity::fingerprint, FindingIdentity::file, each -> plain(each.object));
    for (Function<FindingIdentity, String> likeness : likenesses) {
      Function<FindingIdentity, List<String>> key =
          each -> List.of(each.chart, each.rule, plain(each.message), likeness.apply(each));
      Map<List<String>, List<FindingIdentity>> open =
          gone.stream().collect(Collectors.groupingBy(key));
      for (Iterator<Diagnostic> rest = unknown.iterator(); rest.hasNext(); ) {
        FindingIdentity found = rest.next().identity();
        Optional<FindingIdentity> twin =
            open.getOrDefault(key.apply(found), List.of()).stream()
                .filter(each -> each.severity.compareTo(found.severity) >= 0)
                .min(Comparator.comparing(FindingIdentity::severity));
        if (twin.isPresent()) {
          requireNonNull(open.get(key.apply(found))).remove(twin.get());
          gone.remove(twin.get());
          rest.remove();
        }
      }
    }
    return new Comparison(unknown, gone);
  }
}
