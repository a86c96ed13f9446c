package io.kbguard.engines.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ReplyJson;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The HTTP port of one Hadoop daemon. */
record HadoopHttp(ProbeRun run, Endpoint endpoint) {
  private static final int LONGEST_REPLY = 16 << 20;

  /** There is room for a daemon that ignores the name, and sends all its settings. */
  private static final int LONGEST_SETTING = 1 << 20;

  /** Returns the beans that fit a name, which are none while the daemon starts. */
  JsonNode beans(String service, String name) throws IOException {
    JsonNode beans =
        get("/jmx?qry=Hadoop:service=" + service + ",name=" + name, LONGEST_REPLY)
            .json()
            .path("beans");
    if (!beans.isArray()) {
      throw new UnusableReplyException("it does not answer as a " + service + " does");
    }
    return beans;
  }

  Optional<String> setting(String name) throws IOException {
    HttpReply page = get("/conf?name=" + name, LONGEST_SETTING);
    return page.status() == 404
        ? Optional.empty()
        : page.json().path("property").path("value").stringValueOpt().map(String::strip);
  }

  /** Returns what {@code hdfs fsck} prints of every block. It changes nothing. */
  String fsck() throws IOException {
    // Only the user that the NameNode runs as may list every folder.
    String user =
        get("/jmx?get=java.lang:type=Runtime::SystemProperties", LONGEST_SETTING)
            .json()
            .at("/beans/0/SystemProperties")
            .valueStream()
            .filter(property -> property.path("key").asString("").equals("user.name"))
            .map(property -> property.path("value").asString(""))
            .findFirst()
            .orElseThrow(() -> new UnusableReplyException("it does not tell its user"));
    return get(
            "/fsck?path=/&files=1&blocks=1&locations=1&openforwrite=1&includeSnapshots=1&user.name="
                + URLEncoder.encode(user, UTF_8),
            LONGEST_REPLY)
        .text();
  }

  /** Parses an attribute that holds JSON inside a string. */
  static JsonNode embedded(JsonNode bean, String attribute) throws UnusableReplyException {
    return ReplyJson.parse(bean.path(attribute).asString(""));
  }

  private HttpReply get(String path, int most) throws IOException {
    return ProbeHttp.get(run, endpoint, path, most);
  }
}
