package io.kbguard.cluster.validate;

import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Sight;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.JsonTrees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs the static rules on a definition or a ComponentVersion that is being written. */
public final class Validation implements Admission {
  private final Stored stored;
  private final Releases releases;
  private final Settings settings;
  private final UnaryOperator<List<Resource>> mutation;

  /** {@code mutation} turns the objects of a Helm record into what admission makes of them. */
  public Validation(
      Stored stored, Releases releases, Settings settings, UnaryOperator<List<Resource>> mutation) {
    this.mutation = mutation;
    this.stored = stored;
    this.releases = releases;
    this.settings = settings;
  }

  @Override
  public Verdict review(Request request) {
    Resource subject = new Resource(JsonTrees.toNode(request.object()));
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
    if (!judged || deleting || sameSpec || !request.subResource().isEmpty()) {
      return Verdict.ALLOWED;
    }
    Optional<Resource> old =
        Optional.of(request.oldObject())
            .filter(JsonNode::isObject)
            .map(json -> new Resource(JsonTrees.toNode(json)));
    Answer answer = new Answer(settings.modes());
    Optional<Releases.InProgress> helm = Optional.empty();
    try {
      helm = releases.writing(subject);
    } catch (IOException e) {
      answer.remark("judged against the cluster alone: " + e.getMessage());
    }
    if (helm.isPresent()) {
      Revision pending = helm.get().pending();
      List<Revision> earlier = helm.get().earlier();
      Supplier<Stream<Finding>> before =
          () ->
              Stream.concat(
                  earlier.stream()
                      .flatMap(
                          revision ->
                              stored
                                  .checker()
                                  .check(addon(mutation.apply(revision.resources()), revision))
                                  .stream()),
                  old.stream()
                      .flatMap(
                          each ->
                              findings(
                                  each,
                                  inRelease(each, earlier.isEmpty() ? pending : earlier.get(0)))
                                  .stream()));
      return answer.give(findings(subject, inRelease(subject, pending)), before);
    }
    return answer.give(
        findings(subject, inCluster(subject)),
        () -> old.stream().flatMap(each -> findings(each, inCluster(each)).stream()));
  }

  /** Returns what is wrong with an object, and with the definitions that take images from it. */
  private List<Finding> findings(Resource subject, Addon addon) {
    Stream<Resource> served =
        addon.releases(subject).stream()
            .flatMap(release -> release.definitions().stream())
            .map(Definition::resource);
    return Stream.concat(Stream.of(subject), served)
        .distinct()
        .flatMap(each -> stored.checker().check(each, addon).stream())
        .filter(finding -> finding.concerns(subject))
        .toList();
  }

  private Addon inRelease(Resource subject, Revision revision) {
    return addon(withSubject(mutation.apply(revision.resources()), subject), revision);
  }

  private Addon addon(List<Resource> resources, Revision revision) {
    return new Addon(
        resources,
        settings.target().or(stored::target).orElse(revision.target()),
        Sight.WHOLE,
        Addon.Surroundings.NONE);
  }

  private Addon inCluster(Resource subject) {
    List<Resource> resources = new ArrayList<>(withSubject(stored.definitions(), subject));
    FileTemplate.in(subject).stream()
        .filter(
            template ->
                template.template().text().matches("[a-z0-9][a-z0-9.-]*")
                    && template.namespace().matches("[a-z0-9-]+"))
        .map(template -> List.of(template.namespace(), template.template().text()))
        .distinct()
        .forEach(name -> stored.configMap(name.get(0), name.get(1)).ifPresent(resources::add));
    Target target =
        settings.target().or(stored::target).orElseGet(() -> Target.ofObjects(List.of(subject)));
    return new Addon(resources, target, Sight.CLUSTER, Addon.Surroundings.NONE);
  }

  private static List<Resource> withSubject(List<Resource> others, Resource subject) {
    return Stream.concat(
            others.stream().filter(other -> !other.hasSameIdentity(subject)), Stream.of(subject))
        .toList();
  }
}
