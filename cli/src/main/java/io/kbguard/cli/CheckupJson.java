package io.kbguard.cli;

import io.kbguard.cluster.guard.Health;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Member;
import java.io.PrintWriter;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Prints a {@link Checkup} for a program. */
final class CheckupJson {
  private CheckupJson() {}

  static void print(Checkup checkup, PrintWriter out) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("version", 1)
            .put("safe", checkup.exitStatus() == 0);
    ArrayNode ensembles = json.putArray("ensembles");
    checkup.ensembles().forEach(health -> ensemble(health, ensembles.addObject()));
    json.putNull("verdict");
    checkup.verdict().ifPresent(verdict -> verdict(verdict, json.putObject("verdict")));
    out.println(json.toPrettyString());
  }

  private static void ensemble(Health health, ObjectNode json) {
    boolean answered = health.presumed().isEmpty() && !health.isUnreached();
    json.put("component", health.name())
        .put("engine", health.engine().id())
        .put("answered", answered)
        .put("presumed", health.presumed().orElse(null))
        .put("alarm", health.situation().snapshot().alarm().orElse(null))
        .putNull("bears");
    if ((answered && !health.isUnfinished()) || health.presumed().isPresent()) {
      health.bears().ifPresent(bears -> json.put("bears", bears));
    }
    ArrayNode members = json.putArray("members");
    for (Member member : health.members()) {
      ObjectNode each =
          members
              .addObject()
              .put("name", member.name())
              .put("id", member.id())
              .put("role", member.role())
              .put("vote", CheckupText.word(member.vote()))
              .putNull("lag")
              .put("state", CheckupText.state(health, member))
              .put("detail", CheckupText.detail(health, member));
      member.lag().ifPresent(lag -> each.put("lag", lag));
    }
  }

  private static void verdict(Judgement verdict, ObjectNode json) {
    json.put("allowed", verdict.allowed())
        .put("reason", verdict.denial().map(denial -> denial.reason().id()).orElse(null))
        .put("message", verdict.denial().map(Judgement.Denial::finding).orElse(null))
        .put("help", verdict.denial().map(Judgement.Denial::advice).orElse(null));
    verdict.warnings().forEach(json.putArray("warnings")::add);
  }
}
