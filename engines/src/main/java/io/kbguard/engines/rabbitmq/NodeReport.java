package io.kbguard.engines.rabbitmq;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ReplyJson;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * What one node says of the cluster.
 *
 * @param name its own, such as {@code rabbit@HOST}
 * @param nodes the members of its cluster
 * @param critical the queues that would lose their quorum with it, each as its virtual host and
 *     name
 */
record NodeReport(String name, List<JsonNode> nodes, Set<List<String>> critical) {
  private static final int MOST = 16 << 20;

  static NodeReport read(ProbeRun run, Endpoint node) throws IOException {
    String name =
        get(run, node, "/api/overview?columns=node&disable_stats=true")
            .json()
            .path("node")
            .asString("");

    JsonNode nodes =
        get(
                run,
                node,
                "/api/nodes?columns=name,running,being_drained,partitions,mem_alarm,disk_free_alarm")
            .json();
    HttpReply check = get(run, node, "/api/health/checks/node-is-quorum-critical");
    JsonNode failed = check.status() == 503 ? ReplyJson.parse(check.body()) : check.json();
    return new NodeReport(
        name,
        MemberEntry.limited(nodes.valueStream()),
        failed
            .path("queues")
            .valueStream()
            .map(
                each ->
                    List.of(each.path("virtual_host").asString(""), each.path("name").asString("")))
            .collect(Collectors.toSet()));
  }

  /** Asks what needs no other node. */
  static void greet(ProbeRun run, Endpoint node) throws IOException {
    if (!get(run, node, "/api/whoami").json().has("name")) {
      throw new UnusableReplyException("its reply is not that of RabbitMQ's management port");
    }
  }

  static JsonNode queues(ProbeRun run, Endpoint node) throws IOException {
    String columns =
        "vhost,name,durable,exclusive,node,members,online,messages,slave_nodes,synchronised_slave_nodes";
    return get(run, node, "/api/queues?columns=" + columns).json();
  }

  private static HttpReply get(ProbeRun run, Endpoint node, String path) throws IOException {
    return ProbeHttp.get(run, node, path, MOST);
  }

  Optional<JsonNode> node(String other) {
    return nodes.stream().filter(each -> each.path("name").asString("").equals(other)).findFirst();
  }

  long running() {
    return nodes.stream().filter(each -> each.path("running").asBoolean(false)).count();
  }
}
