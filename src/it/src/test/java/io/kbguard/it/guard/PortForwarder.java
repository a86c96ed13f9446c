package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.it.harness.Identity;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.WebsocketServerSpec;
import reactor.netty.http.websocket.WebsocketInbound;
import reactor.netty.http.websocket.WebsocketOutbound;
import reactor.netty.tcp.TcpClient;

/** Stands in for the part of a kubelet that forwards a pod's port over a WebSocket. */
final class PortForwarder implements AutoCloseable {
  private static final byte DATA = 0;
  private static final byte ERROR = 1;

  private final Map<String, String> addresses = new ConcurrentHashMap<>();
  private final DisposableServer server;

  PortForwarder() throws SSLException {
    Identity identity = Identity.shared();
    SslContext tls =
        SslContextBuilder.forServer(identity.certificate().toFile(), identity.key().toFile())
            .build();
    WebsocketServerSpec protocol =
        WebsocketServerSpec.builder().protocols("v4.channel.k8s.io").build();
    server =
        HttpServer.create()
            .host("127.0.0.1")
            .secure(spec -> spec.sslContext(tls))
            .handle(
                (request, response) -> {
                  String address = addresses.get(request.path().replaceFirst(".*/", ""));
                  int port = Integer.parseInt(request.uri().replaceFirst(".*=", ""));
                  return response.sendWebsocket(
                      (in, out) -> forward(in, out, address, port), protocol);
                })
            .bindNow();
  }

  /** Registers the node of a pod, so that the API server sends its port forwards here. */
  void serve(Namespace namespace, String pod, String address) {
    addresses.put(pod, address);
    String node =
        "{metadata: {name: %s}, status: {addresses: [{type: InternalIP, address: 127.0.0.1}],"
            + " daemonEndpoints: {kubeletEndpoint: {Port: %d}}}}";
    new Call(
            namespace.api(),
            "POST",
            "/api/v1/nodes",
            node.formatted(namespace.nodeOf(pod), server.port()))
        .run();
  }

  /** Each channel begins with the port's number, and each frame with its channel. */
  private static Mono<Void> forward(
      WebsocketInbound in, WebsocketOutbound out, String address, int port) {
    byte[] number = {(byte) port, (byte) (port >> 8)};
    Flux<BinaryWebSocketFrame> replies =
        TcpClient.newConnection()
            .host(address)
            .port(port)
            .connect()
            .flatMapMany(
                pod -> {
                  pod.outbound()
                      .sendByteArray(
                          in.receive()
                              .asByteArray()
                              .map(frame -> Arrays.copyOfRange(frame, 1, frame.length)))
                      .then()
                      .doFinally(end -> pod.dispose())
                      .onErrorComplete()
                      .subscribe();
                  return pod.inbound()
                      .receive()
                      .asByteArray()
                      .map(bytes -> frame(DATA, bytes))
                      .onErrorComplete();
                })
            .onErrorResume(
                refused -> Mono.just(frame(ERROR, "connect: connection refused".getBytes(UTF_8))));
    return out.sendObject(
            Flux.concat(Flux.just(frame(DATA, number), frame(ERROR, number)), replies))
        .then();
  }

  private static BinaryWebSocketFrame frame(byte channel, byte[] bytes) {
    return new BinaryWebSocketFrame(Unpooled.wrappedBuffer(new byte[] {channel}, bytes));
  }

  @Override
  public void close() {
    server.disposeNow();
  }
}
