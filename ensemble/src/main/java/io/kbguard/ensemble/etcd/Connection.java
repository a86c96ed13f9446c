package io.kbguard.ensemble.etcd;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.kbguard.ensemble.etcd.EtcdClient.NotAllowedException;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A gRPC channel to one member. */
final class Connection implements AutoCloseable {
  /** Each member takes some 200 bytes in a list, which is the longest reply. */
  static final int LONGEST_REPLY = 256 << 10;

  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);
  private static final MethodDescriptor.Marshaller<byte[]> BYTES =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
          return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
          try {
            return message.readAllBytes();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  /** A call has run out of time. */
  static final class SlowException extends InterruptedIOException {
    private static final long serialVersionUID = 1L;

    SlowException() {
      super("it is up, but slow to answer, as it is without quorum");
    }
  }

  private final ManagedChannel channel;

  /** Dials at the first call. */
  Connection(InetSocketAddress address, Optional<Tls> tls) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(address)
            .disableRetry()
            .directExecutor()
            .maxInboundMessageSize(LONGEST_REPLY);
    if (tls.isEmpty()) {
      builder.usePlaintext();
    } else {
      tls.get().nameInPlaceOf(address.getHostString()).ifPresent(builder::overrideAuthority);
      builder.sslContext(forHttp2(tls.get()));
    }
    channel = builder.build();
  }

  private static JdkSslContext forHttp2(Tls tls) {
    ApplicationProtocolConfig http2 =
        new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            "h2");
    return new JdkSslContext(
        tls.context(),
        true,
        null,
        IdentityCipherSuiteFilter.INSTANCE,
        http2,
        ClientAuth.NONE,
        null,
        false);
  }

  /** Makes a call, and logs in only if it is refused without. The time is that of each step. */
  Proto call(String method, Proto request, Optional<Login> login, int millis) throws IOException {
    try {
      return exchange(channel, method, request, millis);
    } catch (NotAllowedException e) {
      Login user = login.orElseThrow(() -> e);
      Proto credentials = Proto.EMPTY.with(1, user.user()).with(2, user.password());
      Metadata headers = new Metadata();
      headers.put(TOKEN, exchange(channel, "Auth/Authenticate", credentials, millis).string(2));
      return exchange(
          ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
          method,
          request,
          millis);
    }
  }

  /**
   * Makes a linearizable read. It proves the quorum, and that this member has caught up.
   *
   * @return the store's revision, or 0 if that takes a login
   */
  long confirmQuorum(int millis) throws IOException {
    try {
      return exchange(channel, "KV/Range", Proto.EMPTY.with(1, "health").with(9, 1), millis)
          .message(1)
          .number(3);
    } catch (NotAllowedException e) {
      // Permissions are checked only after the quorum has confirmed the read.
      return 0;
    }
  }

  /** Whether the member itself has turned a call down. */
  static boolean wasDeclined(IOException failure) {
    return failure.getCause() instanceof StatusRuntimeException call
        && String.valueOf(call.getStatus().getDescription()).startsWith("etcdserver:");
  }

  private static Proto exchange(Channel channel, String method, Proto request, int millis)
      throws IOException {
    MethodDescriptor<byte[], byte[]> descriptor =
        MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("etcdserverpb." + method)
            .build();
    try {
      CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(millis, TimeUnit.MILLISECONDS);
      return Proto.parse(
          ByteString.copyFrom(
              ClientCalls.blockingUnaryCall(
                  channel, descriptor, options, request.fields().toByteArray())));
    } catch (StatusRuntimeException e) {
      Status status = e.getStatus();
      String text = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
      if (status.getCode() == Status.Code.PERMISSION_DENIED
          || text.matches(".*(user name (is empty|not found)|authentication failed).*")) {
        throw new NotAllowedException(text);
      }
      if (text.startsWith("gRPC message exceeds maximum size")) {
        throw UnusableReplyException.longerThan(LONGEST_REPLY);
      }
      // The member is told the deadline, and may be the first to notice that it has passed.
      if (status.getCode() == Status.Code.DEADLINE_EXCEEDED
          || text.matches("context (deadline exceeded|canceled)|RST_STREAM .*CANCEL")) {
        throw new SlowException();
      }
      throw new IOException(
          status.getCause() == null ? text : String.valueOf(status.getCause().getMessage()), e);
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
