package io.kbguard.it.clients;

import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Keys are the entries of one list. A write counts as acknowledged once so many replicas have it,
 * since a failover may lose any other.
 */
public record RedisPeer(String address, String password, IntSupplier replicas) implements Peer {
  private static final String LIST = "ledger";

  @Override
  public Receipt write(String key) throws IOException {
    return call(
        redis -> {
          long position = redis.rpush(LIST, key);
          if (redis.waitReplicas(replicas.getAsInt(), 1000) < replicas.getAsInt()) {
            throw new JedisException("too few replicas have the write");
          }
          return new Receipt(LIST, position);
        });
  }

  @Override
  public Set<String> keys() throws IOException {
    return call(redis -> Set.copyOf(redis.lrange(LIST, 0, -1)));
  }

  /** Returns the replicas of a primary. */
  @Override
  public Map<String, String> members() throws IOException {
    return Pattern.compile("slave\\d+:ip=([^,]+),port=\\d+,state=(\\w+)")
        .matcher(call(redis -> redis.info("replication")))
        .results()
        .collect(Collectors.toMap(match -> match.group(1), match -> match.group(2)));
  }

  @Override
  public OptionalLong leads() {
    return OptionalLong.empty();
  }

  private <T> T call(Function<Jedis, T> request) throws IOException {
    try (Jedis redis = new Jedis(address, 6379, 3000)) {
      redis.auth(password);
      return request.apply(redis);
    } catch (JedisException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {}
}
