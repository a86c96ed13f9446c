package io.kbguard.it.join;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Scratch;
import java.nio.file.Path;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Renders the Go templates of a definition's config files. Helm does the work. */
final class Templates {
  private Templates() {}

  static JsonNode render(JsonNode files, Map<String, String> vars) {
    Path chart = Scratch.folder("templates");
    Scratch.write(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: files, version: 1.0.0}");
    Scratch.write(chart.resolve("values.yaml"), Json.tree(vars).toString());
    StringBuilder definitions = new StringBuilder();
    StringBuilder data = new StringBuilder("data:\n");
    for (var file : files.properties()) {
      definitions.append(
          "{{ define \"%s\" }}%s{{ end }}\n".formatted(file.getKey(), file.getValue().asString()));
      data.append("  %1$s: {{ include \"%1$s\" .Values | toJson }}\n".formatted(file.getKey()));
    }
    Scratch.write(chart.resolve("templates/_files.tpl"), definitions.toString());
    Scratch.write(chart.resolve("templates/data.yaml"), data.toString());
    return Json.documents(ApiServer.shared().helm("template", chart).orFail().out())
        .get(0)
        .get("data");
  }
}
