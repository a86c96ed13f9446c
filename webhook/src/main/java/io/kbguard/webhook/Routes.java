package io.kbguard.webhook;

import io.kbguard.cluster.Admission;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.BodyExtractors;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The server's paths. The event loop only moves bytes; all else happens on worker threads. */
final class Routes {
  /** The API server stores objects of up to 3 MiB, and an update carries two. */
  static final int MAX_REVIEW_BYTES = 8 << 20;

  private Routes() {}

  /** A replica that is not ready still judges what reaches it, unless {@code whyBlind} says so. */
  static RouterFunction<ServerResponse> of(
      Map<String, Admission> admissions,
      Supplier<Optional<String>> whyBlind,
      Supplier<Optional<String>> whyNotReady,
      Metrics metrics) {
    RouterFunctions.Builder routes =
        RouterFunctions.route()
            .GET("/livez", request -> text(HttpStatus.OK, "ok"))
            .GET(
                "/readyz",
                request ->
                    Mono.fromSupplier(whyNotReady)
                        .subscribeOn(Schedulers.boundedElastic())
                        .flatMap(
                            why ->
                                text(
                                    why.isEmpty() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE,
                                    why.orElse("ok"))));
    admissions.forEach(
        (path, admission) -> {
          Reviews reviews = new Reviews(path.substring(1), admission, whyBlind, metrics);
          routes.POST(path, request -> review(request, reviews));
          routes.route(
              request -> request.path().equals(path),
              request -> text(HttpStatus.METHOD_NOT_ALLOWED, "POST an AdmissionReview"));
        });
    return routes.build();
  }

  private static Mono<ServerResponse> review(ServerRequest request, Reviews reviews) {
    return DataBufferUtils.join(request.body(BodyExtractors.toDataBuffers()), MAX_REVIEW_BYTES)
        .map(Routes::drain)
        .defaultIfEmpty(new byte[0])
        .flatMap(
            body ->
                Mono.fromCallable(() -> reviews.answer(body))
                    .subscribeOn(Schedulers.boundedElastic()))
        .flatMap(
            answer -> ServerResponse.ok().contentType(MediaType.APPLICATION_JSON).bodyValue(answer))
        .onErrorResume(
            Reviews.MalformedException.class,
            problem -> text(HttpStatus.BAD_REQUEST, String.valueOf(problem.getMessage())))
        .onErrorResume(
            DataBufferLimitException.class,
            problem ->
                text(
                    HttpStatus.CONTENT_TOO_LARGE,
                    "the review is larger than " + (MAX_REVIEW_BYTES >> 20) + " MiB"));
  }

  private static byte[] drain(DataBuffer buffer) {
    byte[] bytes = new byte[buffer.readableByteCount()];
    buffer.read(bytes);
    DataBufferUtils.release(buffer);
    return bytes;
  }

  private static Mono<ServerResponse> text(HttpStatus status, String message) {
    return ServerResponse.status(status)
        .contentType(MediaType.TEXT_PLAIN)
        .bodyValue(message + "\n");
  }
}
