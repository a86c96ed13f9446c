package io.kbguard.linter;

import static java.util.Objects.requireNonNull;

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
public record Identity(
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
  record Comparison(List<Report.Entry> unknown, List<Identity> gone) {}

  /** Gives identities to the findings of one chart, in the order of their lines. */
  static final class Maker {
    private final String chart;
    private final String version;
    private final Map<String, Integer> seen = new HashMap<>();

    Maker(String chart, String version) {
      this.chart = chart;
      this.version = version;
    }

    Identity of(Finding finding, String file, Location at) {
      String message = timeless(finding.message());
      String path = file.contains(".tgz/") ? timeless(file) : file;
      String code = plain(timeless(at.file().line(at.line()).strip()));
      String common = new Digest().add(chart, finding.rule(), path, plain(message), code).finish();
      return new Identity(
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

  static String withoutVersion(String text, String version) {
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
  static Comparison compare(List<Report.Entry> entries, List<Identity> known) {
    List<Report.Entry> unknown = new ArrayList<>(entries);
    List<Identity> gone = new ArrayList<>(known);
    List<Function<Identity, String>> likenesses =
        List.of(Identity::fingerprint, Identity::file, each -> plain(each.object));
    for (Function<Identity, String> likeness : likenesses) {
      Function<Identity, List<String>> key =
          each -> List.of(each.chart, each.rule, plain(each.message), likeness.apply(each));
      Map<List<String>, List<Identity>> open = gone.stream().collect(Collectors.groupingBy(key));
      for (Iterator<Report.Entry> rest = unknown.iterator(); rest.hasNext(); ) {
        Identity found = rest.next().identity();
        Optional<Identity> twin =
            open.getOrDefault(key.apply(found), List.of()).stream()
                .filter(each -> each.severity.compareTo(found.severity) >= 0)
                .min(Comparator.comparing(Identity::severity));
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
