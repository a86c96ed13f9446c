package io.kbguard.engines.opensearch;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import io.kbguard.rules.engine.MemberExclusion;
import java.util.List;
import java.util.Map;

/** The words of Elasticsearch and OpenSearch. */
public final class OpenSearchVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(EngineTerm.POSIX_IMAGE, "elasticsearch");
  }

  @Override
  public List<MemberExclusion> exclusions() {
    return List.of(
        MemberExclusion.of(
            "an allocation exclusion",
            "allocation\\.exclude\\._(name|host|ip)",
            "allocation\\.exclude\\._\\w++[\\\\\" ]*+:[\\\\ ]*+(null|\"\\\\?\")"
                + "|allocation\\.exclude.{0,2000}DELETE"),
        MemberExclusion.of(
            "a voting exclusion",
            "POST.{0,300}voting_config_exclusions",
            "DELETE.{0,300}voting_config_exclusions"));
  }
}
