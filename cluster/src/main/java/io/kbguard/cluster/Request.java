package io.kbguard.cluster;

import io.kbguard.rules.Printable;
import tools.jackson.databind.JsonNode;

/** The request of an AdmissionReview. */
public record Request(JsonNode json) {
  public String uid() {
    return json.path("uid").asString("");
  }

  public String operation() {
    return json.path("operation").asString("");
  }

  public String subResource() {
    return json.path("subResource").asString("");
  }

  public JsonNode object() {
    return json.path("object");
  }

  public JsonNode oldObject() {
    return json.path("oldObject");
  }

  /** Names the request for a log, without any of its content. */
  public String describe() {
    String name = json.path("name").asString("");
    return Printable.line(operation() + " " + json.at("/kind/kind").asString("") + "/" + name);
  }
}
