package io.kbguard.cluster.admission;

import io.kbguard.rules.Printable;
import tools.jackson.databind.JsonNode;

/** The request of an AdmissionReview. */
public record AdmissionRequest(JsonNode json) {
  public String uid() {
    return json.path("uid").asString("");
  }

  public String operation() {
    return json.path("operation").asString("");
  }

  public String subResource() {
    return json.path("subResource").asString("");
  }

  /** Returns the resource, with any subresource, such as {@code pods/eviction}. */
  public String resource() {
    String resource = json.at("/resource/resource").asString("");
    return subResource().isEmpty() ? resource : resource + "/" + subResource();
  }

  public String namespace() {
    return json.path("namespace").asString("");
  }

  public String name() {
    return json.path("name").asString("");
  }

  public String user() {
    return json.at("/userInfo/username").asString("");
  }

  /** An Eviction can carry a dry run of its own, which the review does not show. */
  public boolean isDryRun() {
    return json.path("dryRun").asBoolean(false) || !object().at("/deleteOptions/dryRun").isEmpty();
  }

  public JsonNode object() {
    return json.path("object");
  }

  public JsonNode oldObject() {
    return json.path("oldObject");
  }

  /** Names the request for a log, without any of its content. */
  public String describe() {
    return Printable.line(operation() + " " + json.at("/kind/kind").asString("") + "/" + name());
  }
}
