package io.kbguard.engines.kafka;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DescribeQuorumRequest;

/**
 * The KRaft quorum, as its leader describes it.
 *
 * @param offsets how far each voter has got in the metadata log, by its id
 * @param isDynamic whether a voter can be taken off the list
 */
record MetadataQuorum(int leader, long committed, Map<Integer, Long> offsets, boolean isDynamic) {
  /** Returns nothing from a controller that does not lead. A broker passes the question on. */
  static Optional<MetadataQuorum> read(KafkaConnection node) throws IOException {
    DescribeQuorumResponseData reply =
        node.ask(
            DescribeQuorumRequest.singletonRequest(new TopicPartition("__cluster_metadata", 0)),
            DescribeQuorumResponseData.class);
    node.requireRights(reply.errorCode());
    return reply.topics().stream()
        .flatMap(topic -> topic.partitions().stream())
        .filter(log -> log.errorCode() == Errors.NONE.code() && log.highWatermark() >= 0)
        .findFirst()
        .map(
            log -> {
              Map<Integer, Long> offsets = new TreeMap<>();
              log.currentVoters()
                  .forEach(voter -> offsets.put(voter.replicaId(), voter.logEndOffset()));
              return new MetadataQuorum(
                  log.leaderId(), log.highWatermark(), offsets, node.hasDynamicQuorum());
            });
  }

  /** Returns the voters' later offsets, beside what was committed at first. */
  MetadataQuorum followedBy(MetadataQuorum later) {
    return new MetadataQuorum(later.leader, committed, later.offsets, isDynamic);
  }

  long lagOf(int voter) {
    return Math.max(0, committed - offsets.getOrDefault(voter, committed));
  }
}
