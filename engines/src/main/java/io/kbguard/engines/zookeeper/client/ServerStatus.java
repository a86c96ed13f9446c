package io.kbguard.engines.zookeeper.client;

import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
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
public record ServerStatus(String mode, long zxid, String id, QuorumConfig list, boolean syncing) {
  public static final String NOT_SERVING = "not currently serving";
  public static final String STANDALONE = "standalone";

  private static final Pattern MODE =
      Pattern.compile("(?m)^Mode: (leader|follower|observer|standalone|read-only)$");
  private static final Pattern ZXID = Pattern.compile("(?m)^Zxid: 0x(\\p{XDigit}{1,16})$");
  private static final Pattern ID = Pattern.compile("(?m)^serverId=(\\d{1,18})$");
  private static final Pattern EARLY_PHASE =
      Pattern.compile("(?m)^zk_peer_state\t\\w+ - (election|discovery|synchronization)");
  private static final ServerStatus IDLE = new ServerStatus("", 0, "", QuorumConfig.NONE, false);

  /** Sends one word to the server. */
  public interface FourLetterWords {
    String send(String word) throws IOException;
  }

  /** Asks only {@code srvr}, which every whitelist holds. */
  public static ServerStatus brief(FourLetterWords words) throws IOException {
    String srvr = words.send("srvr");
    if (srvr.contains(NOT_SERVING)) {
      return IDLE;
    }
    Matcher mode = MODE.matcher(srvr);
    Matcher zxid = ZXID.matcher(srvr);
    if (!mode.find() || !zxid.find()) {
      throw new UnusableReplyException(
          "it does not answer as ZooKeeper does: another protocol, or TLS on one side only");
    }
    return new ServerStatus(
        mode.group(1), Long.parseUnsignedLong(zxid.group(1), 16), "", IDLE.list, false);
  }

  public static ServerStatus full(FourLetterWords words) throws IOException {
    ServerStatus brief = brief(words);
    if (!brief.serves()) {
      return brief;
    }
    String conf = words.send("conf");
    Matcher id = ID.matcher(conf);
    return new ServerStatus(
        brief.mode,
        brief.zxid,
        id.find() ? id.group(1) : "",
        QuorumConfig.parse(conf),
        !brief.leads() && EARLY_PHASE.matcher(words.send("mntr")).find());
  }

  /** Asks again what may have changed, as cheaply as it can. */
  public ServerStatus again(FourLetterWords words) throws IOException {
    ServerStatus now = brief(words);
    return syncing || !now.mode.equals(mode)
        ? full(words)
        : new ServerStatus(mode, now.zxid, id, list, false);
  }

  public boolean serves() {
    return !mode.isEmpty() && !mode.equals("read-only");
  }

  public boolean leads() {
    return mode.equals("leader") || mode.equals(STANDALONE);
  }

  /** A new leader's zxid is one that no transaction has, so nobody has to reach it. */
  public boolean hasReached(long target) {
    return !syncing && (zxid >= target || (int) target == 0);
  }

  /** Zxids count transactions only within one epoch, which is their upper half. */
  public OptionalLong lagBehind(long target) {
    if (hasReached(target)) {
      return OptionalLong.of(0);
    }
    return zxid >>> 32 == target >>> 32
        ? OptionalLong.of(Math.max(0, target - zxid))
        : OptionalLong.empty();
  }
}
