package io.kbguard.cluster.validate;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.RuleModes;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Catalog;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Release;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Sight;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Lists;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs the static rules on a definition or a ComponentVersion that is being written. */
public final class Validation implements Admission {
  private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9.-]{0,252}");
  private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9][a-z0-9-]{0,62}");

  // Keyed by identity: an entry lasts as long as the release's record is kept.
  private final Cache<Revision, Catalog> admitted = CacheBuilder.newBuilder().weakKeys().build();
  private final Stored stored;
  private final Releases releases;
  private final Optional<Target> chosenTarget;
  private final RuleModes modes;
  private final UnaryOperator<List<Resource>> mutation;

  /** {@code mutation} turns the objects of a Helm record into what admission makes of them. */
  public Validation(
      Stored stored, Releases releases, Settings settings, UnaryOperator<List<Resource>> mutation) {
    this(stored, releases, settings.target(), settings.modes(), mutation);
  }

  Validation(
      Stored stored,
      Releases releases,
      Optional<Target> chosenTarget,
      RuleModes modes,
      UnaryOperator<List<Resource>> mutation) {
    this.mutation = mutation;
    this.stored = stored;
    this.releases = releases;
    this.chosenTarget = chosenTarget;
    this.modes = modes;
  }

  @Override
  public Verdict review(Request request) {
    Resource subject = Trimmed.written(request.object());
    boolean judged =
        subject.is(Kind.COMPONENT_DEFINITION)
            || subject.is(Kind.COMPONENT_VERSION)
            || subject.isLegacy();
    boolean deleting =
        request.operation().equals("DELETE")
            || request.object().at("/metadata/deletionTimestamp").isString();
    boolean sameSpec =
        request.oldObject().isObject()
            && request.object().path("spec").equals(request.oldObject().path("spec"));
    // Helm may restate a definition while it changes the templates or the renderer around it.
    boolean byHelm = request.json().at("/options/fieldManager").asString("").startsWith("helm");
    if (!judged || deleting || (sameSpec && !byHelm) || !request.subResource().isEmpty()) {
      return Verdict.ALLOWED;
    }
    Optional<Resource> old =
        Optional.of(request.oldObject()).filter(JsonNode::isObject).map(Trimmed::written);
    List<String> remarks = new ArrayList<>();
    Rights author = stored.rightsOf(request);
    try {
      Optional<Releases.InProgress> helm = releases.writing(subject, author);
      if (helm.isPresent()) {
        return answer(remarks)
            .give(
                findings(subject, inRelease(subject, old, helm.get().pending())),
                () -> findingsBefore(helm.get(), old),
                UnaryOperator.identity());
      }
    } catch (IOException e) {
      remarks.add("judged against the cluster alone: " + e.getMessage());
    }
    Verdict verdict =
        new InCluster(stored::recentConfigMap, author, answer(remarks)).judge(subject, old);
    // The write that cures the defect may be a moment ahead of its watch event.
    return verdict.denial().isPresent() && !FileTemplate.in(subject).isEmpty()
        ? new InCluster(stored::configMap, author, answer(remarks)).judge(subject, old)
        : verdict;
  }

  private Answer answer(List<String> remarks) {
    Answer answer = new Answer(modes, LocalDate.now(ZoneOffset.UTC));
    remarks.forEach(answer::remark);
    return answer;
  }

  private static Addon.Surroundings replacing(Optional<Resource> old) {
    return new Addon.Surroundings(Set.of(), List.of(), old.stream().toList());
  }

  private Stream<Finding> findingsBefore(Releases.InProgress helm, Optional<Resource> old) {
    Revision last = helm.earlier().stream().findFirst().orElse(helm.pending());
    return Stream.concat(
        helm.earlier().stream()
            .map(revision -> addon(revision, List.of(), Optional.empty()))
            .flatMap(addon -> stored.checker().check(addon).stream()),
        // An object that is new to the release was not made for the last revision's templates.
        old.stream()
            .flatMap(
                each ->
                    findings(
                        each,
                        inRelease(each, Optional.empty(), last.holds(each) ? last : helm.pending()))
                        .stream()));
  }

  /** Returns what is wrong with an object, and with the definitions that take images from it. */
  private List<Finding> findings(Resource subject, Addon addon) {
    List<Resource> served =
        Lists.map(
            Lists.flatMap(addon.releases(subject), Release::definitions), Definition::resource);
    Checker checker = stored.checker();
    return Lists.filter(
        Lists.flatMap(
            Lists.distinct(Lists.concat(List.of(subject), served)),
            each -> checker.check(each, addon)),
        finding -> finding.concerns(subject));
  }

  private Addon inRelease(Resource subject, Optional<Resource> old, Revision revision) {
    return addon(revision, List.of(subject), old);
  }

  private Catalog admitted(Revision revision) {
    return admitted
        .asMap()
        .computeIfAbsent(revision, key -> new Catalog(mutation.apply(key.resources())));
  }

  private Addon addon(Revision revision, List<Resource> written, Optional<Resource> old) {
    return new Addon(
        admitted(revision),
        written,
        chosenTarget.or(stored::target).orElse(revision.target()),
        Sight.WHOLE,
        replacing(old));
  }

  /**
   * One judgement in sight of what the cluster holds. A definition can name any ConfigMap, so one
   * that its author may not read is left unread: even a bare verdict would tell of its content.
   */
  private final class InCluster {
    private final BiFunction<String, String, Optional<Resource>> configMaps;
    private final Rights author;
    private final Answer answer;
    private final Map<List<String>, Optional<Resource>> read = new HashMap<>();
    private final Set<String> unread = new HashSet<>();

    InCluster(
        BiFunction<String, String, Optional<Resource>> configMaps, Rights author, Answer answer) {
      this.configMaps = configMaps;
      this.author = author;
      this.answer = answer;
    }

    Verdict judge(Resource subject, Optional<Resource> old) {
      List<Finding> findings = findingsIn(stored.catalog(), subject, old);
      return answer.give(
          findings,
          () ->
              old.stream()
                  .flatMap(each -> findingsIn(stored.catalog(), each, Optional.empty()).stream()),
          findings.isEmpty() ? UnaryOperator.identity() : disclosure(subject, old));
    }

    private UnaryOperator<Finding> disclosure(Resource subject, Optional<Resource> old) {
      List<Kind> hidden = Stored.KINDS.stream().filter(kind -> !mayRead(kind)).toList();
      if (hidden.isEmpty()) {
        return UnaryOperator.identity();
      }
      Catalog readable =
          new Catalog(
              Lists.filter(stored.definitions(), each -> hidden.stream().noneMatch(each::is)));
      String kinds = hidden.stream().map(Kind::plural).collect(Collectors.joining(", "));
      return new Disclosure(
              subject,
              findingsIn(readable, subject, old),
              "objects that you may not read (" + kinds + ")")
          ::of;
    }

    private boolean mayRead(Kind kind) {
      try {
        return author.mayReadAll(
            Api.type(kind.group(), kind.version(), kind.toString(), false), "");
      } catch (KubernetesClientException e) {
        answer.remark("cannot ask what you may read (" + ApiFailure.describe(e) + ")");
        return false;
      }
    }

    private List<Finding> findingsIn(Catalog catalog, Resource subject, Optional<Resource> old) {
      return Lists.filter(
          findings(subject, addon(catalog, subject, old)),
          finding ->
              !(finding.rule().equals("missing-template")
                  && unread.contains(finding.place().node().text())));
    }

    private Addon addon(Catalog catalog, Resource subject, Optional<Resource> old) {
      List<Resource> resources = new ArrayList<>(List.of(subject));
      for (List<String> name :
          Lists.distinct(
              Lists.map(
                  FileTemplate.in(subject),
                  each -> List.of(each.namespace(), each.template().text())))) {
        if (NAMESPACE.matcher(name.get(0)).matches() && NAME.matcher(name.get(1)).matches()) {
          read.computeIfAbsent(name, key -> configMap(key.get(0), key.get(1)))
              .ifPresent(resources::add);
        }
      }
      Target target =
          chosenTarget.or(stored::target).orElseGet(() -> Target.ofObjects(List.of(subject)));
      return new Addon(catalog, resources, target, Sight.CLUSTER, replacing(old));
    }

    /** One unreadable ConfigMap must not switch off the rules that do not need it. */
    private Optional<Resource> configMap(String namespace, String name) {
      String why = "you may not read it";
      try {
        if (author.mayRead(Api.CONFIG_MAPS, namespace, name)) {
          return configMaps.apply(namespace, name);
        }
      } catch (KubernetesClientException e) {
        why = "cannot read it (" + ApiFailure.describe(e) + ")";
      }
      answer.remark("judged without the ConfigMap %s/%s: %s".formatted(namespace, name, why));
      unread.add(name);
      return Optional.empty();
    }
  }
}
