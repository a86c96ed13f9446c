package io.kbguard.cluster.validate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kbguard.cluster.Request;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.Verdict;
import io.kbguard.rules.Checker;
import io.kbguard.rules.model.Catalog;
import io.kbguard.rules.model.Kind;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/**
 * Validation of an addon of kbguard's own, which no cluster holds. It loads and compiles what the
 * first real review would otherwise wait for, the cluster's schemas and a team's rules included.
 */
public final class Rehearsal {
  private static final String NAME = "kbguard-rehearsal";

  private final Stored cluster;
  private final Settings settings;
  private final UnaryOperator<List<Resource>> mutation;

  /** The arguments are those of the real {@link Validation}. */
  public Rehearsal(Stored cluster, Settings settings, UnaryOperator<List<Resource>> mutation) {
    this.cluster = cluster;
    this.settings = settings;
    this.mutation = mutation;
  }

  /** Returns the objects to have judged in a round. */
  public List<JsonNode> objects(int round) {
    return addon(Integer.toString(round)).stream()
        .filter(object -> !object.is(Kind.CONFIG_MAP))
        .map(object -> JsonTrees.toJson(object.node()))
        .toList();
  }

  /** Judges one of the {@link #objects} in sight of the cluster, and then as part of a release. */
  public Verdict review(Request request) {
    List<Resource> addon = addon(request.object().at("/metadata/labels/round").asString(""));
    Revision revision = new Revision(addon, Target.ofObjects(addon), "");
    Releases helm = (object, author) -> Optional.of(new Releases.InProgress(revision, List.of()));
    Stored stored = new Beside(addon);
    new Validation(stored, helm, settings, mutation).review(request);
    return new Validation(stored, (object, author) -> Optional.empty(), settings, mutation)
        .review(request);
  }

  /** Each round has scripts of its own, so that no cache spares it the work. */
  private static List<Resource> addon(String round) {
    try (InputStream in = requireNonNull(Rehearsal.class.getResourceAsStream("rehearsal.yaml"))) {
      String manifests = new String(in.readAllBytes(), UTF_8);
      return Resource.in(Documents.read(manifests.replace("ROUND", round)));
    } catch (IOException | SyntaxException e) {
      throw new IllegalStateException("the rehearsal's addon is damaged", e);
    }
  }

  /** The cluster, as if it held the addon. */
  private final class Beside implements Stored {
    private final List<Resource> addon;

    Beside(List<Resource> addon) {
      this.addon = addon;
    }

    @Override
    public List<Resource> definitions() {
      return cluster.definitions();
    }

    @Override
    public Catalog catalog() {
      return cluster.catalog();
    }

    /** It asks the API server all the same, since that call too is slow the first time. */
    @Override
    public Optional<Resource> configMap(String namespace, String name) {
      cluster.configMap(namespace, NAME);
      return addon.stream().filter(object -> object.name().equals(name)).findFirst();
    }

    @Override
    public Checker checker() {
      return cluster.checker();
    }

    @Override
    public Optional<Target> target() {
      return cluster.target();
    }
  }
}
