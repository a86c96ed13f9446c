package io.kbguard.rules.topology;

import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Var;
import java.util.List;
import java.util.Set;

/** The variables by which the components of one Cluster need each other. */
public final class ComponentVariables {
  private static final Set<String> OF_COMPONENTS =
      Set.of(
          "componentVarRef",
          "serviceVarRef",
          "credentialVarRef",
          "hostNetworkVarRef",
          "tlsVarRef",
          "resourceVarRef",
          "serviceRefVarRef");

  private ComponentVariables() {}

  /** Returns the variables that cannot be resolved without another component. */
  public static List<Var> required(Definition definition) {
    return definition.vars().stream()
        .filter(
            each ->
                OF_COMPONENTS.contains(each.source().key())
                    && !each.isOptional()
                    && each.source().get("compDef").hasText())
        .filter(each -> pattern(each).isValid() && !pattern(each).matches(definition.name()))
        .toList();
  }

  /** Whether a variable reads from the components of a definition. */
  public static boolean reads(Var variable, Definition other) {
    return pattern(variable).matches(other.name());
  }

  private static NamePattern pattern(Var variable) {
    return new NamePattern(variable.source().get("compDef").text());
  }
}
