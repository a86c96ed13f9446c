package io.kbguard.engines.etcd.client;

import io.etcd.jetcd.api.StatusResponse;
import io.kbguard.ensemble.probe.HttpReply;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What a member says of itself.
 *
 * @param clusterId 0 if unknown, as the term may be
 * @param alarms those that stand in the cluster, whoever has raised them
 * @param corrupt whether an alarm says that this member's data differs from the others'
 */
public record EndpointStatus(
    long clusterId,
    long id,
    boolean learner,
    boolean leads,
    boolean hasLeader,
    long term,
    long committed,
    long applied,
    Set<String> alarms,
    boolean corrupt) {
  private static final Pattern SERVER_ID =
      Pattern.compile("(?m)^etcd_server_id\\{server_id=\"(\\p{XDigit}{1,16})\"}");
  private static final Pattern ALARM =
      Pattern.compile("(?:memberID:(\\d+)\\s+)?alarm:([A-Z]{1,20})");

  public static EndpointStatus of(StatusResponse status) throws IOException {
    long id = status.getHeader().getMemberId();
    if (id == 0) {
      throw new UnusableReplyException("it does not answer as etcd does");
    }
    List<Matcher> alarms =
        status.getErrorsList().stream().map(ALARM::matcher).filter(Matcher::find).toList();
    return new EndpointStatus(
        status.getHeader().getClusterId(),
        id,
        status.getIsLearner(),
        status.getLeader() == id,
        status.getLeader() != 0,
        status.getRaftTerm(),
        status.getRaftIndex(),
        status.getRaftAppliedIndex(),
        alarms.stream().map(alarm -> alarm.group(2)).collect(Collectors.toSet()),
        alarms.stream()
            .anyMatch(
                alarm ->
                    alarm.group(2).equals("CORRUPT")
                        && Long.toUnsignedString(id).equals(alarm.group(1))));
  }

  /** Reads {@code /metrics}, which needs no login where Status does, as in 3.6. */
  public static EndpointStatus of(HttpReply page) throws IOException {
    String metrics = page.text();
    Matcher id = SERVER_ID.matcher(metrics);
    if (!id.find()) {
      throw new UnusableReplyException("its metrics are not those of etcd");
    }
    return new EndpointStatus(
        0,
        Long.parseUnsignedLong(id.group(1), 16),
        gauge(metrics, "is_learner") == 1,
        gauge(metrics, "is_leader") == 1,
        gauge(metrics, "has_leader") == 1,
        0,
        gauge(metrics, "proposals_committed_total"),
        gauge(metrics, "proposals_applied_total"),
        Set.of(),
        false);
  }

  private static long gauge(String metrics, String name) {
    Matcher line = Pattern.compile("(?m)^etcd_server_" + name + " (\\S+)$").matcher(metrics);
    return line.find() ? (long) Double.parseDouble(line.group(1)) : 0;
  }
}
