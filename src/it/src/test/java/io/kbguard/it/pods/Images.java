package io.kbguard.it.pods;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.it.harness.Tools;
import java.io.File;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Stand-ins for the images that the tests name. The servers in them are the real ones. */
public final class Images {
  private static final String ZOOKEEPER = "/opt/bitnami/zookeeper";
  private static final Pattern ZOOKEEPER_JARS =
      Pattern.compile(
          "(zookeeper|slf4j-api|logback|metrics-core|snappy-java|commons-io|commons-cli|simpleclient\\w*|jetty|javax.servlet|netty-(handler|common|buffer|transport|codec-base|resolver))-.*\\.jar");

  private Images() {}

  /** Chooses by the last part of the image's repository. Any other name gets the base image. */
  public static Image byName(String image) {
    String name = image.substring(image.lastIndexOf('/') + 1).split("[:@]")[0];
    return switch (name) {
      case "zookeeper" -> zooKeeper();
      case "etcd" -> etcd();
      case "kbguard" -> kbguard();
      default -> Image.base();
    };
  }

  /** ZooKeeper from the test class path, in the layout of Bitnami's image. */
  public static Image zooKeeper() {
    Image image =
        Image.base()
            .user(1001)
            .path(ZOOKEEPER + "/bin")
            .entrypoint("/entrypoint.sh", "/run.sh")
            .script("/entrypoint.sh", "#!/bin/bash\nexec \"$@\"\n")
            .script(
                "/run.sh", "#!/bin/bash\nexec " + ZOOKEEPER + "/bin/zkServer.sh start-foreground\n")
            .script("/usr/local/bin/nc", resource("nc"))
            .script(ZOOKEEPER + "/conf/logback.xml", resource("logback.xml"))
            .script(
                ZOOKEEPER + "/java.security",
                "networkaddress.cache.ttl=0\nnetworkaddress.cache.negative.ttl=0\n");
    for (String script : List.of("zkEnv.sh", "zkServer.sh", "zkCli.sh")) {
      image = image.script(ZOOKEEPER + "/bin/" + script, resource(script));
    }
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      Path jar = Path.of(entry);
      if (ZOOKEEPER_JARS.matcher(String.valueOf(jar.getFileName())).matches()) {
        image = image.bind(ZOOKEEPER + "/lib/" + jar.getFileName(), jar);
      }
    }
    return image;
  }

  public static Image etcd() {
    return Image.base()
        .entrypoint("etcd")
        .bind("/usr/local/bin/etcd", Tools.find("etcd"))
        .bind("/usr/local/bin/etcdctl", Tools.find("etcdctl"));
  }

  /** The folder that the build has just assembled. */
  public static Image kbguard() {
    return kbguard(Tools.KBGUARD.getParent().getParent());
  }

  public static Image kbguard(Path home) {
    return Image.base()
        .user(65532)
        .bind("/opt/kbguard", home)
        .path("/opt/kbguard/bin")
        .env("KBGUARD_JAVA_OPTS", "-Xmx96m")
        .entrypoint("/opt/kbguard/bin/kbguard");
  }

  private static String resource(String name) {
    return Host.io(
        () -> {
          try (InputStream in = Images.class.getResourceAsStream("zookeeper/" + name)) {
            return new String(in.readAllBytes(), UTF_8);
          }
        });
  }
}
