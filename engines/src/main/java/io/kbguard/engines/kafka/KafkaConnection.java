package io.kbguard.engines.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ProbeSocket;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.ApiVersionsRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/**
 * One connection, over the messages of Kafka's own client. Its admin client is of no use here,
 * since that dials the addresses that the brokers advertise.
 */
final class KafkaConnection {
  static final ClientWarmUp WARM_UP = new ClientWarmUp(KafkaConnection::warmUp);
  private static final int MOST = 16 << 20;

  /** The first version that tells the cluster's features. It came with Kafka 2.4. */
  private static final short WITH_FEATURES = 3;

  private final Endpoint endpoint;
  private final ProbeSocket socket;
  private final DataInputStream in;
  private final OutputStream out;
  private final ApiVersionsResponseData versions;
  private int sent;

  KafkaConnection(ProbeRun run, Endpoint endpoint) throws IOException {
    this.endpoint = endpoint;
    socket = ProbeSocket.open(run, endpoint, MOST + Integer.BYTES);
    Socket stream = socket.secured(endpoint);
    in = new DataInputStream(stream.getInputStream());
    out = stream.getOutputStream();
    versions =
        (ApiVersionsResponseData)
            send(new ApiVersionsRequest.Builder().build(WITH_FEATURES).data(), WITH_FEATURES);
    if (endpoint.login().isPresent()) {
      logIn(endpoint.login().get());
    }
  }

  /** A listener without SASL says so, and is sent no password. */
  private void logIn(Login login) throws IOException {
    short error =
        ask(new SaslHandshakeRequestData().setMechanism("PLAIN"), SaslHandshakeResponseData.class)
            .errorCode();
    if (error == Errors.NONE.code()) {
      byte[] token = ("\0" + login.user() + "\0" + login.password()).getBytes(UTF_8);
      error =
          ask(
                  new SaslAuthenticateRequestData().setAuthBytes(token),
                  SaslAuthenticateResponseData.class)
              .errorCode();
    }
    if (error != Errors.NONE.code() && error != Errors.ILLEGAL_SASL_STATE.code()) {
      throw UnusableReplyException.refusedLogin(endpoint);
    }
  }

  /** Returns the newest version of a request that both sides know, or -1. */
  short versionOf(ApiKeys key) {
    ApiVersionsResponseData.ApiVersion theirs = versions.apiKeys().find(key.id);
    return theirs == null ? -1 : (short) Math.min(theirs.maxVersion(), key.latestVersion(false));
  }

  /** Whether voters can be added and removed while the quorum runs. */
  boolean hasDynamicQuorum() {
    return versions.finalizedFeatures().stream()
        .anyMatch(each -> each.name().equals("kraft.version") && each.maxVersionLevel() > 0);
  }

  <T extends ApiMessage> T ask(ApiMessage request, Class<T> reply) throws IOException {
    return reply.cast(send(request, versionOf(ApiKeys.forId(request.apiKey()))));
  }

  /** Fails for an error that says that the account may not see something. */
  void requireRights(short error) throws UnusableReplyException {
    if (Errors.forCode(error).exception() instanceof AuthorizationException) {
      throw UnusableReplyException.refusedLogin(endpoint);
    }
  }

  private ApiMessage send(ApiMessage request, short version) throws IOException {
    RequestHeader header =
        new RequestHeader(ApiKeys.forId(request.apiKey()), version, "kbguard", ++sent);
    ByteBuffer body =
        RequestUtils.serialize(header.data(), header.headerVersion(), request, version);
    out.write(
        ByteBuffer.allocate(Integer.BYTES + body.remaining())
            .putInt(body.remaining())
            .put(body)
            .array());
    socket.expectReply();
    int size = in.readInt();
    if (size < 0 || size > MOST) {
      throw UnusableReplyException.longerThan(MOST);
    }
    return AbstractResponse.parseResponse(ByteBuffer.wrap(in.readNBytes(size)), header).data();
  }

  private static void warmUp(InetSocketAddress address) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofSeconds(10))) {
      new KafkaConnection(run, new Endpoint("", address.getHostString(), address.getPort()))
          .requireRights(Errors.NONE.code());
    }
  }
}
