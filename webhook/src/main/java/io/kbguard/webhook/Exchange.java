package io.kbguard.webhook;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One review, from its first byte to its answer's last. Only its event loop calls it. */
// A write that fails closes the connection, and that ends the exchange.
@SuppressWarnings("FutureReturnValueIgnored")
final class Exchange {
  private static final Duration READ_TIME = Duration.ofSeconds(10);
  private static final byte[] NONE = new byte[0];

  /** A stated length is believed up to here. Beyond, the room grows with what has arrived. */
  private static final int FIRST_ROOM = 64 << 10;

  private enum Stage {
    READING,
    /** A close with bytes unread would reset the connection, and lose the refusal. */
    DISCARDING,
    ANSWERING,
    OVER
  }

  private final ChannelHandlerContext context;
  private final Endpoint endpoint;
  private final Call call;
  private final Drain drain;
  private Stage stage = Stage.READING;
  private boolean last;
  private long stated;
  private byte[] body = NONE;
  private int held;

  /** The deadline for the body, and then the answer. */
  private @Nullable Future<?> awaited;

  Exchange(ChannelHandlerContext context, Endpoint endpoint, Call call, Drain drain) {
    this.call = call;
    this.context = context;
    this.endpoint = endpoint;
    this.drain = drain;
  }

  void begin(HttpRequest request) {
    drain.reviewBegins();
    last = !HttpUtil.isKeepAlive(request) || !request.protocolVersion().isKeepAliveDefault();
    stated = HttpUtil.getContentLength(request, 0L);
    if (stated > Endpoint.MAX_REVIEW_BYTES && !endpoint.answersEveryReview()) {
      refuse(endpoint.refuse(Refusal.TOO_LARGE));
    } else if (HttpUtil.is100ContinueExpected(request)) {
      context.writeAndFlush(
          new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
    }
  }

  void take(HttpContent part) {
    if (stage == Stage.READING && part.decoderResult().isFailure()) {
      refuse(Refusal.unreadable(HttpResponseStatus.BAD_REQUEST, "the body is not valid HTTP"));
    } else if (stage == Stage.READING) {
      keep(part.content());
    }
    if (part instanceof LastHttpContent && stage == Stage.READING) {
      judge();
    } else if (part instanceof LastHttpContent && stage == Stage.DISCARDING) {
      context.close();
    }
  }

  private void keep(ByteBuf part) {
    int size = part.readableBytes();
    if (size > Endpoint.MAX_REVIEW_BYTES - held) {
      refuse(Refusal.TOO_LARGE);
    } else if (!makeRoom(held + size)) {
      refuse(Refusal.OVERLOADED);
    } else if (!endpoint.hold(size)) {
      part.readBytes(body, held, size);
      refuse(endpoint.refuse(Refusal.OVERLOADED, body, held + size));
    } else {
      part.readBytes(body, held, size);
      held += size;
    }
  }

  private boolean makeRoom(int needed) {
    if (needed > body.length) {
      long most = Math.min(stated >= needed ? stated : Long.MAX_VALUE, Endpoint.MAX_REVIEW_BYTES);
      try {
        body = Arrays.copyOf(body, (int) Math.min(most, Math.max(FIRST_ROOM, 2L * needed)));
      } catch (OutOfMemoryError e) {
        return false;
      }
    }
    return true;
  }

  /** Most bodies arrive in one read, and so never need a timer. */
  void awaitRest() {
    if (awaited == null && (stage == Stage.READING || stage == Stage.DISCARDING)) {
      long nanos = Math.min(READ_TIME.toNanos(), call.nanosLeft());
      awaited = context.executor().schedule(this::giveUp, nanos, TimeUnit.NANOSECONDS);
    }
  }

  private void giveUp() {
    if (stage == Stage.READING) {
      refuse(
          Refusal.unreadable(
              HttpResponseStatus.REQUEST_TIMEOUT,
              "the review did not arrive within " + READ_TIME.toSeconds() + " s"));
    }
    context.close();
  }

  private void refuse(Refusal refusal) {
    refuse(endpoint.refuse(refusal, body, held));
  }

  private void refuse(FullHttpResponse refusal) {
    stage = Stage.DISCARDING;
    letGo();
    HttpUtil.setKeepAlive(refusal, false);
    context.writeAndFlush(refusal);
  }

  private void judge() {
    stage = Stage.ANSWERING;
    stopWaiting();
    byte[] whole = body.length == held ? body : Arrays.copyOf(body, held);
    body = NONE;
    CompletableFuture<FullHttpResponse> reply = endpoint.answer(whole, call);
    awaited = reply;
    reply.thenAcceptAsync(this::send, context.executor());
  }

  private void send(FullHttpResponse reply) {
    letGo();
    last |= drain.isLeaving();
    HttpUtil.setKeepAlive(reply, !last);
    context
        .writeAndFlush(reply)
        .addListener(
            written -> {
              end();
              if (last || !written.isSuccess()) {
                context.close();
              }
            });
  }

  /** Reads no further, and closes the connection after the answer. */
  void beLast() {
    last = true;
    context.channel().config().setAutoRead(false);
  }

  boolean admitsNext() {
    return stage == Stage.OVER && !last;
  }

  void end() {
    if (stage != Stage.OVER) {
      last |= stage != Stage.ANSWERING;
      stage = Stage.OVER;
      stopWaiting();
      letGo();
      drain.reviewEnds();
    }
  }

  private void stopWaiting() {
    if (awaited != null) {
      awaited.cancel(false);
    }
  }

  private void letGo() {
    endpoint.release(held);
    held = 0;
    body = NONE;
  }
}
