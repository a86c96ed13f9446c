package io.kbguard.cluster.api;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Fails a call whose reply stalls. The client's own timeout ends with the reply's headers. */
record ReplyTimeout(Duration limit) implements Interceptor {
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The call itself waits for that future.
  public void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    boolean watch = String.valueOf(request.uri().getQuery()).contains("watch=true");
    if (!watch && response.body() instanceof AsyncBody body) {
      body.done()
          .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
          .exceptionally(
              stalled -> {
                body.cancel();
                return null;
              });
    }
  }
}
