package io.kbguard.cli.join;

import io.kbguard.cli.options.InjectionOptions;
import io.kbguard.cli.options.ManifestFile;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.ManifestInjector;
import io.kbguard.linter.InputException;
import io.kbguard.rules.Printable;
import io.kbguard.rules.model.Resource;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kbguard inject}. */
@Command(
    name = "inject",
    description = "Print manifests with the join step added, as the webhook would store them.",
    footer = "%nExit status: 0 done; 1 an object cannot be injected; 2 the input cannot be read.")
public final class InjectCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "YAML or JSON manifests, or - for standard input.")
  private String file = "-";

  @Mixin private InjectionOptions options;

  @Override
  public Integer call() throws InputException {
    InjectionSettings settings = options.settings(true);
    List<Resource> before = ManifestFile.read(file);
    List<String> refusals = new ArrayList<>();
    List<Resource> after =
        new ManifestInjector(settings)
            .inject(
                before,
                (object, refusal) ->
                    refusals.add(
                        Printable.line(object.kindName() + " " + object.name())
                            + ": "
                            + refusal.reason()));
    PrintWriter err = spec.commandLine().getErr();
    if (!refusals.isEmpty()) {
      // Printing the rest would let a pipe to kubectl install half an addon.
      refusals.forEach(refusal -> err.println("kbguard: " + refusal));
      return 1;
    }
    if (after.equals(before)) {
      err.println(
          "kbguard: nothing was added; a definition opts in by the label "
              + InjectionMetadata.OPT_IN
              + ": \"true\", or by --inject PATTERN");
    }
    PrintWriter out = spec.commandLine().getOut();
    YamlOutput.write(after.stream().map(Resource::node).toList(), out);
    out.flush();
    return 0;
  }
}
