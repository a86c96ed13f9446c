package io.kbguard.webhook;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Real listeners without TLS, each for the length of a test. */
final class Listeners implements AfterEachCallback {
  private final List<DisposableServer> open = new ArrayList<>();

  /** Returns a handler that anyone may call, and that sends an HTTP error as its last resort. */
  static ReviewHandler handler(Webhook webhook, int threads, int waiting, Metrics metrics) {
    ReviewScheduler scheduler =
        new ReviewScheduler(webhook.name(), threads, waiting, ReviewScheduler.MAX_BYTES);
    return new ReviewHandler(
        webhook, scheduler, ReviewHandler.LastResort.HTTP_ERROR, Callers.ANYONE, metrics);
  }

  /** Returns the port of a server that is ready. */
  int serve(ReviewHandler... webhooks) {
    return serve(Routes.of(List.of(webhooks), Optional::empty, () -> false));
  }

  /** Returns the port. */
  int serve(HttpHandler routes) {
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .handle(new ReactorHttpHandlerAdapter(routes))
            .bindNow();
    open.add(server);
    return server.port();
  }

  /** Takes some of a path's room for bodies, if it is free, until the result is closed. */
  static Optional<ReviewBody> occupy(ReviewScheduler scheduler, int bytes) {
    ReviewBody body = scheduler.newBody();
    try {
      body.append(DefaultDataBufferFactory.sharedInstance.wrap(new byte[bytes]));
      return Optional.of(body);
    } catch (NotReviewedException full) {
      return Optional.empty();
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    open.forEach(DisposableServer::disposeNow);
  }
}
