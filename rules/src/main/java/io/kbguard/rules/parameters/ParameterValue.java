package io.kbguard.rules.parameters;

import com.google.common.base.CharMatcher;
import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.cue.CueConstraint;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.ScriptFindings;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A config template that gives a parameter a value which the addon's own schema refuses. */
public final class ParameterValue implements Rule {
  private static final Set<String> FLAT_FORMATS =
      Set.of("ini", "properties", "props-plus", "props-ultra", "redis");
  private static final Pattern LINE =
      Pattern.compile(
          "(?m)^[ \\t]*+(?:\\[([^]\\n]*+)]|([\\w.-]++)(?:[ \\t]*+=|[ \\t])[ \\t]*+([^\\n]*+))");
  private static final Pattern COMMENT = Pattern.compile("\\s[#;].*");

  @Override
  public String id() {
    return "parameter-value";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (!resource.is(ResourceKind.PARAMETERS_DEFINITION)) {
      return;
    }
    ParametersDefinition definition = new ParametersDefinition(resource, addon);
    if (definition.schema().validatesFile()) {
      Map<String, CueConstraint> parameters = definition.parameters();
      Set<Node> seen = new HashSet<>();
      definition.files().stream()
          .filter(
              file ->
                  FLAT_FORMATS.contains(file.format().get("format").text())
                      && seen.add(file.text()))
          .forEach(file -> check(file, parameters, findings));
    }
  }

  private static void check(
      ParametersDefinition.ConfigFile file,
      Map<String, CueConstraint> parameters,
      FindingCollector findings) {
    String wanted = file.format().get("iniConfig", "sectionName").text();
    String section = "";
    for (MatchResult line : LINE.matcher(file.text().text()).results().toList()) {
      if (line.group(1) != null) {
        section = line.group(1);
        continue;
      }
      CueConstraint constraint = parameters.get(line.group(2));
      String value = COMMENT.matcher(line.group(3)).replaceFirst("").strip();
      if (constraint != null
          && section.equals(wanted)
          && !value.contains("{{")
          && !admits(constraint, value)) {
        ScriptFindings.at(
                findings,
                Severity.WARNING,
                Place.inText(file.text(), line.start(2), line.end(2)),
                "`%s` gives `%s` a value that the CUE schema does not allow",
                file.text().key(),
                line.group(2))
            .effect(
                "KubeBlocks validates the whole file, so rendering it or changing any parameter in"
                    + " it fails")
            .help("correct the value, or widen the constraint");
      }
    }
  }

  /** Whether a value may meet a constraint, with its quotes or without. */
  public static boolean admits(CueConstraint constraint, String value) {
    String bare = CharMatcher.anyOf("'\"").trimFrom(value);
    return bare.isEmpty() || constraint.admits(value) || constraint.admits(bare);
  }
}
