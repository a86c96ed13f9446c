package io.kbguard.engines.kafka;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.MetadataRequest;

/**
 * Where a cluster's partitions lie, as one broker knows it.
 *
 * @param brokers the ids of those that are registered and not fenced
 * @param layouts each with the number of partitions that have it
 */
record Partitions(Set<Integer> brokers, Multiset<Layout> layouts) {
  /**
   * A partition's replicas, those that are in sync, and its topic's {@code min.insync.replicas}.
   */
  record Layout(Set<Integer> replicas, Set<Integer> inSync, int minimum) {}

  static Partitions read(KafkaConnection broker) throws IOException {
    MetadataResponseData cluster =
        broker.ask(
            MetadataRequest.Builder.allTopics().build(broker.versionOf(ApiKeys.METADATA)).data(),
            MetadataResponseData.class);
    Map<String, String> minimums =
        NodeReport.settings(
            broker,
            ConfigResource.Type.TOPIC,
            cluster.topics().stream()
                .map(MetadataResponseData.MetadataResponseTopic::name)
                .toList(),
            "min.insync.replicas");
    Multiset<Layout> layouts = HashMultiset.create();
    for (MetadataResponseData.MetadataResponseTopic topic : cluster.topics()) {
      int minimum =
          Objects.requireNonNullElse(Ints.tryParse(minimums.getOrDefault(topic.name(), "")), 1);
      for (MetadataResponseData.MetadataResponsePartition each : topic.partitions()) {
        layouts.add(
            new Layout(
                Set.copyOf(each.replicaNodes()),
                Set.copyOf(each.isrNodes()),
                Math.min(minimum, each.replicaNodes().size())));
      }
    }
    return new Partitions(
        cluster.brokers().stream()
            .map(MetadataResponseData.MetadataResponseBroker::nodeId)
            .collect(Collectors.toSet()),
        layouts);
  }

  /** Returns the ids of all brokers that are registered, or have a replica. */
  Set<Integer> ids() {
    Set<Integer> ids = new TreeSet<>(brokers);
    layouts.elementSet().forEach(each -> ids.addAll(each.replicas()));
    return ids;
  }

  long outOfSync(int broker) {
    return layouts.elementSet().stream()
        .filter(each -> each.replicas().contains(broker) && !each.inSync().contains(broker))
        .mapToLong(layouts::count)
        .sum();
  }
}
