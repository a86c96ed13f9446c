package io.kbguard.engines.mongodb;

import com.google.common.net.HostAndPort;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonTimestamp;
import org.bson.Document;

/**
 * What one mongod says of itself.
 *
 * @param hello its answer to {@code isMaster}, which needs no login
 * @param config the members in the set's configuration, which only a primary is asked for
 */
record MemberReport(Document hello, List<Document> config) {
  static MemberReport read(MongoConnection server) throws IOException, InterruptedException {
    MemberReport own = new MemberReport(server.command("isMaster"), List.of());
    if (own.text("msg").equals("isdbgrid")) {
      throw new UnusableReplyException("it is a mongos, and no member of a replica set");
    }
    if (!own.isPrimary() || own.setName().isEmpty()) {
      return own;
    }
    Document config = server.command("replSetGetConfig").get("config", new Document());
    return new MemberReport(
        own.hello,
        MemberEntry.limited(config.getList("members", Document.class, List.of()).stream()));
  }

  private String text(String field) {
    return hello.get(field, "");
  }

  String setName() {
    return text("setName");
  }

  /** Returns the host and port under which the set lists it. */
  String me() {
    return text("me");
  }

  boolean isPrimary() {
    return hello.getBoolean("ismaster", false);
  }

  boolean isSecondary() {
    return hello.getBoolean("secondary", false);
  }

  boolean isArbiter() {
    return hello.getBoolean("arbiterOnly", false);
  }

  boolean follows(MemberReport primary) {
    return !isPrimary()
        && !setName().isEmpty()
        && setName().equals(primary.setName())
        && text("primary").equals(primary.me());
  }

  private BsonTimestamp lastWrite() {
    return hello.getEmbedded(List.of("lastWrite", "opTime", "ts"), new BsonTimestamp());
  }

  /** A member that is delayed on purpose never reaches the primary, and is never elected. */
  boolean trails(List<MemberReport> others) {
    return isSecondary()
        && others.stream()
            .filter(this::follows)
            .anyMatch(
                primary -> lastWrite().compareTo(primary.lastWrite()) < 0 && !primary.delays(me()));
  }

  private double setting(String host, String field, double usual) {
    return config.stream()
        .filter(member -> host.equals(member.get("host")))
        .flatMap(member -> Stream.ofNullable(member.get(field, Number.class)))
        .mapToDouble(Number::doubleValue)
        .findFirst()
        .orElse(usual);
  }

  private boolean delays(String host) {
    return setting(host, "secondaryDelaySecs", 0) + setting(host, "slaveDelay", 0) > 0;
  }

  boolean mayElect(String host) {
    return setting(host, "priority", 1) > 0;
  }

  List<MemberEntry> entries() {
    return config.stream()
        .map(member -> member.get("host", ""))
        .map(
            host -> {
              HostAndPort address = HostAndPort.fromString(host);
              return new MemberEntry(
                  host,
                  host,
                  setting(host, "votes", 1) > 0 ? Vote.VOTER : Vote.NON_VOTER,
                  List.of(address.getHost()),
                  address.hasPort() ? List.of(address.getPort()) : List.of());
            })
        .toList();
  }
}
