package io.kbguard.ensemble.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.ClientProtocolException;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.util.Timeout;

/** HTTP for probes. It follows no redirect, uses no proxy, and ends with its {@link ProbeRun}. */
public final class ProbeHttp {
  /** Loads the client, for a probe that needs it from its first moment. */
  public static final ClientWarmUp WARM_UP = new ClientWarmUp(ProbeHttp::warmUp);

  private static final Http1Config HEAD_LIMITS =
      Http1Config.custom().setMaxLineLength(8192).setMaxHeaderCount(100).build();

  private ProbeHttp() {}

  /** Gets a page of a member, and sends its account if it has one. */
  public static HttpReply get(ProbeRun run, Endpoint endpoint, String path, int most)
      throws IOException {
    HttpGet request = new HttpGet(path);
    endpoint
        .login()
        .map(login -> (login.user() + ":" + login.password()).getBytes(UTF_8))
        .ifPresent(
            pair ->
                request.setHeader(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair)));
    return send(run, endpoint.host(), endpoint.port(), endpoint.tls(), request, most);
  }

  /** Gets a page, whose body must have fewer than {@code most} bytes. */
  public static HttpReply get(
      ProbeRun run, String host, int port, Optional<Tls> tls, String path, int most)
      throws IOException {
    return send(run, host, port, tls, new HttpGet(path), most);
  }

  private static HttpReply send(
      ProbeRun run, String host, int port, Optional<Tls> tls, HttpGet request, int most)
      throws IOException {
    request.setHeader("Accept", "application/json");
    run.closeAtEnd(request::cancel);
    try (CloseableHttpClient client = client(host, tls, run.millisLeft())) {
      HttpHost target = new HttpHost(tls.isPresent() ? "https" : "http", host, port);
      return read(client.executeOpen(target, request, null), most);
    } catch (ClientProtocolException | MessageConstraintException e) {
      throw new UnusableReplyException(
          "it does not speak HTTP: another protocol, or TLS on one side only");
    } finally {
      // Closing the response would first read it to its end, which may never come.
      request.cancel();
    }
  }

  private static CloseableHttpClient client(String host, Optional<Tls> tls, int millis) {
    Timeout timeout = Timeout.ofMilliseconds(millis);
    return HttpClients.createMinimal(
        PoolingHttpClientConnectionManagerBuilder.create()
            .setConnectionFactory(
                ManagedHttpClientConnectionFactory.builder().http1Config(HEAD_LIMITS).build())
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(timeout)
                    .setSocketTimeout(timeout)
                    .build())
            .setTlsSocketStrategy(
                (socket, name, port, attachment, context) -> tls.orElseThrow().over(socket, host))
            .build());
  }

  private static HttpReply read(ClassicHttpResponse response, int most) throws IOException {
    byte[] body =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(most);
    if (body.length >= most) {
      throw UnusableReplyException.longerThan(most);
    }
    Map<String, String> headers = new HashMap<>();
    for (Header header : response.getHeaders()) {
      headers.putIfAbsent(header.getName().toLowerCase(Locale.ROOT), header.getValue());
    }
    return new HttpReply(response.getCode(), headers, new String(body, UTF_8));
  }

  private static void warmUp(InetSocketAddress address) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofSeconds(10))) {
      get(run, address.getHostString(), address.getPort(), Optional.empty(), "/", 1);
    }
  }
}
