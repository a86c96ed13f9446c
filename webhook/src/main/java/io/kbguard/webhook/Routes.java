package io.kbguard.webhook;

import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.web.reactive.function.server.HandlerStrategies;
import org.springframework.web.reactive.function.server.RequestPredicate;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The paths of the server's TLS port. */
final class Routes {
  /** The chart ends each webhook's path with a token. See {@link Callers}. */
  private static final String TOKEN = "/{token:[a-z0-9]{40}}";

  private Routes() {}

  static HttpHandler of(
      List<ReviewHandler> webhooks,
      Supplier<Optional<String>> whyNotReady,
      BooleanSupplier stopping) {
    RouterFunctions.Builder routes =
        RouterFunctions.route()
            .GET("/livez", request -> text(HttpStatus.OK, "ok"))
            .GET("/readyz", request -> readiness(whyNotReady));
    for (ReviewHandler webhook : webhooks) {
      RequestPredicate path =
          RequestPredicates.path(webhook.path()).or(RequestPredicates.path(webhook.path() + TOKEN));
      routes
          .POST(path, webhook)
          .route(path, request -> text(HttpStatus.METHOD_NOT_ALLOWED, "POST an AdmissionReview"));
    }
    return RouterFunctions.toHttpHandler(
        routes.build(), HandlerStrategies.builder().webFilter(closingWhile(stopping)).build());
  }

  private static Mono<ServerResponse> readiness(Supplier<Optional<String>> whyNotReady) {
    return Mono.fromSupplier(whyNotReady)
        .subscribeOn(Schedulers.boundedElastic())
        .flatMap(
            why ->
                text(
                    why.isEmpty() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE,
                    why.orElse("ok")));
  }

  /** The API server holds its connections open, so a replica that stops asks it to dial again. */
  private static WebFilter closingWhile(BooleanSupplier stopping) {
    return (exchange, chain) -> {
      exchange
          .getResponse()
          .beforeCommit(
              () -> {
                if (stopping.getAsBoolean()) {
                  exchange.getResponse().getHeaders().set(HttpHeaders.CONNECTION, "close");
                }
                return Mono.empty();
              });
      return chain.filter(exchange);
    };
  }

  private static Mono<ServerResponse> text(HttpStatus status, String message) {
    return ServerResponse.status(status)
        .contentType(MediaType.TEXT_PLAIN)
        .bodyValue(message + "\n");
  }
}
