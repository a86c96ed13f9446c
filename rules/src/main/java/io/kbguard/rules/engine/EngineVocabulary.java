package io.kbguard.rules.engine;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * The words by which scripts, settings and images refer to one engine. An engine's package provides
 * one as a service. The rules apply all of them to every addon, since a script may drive an engine
 * that runs elsewhere.
 */
public interface EngineVocabulary {
  /** Returns a regular expression for each term that the engine has words for. */
  Map<EngineTerm, String> terms();

  /** Returns the marks by which the engine can keep a member's name out of use. */
  default List<MemberExclusion> exclusions() {
    return List.of();
  }

  /** Returns the vocabulary of every engine. */
  static Stream<EngineVocabulary> all() {
    return ServiceLoader.load(EngineVocabulary.class, EngineVocabulary.class.getClassLoader())
        .stream()
        .map(ServiceLoader.Provider::get);
  }
}
