package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One entry in a NameNode's lists of live and dead DataNodes.
 *
 * @param address its {@code host:port}, as the exclude file takes it
 */
record DataNodeReport(String address, boolean live, JsonNode entry) {
  private static final String IN_SERVICE = "In Service";
  private static final Pattern ADDRESS = Pattern.compile("(.+):(\\d{1,5})");

  /** Returns the entries with the most recent heartbeat first, so that one outranks its past. */
  static List<DataNodeReport> listedBy(NameNodeReport nameNode) throws UnusableReplyException {
    return Stream.concat(listed(nameNode, "LiveNodes", true), listed(nameNode, "DeadNodes", false))
        .sorted(Comparator.comparing(DataNodeReport::secondsSilent))
        .toList();
  }

  private static Stream<DataNodeReport> listed(
      NameNodeReport nameNode, String attribute, boolean live) throws UnusableReplyException {
    return HadoopHttp.embedded(nameNode.info(), attribute)
        .propertyStream()
        .map(each -> new DataNodeReport(each.getKey(), live, each.getValue()));
  }

  MemberEntry memberEntry() {
    List<Matcher> addresses =
        Stream.of(address, text("xferaddr"), text("infoAddr"), text("infoSecureAddr"))
            .map(ADDRESS::matcher)
            .filter(Matcher::matches)
            .toList();
    return new MemberEntry(
        address,
        address,
        Vote.NON_VOTER,
        addresses.stream().map(each -> each.group(1)).toList(),
        addresses.stream().map(each -> Integer.valueOf(each.group(2))).toList());
  }

  /** Returns the {@code ip:port} by which a block's locations name it. */
  String transferAddress() {
    return text("xferaddr");
  }

  boolean inService() {
    return text("adminState").equals(IN_SERVICE);
  }

  long number(String field) {
    return entry.path(field).asLong(0);
  }

  MemberStatus member(String name, Duration longestSilence) {
    String role = text("adminState").toLowerCase(Locale.ROOT).replaceAll("[^a-z ]", "");
    State state = State.SERVING;
    String detail = "";
    if (!live) {
      state = State.DOWN;
      detail = "the NameNode has declared it dead";
    } else if (secondsSilent() > longestSilence.toSeconds()) {
      state = State.SILENT;
      detail = "the NameNode has had no heartbeat from it for " + secondsSilent() + " s";
    } else if (!inService()) {
      state = State.NOT_SERVING;
      detail = "it is not in service: " + role;
    }
    return new MemberStatus(
        name, address, role, false, Vote.NON_VOTER, state, OptionalLong.empty(), detail);
  }

  private long secondsSilent() {
    return number("lastContact");
  }

  private String text(String field) {
    return entry.path(field).asString("");
  }
}
