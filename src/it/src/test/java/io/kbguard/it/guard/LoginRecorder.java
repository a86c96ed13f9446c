package io.kbguard.it.guard;

import reactor.core.publisher.Flux;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.server.HttpServer;

/** Answers as an etcd that wants a login for everything, and keeps what it is sent as one. */
final class LoginRecorder implements AutoCloseable {
  private static final String PERMISSION_DENIED = "7";

  private final StringBuffer logins = new StringBuffer();
  private final DisposableServer server;

  LoginRecorder(String address, int port) {
    server =
        HttpServer.create()
            .host(address)
            .port(port)
            .protocol(HttpProtocol.H2C, HttpProtocol.HTTP11)
            .handle(
                (request, response) ->
                    request
                        .receive()
                        .asString()
                        .filter(body -> request.path().endsWith("Authenticate"))
                        .doOnNext(logins::append)
                        .then(
                            response
                                .header("content-type", "application/grpc")
                                .trailerHeaders(
                                    trailers -> trailers.set("grpc-status", PERMISSION_DENIED))
                                .header("trailer", "grpc-status")
                                .sendString(Flux.just(""))
                                .then()))
            .bindNow();
  }

  String logins() {
    return logins.toString();
  }

  @Override
  public void close() {
    server.disposeNow();
  }
}
