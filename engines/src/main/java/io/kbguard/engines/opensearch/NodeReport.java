package io.kbguard.engines.opensearch;

import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hc.core5.http.NoHttpResponseException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What one node says of itself. Each page is read from the node's own state, so that none waits for
 * a node that hangs.
 *
 * @param master the id of the node that it follows; empty if it has none
 * @param state on the master, the cluster's nodes, its voting configuration and its routing table
 */
record NodeReport(String id, List<String> roles, String clusterId, String master, JsonNode state) {
  private static final int MOST = 16 << 20;
  private static final String STATE = "/_cluster/state/%s?local=true&filter_path=%s";

  static NodeReport read(ProbeRun run, Endpoint given) throws IOException {
    Endpoint node = given;
    JsonNode local;
    try {
      local = local(run, node);
    } catch (NoHttpResponseException plainRefused) {
      node = DemoSecurity.of(given).orElseThrow(() -> plainRefused);
      local = local(run, node);
    }
    Map.Entry<String, JsonNode> own =
        local
            .path("nodes")
            .propertyStream()
            .findFirst()
            .orElseThrow(
                () ->
                    new UnusableReplyException(
                        "its reply is not that of OpenSearch or Elasticsearch"));
    JsonNode view = get(run, node, STATE.formatted("master_node", "cluster_uuid,master_node"));
    String master = view.path("master_node").asString("");
    return new NodeReport(
        own.getKey(),
        own.getValue().path("roles").valueStream().map(each -> each.asString("")).toList(),
        view.path("cluster_uuid").asString(""),
        master,
        master.equals(own.getKey()) ? state(run, node) : JsonNodeFactory.instance.missingNode());
  }

  private static JsonNode local(ProbeRun run, Endpoint node) throws IOException {
    return get(run, node, "/_nodes/_local/process?filter_path=nodes.*.roles,nodes.*.name");
  }

  private static JsonNode state(ProbeRun run, Endpoint master) throws IOException {
    // A pattern that matches no index leaves out the mappings.
    JsonNode voting =
        get(
            run,
            master,
            STATE.formatted(
                "nodes,metadata/kbguard-none*",
                "nodes.*.name,nodes.*.transport_address,metadata.cluster_coordination.last_committed_config"));
    String fields =
        Stream.of("state", "node", "recovery_source.type")
            .map(field -> "routing_table.indices.*.shards.*." + field)
            .collect(Collectors.joining(","));
    return JsonFields.copyOf(voting)
        .setAll(JsonFields.copyOf(get(run, master, STATE.formatted("routing_table", fields))));
  }

  private static JsonNode get(ProbeRun run, Endpoint node, String path) throws IOException {
    return ProbeHttp.get(run, node, path, MOST).json();
  }

  boolean isMaster() {
    return id.equals(master);
  }

  boolean mayBeMaster() {
    return roles.contains("master") || roles.contains("cluster_manager");
  }

  boolean holdsData() {
    return roles.stream().anyMatch(role -> role.startsWith("data") || role.matches("warm|search"));
  }
}
