package io.kbguard.it.conformance;

import io.kbguard.it.harness.Tools;
import io.kbguard.it.pods.Image;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Stand-ins for the images of upstream's Redis and RabbitMQ charts, with the real servers. */
final class DatabaseImages {
  private static final String DBCTL = "/opt/dbctl";

  /** The chart calls dbctl only for a pod's role. */
  private static final String ROLE =
      """
      #!/bin/sh
      case $(REDISCLI_AUTH=$REDIS_DEFAULT_PASSWORD redis-cli role) in
        master*) printf primary ;;
        slave*) printf secondary ;;
        *) exit 1 ;;
      esac
      """;

  private static final String RABBITMQ =
      """
      #!/bin/sh
      mkdir -p /var/lib/rabbitmq/log
      exec %s/lib/rabbitmq/sbin/"${0##*/}" "$@"
      """;

  private DatabaseImages() {}

  static Image redis(String name) {
    if (name.contains("/dbctl:")) {
      return AddonImages.withOnly(Map.of("dbctl", DBCTL))
          .script(DBCTL, ROLE)
          .script("/config/empty", "");
    }
    return withPackage(Tools.fromCondaForge("redis-server", "redis-server")).script(DBCTL, ROLE);
  }

  static Image rabbitMq(String name) {
    Path server = Tools.fromCondaForge("rabbitmq-server", "rabbitmq-server");
    Image image =
        withPackage(server)
            .path("/opt/rabbitmq/sbin")
            .env("HOME", "/var/lib/rabbitmq")
            .env("LC_ALL", "C.UTF-8")
            .env("RABBITMQ_CONFIG_FILES", "/etc/rabbitmq/conf.d")
            .env(
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
                "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none")
            .script(
                "/etc/passwd",
                "root:x:0:0::/root:/bin/sh\nrabbitmq:x:999:999::/var/lib/rabbitmq:/bin/sh\n")
            .script("/etc/group", "root:x:0:\nrabbitmq:x:999:\n");
    for (String program : List.of("rabbitmq-server", "rabbitmqctl")) {
      image = image.script("/opt/rabbitmq/sbin/" + program, RABBITMQ.formatted(prefixOf(server)));
    }
    return image;
  }

  /** A package of conda-forge works only at the path where it was installed. */
  private static Image withPackage(Path program) {
    Path prefix = prefixOf(program);
    return Image.base().bind(prefix.toString(), prefix).path(prefix + "/bin");
  }

  private static Path prefixOf(Path program) {
    try {
      return program.getParent().getParent().toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
