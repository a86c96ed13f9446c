package io.kbguard.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One case of a fixture file: a small addon, with the findings that it must give marked in
 * comments. {@code docs/adding-a-rule.md} describes the format.
 */
record Fixture(String rule, String title, String text) {
  private static final Pattern EXPECT =
      Pattern.compile("# expect: (error|warning|note) ([a-z-]+)(?: \"([^\"]*)\")?");
  private static final Pattern KIND = Pattern.compile("(?m)^kind: (\\w+).*\n");

  /** A finding that a comment asks for. */
  record Expectation(int line, String severity, String rule, String words) {
    boolean isMetBy(Finding finding) {
      return finding.rule().equals(rule)
          && finding.severity().toString().equals(severity)
          && lineOf(finding.place()) == line
          && finding.message().contains(words);
    }
  }

  static List<Fixture> of(String rule) {
    try (InputStream in = Fixture.class.getResourceAsStream("/fixtures/" + rule + ".yaml")) {
      String file = new String(requireNonNull(in, rule + " has no fixture").readAllBytes(), UTF_8);
      return Arrays.stream(file.split("(?m)^#=== "))
          .skip(1)
          .map(part -> part.split("\n", 2))
          .map(part -> new Fixture(rule, part[0], completed(part[1])))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Fixture> all() {
    return Checker.ruleIds().stream().flatMap(rule -> of(rule).stream()).toList();
  }

  /** Gives each object the {@code apiVersion} and the name that it leaves out. */
  private static String completed(String text) {
    return Arrays.stream(text.split("(?m)^---\n"))
        .map(document -> KIND.matcher(document).replaceFirst(kind -> "$0" + header(kind, document)))
        .collect(Collectors.joining("---\n"));
  }

  private static String header(MatchResult kind, String document) {
    String apiVersion =
        ResourceKind.named(kind.group(1)).map(ResourceKind::apiVersion).orElse("v1");
    return (hasField(document, "apiVersion") ? "" : "apiVersion: " + apiVersion + "\n")
        + (hasField(document, "metadata") ? "" : "metadata: {name: store}\n");
  }

  private static boolean hasField(String document, String name) {
    return document.lines().anyMatch(line -> line.startsWith(name + ":"));
  }

  List<Expectation> expectations() {
    return EXPECT
        .matcher(text)
        .results()
        .map(
            mark ->
                new Expectation(
                    1 + newlines(text, mark.start()),
                    mark.group(1),
                    mark.group(2),
                    Objects.requireNonNullElse(mark.group(3), "")))
        .toList();
  }

  List<Node> documents() {
    return read(text);
  }

  /** Returns what every rule finds in some documents, under this case's settings. */
  List<Finding> check(List<Node> documents) {
    AddonScope scope =
        AddonScope.valueOf(setting("scope").orElse("whole").toUpperCase(Locale.ROOT));
    List<Resource> all = Resource.in(documents);
    List<Resource> earlier =
        all.stream().filter(each -> each.node().get("earlier").isTrue()).toList();
    List<Resource> current = all.stream().filter(each -> !earlier.contains(each)).toList();
    Addon.Surroundings around =
        new Addon.Surroundings(Set.copyOf(words("switched-off")), words("neighbours"), earlier);
    return Checkers.SHIPPED.check(new Addon(current, target(), scope, around));
  }

  private Target target() {
    List<String> chart = words("chart");
    if (chart.isEmpty()) {
      return Target.parse(setting("target").orElse("1.2"));
    }
    String yaml = "{version: '%s', annotations: {addon.kubeblocks.io/kubeblocks-version: '%s'}}";
    return Target.ofChart(
        read(yaml.formatted(chart.get(0), chart.size() > 1 ? chart.get(1) : "")).get(0));
  }

  private Optional<String> setting(String name) {
    String prefix = "# " + name + ": ";
    return text.lines()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .findFirst();
  }

  private List<String> words(String name) {
    return setting(name).map(value -> List.of(value.split(" "))).orElse(List.of());
  }

  static List<Node> read(String yaml) {
    try {
      return Documents.read(yaml);
    } catch (SyntaxException e) {
      throw new AssertionError(e.getMessage() + "\n" + yaml, e);
    }
  }

  /** Fixtures write a text of several lines as a literal block, which starts on the next line. */
  static int lineOf(Place place) {
    Node node = place.node();
    if (place.part() == Place.Portion.KEY && node.keySpan().line() > 0) {
      return node.keySpan().line();
    }
    boolean inBlock =
        place.part() == Place.Portion.TEXT && node.span().endLine() > node.span().line();
    return node.span().line() + (inBlock ? 1 + newlines(node.text(), place.start()) : 0);
  }

  private static int newlines(String text, int end) {
    return (int) text.chars().limit(end).filter(c -> c == '\n').count();
  }

  @Override
  public String toString() {
    return rule + ": " + title;
  }

  private static final class Checkers {
    static final Checker SHIPPED = new Checker(Schemas.shipped());
  }
}
