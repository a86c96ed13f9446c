package io.kbguard.engines.etcd.client;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A gRPC channel to one member. The time that a call is given is that of each of its steps. */
public final class EtcdConnection implements AutoCloseable {
  /** Each member takes some 200 bytes in a list, which is the longest reply. */
  static final int LONGEST_REPLY = 256 << 10;

  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("token", Metadata.ASCII_STRING_MARSHALLER);

  /** A call has run out of time. */
  public static final class SlowException extends InterruptedIOException {
    private static final long serialVersionUID = 1L;

    SlowException() {
      super("it is up, but slow to answer, as it is without quorum");
    }
  }

  private final ManagedChannel channel;
  private final Optional<Login> login;
  private final String host;

  /** Dials at the first call. */
  EtcdConnection(InetSocketAddress address, Optional<Tls> tls, Optional<Login> login) {
    this.login = login;
    this.host = address.getHostString();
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

  /** Asks for the member's status with no login, which needs quorum and costs a bcrypt. */
  public EndpointStatus anonymousStatus(int millis) throws IOException {
    return EndpointStatus.of(send(channel, EtcdConnection::askStatus, millis));
  }

  public EndpointStatus status(int millis) throws IOException {
    return EndpointStatus.of(call(EtcdConnection::askStatus, millis));
  }

  private static StatusResponse askStatus(Channel through) {
    return MaintenanceGrpc.newBlockingStub(through).status(StatusRequest.getDefaultInstance());
  }

  public MemberList memberList(int millis) throws IOException {
    MemberListResponse reply =
        callCluster(stub -> stub.memberList(MemberListRequest.getDefaultInstance()), millis);
    return MemberList.of(host, reply);
  }

  <T> T callCluster(Function<ClusterGrpc.ClusterBlockingStub, T> rpc, int millis)
      throws IOException {
    return call(through -> rpc.apply(ClusterGrpc.newBlockingStub(through)), millis);
  }

  /** Makes a call, and logs in only if it is refused without. */
  private <T> T call(Function<Channel, T> rpc, int millis) throws IOException {
    try {
      return send(channel, rpc, millis);
    } catch (NotAllowedException e) {
      Login user = login.orElseThrow(() -> e);
      AuthenticateRequest credentials =
          AuthenticateRequest.newBuilder()
              .setName(user.user())
              .setPassword(user.password())
              .build();
      Metadata headers = new Metadata();
      headers.put(
          TOKEN,
          send(
                  channel,
                  through -> AuthGrpc.newBlockingStub(through).authenticate(credentials),
                  millis)
              .getToken());
      return send(
          ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
          rpc,
          millis);
    }
  }

  /**
   * Makes a linearizable read. It proves the quorum, and that this member has caught up.
   *
   * @return the store's revision, or 0 if that takes a login
   */
  public long confirmQuorum(int millis) throws IOException {
    RangeRequest read =
        RangeRequest.newBuilder()
            .setKey(ByteString.copyFromUtf8("health"))
            .setCountOnly(true)
            .build();
    try {
      return send(channel, through -> KVGrpc.newBlockingStub(through).range(read), millis)
          .getHeader()
          .getRevision();
    } catch (NotAllowedException e) {
      // Permissions are checked only after the quorum has confirmed the read.
      return 0;
    }
  }

  /** Whether the member itself has turned a call down. */
  public static boolean wasDeclined(IOException failure) {
    return failure.getCause() instanceof StatusRuntimeException call
        && String.valueOf(call.getStatus().getDescription()).startsWith("etcdserver:");
  }

  private static <T> T send(Channel channel, Function<Channel, T> rpc, int millis)
      throws IOException {
    ClientInterceptor deadline =
        new ClientInterceptor() {
          @Override
          public <Q, R> ClientCall<Q, R> interceptCall(
              MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            return next.newCall(method, options.withDeadlineAfter(millis, TimeUnit.MILLISECONDS));
          }
        };
    try {
      return rpc.apply(ClientInterceptors.intercept(channel, deadline));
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
