package io.kbguard.rules.script;

import io.kbguard.rules.NameHints;
import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.pod.EntryPoint;
import io.kbguard.rules.pod.Job;
import io.kbguard.rules.pod.JobStage;
import io.kbguard.rules.shell.trace.VariableRead;
import java.util.List;
import java.util.Locale;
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
          "DATASAFED_\\w+|(?i:(https?|no|all)_proxy)|HOSTNAME|HOME|PATH|(OLD)?PWD|USER|E?UID|PPID|SHELL|IFS|RANDOM|SECONDS|LINENO|OPT(ARG|IND)"
              + "|REPLY|FUNCNAME|PIPESTATUS|BASH\\w*|EPOCH\\w+|OSTYPE|TERM|TMPDIR|TZ|LANG|LC_\\w+"
              + "|LD_\\w+|KUBERNETES_\\w+|\\w+_HOME|"
              + EngineTerm.IMAGE_VARIABLE.regex());

  // Ways to set a variable that the tracer does not follow.
  private static final Pattern MAY_ASSIGN =
      Pattern.compile("\\(\\(|\\b(let|local|declare|export|read|select|for|unset)\\b");
  private static final Pattern ASSIGNS_BY_NAME =
      Pattern.compile(
          "\\beval\\b|\\b(local|declare) -[a-z]*[ng]|printf -v|\\b(read|export) [^|<]*\"\\$");
  private static final Pattern LIKE_AN_IMAGES =
      Pattern.compile("\\w*(VERSION|MAJOR|DIR|DATA|PATH|ROOT|OPTS|USER)");

  /** Whether a shell, or nearly every image, sets the variable. */
  static boolean isAmbient(String name) {
    return AMBIENT.matcher(name).matches();
  }

  /** Returns the cause for a script's read, if there is reason enough to report it. */
  static Optional<MissingVariableCause> of(VariableRead read, EntryPoint entry, Addon addon) {
    String name = read.name();
    if (!name.equals(name.toUpperCase(Locale.ROOT))) {
      return ofShellVariable(name, entry, addon).filter(any -> entry.seesEnvironment());
    }
    // Backups and restores share a trap that leaves this mark, which in a restore does no harm.
    if (name.equals("DP_BACKUP_INFO_FILE")
        && read.place().node().text().startsWith(".exit", read.place().end())) {
      return Optional.empty();
    }
    boolean always = read.reachability().isCertain();
    // KubeBlocks' tools image sets nothing that a script could need.
    boolean needed =
        (always
                && (read.use() == VariableRead.WhenUnset.REQUIRED
                    || (read.aborts() && !LIKE_AN_IMAGES.matcher(name).matches())))
            || (entry.inToolsImage() && addon.sees(ResourceKind.COMPONENT_VERSION))
            || (entry.owner().is(ResourceKind.OPS_DEFINITION) && read.aborts());
    return of(name, entry, always, addon)
        .or(() -> Optional.of(ofRequired(entry)).filter(any -> needed))
        .filter(
            cause ->
                cause.certain()
                    || entry.seesEnvironment()
                    || (!entry.context().openEnvironment() && isAddonsOwn(name, entry, addon)));
  }

  /** No file of an image sets a name that is KubeBlocks', or that the definition declares. */
  private static boolean isAddonsOwn(String name, EntryPoint entry, Addon addon) {
    return name.startsWith("KB_")
        || addon.definition(entry.owner()).filter(own -> own.declares(name)).isPresent();
  }

  /** A name with small letters is a script's own, or an operation's parameter. No image sets it. */
  private static Optional<MissingVariableCause> ofShellVariable(
      String name, EntryPoint entry, Addon addon) {
    Pattern bare = Pattern.compile("(?<![\\w${./-])" + name + "(?![\\w./-])");
    List<String> code =
        entry.trace().runs().stream()
            .flatMap(run -> run.holder().text().lines())
            .filter(line -> !line.strip().startsWith("#"))
            .toList();
    boolean indirect = code.stream().anyMatch(line -> ASSIGNS_BY_NAME.matcher(line).find());
    if (code.stream()
        .anyMatch(
            line ->
                bare.matcher(line).find()
                    && (indirect
                        || line.contains(name + "=")
                        || MAY_ASSIGN.matcher(line).find()))) {
      return Optional.empty();
    }
    boolean expandable =
        Job.of(entry, addon).filter(job -> job.expandable().contains(name)).isPresent();
    return Optional.of(
        expandable
            ? ofExec(name)
            : new MissingVariableCause(
                false,
                "which nothing declares or assigns",
                NameHints.closest(name, new TreeSet<>(entry.context().environment().keySet()))
                    .map(close -> "did you mean `" + close + "`?")
                    .orElse(
                        entry.owner().is(ResourceKind.OPS_DEFINITION)
                            ? declare(entry)
                            : "assign it first, or correct its name")));
  }

  private static MissingVariableCause ofExec(String name) {
    return new MissingVariableCause(
        true,
        "which does not reach a command that is run in the target's container",
        "write `$(" + name + ")`, which Kubernetes fills in beforehand");
  }

  private static String declare(EntryPoint entry) {
    return entry.owner().is(ResourceKind.OPS_DEFINITION)
        ? "declare it in `parametersSchema`, or take it from the pod in `podInfoExtractors`"
        : entry.owner().is(ResourceKind.ACTION_SET)
            ? "set it in the `env` of the ActionSet or of the backup method"
            : DECLARE;
  }

  private static Optional<MissingVariableCause> ofJob(String name, Job job, Addon addon) {
    EntryPoint entry = job.entry();
    if (job.expandable().contains(name)) {
      return Optional.of(ofExec(name));
    }
    if (entry.context().openEnvironment()) {
      boolean lost =
          BuiltInVariables.isRemoved(name)
              && !JobStage.isBuiltIn(name)
              && addon.scope() == AddonScope.WHOLE
              && !isDeclared(name, addon);
      return Optional.of(ofRemoved(name, entry, addon)).filter(any -> lost);
    }
    if (JobStage.isBuiltIn(name)) {
      boolean connects = job.stage().hasRepository() && job.stage() != JobStage.PREPARE_DATA;
      String cure =
          connects && JobStage.BACKUP_ACCOUNT.contains(name)
              ? "name an `account` in the `target` of the BackupPolicyTemplate"
              : job.stage() == JobStage.OPERATION && JobStage.OPERATION_ACCOUNT.contains(name)
                  ? "name an `accountName` in `componentInfos`"
                  : "use what this step gets, which `kbguard explain unprovided-variable` lists";
      return Optional.of(
          new MissingVariableCause(true, "which KubeBlocks does not set for it", cure));
    }
    if (job.targets().stream().anyMatch(target -> target.declares(name))) {
      return Optional.of(
          new MissingVariableCause(
              false, "which the target's pod has, but this job does not inherit", declare(entry)));
    }
    return ofName(name, entry, true, addon);
  }

  private static MissingVariableCause ofRemoved(String name, EntryPoint entry, Addon addon) {
    List<String> successors = BuiltInVariables.successors(name);
    return new MissingVariableCause(
        true,
        "which " + addon.target() + " does not set here",
        successors.isEmpty()
            ? declare(entry)
            : "read `"
                + String.join("` or `", successors)
                + "`, which the action gets with each call");
  }

  /** {@code always} says that the variable is read whichever definition shares the script. */
  static Optional<MissingVariableCause> of(
      String name, EntryPoint entry, boolean always, Addon addon) {
    return Job.of(entry, addon)
        .map(job -> ofJob(name, job, addon))
        .orElseGet(() -> ofName(name, entry, always, addon));
  }

  private static Optional<MissingVariableCause> ofName(
      String name, EntryPoint entry, boolean always, Addon addon) {
    ContainerContext context = entry.context();
    if (BuiltInVariables.isRemoved(name)) {
      return Optional.of(ofRemoved(name, entry, addon));
    }
    Optional<String> owner =
        BuiltInVariables.actionOf(name)
            .or(() -> Optional.of("an action").filter(any -> name.startsWith("KB_AGENT_")));
    if (owner.isPresent()) {
      return Optional.of(
          new MissingVariableCause(true, "which only " + owner.get() + " gets", declare(entry)));
    }
    if (always
        ? isDeclared(name, addon)
        : addon.definition(entry.owner()).filter(own -> own.declares(name)).isPresent()) {
      return Optional.of(
          new MissingVariableCause(
              false,
              "which is declared elsewhere in the addon, but not for it",
              declare(entry)
                  + "; a container's `env` reaches neither other containers nor actions"));
    }
    String nothing = "which nothing provides";
    Optional<String> meant =
        NameHints.closest(name, new TreeSet<>(context.environment().keySet()))
            .filter(close -> isSlip(name, close));
    if (meant.isPresent()) {
      return Optional.of(
          new MissingVariableCause(false, nothing, "did you mean `" + meant.get() + "`?"));
    }
    return name.startsWith("KB_")
            || name.startsWith("DP_")
            || BuiltInVariables.describesThePod(name)
        ? Optional.of(new MissingVariableCause(false, nothing, declare(entry)))
        : Optional.empty();
  }

  /** For a variable that the script cannot do without, no further evidence is needed. */
  static MissingVariableCause ofRequired(EntryPoint entry) {
    return new MissingVariableCause(
        false, "which nothing provides", declare(entry) + ", unless every Cluster sets it");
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
