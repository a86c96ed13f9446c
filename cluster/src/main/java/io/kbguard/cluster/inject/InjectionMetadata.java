package io.kbguard.cluster.inject;

import tools.jackson.databind.JsonNode;

/** The labels, annotations and names that injection reads and writes. Stored objects keep them. */
public final class InjectionMetadata {
  /** The label by which a definition, or a StatefulSet's pod, opts in. */
  public static final String OPT_IN = "kbguard.io/inject";

  /** The label of an injected definition, of its InstanceSets and of their pods. */
  public static final String INJECTED = "kbguard.io/injected";

  /** The pod annotation that names the founders, while the pod may found. */
  public static final String FOUNDERS = "kbguard.io/founders";

  static final String PERMIT_VOLUME = "kbguard-permit";
  static final String PERMIT_FOLDER = "/etc/kbguard";
  // The names under which the injected scripts run, which is how they are known again.
  public static final String START_SCRIPT = "kbguard-start";
  public static final String MEMBER_SCRIPT = "kbguard-member";

  private InjectionMetadata() {}

  public static boolean has(JsonNode object, String label) {
    return object.at("/metadata/labels").path(label).asString("").equals("true");
  }
}
