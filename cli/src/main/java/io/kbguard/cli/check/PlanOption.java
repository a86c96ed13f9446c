package io.kbguard.cli.check;

import io.kbguard.ensemble.safety.Plan;
import io.kbguard.rules.Printable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The option {@code --plan}, which describes a request in a word. */
final class PlanOption {
  @Spec private CommandSpec spec;

  @Option(
      names = "--plan",
      paramLabel = "PLAN",
      description =
          "restart, evict=MEMBER, remove=MEMBER,..., rebuild=MEMBER,..., remove-shard=MEMBER,...,"
              + " add=COUNT or switchover=MEMBER.")
  private String plan = "";

  /** Returns the plan, if one is given. That of a restart names no members. */
  Optional<Plan> parse() {
    return Optional.of(plan).filter(text -> !text.isEmpty()).map(this::parse);
  }

  private Plan parse(String text) {
    String operand = text.substring(text.indexOf('=') + 1);
    if (text.equals("restart")) {
      return Plan.of("restart", Plan.Kind.ROUTINE);
    }
    if (text.matches("add=[1-9][0-9]{0,2}")) {
      return Plan.of("scale-out", Plan.Kind.ROUTINE)
          .adding(
              IntStream.range(0, Integer.parseInt(operand))
                  .mapToObj(number -> "new member " + number)
                  .toList());
    }
    return switch (text.substring(0, text.indexOf('=') + 1)) {
      case "evict=" ->
          Plan.of("eviction of " + operand, Plan.Kind.EVICTION).stopping(Set.of(operand), 1);
      case "remove=" ->
          Plan.of("removal of " + operand, Plan.Kind.ROUTINE)
              .removing(List.of(operand.split(",", -1)));
      case "rebuild=" ->
          Plan.of("rebuild of " + operand, Plan.Kind.REBUILD)
              .wiping(List.of(operand.split(",", -1)));
      case "remove-shard=" ->
          Plan.of("removal of the shard", Plan.Kind.SHARD_REMOVAL)
              .removing(List.of(operand.split(",", -1)));
      case "switchover=" -> Plan.of("switchover", Plan.Kind.SWITCHOVER).promoting(operand);
      default ->
          throw misuse(
              "--plan: `"
                  + text
                  + "` is none of restart, evict=MEMBER, remove=MEMBER, rebuild=MEMBER,"
                  + " remove-shard=MEMBER, add=COUNT and switchover=MEMBER");
    };
  }

  /** A plan for a mistyped member would touch nobody, and so look safe. */
  void requireKnown(Plan request, List<String> names) {
    Stream.concat(request.released().stream(), request.candidate().stream())
        .filter(name -> !names.contains(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw misuse(
                  "--plan: `" + name + "` is not one of the members " + String.join(", ", names));
            });
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), Printable.line(problem));
  }
}
