package io.kbguard.cluster.validate;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.addon.TrimmedObjects;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.admission.ReadAccess;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.ComponentRelease;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs the static rules on an addon's object, a Cluster or an OpsRequest that is being written. */
public final class Validation implements Admission {
  // Keyed by identity: an entry lasts as long as the release's record is kept.
  private final Cache<HelmRevision, ResourceIndex> admitted =
      CacheBuilder.newBuilder().weakKeys().build();
  private final StoredAddons stored;
  private final Releases releases;
  private final AddonAssembler addons;
  private final RuleModes modes;
  private final UnaryOperator<List<Resource>> mutation;

  /** {@code mutation} turns the objects of a Helm record into what admission makes of them. */
  public Validation(
      StoredAddons stored,
      Releases releases,
      Settings settings,
      UnaryOperator<List<Resource>> mutation) {
    this(stored, releases, settings.target(), settings.modes(), mutation);
  }

  Validation(
      StoredAddons stored,
      Releases releases,
      Optional<Target> chosenTarget,
      RuleModes modes,
      UnaryOperator<List<Resource>> mutation) {
    this.mutation = mutation;
    this.stored = stored;
    this.releases = releases;
    addons = new AddonAssembler(stored, chosenTarget);
    this.modes = modes;
  }

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    Resource subject = TrimmedObjects.written(request.object());
    boolean judged =
        subject.kind().filter(ResourceKind::isJudgedAtAdmission).isPresent() || subject.isLegacy();
    boolean deleting =
        request.operation().equals("DELETE")
            || request.object().at("/metadata/deletionTimestamp").isString();
    boolean sameSpec =
        request.oldObject().isObject()
            && request.object().path("spec").equals(request.oldObject().path("spec"));
    // Helm may restate a definition while it changes the templates or the renderer around it.
    boolean byHelm = request.json().at("/options/fieldManager").asString("").startsWith("helm");
    if (!judged || deleting || (sameSpec && !byHelm) || !request.subResource().isEmpty()) {
      return AdmissionResponse.ALLOWED;
    }
    Optional<Resource> old =
        Optional.of(request.oldObject()).filter(JsonNode::isObject).map(TrimmedObjects::written);
    ResponseBuilder response = new ResponseBuilder(modes, LocalDate.now(ZoneOffset.UTC));
    ReadAccess author = stored.accessOf(request);
    if (!stored.unreadable().isEmpty()
        && StoredAddons.ESSENTIAL_KINDS.stream().noneMatch(subject::is)) {
      response.remark(
          "not checked, since kbguard cannot list " + plurals(stored.unreadable().keySet()));
      return response.build(List.of(), Stream::empty, UnaryOperator.identity());
    }
    try {
      // The release of a Cluster does not hold its addon.
      Optional<Releases.InProgress> helm =
          subject.isWrittenByUsers() ? Optional.empty() : releases.writing(subject, author);
      if (helm.isPresent()) {
        return response.build(
            findings(subject, inRelease(subject, old, helm.get().pending())),
            () -> findingsBefore(helm.get(), old),
            UnaryOperator.identity());
      }
    } catch (IOException e) {
      response.remark("judged against the cluster alone: " + e.getMessage());
    }
    return new InCluster(author, response).judge(subject, old);
  }

  private static String plurals(Collection<ResourceKind> kinds) {
    return kinds.stream().map(ResourceKind::plural).collect(Collectors.joining(", "));
  }

  private Stream<Finding> findingsBefore(Releases.InProgress helm, Optional<Resource> old) {
    HelmRevision last = helm.earlier().stream().findFirst().orElse(helm.pending());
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
        addon.releases(subject).stream()
            .map(ComponentRelease::definitions)
            .flatMap(List::stream)
            .map(Definition::resource)
            .toList();
    Checker checker = stored.checker();
    return Stream.concat(List.of(subject).stream(), served.stream())
        .distinct()
        .flatMap(each -> checker.check(each, addon).stream())
        .filter(finding -> finding.concerns(subject))
        .toList();
  }

  private Addon inRelease(Resource subject, Optional<Resource> old, HelmRevision revision) {
    return addon(revision, List.of(subject), old);
  }

  private ResourceIndex admitted(HelmRevision revision) {
    return admitted
        .asMap()
        .computeIfAbsent(revision, key -> new ResourceIndex(mutation.apply(key.resources())));
  }

  private Addon addon(HelmRevision revision, List<Resource> written, Optional<Resource> old) {
    return addons.inRelease(admitted(revision), revision.target(), written, old);
  }

  /**
   * One judgement in sight of what the cluster holds. A definition can name any ConfigMap, so one
   * that its author may not read is left unread: even a bare verdict would tell of its content.
   */
  private final class InCluster {
    private final ReadAccess author;
    private final ResponseBuilder response;
    private final Map<List<String>, Optional<Resource>> read = new HashMap<>();
    private final Set<String> unread = new HashSet<>();

    InCluster(ReadAccess author, ResponseBuilder response) {
      this.author = author;
      this.response = response;
    }

    AdmissionResponse judge(Resource subject, Optional<Resource> old) {
      List<Finding> findings = findingsIn(stored.catalog(), subject, old);
      return response.build(
          findings,
          () ->
              old.stream()
                  .flatMap(each -> findingsIn(stored.catalog(), each, Optional.empty()).stream()),
          findings.isEmpty() ? UnaryOperator.identity() : disclosure(subject, old));
    }

    private UnaryOperator<Finding> disclosure(Resource subject, Optional<Resource> old) {
      List<ResourceKind> hidden =
          StoredAddons.KINDS.stream().filter(kind -> !mayRead(kind)).toList();
      if (hidden.isEmpty()) {
        return UnaryOperator.identity();
      }
      ResourceIndex readable =
          new ResourceIndex(
              stored.definitions().stream()
                  .filter(each -> hidden.stream().noneMatch(each::is))
                  .toList());

      return new Disclosure(
              subject,
              findingsIn(readable, subject, old),
              "objects that you may not read (" + plurals(hidden) + ")")
          ::of;
    }

    private boolean mayRead(ResourceKind kind) {
      try {
        return author.mayReadAll(Api.type(kind), "");
      } catch (KubernetesClientException e) {
        response.remark("cannot ask what you may read (" + ApiFailure.brief(e) + ")");
        return false;
      }
    }

    private List<Finding> findingsIn(
        ResourceIndex catalog, Resource subject, Optional<Resource> old) {
      if (subject.isWrittenByUsers()) {
        return findings(
            subject,
            addons.using(
                Stream.concat(Stream.of(subject), clusterOf(subject).stream()).toList(), catalog));
      }
      return findings(
              subject, addons.around(subject, catalog, this::configMap, AddonScope.CLUSTER, old))
          .stream()
          .filter(
              finding ->
                  !(finding.rule().equals("missing-template")
                      && unread.contains(finding.place().node().text())))
          .toList();
    }

    /** What its author may not read is left unread, as for a ConfigMap. */
    private Optional<Resource> clusterOf(Resource request) {
      String name = request.spec().get("clusterName").text();
      try {
        return !name.isEmpty() && author.mayRead(ResourceTypes.CLUSTERS, request.namespace(), name)
            ? stored.cluster(request.namespace(), name)
            : Optional.empty();
      } catch (KubernetesClientException e) {
        response.remark(
            "judged without the Cluster %s: cannot read it (%s)"
                .formatted(name, ApiFailure.brief(e)));
        return Optional.empty();
      }
    }

    private Optional<Resource> configMap(String namespace, String name) {
      return read.computeIfAbsent(List.of(namespace, name), key -> readIfAllowed(namespace, name));
    }

    /** One unreadable ConfigMap must not switch off the rules that do not need it. */
    private Optional<Resource> readIfAllowed(String namespace, String name) {
      String why = "you may not read it";
      try {
        if (author.mayRead(Api.CONFIG_MAPS, namespace, name)) {
          return stored.configMap(namespace, name);
        }
      } catch (KubernetesClientException e) {
        why = "cannot read it (" + ApiFailure.brief(e) + ")";
      }
      response.remark("judged without the ConfigMap %s/%s: %s".formatted(namespace, name, why));
      unread.add(name);
      return Optional.empty();
    }
  }
}
