package io.kbguard.linter.render;

import static java.util.Objects.requireNonNull;

import io.kbguard.linter.InputException;
import io.kbguard.linter.chart.Chart;
import io.kbguard.linter.config.ValueSet;
import io.kbguard.linter.source.DocumentOrigin;
import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.ManifestOrigin;
import io.kbguard.linter.source.SourceFile;
import io.kbguard.linter.source.TemplateOrigin;
import io.kbguard.linter.source.Templates;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import io.kbguard.rules.tree.SyntaxException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The objects that are judged as one addon, with the way back to their sources.
 *
 * @param origins by the root of each document
 * @param templateNames see {@link Addon.Surroundings}
 */
public record ManifestSet(
    ValueSet values,
    List<Resource> resources,
    Map<Node, DocumentOrigin> origins,
    Target target,
    AddonScope scope,
    Set<String> templateNames) {
  /** Reads what Helm rendered from a chart. */
  public static ManifestSet ofChart(Chart chart, ValueSet values, String output)
      throws InputException {
    Templates templates = new Templates(chart.sources(), values.values().files());
    Map<Node, DocumentOrigin> origins = new LinkedHashMap<>();
    Map<String, TemplateOrigin> latest = new HashMap<>();
    for (RenderedTemplate each : RenderedTemplate.in(output)) {
      String path = each.path();
      SourceFile rendered = new SourceFile(chart.location() + "/" + path, each.text());
      try {
        // `AsConfig` and `quote` keep the line ends of a checkout, which a block scalar drops.
        for (Node document : Documents.read(each.text(), text -> text.replace("\r\n", "\n"))) {
          TemplateOrigin origin =
              new TemplateOrigin(
                  templates, path, rendered, document, Optional.ofNullable(latest.get(path)));
          latest.put(path, origin);
          origins.put(document, origin);
        }
      } catch (SyntaxException e) {
        throw new InputException("in what " + path + " renders, " + e.getMessage());
      }
    }
    List<Resource> resources = Resource.in(List.copyOf(origins.keySet()));
    return new ManifestSet(
        values,
        resources,
        origins,
        Target.ofChart(chart.metadata()),
        AddonScope.WHOLE,
        templates.names());
  }

  /**
   * Makes addons of plain manifests. They are one addon, unless folders repeat a definition's name,
   * as a "before" and an "after" do: then each folder is one.
   */
  static List<ManifestSet> ofManifests(Map<SourceFile, List<Node>> files) {
    Map<String, Map<SourceFile, List<Node>>> byFolder = new LinkedHashMap<>();
    files.forEach(
        (file, documents) ->
            byFolder
                .computeIfAbsent(
                    file.path().replaceFirst("[^/]*$", ""), folder -> new LinkedHashMap<>())
                .put(file, documents));
    List<ManifestSet> separate = byFolder.values().stream().map(ManifestSet::of).toList();
    List<String> names =
        separate.stream().flatMap(set -> set.definitionNames().distinct()).toList();
    return files.isEmpty() || Set.copyOf(names).size() < names.size()
        ? separate
        : List.of(of(files));
  }

  private static ManifestSet of(Map<SourceFile, List<Node>> files) {
    Map<Node, DocumentOrigin> origins = new LinkedHashMap<>();
    files.forEach(
        (file, documents) ->
            documents.forEach(document -> origins.put(document, new ManifestOrigin(file))));
    List<Resource> resources = Resource.in(List.copyOf(origins.keySet()));
    boolean fromHelm =
        files.keySet().stream().anyMatch(file -> !RenderedTemplate.in(file.text()).isEmpty());
    boolean exported =
        resources.stream().anyMatch(each -> each.node().get("metadata", "uid").isPresent());
    boolean withTemplates =
        resources.stream().anyMatch(each -> each.is(ResourceKind.CONFIG_MAP))
            && resources.stream().anyMatch(each -> each.is(ResourceKind.COMPONENT_DEFINITION));
    AddonScope scope =
        fromHelm || (withTemplates && !exported) ? AddonScope.WHOLE : AddonScope.EXCERPT;
    return new ManifestSet(
        ValueSet.DEFAULT, resources, origins, Target.ofObjects(resources), scope, Set.of());
  }

  /** Replaces the target that the objects declare, and keeps the least release that they allow. */
  ManifestSet withTarget(Target chosen) {
    Target joined = new Target(chosen.line(), chosen.exact(), target.floor(), false);
    return new ManifestSet(values, resources, origins, joined, scope, templateNames);
  }

  public Stream<String> definitionNames() {
    return resources.stream()
        .filter(each -> each.is(ResourceKind.COMPONENT_DEFINITION))
        .map(Resource::name);
  }

  public Stream<String> manifestPaths() {
    return origins.values().stream()
        .flatMap(
            origin ->
                origin instanceof ManifestOrigin manifest
                    ? Stream.of(manifest.file().path())
                    : Stream.empty());
  }

  public Location locate(Place place) {
    return requireNonNull(origins.get(place.node().root())).locate(place);
  }
}
