package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;

/** Three real etcd members as the Component {@code demo-db}, for tests outside this package. */
public final class RunningEtcd implements AutoCloseable {
  private final Etcds etcds = new Etcds(0, 1, 2);
  private final Namespace namespace;
  private final Component component;

  /**
   * Stores the Cluster {@code demo} in a new namespace, and waits until the members take writes.
   */
  public RunningEtcd(ApiServer api) {
    etcds.heal();
    namespace = Namespace.create(api);
    component = new Component(namespace, "db", Definition.of(etcds), etcds.subnet, 3);
  }

  public String namespace() {
    return namespace.name();
  }

  /** Kills a follower, whose pod stays Ready, and returns the pod's name. */
  public String loseOne() {
    return component.pod(etcds.loseOne());
  }

  /** Begins a scale-out whose new member founds a cluster of its own. */
  public void scaleOutToStray() {
    etcds.addStray();
    resize(4, 3);
    component.runPod(Voters.SPARE);
  }

  /** Brings back three healthy members, with no scale under way. */
  public void heal() {
    etcds.heal();
    resize(3, 3);
    namespace
        .api()
        .kubectl(
            "-n", namespace(), "delete", "pod", component.pod(Voters.SPARE), "--ignore-not-found")
        .orFail();
  }

  private void resize(int replicas, int joined) {
    component.recordJoins(replicas, joined);
    String patch = "spec: {replicas: " + replicas + "}";
    namespace.call("PATCH", Component.APPS, "components/demo-db", patch).run();
    namespace.call("PATCH", "workloads.kubeblocks.io/v1", "instancesets/demo-db", patch).run();
  }

  @Override
  public void close() {
    etcds.close();
  }
}
