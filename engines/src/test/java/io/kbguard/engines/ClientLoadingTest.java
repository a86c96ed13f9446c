package io.kbguard.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.kbguard.cluster.audit.AuditedEngine;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.cluster.component.StatefulSetOperator;
import io.kbguard.cluster.inject.InjectedEngine;
import io.kbguard.cluster.inject.InjectedOperator;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.WorkloadEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.join.JoinEngine;
import io.kbguard.ensemble.probe.ProbeRequest;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the services in a class loader of their own, to see which libraries they load. */
class ClientLoadingTest {
  private static final Map<String, List<String>> LIBRARIES =
      Map.of(
          "zookeeper",
          List.of("org.apache.zookeeper.", "org.apache.curator."),
          "etcd",
          List.of("io.grpc.", "io.etcd.", "com.google.protobuf."),
          "redis",
          List.of("redis.clients."),
          "mongodb",
          List.of("com.mongodb.", "org.bson."),
          "kafka",
          List.of("org.apache.kafka."),
          "mysql",
          List.of("org.mariadb."));

  /** Does what the commands and the server do with every engine, and then probes one. */
  public static final class Client implements Consumer<String> {
    @Override
    @SuppressWarnings("NullAway") // Making a reconciler needs no API server.
    public void accept(String probed) {
      Stream.of(GuardedEngine.ALL, AuditedEngine.ALL, StatefulSetOperator.ALL, InjectedOperator.ALL)
          .forEach(registry -> assertThat(registry.all()).isNotEmpty());
      JoinEngine.ALL.all().forEach(JoinEngine::options);
      InjectedEngine.ALL.all().forEach(InjectedEngine::homeVariable);
      InjectedWorkloads unwatched = new InjectedWorkloads(null, null, null, null);
      WorkloadEngine.ALL.all().forEach(engine -> engine.reconcilers(unwatched));
      Optional<Engine> engine = EngineRegistry.ENGINES.find(probed);
      try {
        if (engine.isPresent()) {
          engine.get().probe(ProbeRequest.of(List.of(), Duration.ofSeconds(1)));
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "zookeeper", "etcd", "redis", "mongodb", "kafka", "mysql"})
  void aClientLibraryLoadsOnlyWhenItsEngineIsAsked(String probed) throws Exception {
    Set<String> loaded = classesLoadedBy(probed);

    LIBRARIES.forEach(
        (engine, prefixes) ->
            assertThat(
                    loaded.stream().anyMatch(name -> prefixes.stream().anyMatch(name::startsWith)))
                .as("the client of %s is loaded", engine)
                .isEqualTo(engine.equals(probed)));
  }

  /** The loader stays open, since a client's threads may still load classes as they end. */
  @SuppressWarnings("unchecked")
  private static Set<String> classesLoadedBy(String probed) throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry :
        Splitter.on(File.pathSeparator).split(System.getProperty("java.class.path"))) {
      path.add(Path.of(entry).toUri().toURL());
    }
    Set<String> loaded = ConcurrentHashMap.newKeySet();
    ClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            loaded.add(name);
            return super.findClass(name);
          }
        };
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      ((Consumer<String>) loader.loadClass(Client.class.getName()).getConstructor().newInstance())
          .accept(probed);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
    return loaded;
  }
}
