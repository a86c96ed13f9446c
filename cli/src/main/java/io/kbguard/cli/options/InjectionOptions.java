package io.kbguard.cli.options;

import io.kbguard.cli.Version;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.rules.Printable;
import io.kbguard.rules.model.NamePattern;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that {@code inject} and {@code serve} share. */
public final class InjectionOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Option(
      names = "--image",
      paramLabel = "IMAGE",
      description =
          "kbguard's image, for the join step. Default: the variable KBGUARD_IMAGE, else"
              + " kbguard:VERSION.")
  private String image =
      System.getenv().getOrDefault("KBGUARD_IMAGE", "kbguard:" + Version.number());

  @Option(
      names = "--inject",
      paramLabel = "PATTERN",
      description =
          "Inject the definitions with such a name, as if they had the label. May be repeated.")
  private List<String> patterns = List.of();

  public InjectionSettings settings(boolean enabled) {
    if (!image.matches("[!-~]{1,256}")) {
      throw new ParameterException(
          spec.commandLine(), "--image takes an image's name, of at most 256 characters");
    }
    for (String pattern : patterns) {
      if (pattern.isEmpty() || !new NamePattern(pattern).isValid()) {
        throw new ParameterException(
            spec.commandLine(),
            "--inject: '"
                + Printable.line(pattern)
                + "' is neither a prefix nor a regular expression");
      }
    }
    return new InjectionSettings(image, patterns, enabled);
  }
}
