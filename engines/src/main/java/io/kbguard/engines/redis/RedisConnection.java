package io.kbguard.engines.redis;

import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.ProbeSocket;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * A connection over Jedis' protocol classes. It ends with its run, and sends the password only if
 * the server asks.
 */
final class RedisConnection {
  static final ClientWarmUp WARM_UP = new ClientWarmUp(RedisConnection::warmUp);
  private static final int MOST = 4 << 20;

  /** What each element of a reply counts for, beyond its length. That also limits nesting. */
  private static final int ELEMENT = 512;

  private final Endpoint endpoint;
  private final ProbeSocket socket;
  private final RedisInputStream in;
  private final RedisOutputStream out;
  private long announced;

  RedisConnection(ProbeRun run, Endpoint endpoint) throws IOException {
    this.endpoint = endpoint;
    socket = ProbeSocket.open(run, endpoint, MOST);
    Socket stream = socket.secured(endpoint);
    out = new RedisOutputStream(stream.getOutputStream());
    in =
        new RedisInputStream(stream.getInputStream()) {
          /** Jedis allocates as much as a reply announces. */
          @Override
          public int readIntCrLf() {
            int length = super.readIntCrLf();
            announced += Math.max(0L, length) + ELEMENT;
            if (announced > MOST) {
              throw new UncheckedIOException(UnusableReplyException.longerThan(MOST));
            }
            return length;
          }
        };
  }

  String text(Protocol.Command command, String... arguments) throws IOException {
    return BuilderFactory.STRING.build(call(command, arguments));
  }

  /** Returns a reply that is a list of lists of fields and their values. */
  List<Map<String, String>> maps(Protocol.Command command, String... arguments) throws IOException {
    return ((List<?>) call(command, arguments))
        .stream().map(BuilderFactory.STRING_MAP::build).toList();
  }

  private Object call(Protocol.Command command, String... arguments) throws IOException {
    try {
      return send(command, arguments);
    } catch (JedisAccessControlException e) {
      Login login =
          endpoint.login().orElseThrow(() -> UnusableReplyException.refusedLogin(endpoint));
      try {
        // Redis 5 knows no users.
        send(
            Protocol.Command.AUTH,
            login.user().matches("|default")
                ? new String[] {login.password()}
                : new String[] {login.user(), login.password()});
        return send(command, arguments);
      } catch (JedisDataException refused) {
        throw UnusableReplyException.refusedLogin(endpoint);
      }
    } catch (JedisDataException e) {
      throw new UnusableReplyException("it answers " + command + " with an error");
    }
  }

  private Object send(Protocol.Command command, String... arguments) throws IOException {
    announced = 0;
    socket.expectReply();
    Protocol.sendCommand(out, new CommandArguments(command).addObjects(List.of(arguments)));
    out.flush();
    return Protocol.read(in);
  }

  /** Opens a session that puts the same questions each time. */
  static <R> MemberReports.Connector<R> asking(ProbeRun run, Questions<R> questions) {
    return endpoint -> {
      RedisConnection connection = new RedisConnection(run, endpoint);
      return () -> questions.put(connection);
    };
  }

  /** Commands that make up one report. */
  interface Questions<R> {
    R put(RedisConnection connection) throws IOException;
  }

  private static void warmUp(InetSocketAddress address) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofSeconds(10))) {
      new RedisConnection(run, new Endpoint("", address.getHostString(), address.getPort()))
          .text(Protocol.Command.PING);
    } catch (JedisConnectionException e) {
      throw new IOException(e);
    }
  }
}
