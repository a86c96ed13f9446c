package io.kbguard.cli.check;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import java.util.List;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives {@code check} an option for the addresses of each coordinator that an engine declares. */
final class CoordinatorOptions implements IModelTransformer {
  @Override
  public CommandSpec transform(CommandSpec spec) {
    for (Engine.Coordinator coordinator : all()) {
      if (spec.findOption(coordinator.option()) == null) {
        spec.addOption(
            OptionSpec.builder(coordinator.option())
                .type(List.class)
                .auxiliaryTypes(String.class)
                .splitRegex(",")
                .paramLabel("HOST:PORT")
                .description("The " + coordinator.noun() + ", for an engine that they report on.")
                .build());
      }
    }
    return spec;
  }

  static List<String> given(CommandSpec spec, Engine.Coordinator coordinator) {
    return spec.commandLine().getParseResult().matchedOptionValue(coordinator.option(), List.of());
  }

  static boolean anyGiven(CommandSpec spec) {
    return all().stream().anyMatch(coordinator -> !given(spec, coordinator).isEmpty());
  }

  private static List<Engine.Coordinator> all() {
    return EngineRegistry.ENGINES.all().stream()
        .flatMap(engine -> engine.coordinator().stream())
        .toList();
  }
}
