package io.kbguard.webhook;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.core.codec.CharSequenceEncoder;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.web.reactive.function.server.HandlerStrategies;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/** The server's paths. The event loop only moves bytes; all else happens in a {@link Lane}. */
final class Routes {
  private final Map<String, Endpoint> endpoints;
  private final Supplier<Optional<String>> whyNotReady;
  private final Callers callers;
  private final Drain drain;

  Routes(Map<String, Endpoint> endpoints, Supplier<Optional<String>> whyNotReady, Drain drain) {
    this(endpoints, Callers.ANYONE, whyNotReady, drain);
  }

  Routes(
      Map<String, Endpoint> endpoints,
      Callers callers,
      Supplier<Optional<String>> whyNotReady,
      Drain drain) {
    this.callers = callers;
    this.endpoints = endpoints;
    this.whyNotReady = whyNotReady;
    this.drain = drain;
  }

  /** Has a listener's connections take reviews. They leave all else to {@link #handler}. */
  HttpServer takeReviews(HttpServer server) {
    return server
        .doOnBound(bound -> drain.closes(bound.channel()))
        .doOnChannelInit(
            (observer, channel, address) ->
                channel
                    .pipeline()
                    .addAfter(
                        NettyPipeline.HttpCodec, null, new Connection(endpoints, callers, drain))
                    .addAfter(NettyPipeline.HttpCodec, null, new CallerCheck(endpoints, callers)));
  }

  private RouterFunction<ServerResponse> others() {
    Lane probes = new Lane("readyz", 1, 64);
    return RouterFunctions.route()
        .route(
            request -> endpoints.containsKey(Call.routeOf(request.path())),
            request -> text(HttpStatus.METHOD_NOT_ALLOWED, "POST an AdmissionReview"))
        .GET("/livez", request -> text(HttpStatus.OK, "ok"))
        .GET(
            "/readyz",
            request ->
                Mono.fromFuture(probes.<Optional<String>>offer(whyNotReady::get))
                    .map(why -> why.orElse(Optional.of("too many ask whether it is ready")))
                    .flatMap(
                        why ->
                            text(
                                why.isEmpty() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE,
                                why.orElse("ok"))))
        .build();
  }

  /** Only text needs encoding, so WebFlux's dispatcher and its other codecs are left out. */
  HttpHandler handler() {
    return RouterFunctions.toHttpHandler(
        others(),
        HandlerStrategies.builder()
            .codecs(
                codecs -> {
                  codecs.registerDefaults(false);
                  codecs.customCodecs().register(CharSequenceEncoder.textPlainOnly());
                })
            .build());
  }

  private static Mono<ServerResponse> text(HttpStatus status, String message) {
    return ServerResponse.status(status)
        .contentType(MediaType.TEXT_PLAIN)
        .bodyValue(message + "\n");
  }
}
