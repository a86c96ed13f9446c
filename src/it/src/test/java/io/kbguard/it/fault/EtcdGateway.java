package io.kbguard.it.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Base64;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON gateway of the etcd at one address. Each call has a connection of its own, so a reply
 * may come from a later server than the one before it did.
 */
record EtcdGateway(String address) implements Driver.Client {
  private static final int TIMEOUT_MILLIS = 4000;

  @Override
  public void put(String key) throws IOException {
    call("kv/put", "{\"key\": \"%s\"}", encode(key));
  }

  @Override
  public boolean has(String key) throws IOException {
    return call("kv/range", "{\"key\": \"%s\"}", encode(key)).has("kvs");
  }

  @Override
  public Set<String> keys() throws IOException {
    return call("kv/range", "{\"key\": \"%1$s\", \"range_end\": \"%1$s\"}", encode("\0"))
        .path("kvs")
        .valueStream()
        .map(pair -> new String(Base64.getDecoder().decode(pair.get("key").asString()), UTF_8))
        .collect(Collectors.toSet());
  }

  @Override
  public Set<String> voters() throws IOException {
    return call("cluster/member/list", "{}", "")
        .path("members")
        .valueStream()
        .filter(member -> !member.has("isLearner"))
        .map(member -> URI.create(member.at("/peerURLs/0").asString()).getHost())
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {}

  private JsonNode call(String path, String format, String key) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection)
            URI.create("http://" + address + ":2379/v3/" + path).toURL().openConnection();
    http.setConnectTimeout(TIMEOUT_MILLIS);
    http.setReadTimeout(TIMEOUT_MILLIS);
    http.setRequestProperty("Connection", "close");
    http.setDoOutput(true);
    try {
      http.getOutputStream().write(format.formatted(key).getBytes(UTF_8));
      try (InputStream reply = http.getInputStream()) {
        return JsonMapper.shared().readTree(reply.readAllBytes());
      }
    } finally {
      http.disconnect();
    }
  }

  private static String encode(String key) {
    return Base64.getEncoder().encodeToString(key.getBytes(UTF_8));
  }
}
