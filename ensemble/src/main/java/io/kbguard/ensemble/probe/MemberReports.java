package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What each member has said of itself. All are asked at once, and a replica that is behind is asked
 * again until it has reached the position that its primary first reported, or the time is up.
 *
 * @param <R> one report
 */
public final class MemberReports<R> {
  /** An open connection to one member. */
  public interface Session<R> extends Closeable {
    R report() throws IOException, InterruptedException;

    @Override
    default void close() throws IOException {}
  }

  /** Opens a session. */
  public interface Connector<R> {
    Session<R> connect(Endpoint endpoint) throws IOException, InterruptedException;
  }

  private final ProbeRun run;
  private final List<Endpoint> endpoints;
  private final BiPredicate<R, List<R>> behind;
  private final Map<Endpoint, R> first = new ConcurrentHashMap<>();
  private final Map<Endpoint, R> later = new ConcurrentHashMap<>();

  private MemberReports(ProbeRun run, List<Endpoint> endpoints, BiPredicate<R, List<R>> behind) {
    this.run = run;
    this.endpoints = endpoints;
    this.behind = behind;
  }

  /**
   * Starts to ask. The caller waits for the run.
   *
   * @param behind whether a report trails, given the first reports of all that have answered
   */
  public static <R> MemberReports<R> start(
      ProbeRun run,
      List<Endpoint> endpoints,
      Connector<R> connector,
      BiPredicate<R, List<R>> behind) {
    MemberReports<R> reports = new MemberReports<>(run, endpoints, behind);
    endpoints.forEach(each -> run.start(each, () -> reports.follow(each, connector)));
    return reports;
  }

  /** Starts to ask members that have no position to reach. */
  public static <R> MemberReports<R> start(
      ProbeRun run, List<Endpoint> endpoints, Connector<R> connector) {
    return start(run, endpoints, connector, (report, others) -> false);
  }

  private void follow(Endpoint endpoint, Connector<R> connector)
      throws IOException, InterruptedException {
    try (Session<R> session = connector.connect(endpoint)) {
      first.put(endpoint, session.report());
      run.wake();
      run.await(() -> allHaveReported() || isBehind(endpoint));
      while (isBehind(endpoint) && (!later.containsKey(endpoint) || run.pause())) {
        later.put(endpoint, session.report());
        run.await(() -> allHaveReported() || isBehind(endpoint));
      }
    }
  }

  private boolean allHaveReported() {
    return endpoints.stream()
        .allMatch(each -> first.containsKey(each) || run.failure(each).isPresent());
  }

  public List<Endpoint> endpoints() {
    return endpoints;
  }

  /** Returns a member's latest report. One that has failed since has none. */
  public Optional<R> of(Endpoint endpoint) {
    return Optional.ofNullable(later.getOrDefault(endpoint, first.get(endpoint)))
        .filter(report -> run.failure(endpoint).isEmpty());
  }

  /** Returns the latest reports, in the order of their endpoints. */
  public List<R> all() {
    return endpoints.stream().flatMap(each -> of(each).stream()).toList();
  }

  /** Returns the endpoints whose latest report passes a test. */
  public List<Endpoint> where(Predicate<R> test) {
    return endpoints.stream().filter(each -> of(each).filter(test).isPresent()).toList();
  }

  /**
   * Of the members that claim to be the primary, returns those that others confirm, or else all.
   */
  public List<R> primaries(Predicate<R> claims, Predicate<R> isConfirmed) {
    List<R> claimants = all().stream().filter(claims).toList();
    List<R> confirmed = claimants.stream().filter(isConfirmed).toList();
    return confirmed.isEmpty() ? claimants : confirmed;
  }

  private boolean isBehind(Endpoint endpoint) {
    List<R> firsts =
        endpoints.stream().flatMap(each -> Stream.ofNullable(first.get(each))).toList();
    return of(endpoint).filter(report -> behind.test(report, firsts)).isPresent();
  }

  /** Returns why a member has no report. */
  public ProbeFailure silence(Endpoint endpoint) {
    return run.silence(endpoint);
  }

  /** Returns a member as it is, unless it seems to serve and has not caught up. */
  public MemberStatus unlessBehind(Endpoint endpoint, MemberStatus member) {
    if (!member.serves() || !isBehind(endpoint)) {
      return member;
    }
    // Only a position that was read after the primary's shows a lag.
    return later.containsKey(endpoint)
        ? member.with(State.LAGGING, "it did not reach the primary's position in time")
        : ProbeFailure.TOO_SLOW.member(member.name(), member.id(), member.vote());
  }

  /** Returns a member for each endpoint, of an engine that keeps no list of its members. */
  public List<MemberStatus> members(BiFunction<Endpoint, R, MemberStatus> member) {
    return endpoints.stream()
        .map(
            each ->
                of(each)
                    .map(report -> unlessBehind(each, member.apply(each, report)))
                    .orElseGet(() -> silence(each).member(each.name(), "", Vote.UNKNOWN)))
        .toList();
  }

  /** Returns a member for each endpoint, and one for each vacant entry of the engine's list. */
  public List<MemberStatus> members(
      MemberMatching matching, BiFunction<Endpoint, R, MemberStatus> member) {
    return matching.members(
        endpoints,
        each ->
            of(each)
                .map(report -> unlessBehind(each, member.apply(each, report)))
                .orElseGet(() -> matching.unheard(each, silence(each))));
  }

  /**
   * Matches an engine's list to the endpoints, by the id that each has reported. Members may be
   * listed under addresses that are not their pods', so those that are left are paired by guess.
   */
  public MemberMatching matching(List<MemberEntry> entries, Function<R, String> id) {
    Map<Endpoint, String> reported = new HashMap<>();
    endpoints.forEach(
        each ->
            of(each)
                .map(id)
                .filter(own -> !own.isEmpty())
                .ifPresent(own -> reported.put(each, own)));
    return new MemberMatching(endpoints, entries, reported).pairingTheRest(endpoints);
  }
}
