package io.kbguard.ensemble.safety;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a request does to the members of one ensemble, by name.
 *
 * @param action a noun for messages, such as "restart"
 * @param down those that go down, and come back with their data
 * @param atOnce how many of those may be down at a time
 * @param leave those that are taken out for good
 * @param wipe those that lose their data, while they stay in the member list
 * @param restorable whether the data outlives them: in a backup that is named, or in kept volumes
 * @param versions the service versions that members move to
 */
public record Plan(
    String action,
    Kind kind,
    Set<String> down,
    int atOnce,
    Set<String> leave,
    Set<String> join,
    Set<String> wipe,
    Optional<String> candidate,
    boolean restorable,
    Set<String> versions) {

  /** What a request is for, which decides whether it can be a repair. */
  public enum Kind {
    /** Members restart as they are, or the ensemble changes its size. */
    ROUTINE,
    /** Members restart with another template or other parameters, which may be the cure. */
    CHANGE,
    /** One pod is asked to go, and the asker can wait. */
    EVICTION,
    /** One pod's turn in a roll that is under way. */
    STEP,
    /** Members are replaced. Those that join do so before the others leave. */
    REBUILD,
    /** Those that join will take the places of all present members, in steps that ask again. */
    REPLACEMENT,
    /** The lead goes to {@code candidate}, or without one to any member. */
    SWITCHOVER,
    /** A whole shard is deleted, so all its members leave. */
    SHARD_REMOVAL
  }

  /** Returns a plan that does nothing yet. */
  public static Plan of(String action, Kind kind) {
    return new Plan(
        action, kind, Set.of(), 1, Set.of(), Set.of(), Set.of(), Optional.empty(), false, Set.of());
  }

  /** Returns the members that any of some plans has in one of its parts. */
  public static Set<String> union(List<Plan> plans, Function<Plan, Set<String>> part) {
    return plans.stream().flatMap(plan -> part.apply(plan).stream()).collect(Collectors.toSet());
  }

  public Plan stopping(Collection<String> names, int together) {
    return new Plan(
        action,
        kind,
        Set.copyOf(names),
        together,
        leave,
        join,
        wipe,
        candidate,
        restorable,
        versions);
  }

  public Plan removing(Collection<String> names) {
    return new Plan(
        action, kind, down, atOnce, Set.copyOf(names), join, wipe, candidate, restorable, versions);
  }

  public Plan adding(Collection<String> names) {
    return new Plan(
        action,
        kind,
        down,
        atOnce,
        leave,
        Set.copyOf(names),
        wipe,
        candidate,
        restorable,
        versions);
  }

  public Plan wiping(Collection<String> names) {
    return new Plan(
        action,
        kind,
        down,
        atOnce,
        leave,
        join,
        Set.copyOf(names),
        candidate,
        restorable,
        versions);
  }

  public Plan promoting(String name) {
    return new Plan(
        action, kind, down, atOnce, leave, join, wipe, Optional.of(name), restorable, versions);
  }

  public Plan restorable(boolean isRestorable) {
    return new Plan(
        action, kind, down, atOnce, leave, join, wipe, candidate, isRestorable, versions);
  }

  public Plan upgrading(Collection<String> targets) {
    return new Plan(
        action, kind, down, atOnce, leave, join, wipe, candidate, restorable, Set.copyOf(targets));
  }

  /** Returns the part that changes who is a member. */
  public Plan scalingOnly() {
    return of(action, kind == Kind.SHARD_REMOVAL ? kind : Kind.ROUTINE)
        .removing(leave)
        .adding(join)
        .restorable(restorable);
  }

  public boolean isEmpty() {
    return kind != Kind.SWITCHOVER && Stream.of(down, leave, join, wipe).allMatch(Set::isEmpty);
  }

  public boolean isOnePod() {
    return kind == Kind.EVICTION || kind == Kind.STEP;
  }

  /** Returns those that may go as soon as the plan is allowed. A roll asks again for each pod. */
  public Set<String> released() {
    return Stream.of(leave, wipe, isOnePod() ? down : Set.<String>of())
        .flatMap(Set::stream)
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Whether a member goes down, for a while or for good. */
  public boolean stops(MemberStatus member) {
    return down.contains(member.name()) || destroys(member);
  }

  public boolean destroys(MemberStatus member) {
    return leave.contains(member.name()) || wipe.contains(member.name());
  }
}
