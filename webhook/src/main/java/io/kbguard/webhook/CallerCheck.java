package io.kbguard.webhook;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Turns a stranger away before the body is read, so that it takes no room from the API server's
 * reviews. An unknown path first waits a moment, since the API server may have heard of a new one
 * before this replica has.
 */
// A write that fails closes the connection, and nothing waits for a timer.
@SuppressWarnings("FutureReturnValueIgnored")
final class CallerCheck extends ChannelInboundHandlerAdapter {
  private static final int TRIES = 20;
  private static final long PAUSE_MILLIS = 100;
  private static final long DISCARDING_SECONDS = 10;

  private final Map<String, Endpoint> endpoints;
  private final Callers callers;
  private final List<Object> held = new ArrayList<>();
  private boolean refused;

  CallerCheck(Map<String, Endpoint> endpoints, Callers callers) {
    this.endpoints = endpoints;
    this.callers = callers;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (refused) {
      // A close with bytes unread would reset the connection, and lose the refusal.
      if (message instanceof LastHttpContent) {
        context.close();
      }
      ReferenceCountUtil.release(message);
    } else if (!held.isEmpty()) {
      held.add(message);
    } else if (message instanceof HttpRequest request
        && request.method().equals(HttpMethod.POST)
        && endpoints.containsKey(Call.routeOf(request.uri()))
        && !isKnown(request)) {
      held.add(message);
      context.channel().config().setAutoRead(false);
      check(context, request, TRIES);
    } else {
      context.fireChannelRead(message);
    }
  }

  private boolean isKnown(HttpRequest request) {
    return callers.expectedAt(Call.pathOf(request.uri())).isPresent();
  }

  private void check(ChannelHandlerContext context, HttpRequest request, int tries) {
    boolean known = isKnown(request);
    if (!known && tries > 0) {
      context
          .executor()
          .schedule(() -> check(context, request, tries - 1), PAUSE_MILLIS, TimeUnit.MILLISECONDS);
      return;
    }
    List<Object> messages = List.copyOf(held);
    held.clear();
    if (!context.channel().isActive()) {
      messages.forEach(ReferenceCountUtil::release);
      return;
    }
    if (!known) {
      refuse(context, request);
    }
    context.channel().config().setAutoRead(true);
    messages.forEach(message -> channelRead(context, message));
    context.fireChannelReadComplete();
  }

  private void refuse(ChannelHandlerContext context, HttpRequest request) {
    refused = true;
    FullHttpResponse refusal =
        requireNonNull(endpoints.get(Call.routeOf(request.uri()))).refuse(Refusal.FORBIDDEN);
    HttpUtil.setKeepAlive(refusal, false);
    context.writeAndFlush(refusal);
    context.executor().schedule(() -> context.close(), DISCARDING_SECONDS, TimeUnit.SECONDS);
  }
}
