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
import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.Tls;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The membership calls of etcd 3.4 to 3.6. They go by gRPC, because 3.4 has no JSON gateway when it
 * starts from a config file. Each call dials the one host that it is given.
 */
public final class EtcdClient {
  private static final int TIMEOUT_SECONDS = 5;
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

  /** A user of a cluster that has authentication on. */
  public record Login(String user, String password) {
    @Override
    public String toString() {
      return user;
    }
  }

  /** The cluster works, but does not let this client do that. */
  static final class NotAllowedException extends IOException {
    private static final long serialVersionUID = 1L;

    NotAllowedException(String message) {
      super(message);
    }
  }

  private final int port;
  private final Optional<Tls> tls;
  private final Optional<Login> login;

  public EtcdClient(int port, Optional<Tls> tls, Optional<Login> login) {
    this.port = port;
    this.tls = tls;
    this.login = login;
  }

  /** Returns the lists of those hosts that are voters of a cluster with quorum. */
  public Survey<Membership> survey(Collection<String> hosts) throws InterruptedException {
    return Survey.of(hosts, port, this::membership);
  }

  /** Returns the lists of those hosts that are up, with quorum or without. They may be stale. */
  Survey<Membership> glance(Collection<String> hosts) throws InterruptedException {
    return Survey.of(hosts, port, this::list);
  }

  public void remove(Membership cluster, Membership.Member member) throws IOException {
    call(cluster.source(), "Cluster/MemberRemove", Proto.EMPTY.with(1, member.id()));
  }

  void add(Membership cluster, String peerUrl, boolean learner) throws IOException {
    call(
        cluster.source(),
        "Cluster/MemberAdd",
        Proto.EMPTY.with(1, peerUrl).with(2, learner ? 1 : 0));
  }

  private Membership membership(String host) throws IOException {
    // A linearizable read proves the quorum, and brings this member's own list up to date.
    try {
      call(host, "KV/Range", Proto.EMPTY.with(1, "health").with(9, 1));
    } catch (NotAllowedException e) {
      // Permissions are checked only after the quorum has confirmed the read.
      return list(host);
    }
    return list(host);
  }

  private Membership list(String host) throws IOException {
    Proto list = call(host, "Cluster/MemberList", Proto.EMPTY);
    List<Membership.Member> members =
        list.messages(2).stream()
            .map(
                each ->
                    new Membership.Member(
                        each.number(1),
                        each.string(2),
                        each.string(3),
                        !each.strings(4).isEmpty(),
                        each.number(5) != 0))
            .toList();
    if (members.isEmpty()) {
      throw new IOException("it lists no members");
    }
    return new Membership(host, list.message(1).number(1), members);
  }

  private Proto call(String host, String method, Proto request) throws IOException {
    ManagedChannel channel = open(host);
    try {
      return callAndLogIn(channel, method, request);
    } finally {
      channel.shutdownNow();
    }
  }

  private Proto callAndLogIn(Channel channel, String method, Proto request) throws IOException {
    try {
      return exchange(channel, method, request);
    } catch (NotAllowedException e) {
      Login user = login.orElseThrow(() -> e);
      Metadata headers = new Metadata();
      headers.put(
          TOKEN,
          exchange(
                  channel,
                  "Auth/Authenticate",
                  Proto.EMPTY.with(1, user.user()).with(2, user.password()))
              .string(2));
      return exchange(
          ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
          method,
          request);
    }
  }

  private ManagedChannel open(String host) throws IOException {
    // gRPC would report a wrong name, a closed port and a dropped packet all as "unavailable".
    InetSocketAddress address = new InetSocketAddress(host, port);
    try (Socket socket = new Socket()) {
      socket.connect(address, TIMEOUT_SECONDS * 1000);
    }
    NettyChannelBuilder builder = NettyChannelBuilder.forAddress(address).disableRetry();
    if (tls.isEmpty()) {
      return builder.usePlaintext().build();
    }
    if (host.matches("[0-9.]+|.*:.*")) {
      tls.get().name().ifPresent(builder::overrideAuthority);
    }
    ApplicationProtocolConfig http2 =
        new ApplicationProtocolConfig(
            ApplicationProtocolConfig.Protocol.ALPN,
            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
            "h2");
    return builder
        .sslContext(
            new JdkSslContext(
                tls.get().context(),
                true,
                null,
                IdentityCipherSuiteFilter.INSTANCE,
                http2,
                ClientAuth.NONE,
                null,
                false))
        .build();
  }

  private static Proto exchange(Channel channel, String method, Proto request) throws IOException {
    MethodDescriptor<byte[], byte[]> descriptor =
        MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("etcdserverpb." + method)
            .build();
    try {
      CallOptions options =
          CallOptions.DEFAULT.withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS);
      return Proto.parse(
          ByteString.copyFrom(
              ClientCalls.blockingUnaryCall(
                  channel, descriptor, options, request.fields().toByteArray())));
    } catch (StatusRuntimeException e) {
      Status status = e.getStatus();
      String text = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
      if (status.getCode() == Status.Code.PERMISSION_DENIED
          || text.matches(".*(user name is empty|authentication failed).*")) {
        throw new NotAllowedException(text);
      }
      String cause =
          status.getCause() == null ? text : String.valueOf(status.getCause().getMessage());
      throw new IOException(
          status.getCode() == Status.Code.DEADLINE_EXCEEDED
              ? "it is up, but slow to answer, as it is without quorum"
              : cause,
          e);
    }
  }
}
