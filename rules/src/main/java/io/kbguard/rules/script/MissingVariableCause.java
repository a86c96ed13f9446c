package io.kbguard.rules.script;

import io.kbguard.rules.NameHints;
import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.EntryPoints;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Why a variable that an entry point lacks is unlikely to come from the image or the Cluster.
 *
 * @param certain whether nothing but the addon itself could set it
 */
record MissingVariableCause(boolean certain, String reason, String cure) {
  private static final String DECLARE =
      "declare it in `vars`, or in the `env` of what runs the script";
  private static final Pattern AMBIENT =
      Pattern.compile(
          "HOSTNAME|HOME|PATH|(OLD)?PWD|USER|E?UID|PPID|SHELL|IFS|RANDOM|SECONDS|LINENO|OPT(ARG|IND)"
              + "|REPLY|FUNCNAME|PIPESTATUS|BASH\\w*|EPOCH\\w+|OSTYPE|TERM|TMPDIR|TZ|LANG|LC_\\w+"
              + "|LD_\\w+|KUBERNETES_\\w+|\\w+_HOME|"
              + EngineTerm.IMAGE_VARIABLE.regex());
  // No image knows its pod, and no Cluster is expected to say what KubeBlocks already knows.
  private static final Pattern IDENTITY =
      Pattern.compile(
          "(\\w+_)?(POD_(NAME|IP|UID|FQDN|NAMESPACE)|POD_(NAME|FQDN)(S|_LIST)|HOST_IP|NODE_NAME"
              + "|COMP(ONENT)?_(NAME|REPLICAS))|(CLUSTER_)?NAMESPACE");

  /** Whether a shell, or nearly every image, sets the variable. */
  static boolean isAmbient(String name) {
    return AMBIENT.matcher(name).matches();
  }

  /** {@code always} says that the variable is read whichever definition shares the script. */
  static Optional<MissingVariableCause> of(
      String name, EntryPoint entry, boolean always, Addon addon) {
    ContainerContext context = entry.context();
    if (BuiltInVariables.isRemoved(name)) {
      return Optional.of(
          new MissingVariableCause(
              true, "which " + addon.target() + " does not set here", DECLARE));
    }
    Optional<String> owner =
        BuiltInVariables.actionOf(name)
            .or(() -> Optional.of("an action").filter(any -> name.startsWith("KB_AGENT_")));
    if (owner.isPresent()) {
      return Optional.of(
          new MissingVariableCause(true, "which only " + owner.get() + " gets", DECLARE));
    }
    if (always
        ? isDeclared(name, addon)
        : addon.definition(entry.owner()).filter(own -> own.declares(name)).isPresent()) {
      return Optional.of(
          new MissingVariableCause(
              false,
              "which is declared elsewhere in the addon, but not for it",
              DECLARE + "; a container's `env` reaches neither other containers nor actions"));
    }
    String nothing = "which nothing provides";
    Optional<String> meant =
        NameHints.closest(name, new TreeSet<>(context.environment().keySet()))
            .filter(close -> isSlip(name, close));
    if (meant.isPresent()) {
      return Optional.of(
          new MissingVariableCause(false, nothing, "did you mean `" + meant.get() + "`?"));
    }
    return name.startsWith("KB_") || IDENTITY.matcher(name).matches()
        ? Optional.of(new MissingVariableCause(false, nothing, DECLARE))
        : Optional.empty();
  }

  /** For a variable that the script cannot do without, no further evidence is needed. */
  static MissingVariableCause ofRequired() {
    return new MissingVariableCause(
        false, "which nothing provides", DECLARE + ", unless every Cluster sets it");
  }

  /** HOST and PORT, or HTTP and HTTPS, are close too, but are no slips of the pen. */
  private static boolean isSlip(String name, String close) {
    String siblings = "HOST|PORT|HTTPS?|[0-9]";
    return name.length() > 7
        && !name.replaceAll(siblings, "").equals(close.replaceAll(siblings, ""));
  }

  static boolean isDeclared(String name, Addon addon) {
    return addon.definitions().stream().anyMatch(definition -> definition.declares(name));
  }

  
}
