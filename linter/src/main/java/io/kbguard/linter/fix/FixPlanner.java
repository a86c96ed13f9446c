package io.kbguard.linter.fix;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.config.Project;
import io.kbguard.linter.fix.SourceLines.Replacement;
import io.kbguard.linter.load.AddonSource;
import io.kbguard.linter.render.ManifestSet;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.SourceFix;
import io.kbguard.rules.Fix;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the fixes that rules offer for one addon into changes to the lines of its sources. */
public final class FixPlanner {
  private static final Pattern LAST_NUMBER = Pattern.compile("([^+]*\\D)(\\d{1,9})(\\+.*)?");
  private static final Pattern DATA_FILE = Pattern.compile("(?i).*\\.(?:ya?ml|json)");

  private final AddonSource addon;
  private final Project project;

  public FixPlanner(AddonSource addon, Project project) {
    this.addon = addon;
    this.project = project;
  }

  /** Returns nothing if the source does not spell out what the fix would change. */
  public Optional<SourceFix> plan(Fix fix, ManifestSet set) {
    Optional<Location> at =
        fix.edit() == Fix.Edit.RAISE_CHART_VERSION
            ? chartVersion()
            : Optional.of(set.locate(fix.place())).filter(this::isTemplateOrScript);
    return at.filter(place -> Files.isRegularFile(Path.of(place.file().path())))
        .flatMap(place -> plan(fix, place))
        .or(() -> fix.otherwise().flatMap(other -> plan(other, set)));
  }

  private Optional<SourceFix> plan(Fix fix, Location at) {
    SourceLines source = new SourceLines(at);
    if (source.isTooLong()) {
      return Optional.empty();
    }

    return replacement(fix, source)
        .map(
            change ->
                new SourceFix(
                    fix.title(),
                    fix.isSafe(),
                    at.file().path(),
                    change.first(),
                    source.lines(change.first(), change.last()),
                    change.lines()))
        .filter(planned -> !planned.before().equals(planned.after()));
  }

  private Optional<Replacement> replacement(Fix fix, SourceLines source) {
    WordEdits words = new WordEdits(source);
    BlockEdits blocks = new BlockEdits(source);
    String from = fix.from();
    String to = fix.to();
    return switch (fix.edit()) {
      case RESPELL -> words.token(from, quote -> quote + to + quote);
      case QUOTE -> words.token(from, quote -> '"' + to + '"');
      case UNQUOTE -> words.token(from, quote -> to);
      case REPLACE_WORD -> words.word(from, to);
      case SET -> words.value(from, to);
      case ADD_BESIDE -> blocks.addBeside(from, to).or(() -> words.addInBraces(from, to));
      case ADD_WITHIN -> blocks.addWithin(from, to);
      case PREPEND_LINE -> blocks.prepend(from, to);
      case REMOVE -> blocks.remove(from).or(() -> words.removeInBraces(from));
      case REMOVE_REPEAT -> blocks.removeRepeat(from);
      case OMIT_NULL -> new NullEdit(source).omit(from);
      case NEST -> blocks.nest(from, to);
      case OUTDENT -> blocks.outdent(from, to);
      case RAISE_CHART_VERSION ->
          nextVersion()
              .filter(next -> from.contains(addon.version()))
              .flatMap(next -> words.word(addon.version(), next));
    };
  }

  /** A chart's values may feed other templates. */
  private boolean isTemplateOrScript(Location at) {
    String path = "/" + project.relative(at.file().path());
    return !addon.isChart() || path.contains("/templates/") || !DATA_FILE.matcher(path).matches();
  }

  private Optional<Location> chartVersion() {
    if (!addon.isChart()) {
      return Optional.empty();
    }
    try {
      Chart chart = addon.chart();
      int line = chart.metadata().get("version").span().line();
      return Optional.ofNullable(chart.ownSources().get("Chart.yaml"))
          .map(file -> new Location(file, line, 1, 0));
    } catch (InputException changedSinceItWasRendered) {
      return Optional.empty();
    }
  }

  private Optional<String> nextVersion() {
    return Optional.of(LAST_NUMBER.matcher(addon.version()))
        .filter(Matcher::matches)
        .map(parts -> parts.group(1) + (Integer.parseInt(parts.group(2)) + 1));
  }
}
