package io.kbguard.rules;

import io.kbguard.rules.backup.BackupInvalid;
import io.kbguard.rules.backup.BackupSwallowsFailure;
import io.kbguard.rules.backup.DatasafedSetup;
import io.kbguard.rules.backup.RestoreMismatch;
import io.kbguard.rules.backup.UnmappedVersion;
import io.kbguard.rules.cluster.ClusterMismatch;
import io.kbguard.rules.cluster.RequestMismatch;
import io.kbguard.rules.membership.ActionSwallowsFailure;
import io.kbguard.rules.membership.BootstrapOnJoin;
import io.kbguard.rules.membership.JoinDeadlock;
import io.kbguard.rules.membership.PreconditionInvalid;
import io.kbguard.rules.membership.StalePeerList;
import io.kbguard.rules.membership.UnpairedMembership;
import io.kbguard.rules.membership.WrongMemberVariable;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.parameters.CueInvalid;
import io.kbguard.rules.parameters.ParameterValue;
import io.kbguard.rules.parameters.ParametersUnbound;
import io.kbguard.rules.pod.EntryPoints;
import io.kbguard.rules.reference.DanglingReference;
import io.kbguard.rules.reference.MissingContainer;
import io.kbguard.rules.reference.MissingImage;
import io.kbguard.rules.reference.MissingPort;
import io.kbguard.rules.reference.MissingTemplate;
import io.kbguard.rules.reference.MissingVolume;
import io.kbguard.rules.reference.OverbroadPattern;
import io.kbguard.rules.reference.UnknownImageKey;
import io.kbguard.rules.reference.UnknownRole;
import io.kbguard.rules.reference.VersionMismatch;
import io.kbguard.rules.schema.Schemas;
import io.kbguard.rules.script.MissingScript;
import io.kbguard.rules.script.ScriptNotExecutable;
import io.kbguard.rules.script.ScriptSyntax;
import io.kbguard.rules.script.SecretInLog;
import io.kbguard.rules.script.ShellMismatch;
import io.kbguard.rules.script.TemplateVariable;
import io.kbguard.rules.script.UndefinedFunction;
import io.kbguard.rules.script.UnprovidedVariable;
import io.kbguard.rules.shell.interpreter.TraceCache;
import io.kbguard.rules.shell.interpreter.Tracing;
import io.kbguard.rules.structure.ActionConflict;
import io.kbguard.rules.structure.ActionTimeout;
import io.kbguard.rules.structure.DuplicateKey;
import io.kbguard.rules.structure.DuplicateName;
import io.kbguard.rules.structure.ImmutableChange;
import io.kbguard.rules.structure.NotChecked;
import io.kbguard.rules.structure.NullValue;
import io.kbguard.rules.structure.SchemaViolation;
import io.kbguard.rules.structure.SelectorInvalid;
import io.kbguard.rules.structure.UnknownField;
import io.kbguard.rules.topology.TopologyInvalid;
import io.kbguard.rules.waiver.WaiverRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The rule engine that the command line and admission share. It is thread-safe. */
public final class Checker {
  /** The rules that find something only while the addon of a Cluster or a request is in sight. */
  public static final Set<String> NEED_THE_ADDON = Set.of(ClusterMismatch.ID, RequestMismatch.ID);

  private final List<Rule> rules;
  private final Tracing tracing;

  public Checker(Schemas schemas) {
    this(schemas, List.of());
  }

  /** {@code extra} are a team's own rules, which run after the built-in ones. */
  public Checker(Schemas schemas, List<Rule> extra) {
    this(schemas, extra, Tracing.UNCACHED);
  }

  /** A process that checks the same scripts again and again passes a {@link TraceCache}. */
  public Checker(Schemas schemas, List<Rule> extra, Tracing tracing) {
    rules = Stream.concat(builtIn(schemas), extra.stream()).toList();
    this.tracing = tracing;
  }

  private static Stream<Rule> builtIn(Schemas schemas) {
    return Stream.of(
        new JoinDeadlock(),
        new PreconditionInvalid(),
        new StalePeerList(),
        new BootstrapOnJoin(),
        new UnpairedMembership(),
        new ActionSwallowsFailure(),
        new WrongMemberVariable(),
        new MissingScript(),
        new ScriptNotExecutable(),
        new ScriptSyntax(),
        new ShellMismatch(),
        new UnprovidedVariable(),
        new UndefinedFunction(),
        new TemplateVariable(),
        new SecretInLog(),
        new BackupInvalid(),
        new UnmappedVersion(),
        new DatasafedSetup(),
        new RestoreMismatch(),
        new BackupSwallowsFailure(),
        new CueInvalid(),
        new ParameterValue(),
        new ParametersUnbound(),
        new TopologyInvalid(),
        new ClusterMismatch(),
        new RequestMismatch(),
        new MissingContainer(),
        new MissingVolume(),
        new MissingPort(),
        new MissingTemplate(),
        new DanglingReference(),
        new OverbroadPattern(),
        new UnknownRole(),
        new UnknownImageKey(),
        new MissingImage(),
        new VersionMismatch(),
        new ActionConflict(),
        new ActionTimeout(),
        new SelectorInvalid(),
        new UnknownField(schemas),
        new SchemaViolation(schemas),
        new NullValue(schemas),
        new DuplicateKey(),
        new DuplicateName(),
        new ImmutableChange(),
        new WaiverRule(),
        new NotChecked());
  }

  /** Returns the id of every rule, in the catalogue's order. */
  public static List<String> ruleIds() {
    return new Checker(Schemas.shipped()).rules.stream().map(Rule::id).toList();
  }

  /** Checks every object of the addon. */
  public List<Finding> check(Addon addon) {
    return check(addon, addon);
  }

  /** The same, where its Clusters and requests are checked in sight of the addons that they use. */
  public List<Finding> check(Addon addon, Addon used) {
    List<Finding> all = new ArrayList<>();
    for (Resource resource : addon.resources()) {
      all.addAll(check(resource, resource.isWrittenByUsers() ? used : addon));
      EntryPoints.release(resource, addon);
    }
    return List.copyOf(all);
  }

  /** Checks one object, in sight of the rest of its addon. */
  public List<Finding> check(Resource resource, Addon addon) {
    List<Finding> all = new ArrayList<>();
    tracing.serve(addon);
    boolean readable = resource.kind().isPresent();
    for (Rule rule : rules) {
      if (readable || rule.covers(resource)) {
        FindingCollector findings = new FindingCollector(rule.id(), resource, addon);
        rule.check(resource, addon, findings);
        findings.addTo(all);
      }
    }
    return all;
  }
}
