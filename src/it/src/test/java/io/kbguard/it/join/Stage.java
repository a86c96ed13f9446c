package io.kbguard.it.join;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.join.Store.Type;
import io.kbguard.it.pods.Image;
import io.kbguard.it.pods.PodRunner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A namespace with its own pod runner, for one test. A failure prints the logs of all pods. */
final class Stage implements AfterEachCallback {
  private static final AtomicInteger SERIAL = new AtomicInteger();

  private final Store store = new Store(ApiServer.shared(), "join-" + SERIAL.incrementAndGet());
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<Supplier<String>> reports = new ArrayList<>();
  private final PodRunner runner;

  Stage(Function<String, Image> images) {
    store.api().kubectl("create", "namespace", store.namespace()).orFail();
    runner = new PodRunner(store.api().client(), store.namespace(), Scratch.folder("pods"), images);
    reports.add(() -> runner.report(15));
    parts.push(runner);
    // These go first, so that no server dials a pod's address after its network is gone.
    parts.push(
        () ->
            store
                .api()
                .kubectl(
                    "delete",
                    "-n",
                    store.namespace(),
                    "instancesets,statefulsets,pods",
                    "--all",
                    "--force",
                    "--wait=false")
                .orFail());
  }

  Store store() {
    return store;
  }

  PodRunner runner() {
    return runner;
  }

  <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  void report(Supplier<String> text) {
    reports.add(text);
  }

  /** Stores an addon under a name of this test's own, and returns its definition as admitted. */
  JsonNode install(String addon, boolean optIn, Consumer<ObjectNode> changeSpec) {
    List<ObjectNode> objects = Json.documents(Json.resource(Stage.class, addon + ".yaml"));
    ObjectNode definition = objects.remove(objects.size() - 1);
    objects.forEach(template -> store.put(Type.CONFIG_MAP, template));
    String name = addon + "-" + store.namespace() + (optIn ? "-guarded" : "");
    definition.withObject("/metadata").put("name", name);
    if (optIn) {
      definition.withObject("/metadata/labels").put("kbguard.io/inject", "true");
    }
    for (String files : List.of("/spec/configs", "/spec/scripts")) {
      definition.at(files).forEach(file -> ((ObjectNode) file).put("namespace", store.namespace()));
    }
    changeSpec.accept(definition.withObject("/spec"));
    parts.addLast(() -> store.delete(Type.DEFINITION, name));
    return store.create(Type.DEFINITION, definition);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (context.getExecutionException().isPresent()) {
      reports.forEach(report -> System.err.println(report.get()));
    }
    org.junit.jupiter.api.Assertions.assertAll(parts.stream().map(part -> part::close));
  }
}
