package io.kbguard.it.conformance;

import com.google.common.util.concurrent.RateLimiter;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Image;
import io.kbguard.it.pods.Images;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.node.ObjectNode;

/** What one test has set up. A failure leaves a report of it in {@code target/conformance}. */
final class Scenario implements AfterEachCallback {
  // Starting pods is the work that takes the processors, so the scenarios take turns.
  private static final RateLimiter STARTS = RateLimiter.create(1.0 / 20);

  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<Deployed> clusters = new ArrayList<>();

  <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Returns a namespace whose pods run, with no Cluster yet. */
  Deployed namespace(ControlPlane plane, Function<String, Image> images) {
    STARTS.acquire();
    Deployed cluster = own(new Deployed(plane, images));
    clusters.add(cluster);
    return cluster;
  }

  /** Returns the client of a Cluster that the caller is yet to create. */
  Ensembles prepare(ControlPlane plane, Addon addon) {
    return own(new Ensembles(addon, namespace(plane, Images::byName)));
  }

  /** Creates a Cluster, whose spec is made from that of a component, and does not wait for it. */
  Ensembles create(
      ControlPlane plane, Addon addon, int replicas, Function<ObjectNode, String> spec) {
    ObjectNode component = addon.component(plane.definition(addon.id()), replicas);
    Ensembles ensembles = prepare(plane, addon);
    ensembles.cluster().createCluster(spec.apply(component));
    return ensembles;
  }

  /** Returns a Cluster of one Component that serves. */
  Ensembles running(ControlPlane plane, Addon addon, int replicas) {
    Ensembles ensemble = create(plane, addon, replicas, "componentSpecs: [%s]"::formatted);
    ensemble.assertWhole(replicas);
    return ensemble;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      context
          .getExecutionException()
          .filter(failure -> !(failure instanceof org.opentest4j.TestAbortedException))
          .ifPresent(failure -> report(context, failure));
    } finally {
      Assertions.assertAll(parts.stream().map(part -> part::close));
    }
  }

  private void report(ExtensionContext context, Throwable failure) {
    String name =
        "%s-%s-%s.log"
            .formatted(
                KubeBlocksRelease.current().folder().getFileName(),
                context.getRequiredTestClass().getSimpleName(),
                context.getRequiredTestMethod().getName());
    Path file = Tools.ROOT.resolve("src/it/target/conformance").resolve(name);
    Scratch.write(
        file,
        clusters.stream()
            .map(Deployed::report)
            .collect(Collectors.joining("\n\n", failure + "\n\n", "")));
    System.err.println("The objects and logs of a failed scenario are in " + file);
  }
}
