package io.kbguard.engines.etcd.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.cluster.workload.InjectedWorkloads;
import io.kbguard.cluster.workload.MemberAccess;
import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.HostReplies;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** Tells which of a workload's pods run which etcd members. */
final class EtcdPods {
  private EtcdPods() {}

  static EtcdClient client(MemberAccess access) {
    return new EtcdClient(access.port(), access.tls(), access.peerTls(), access.login());
  }

  /** Returns the clusters with quorum, the largest first. A pod counts if it answers as itself. */
  static List<LiveCluster> liveClusters(EtcdClient etcd, List<JsonNode> pods)
      throws InterruptedException {
    Map<String, MemberList> voters = new TreeMap<>();
    for (MemberList answer :
        HostReplies.of(InjectedWorkloads.addresses(pods), etcd.port(), etcd::liveList).answers()) {
      pods.stream()
          .filter(pod -> Pods.address(pod).equals(answer.source()))
          .filter(pod -> answer.self().filter(self -> isAt(self, pod)).isPresent())
          .forEach(pod -> voters.put(Api.nameOf(pod), answer));
    }
    return LiveCluster.among(voters);
  }

  /**
   * Returns the name of the pod that a member stands for. It has no name before its first start.
   */
  static String podOf(MemberList.Member member) {
    return member.name().isEmpty() ? JoiningPod.nameIn(member.host()) : member.name();
  }

  /** Whether a member is that pod's, and not that of its namesake in another namespace. */
  static boolean isAt(MemberList.Member member, JsonNode pod) {
    String name = Api.nameOf(pod);
    String host = member.host();
    return (podOf(member).equals(name) || JoiningPod.nameIn(host).equals(name))
        && (!host.matches(".*\\.svc(\\..*)?")
            || host.contains("." + Api.namespaceOf(pod) + ".svc"));
  }
}
