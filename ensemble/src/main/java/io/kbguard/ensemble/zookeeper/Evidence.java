package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.join.Pod;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one look at the other pods proves. */
final class Evidence {
  /** The live servers that have one member list. */
  record Ensemble(Members list, List<Report> witnesses) {
    long zxid() {
      return witnesses.stream().mapToLong(Report::zxid).max().orElseThrow();
    }

    boolean answersAt(String host) {
      return witnesses.stream().anyMatch(report -> samePod(report.host(), host));
    }

    /**
     * Returns why a member's data is of no use here. If it has transactions that this ensemble
     * never had, ZooKeeper would mix the two histories, or refuse the leader for ever.
     */
    Optional<String> objectionTo(StoredData data, Members saved, long id) {
      if (!data.exists() || data.flaw().isPresent()) {
        return data.flaw();
      }
      long absent = saved.voters().stream().filter(voter -> !answersAt(voter.host())).count();
      boolean couldServeApart = saved.hasVoter(id) && absent >= saved.quorum();
      return data.isAheadOf(zxid())
              || (!saved.hasVotersOf(list) && (couldServeApart || saved.version() > list.version()))
          ? Optional.of("it may have a history that the live ensemble does not share")
          : Optional.empty();
    }
  }

  private final Pod pod;
  private final Survey<Report> survey;
  private final List<Report> members;
  private final List<Report> foreigners;

  Evidence(ComponentNames names, Survey<Report> survey) {
    this.pod = names.pod();
    this.survey = survey;
    members = survey.answers().stream().filter(names::owns).toList();
    foreigners =
        survey.answers().stream().filter(each -> !each.isMute() && !names.owns(each)).toList();
  }

  /** Returns the hosts, among those of live servers, that need no vote of the majority's. */
  static List<String> strays(List<Report> live, int pods) {
    for (Report witness : live) {
      Set<Long> ids =
          live.stream()
              .filter(each -> each.list().hasVotersOf(witness.list()))
              .flatMap(each -> each.id().stream().boxed())
              .collect(Collectors.toSet());
      if (ids.size() > pods / 2) {
        return live.stream()
            .filter(each -> !each.list().hasVotersOf(witness.list()))
            .filter(
                each ->
                    each.list().voters().stream().filter(voter -> !ids.contains(voter.id())).count()
                        >= each.list().quorum())
            .map(Report::host)
            .toList();
      }
    }
    return List.of();
  }

  /** Returns the servers of other clusters that answer at this Component's names. */
  List<Report> foreigners() {
    return foreigners;
  }

  Optional<Report> from(String host) {
    return members.stream().filter(report -> report.host().equals(host)).findFirst();
  }

  /** Returns the live ensemble that a pod serves in. */
  Optional<Ensemble> ensembleOf(String host) {
    return ensembles().filter(ensemble -> ensemble.answersAt(host)).findFirst();
  }

  /** Returns the ensemble in which most pods serve. One server at two names counts once. */
  Optional<Ensemble> majority() {
    return ensembles()
        .filter(
            ensemble ->
                ensemble.witnesses().stream()
                        .filter(report -> pod.peers().contains(report.host()))
                        .map(Report::id)
                        .distinct()
                        .count()
                    > pod.peers().size() / 2)
        .findFirst();
  }

  /**
   * Returns a live ensemble of fewer pods that nothing speaks against, such as one that is being
   * scaled out.
   *
   * @param saved this member's own list, or none
   */
  Optional<Ensemble> undisputed(Members saved) {
    return ensembles()
        .filter(ensemble -> !saved.disputes(ensemble.list()) && !skipsAPod(ensemble))
        .filter(ensemble -> members.stream().noneMatch(any -> any.list().disputes(ensemble.list())))
        .findFirst();
  }

  /** Returns the pods whose list is neither this one nor one that came before it. */
  List<Report> disputing(Members list) {
    return members.stream().filter(report -> report.list().disputes(list)).toList();
  }

  /** Returns the newest list that names this id, among the pods that have data. */
  Optional<Members> newestListWith(long id) {
    return members.stream()
        .filter(report -> report.hasData() && report.list().has(id))
        .map(Report::list)
        .max(Comparator.comparing(Members::version));
  }

  /** Returns the pods that serve in any live ensemble. */
  List<Report> serving() {
    return members.stream().filter(Report::live).toList();
  }

  /** Counts the other pods that answer, and know of no list that disputes this one. */
  long accepting(Members list, Roster roster) {
    return members.stream()
        .filter(report -> pod.peers().contains(report.host()) && !report.list().disputes(list))
        .filter(
            report -> report.id().stream().allMatch(id -> id == roster.entry(report.host()).id()))
        .count();
  }

  /** Whether OrderedReady may be keeping a pod from being created until this one is Ready. */
  boolean lacksALaterPod() {
    return pod.peers().stream()
        .filter(host -> ordinal(host) > ordinal(pod.name()))
        .anyMatch(host -> survey.answers().stream().noneMatch(each -> each.host().equals(host)));
  }

  @Override
  public String toString() {
    if (survey.answers().isEmpty()) {
      return survey.silence();
    }
    return Stream.concat(
            survey.answers().stream()
                .map(
                    report ->
                        foreigners.contains(report)
                            ? report.host() + " leads to a server of another cluster"
                            : report.toString()),
            survey.silences().stream())
        .collect(Collectors.joining(", "));
  }

  /** Returns the live ensembles, newest first. */
  private Stream<Ensemble> ensembles() {
    return serving().stream()
        .map(Report::list)
        .sorted(Comparator.comparing(Members::version).reversed())
        .map(
            list ->
                new Ensemble(
                    list,
                    serving().stream().filter(report -> report.list().hasVotersOf(list)).toList()));
  }

  /** Pods are added at the end, so a list that leaves out an earlier one is likely a stray's. */
  private boolean skipsAPod(Ensemble ensemble) {
    List<String> listed = ensemble.list().servers().stream().map(Server::host).toList();
    long last = listed.stream().mapToLong(Evidence::ordinal).max().orElse(0);
    return pod.peers().stream()
        .filter(host -> ordinal(host) < last && !host.equals(pod.host()))
        .filter(host -> !ensemble.answersAt(host))
        .anyMatch(host -> listed.stream().noneMatch(each -> samePod(each, host)));
  }

  private static long ordinal(String host) {
    return Pod.ordinalIn(host).orElse(0);
  }

  private static boolean samePod(String one, String other) {
    return Pod.nameIn(one).equals(Pod.nameIn(other));
  }
}
