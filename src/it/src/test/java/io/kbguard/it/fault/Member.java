package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoiningPod;
import java.nio.file.Path;
import java.util.List;

/**
 * What one pod is given when it is created.
 *
 * @param host its DNS name
 * @param address the only address at which its server may listen. All pods can use the same ports
 * @param peers the DNS names of the Component's pods, this one included
 * @param folder holds its volumes, its permit, and any file that the driver renders for it
 */
public record Member(int ordinal, String host, String address, List<String> peers, Path folder) {
  public String name() {
    return JoiningPod.nameIn(host);
  }

  public Path permit() {
    return folder.resolve("founders");
  }

  public JoiningPod pod() {
    return new JoiningPod(name(), peers, permit());
  }
}
