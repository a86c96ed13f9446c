package io.kbguard.cli;

import io.kbguard.rules.Rule;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

/** The options of {@code serve} that add a team's own rules. */
@Command
final class RuleOptions {
  List<Rule> rules() throws IOException {
    return List.of();
  }
}
