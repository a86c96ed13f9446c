package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.TextExchange;
import io.kbguard.ensemble.probe.Tls;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one server said to the four-letter words.
 *
 * @param mode empty if it does not serve
 * @param id empty if {@code conf} is outside the whitelist, as the list then is
 * @param syncing whether it says that it is still in a phase before {@code broadcast}
 */
record Words(String mode, long zxid, String id, Members list, boolean syncing) {
  static final String NOT_SERVING = "not currently serving";
  static final String STANDALONE = "standalone";

  /** The reply to {@code mntr} grows with the data, but the server's phase comes first in it. */
  private static final int LONGEST_REPLY = 256 << 10;

  private static final Pattern MODE =
      Pattern.compile("(?m)^Mode: (leader|follower|observer|standalone|read-only)$");
  private static final Pattern ZXID = Pattern.compile("(?m)^Zxid: 0x(\\p{XDigit}{1,16})$");
  private static final Pattern ID = Pattern.compile("(?m)^serverId=(\\d{1,18})$");
  private static final Pattern EARLY_PHASE =
      Pattern.compile("(?m)^zk_peer_state\t\\w+ - (election|discovery|synchronization)");
  private static final Words IDLE = new Words("", 0, "", Members.NONE, false);

  /** Sends one word to the server. */
  interface Line {
    String send(String word) throws IOException;

    static Line to(Endpoint server, Optional<Tls> tls, ProbeRun run) {
      return word ->
          word.equals("mntr")
              ? TextExchange.beginning(run, server.host(), server.port(), tls, word, LONGEST_REPLY)
              : TextExchange.whole(run, server.host(), server.port(), tls, word, LONGEST_REPLY);
    }
  }

  /** Asks only {@code srvr}, which every whitelist holds. */
  static Words brief(Line line) throws IOException {
    String srvr = line.send("srvr");
    if (srvr.contains(NOT_SERVING)) {
      return IDLE;
    }
    Matcher mode = MODE.matcher(srvr);
    Matcher zxid = ZXID.matcher(srvr);
    if (!mode.find() || !zxid.find()) {
      throw new UnusableReplyException(
          "it does not answer as ZooKeeper does: another protocol, or TLS on one side only");
    }
    return new Words(
        mode.group(1), Long.parseUnsignedLong(zxid.group(1), 16), "", IDLE.list, false);
  }

  static Words full(Line line) throws IOException {
    Words brief = brief(line);
    if (!brief.serves()) {
      return brief;
    }
    String conf = line.send("conf");
    Matcher id = ID.matcher(conf);
    return new Words(
        brief.mode,
        brief.zxid,
        id.find() ? id.group(1) : "",
        Members.parse(conf),
        !brief.leads() && EARLY_PHASE.matcher(line.send("mntr")).find());
  }

  /** Asks again what may have changed, as cheaply as it can. */
  Words again(Line line) throws IOException {
    Words now = brief(line);
    return syncing || !now.mode.equals(mode)
        ? full(line)
        : new Words(mode, now.zxid, id, list, false);
  }

  boolean serves() {
    return !mode.isEmpty() && !mode.equals("read-only");
  }

  boolean leads() {
    return mode.equals("leader") || mode.equals(STANDALONE);
  }

  /** A new leader's zxid is one that no transaction has, so nobody has to reach it. */
  boolean hasReached(long target) {
    return !syncing && (zxid >= target || (int) target == 0);
  }

  /** Zxids count transactions only within one epoch, which is their upper half. */
  OptionalLong lagBehind(long target) {
    if (hasReached(target)) {
      return OptionalLong.of(0);
    }
    return zxid >>> 32 == target >>> 32
        ? OptionalLong.of(Math.max(0, target - zxid))
        : OptionalLong.empty();
  }
}
