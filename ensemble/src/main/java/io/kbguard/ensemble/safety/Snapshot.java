package io.kbguard.ensemble.safety;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What an engine said of itself at one moment.
 *
 * @param members one for each endpoint, and one for each other entry of the engine's list
 * @param detail the evidence for a status other than {@code LED}, as a phrase
 * @param questions those that decide what the ensemble survives, in the order of their denials
 * @param source who was asked in place of the members, if they were not asked themselves
 * @param clusterId the engine's own name for the whole ensemble, if it has told one
 * @param alarm what the engine complains of while it has a leader, as a phrase
 * @param neighbours the members that are pods of other Components
 */
public record Snapshot(
    List<MemberStatus> members,
    Status status,
    String detail,
    List<SafetyQuestion> questions,
    Optional<Source> source,
    Optional<String> clusterId,
    Optional<String> alarm,
    Set<String> neighbours) {
  /** How the ensemble is as a whole. */
  public enum Status {
    /** It has one leader, which has proved that it can take writes. */
    LED,
    /** Nobody claims to lead. */
    NO_LEADER,
    /** A member claims to lead, but a request that needs a majority did not complete. */
    STALLED,
    /** There are two leaders, or two member lists that differ on a second reading. */
    SPLIT
  }

  /** The processes that report on the members, and what one of them is called. */
  public record Source(String noun, List<MemberStatus> members) {}

  public static Snapshot of(
      List<MemberStatus> members, Status status, String detail, SafetyQuestion... questions) {
    return new Snapshot(
        members,
        status,
        detail,
        List.of(questions),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Set.of());
  }

  /** Returns the snapshot of an ensemble that needs only a majority of its voters. */
  public static Snapshot ofVoters(List<MemberStatus> members, Status status, String detail) {
    return of(members, status, detail, new Majority());
  }

  public Snapshot from(Source reporters) {
    return new Snapshot(
        members, status, detail, questions, Optional.of(reporters), clusterId, alarm, neighbours);
  }

  public Snapshot withClusterId(String id) {
    return new Snapshot(
        members, status, detail, questions, source, Optional.of(id), alarm, neighbours);
  }

  public Snapshot withAlarm(Optional<String> phrase) {
    return new Snapshot(members, status, detail, questions, source, clusterId, phrase, neighbours);
  }

  /** Returns the snapshot of an engine that spans Components, as it concerns one of them. */
  public Snapshot narrowedTo(Set<String> own, Set<String> others) {
    return new Snapshot(
        members,
        status,
        detail,
        questions.stream().map(each -> each.narrowedTo(own)).toList(),
        source,
        clusterId,
        alarm,
        others);
  }

  /** Returns the snapshot of some of the members, which have a leader of their own or lack one. */
  public Snapshot part(Set<String> names) {
    List<MemberStatus> some = members.stream().filter(each -> names.contains(each.name())).toList();
    return of(
        some, some.stream().anyMatch(MemberStatus::leads) ? Status.LED : Status.NO_LEADER, "");
  }

  /** Returns the same snapshot, with each member passed through {@code change}. */
  public Snapshot map(UnaryOperator<MemberStatus> change) {
    return new Snapshot(
        members.stream().map(change).toList(),
        status,
        detail,
        questions,
        source.map(each -> new Source(each.noun(), each.members().stream().map(change).toList())),
        clusterId,
        alarm,
        neighbours);
  }

  /** Returns the snapshot as it will be once some members serve again. */
  Snapshot withRecovered(Set<String> names) {
    return new Snapshot(
        members.stream()
            .map(
                each ->
                    names.contains(each.name()) ? each.with(MemberStatus.State.SERVING, "") : each)
            .toList(),
        status,
        detail,
        questions.stream().map(each -> each.withRecovered(names)).toList(),
        source,
        clusterId,
        alarm,
        neighbours);
  }

  /** Whether any part of the engine has answered. */
  public boolean answered() {
    return source.map(Source::members).orElse(members).stream()
        .anyMatch(member -> member.state().answered());
  }

  public boolean isLed() {
    return status == Status.LED;
  }

  /** Returns why this comes from the pods' roles and readiness, if it does. */
  public Optional<String> presumed() {
    return questions.stream()
        .flatMap(each -> each instanceof PodReadiness pods ? Stream.of(pods.cause()) : Stream.of())
        .findFirst();
  }
}
