package io.kbguard.engines.redis;

import com.google.common.base.Splitter;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One line of {@code CLUSTER NODES}.
 *
 * @param hosts its address, and its host name if it announces one
 * @param primaryId that of the node that it replicates, or a dash
 * @param slots how many it owns
 * @param openSlots for each slot that it is migrating or importing, the other node's id. A node
 *     tells only its own
 */
record ClusterNode(
    String id,
    List<String> hosts,
    int port,
    Set<String> flags,
    String primaryId,
    long epoch,
    int slots,
    Map<Integer, String> openSlots) {
  private static final int FIRST_SLOT = 8;
  private static final Pattern ADDRESS = Pattern.compile("([^@,]*):(\\d+)[^,]*(?:,([^,]*).*)?");
  private static final Pattern OPEN = Pattern.compile("\\[(\\d+)-[<>]-(\\w+)]");

  static ClusterNode parse(String line) throws UnusableReplyException {
    List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(line);
    Matcher address = ADDRESS.matcher(words.size() < FIRST_SLOT ? "" : words.get(1));
    if (!address.matches()) {
      throw new UnusableReplyException("its CLUSTER NODES cannot be read");
    }
    int slots = 0;
    Map<Integer, String> open = new TreeMap<>();
    for (String word : words.subList(FIRST_SLOT, words.size())) {
      Matcher migration = OPEN.matcher(word);
      if (migration.matches()) {
        open.put(Integer.valueOf(migration.group(1)), migration.group(2));
      } else {
        String[] ends = word.split("-", 2);
        slots += Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1;
      }
    }
    return new ClusterNode(
        words.get(0),
        Stream.of(address.group(1), Objects.requireNonNullElse(address.group(3), ""))
            .filter(host -> !host.isEmpty())
            .toList(),
        Integer.parseInt(address.group(2)),
        Set.copyOf(Splitter.on(',').splitToList(words.get(2))),
        words.get(3),
        Long.parseLong(words.get(6)),
        slots,
        open);
  }

  MemberEntry entry() {
    return new MemberEntry(
        id,
        hosts.isEmpty() ? id : hosts.get(hosts.size() - 1) + ":" + port,
        slots > 0 ? Vote.VOTER : Vote.NON_VOTER,
        hosts,
        List.of(port));
  }
}
