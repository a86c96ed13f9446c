package io.kbguard.engines.etcd;

import io.kbguard.rules.engine.EngineTerm;
import io.kbguard.rules.engine.EngineVocabulary;
import java.util.Map;

/** The words of etcd, also where k3s embeds it. */
public final class EtcdVocabulary implements EngineVocabulary {
  @Override
  public Map<EngineTerm, String> terms() {
    return Map.of(
        EngineTerm.FOUNDS_CLUSTER,
        "--(force-new-cluster|cluster-init)(?![\\w-]|=false)",
        EngineTerm.NEW_CLUSTER_STATE,
        "initial[-_]cluster[-_]state(?=[\"']?[:= ] *+[\"']?new\\b)");
  }
}
