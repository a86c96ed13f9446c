package io.kbguard.webhook;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Keeps a server answering while its Service learns that it is leaving. The API server holds its
 * connections open, so each answer meanwhile asks it to dial again.
 */
final class Drain implements WebFilter {
  private volatile boolean leaving;

  /** Returns when the time is over. */
  void await(Duration time) {
    leaving = true;
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  Optional<String> whyNotReady() {
    return leaving ? Optional.of("it is shutting down") : Optional.empty();
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    if (leaving) {
      exchange.getResponse().getHeaders().set(HttpHeaders.CONNECTION, "close");
    }
    return chain.filter(exchange);
  }
}
