package io.kbguard.webhook;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes the reviews of one connection, one at a time, straight from Netty's decoder. WebFlux would
 * add much to the cost of each.
 */
final class Connection extends ChannelInboundHandlerAdapter {
  private final Map<String, Endpoint> endpoints;
  private final Callers callers;
  private final Drain drain;
  private @Nullable Exchange exchange;

  Connection(Map<String, Endpoint> endpoints, Callers callers, Drain drain) {
    this.callers = callers;
    this.endpoints = endpoints;
    this.drain = drain;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(true);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      if (exchange != null && !exchange.admitsNext()) {
        // HTTP has a client that sends ahead of its answers send again after a close.
        exchange.beLast();
      } else if (!begin(context, request)) {
        handOver(context, request);
        return;
      }
    }
    try {
      if (exchange != null && message instanceof HttpContent part) {
        exchange.take(part);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private boolean begin(ChannelHandlerContext context, HttpRequest request) {
    Endpoint endpoint = endpoints.get(Call.routeOf(request.uri()));
    if (endpoint == null
        || request.decoderResult().isFailure()
        || !request.method().equals(HttpMethod.POST)) {
      return false;
    }
    exchange = new Exchange(context, endpoint, Call.of(request.uri(), callers), drain);
    exchange.begin(request);
    return true;
  }

  /** WebFlux gets the rest of the connection, which ends with its answer. */
  private void handOver(ChannelHandlerContext context, HttpRequest request) {
    HttpUtil.setKeepAlive(request, false);
    context.channel().config().setAutoRead(false);
    context.pipeline().remove(this);
    context.fireChannelRead(request);
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (exchange != null) {
      exchange.awaitRest();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (exchange != null) {
      exchange.end();
    }
    context.fireChannelInactive();
  }
}
