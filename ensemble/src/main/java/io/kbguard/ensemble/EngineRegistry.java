package io.kbguard.ensemble;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** The implementations of one service, as the engines' packages declare them. */
public final class EngineRegistry<T extends EngineService> {
  public static final EngineRegistry<Engine> ENGINES = new EngineRegistry<>(Engine.class);

  private final List<T> all;

  public EngineRegistry(Class<T> service) {
    all =
        ServiceLoader.load(service, service.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
  }

  public List<T> all() {
    return all;
  }

  public Optional<T> find(String id) {
    return all.stream().filter(each -> each.id().equalsIgnoreCase(id)).findFirst();
  }
}
