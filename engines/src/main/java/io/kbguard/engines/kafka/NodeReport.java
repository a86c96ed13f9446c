package io.kbguard.engines.kafka;

import com.google.common.base.Strings;
import io.kbguard.ensemble.probe.Endpoint;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/**
 * What one broker or controller says of itself.
 *
 * @param id its own, unless it is a controller before Kafka 3.7, or a broker that is fenced
 * @param isBroker whether the port that was dialled is a broker's
 * @param controllerId under ZooKeeper, the broker that is the controller
 * @param registered the nodes of its kind that it knows
 */
record NodeReport(
    Optional<Integer> id,
    boolean isBroker,
    String clusterId,
    int controllerId,
    List<Registration> registered) {
  private static final byte CONTROLLERS = 2;

  /** The address that a node advertises. It is only compared, and never dialled. */
  record Registration(int id, String host, int port) {
    boolean mayBe(Endpoint endpoint) {
      return endpoint.isListedAs(host)
          && (endpoint.isForwarded() || endpoint.host().isEmpty() || endpoint.port() == port);
    }
  }

  NodeReport withId(int known) {
    return new NodeReport(Optional.of(known), isBroker, clusterId, controllerId, registered);
  }

  static NodeReport read(KafkaConnection node, Endpoint endpoint) throws IOException {
    if (node.versionOf(ApiKeys.METADATA) >= 0) {
      MetadataResponseData cluster =
          node.ask(new MetadataRequestData().setTopics(List.of()), MetadataResponseData.class);
      List<Registration> brokers =
          cluster.brokers().stream()
              .map(each -> new Registration(each.nodeId(), each.host(), each.port()))
              .toList();
      return new NodeReport(
          ownId(node, endpoint, brokers),
          true,
          Strings.nullToEmpty(cluster.clusterId()),
          cluster.controllerId(),
          brokers);
    }
    if (node.versionOf(ApiKeys.DESCRIBE_CLUSTER) < 1) {
      return new NodeReport(Optional.empty(), false, "", -1, List.of());
    }
    DescribeClusterResponseData cluster =
        node.ask(
            new DescribeClusterRequestData().setEndpointType(CONTROLLERS),
            DescribeClusterResponseData.class);
    List<Registration> controllers =
        cluster.brokers().stream()
            .map(each -> new Registration(each.brokerId(), each.host(), each.port()))
            .toList();
    return new NodeReport(
        ownId(node, endpoint, controllers), false, cluster.clusterId(), -1, controllers);
  }

  /**
   * A node describes no settings but its own. It logs each refusal, so the id that is registered
   * for its address is tried first.
   */
  private static Optional<Integer> ownId(
      KafkaConnection node, Endpoint endpoint, List<Registration> all) throws IOException {
    for (List<Registration> candidates :
        List.of(all.stream().filter(each -> each.mayBe(endpoint)).toList(), all)) {
      List<String> ids = candidates.stream().map(each -> String.valueOf(each.id())).toList();
      Optional<Integer> found =
          settings(node, ConfigResource.Type.BROKER, ids, "broker.id").keySet().stream()
              .findFirst()
              .map(Integer::valueOf);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /**
   * Returns one setting of some resources, by their names. Those that are not there are left out.
   */
  static Map<String, String> settings(
      KafkaConnection node, ConfigResource.Type type, List<String> names, String key)
      throws IOException {
    Map<String, String> values = new HashMap<>();
    if (names.isEmpty()) {
      return values;
    }
    DescribeConfigsRequestData request = new DescribeConfigsRequestData();
    for (String name : names) {
      request
          .resources()
          .add(
              new DescribeConfigsRequestData.DescribeConfigsResource()
                  .setResourceType(type.id())
                  .setResourceName(name)
                  .setConfigurationKeys(List.of(key)));
    }
    for (DescribeConfigsResponseData.DescribeConfigsResult result :
        node.ask(request, DescribeConfigsResponseData.class).results()) {
      node.requireRights(result.errorCode());
      if (result.errorCode() == Errors.NONE.code()) {
        values.put(
            result.resourceName(),
            result.configs().stream()
                .map(each -> Strings.nullToEmpty(each.value()))
                .collect(Collectors.joining()));
      }
    }
    return values;
  }
}
