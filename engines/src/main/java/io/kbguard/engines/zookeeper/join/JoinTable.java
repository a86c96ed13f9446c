package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.client.PeerStatus;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.join.ZooKeeperPeerView.LiveEnsemble;
import io.kbguard.engines.zookeeper.storage.StoredData;
import io.kbguard.ensemble.join.JoiningPod;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides how one member starts, from its volume and one look at the other pods. It changes
 * nothing.
 *
 * @param saved the list on the volume, or none
 * @param founders the hosts that a permit names
 * @param chosen the host whose data a person has declared real
 * @param late whether the step has waited as long as it will
 */
record JoinTable(
    JoiningPod pod,
    ServerEntryTemplate template,
    ServerEntry self,
    StoredData data,
    QuorumConfig saved,
    ZooKeeperPeerView evidence,
    List<String> founders,
    Optional<String> chosen,
    boolean late) {

  enum StartMode {
    /** Starts with the data on the volume. */
    KEEP,
    /** Starts empty, and casts no vote until it has synced. Any data is moved aside. */
    SYNC,
    /** Starts empty, and votes. Any data is moved aside. */
    VOTE_EMPTY,
    /** Starts as for {@link #SYNC}, but gets its data back at the next run unless it has synced. */
    HOLD,
    /** Does not start. */
    WAIT
  }

  record StartDecision(StartMode action, QuorumConfig list, String summary) {}

  StartDecision decide() {
    Optional<LiveEnsemble> vouched = chosen.flatMap(evidence::ensembleOf).or(evidence::majority);
    Optional<LiveEnsemble> live = isChosen() ? Optional.empty() : vouched.or(this::undisputed);
    StartDecision decision;
    if (isChosen()) {
      decision = keep("was chosen, and ");
    } else if (vouched.isPresent()) {
      decision = follow(vouched.get());
    } else {
      decision = followChosen().orElseGet(() -> data.exists() ? withData(live) : empty(live));
    }
    return decision.action() == StartMode.WAIT ? decision : avoidOutsiders(decision, live);
  }

  private boolean isChosen() {
    return data.exists() && chosen.equals(Optional.of(pod.host()));
  }

  private Optional<LiveEnsemble> undisputed() {
    return evidence
        .undisputed(saved)
        .filter(live -> live.list().has(self.id()) || !data.isAheadOf(live.zxid()));
  }

  private StartDecision follow(LiveEnsemble live) {
    QuorumConfig list = live.list();
    Optional<String> objection = live.objectionTo(data, saved, self.id()).or(this::unprovenBackup);
    if (!data.exists() || objection.isPresent()) {
      return new StartDecision(
          StartMode.SYNC,
          list.with(self),
          objection.map(cause -> "cannot use its data, since " + cause).orElse("has no data")
              + ": follows the live ensemble ("
              + list.ids()
              + ") as an observer");
    }
    if (saved.hasVotersOf(list)) {
      return keep("");
    }
    return new StartDecision(
        StartMode.KEEP,
        list.withIfAbsent(self).unversioned(),
        (saved.isEmpty() ? "has data but no saved list" : "has data and an outdated list")
            + ": took the live one ("
            + list.ids()
            + ")");
  }

  /** A leader sends only what follows a backup's zxid, even if the backup is another cluster's. */
  private Optional<String> unprovenBackup() {
    return data.staged() && evidence.majority().isPresent()
        ? Optional.of("it is a restored backup, which may be of another history")
        : Optional.empty();
  }

  /** Gives a chosen pod that has no quorum the votes that it needs. */
  private Optional<StartDecision> followChosen() {
    if (chosen.isEmpty() || chosen.get().equals(pod.host())) {
      return Optional.empty();
    }
    Optional<PeerStatus> source = evidence.from(chosen.get()).filter(PeerStatus::hasData);
    if (source.isEmpty()) {
      return late
          ? Optional.empty()
          : Optional.of(await("looks for the chosen pod, " + chosen.get()));
    }
    QuorumConfig list = source.get().list();
    if (data.exists() && data.flaw().isEmpty() && !saved.disputes(list)) {
      return Optional.of(keep(""));
    }
    // These are one short of a quorum, so they can elect nobody who has no data.
    boolean votes =
        list.voters().stream()
            .filter(
                voter -> !JoiningPod.nameIn(voter.host()).equals(JoiningPod.nameIn(chosen.get())))
            .sorted(Comparator.comparing(ServerEntry::id).reversed())
            .limit(list.quorum() - 1)
            .anyMatch(voter -> voter.id() == self.id());
    return Optional.of(
        new StartDecision(
            votes ? StartMode.VOTE_EMPTY : StartMode.SYNC,
            list.with(self.asVoter()),
            "takes its data from the chosen pod, " + chosen.get()));
  }

  private StartDecision withData(Optional<LiveEnsemble> live) {
    Optional<String> doubt =
        live.isPresent()
            ? live.get().objectionTo(data, saved, self.id())
            : data.flaw().or(this::outgrown);
    if (doubt.isEmpty()) {
      return live.map(this::follow).orElseGet(() -> keep(""));
    }
    String state = "cannot vote, since " + doubt.get();
    if (!late || (live.isEmpty() && !evidence.lacksALaterPod())) {
      return await(state + ", and no majority of the pods serves");
    }
    return new StartDecision(
        StartMode.HOLD,
        live.map(ensemble -> ensemble.list().with(self)).orElseGet(this::idleList),
        state
            + "; "
            + evidence
            + ". It holds its files back, and syncs once there is a leader. The next run of this"
            + " step puts them back if it has not. "
            + JoiningPod.HOW_TO_CHOOSE);
  }

  /**
   * Doubts a list so short that a minority of the pods could elect a leader with it. That is right
   * during a scale-out, and splits the ensemble if the volume is an old copy or a stray's.
   */
  private Optional<String> outgrown() {
    QuorumConfig list = saved.isEmpty() ? addonsList() : saved;
    long pods = pod.peers().stream().filter(host -> !template.entry(host).observer()).count();
    boolean isShort = list.quorum() <= (pods - 1) / 2 || (list.quorum() == 1 && pods > 1);
    // The first voters are one short of a quorum, so they may always start.
    boolean completesAQuorum =
        list.voters().stream().skip(list.quorum() - 1).anyMatch(each -> each.id() == self.id());
    long accepting = 1 + evidence.accepting(list, template);
    boolean confirmed =
        evidence.disputing(list).isEmpty()
            && (accepting == pod.peers().size() || (late && accepting > pod.peers().size() / 2));
    return isShort && completesAQuorum && !confirmed
        ? Optional.of("its member list (" + list.ids() + ") may be from before a scale-out")
        : Optional.empty();
  }

  private QuorumConfig addonsList() {
    return template.rendered().isEmpty() ? desired(pod.peers()) : template.rendered();
  }

  private StartDecision keep(String preamble) {
    if (saved.isEmpty()) {
      QuorumConfig rendered = addonsList();
      return new StartDecision(
          StartMode.KEEP,
          rendered.withIfAbsent(self).unversioned(),
          preamble
              + "has data but no saved list, and "
              + evidence
              + ". WARNING: took the addon's list ("
              + rendered.ids()
              + "), which may be out of date");
    }
    return new StartDecision(
        StartMode.KEEP,
        saved.withIfAbsent(self),
        preamble
            + (saved.has(self.id())
                ? "has data and a saved list (" + saved.ids() + "): kept it"
                : "has data, but its saved list ("
                    + saved.ids()
                    + ") lacks its id: added itself as an observer"));
  }

  private StartDecision empty(Optional<LiveEnsemble> live) {
    if (live.isPresent()) {
      return follow(live.get());
    }
    if (!founders.isEmpty() && evidence.serving().isEmpty()) {
      QuorumConfig list = desired(founders).withIfAbsent(self);
      return new StartDecision(
          StartMode.VOTE_EMPTY,
          list,
          "has no data, and a permit: founds the ensemble (" + list.ids() + ")");
    }
    return new StartDecision(
        StartMode.SYNC,
        idleList(),
        "has no data"
            + (founders.isEmpty() ? " and no permit" : "")
            + ", and "
            + evidence
            + ": it idles until a leader appears. To found a new ensemble, run `kbguard permit`. "
            + JoiningPod.HOW_TO_CHOOSE);
  }

  /**
   * db.autocreate=false keeps only a participant out of elections. An empty observer echoes votes,
   * which count with peers whose unversioned list has it as a participant.
   */
  private QuorumConfig idleList() {
    return desired(pod.peers()).with(self.asVoter());
  }

  private QuorumConfig desired(List<String> hosts) {
    return QuorumConfig.of(hosts.stream().map(template::entry));
  }

  /**
   * Keeps the server away from another cluster, and from a stray. In an election a server takes
   * over any list that is newer than its own, whoever sends it.
   */
  private StartDecision avoidOutsiders(StartDecision decision, Optional<LiveEnsemble> live) {
    QuorumConfig own = live.map(LiveEnsemble::list).orElse(saved);
    Stream<PeerStatus> strays =
        evidence.serving().stream()
            .filter(peer -> !peer.list().has(self.id()) && !peer.list().hasVotersOf(own))
            .filter(peer -> own.isEmpty() || own.disputes(peer.list()))
            .filter(peer -> chosen.filter(peer.host()::equals).isEmpty());
    List<PeerStatus> outsiders =
        Stream.concat(evidence.foreigners().stream(), strays)
            .filter(peer -> decision.list().names(peer.host()))
            .toList();
    if (outsiders.isEmpty()) {
      return decision;
    }
    // A server without a vote needs no complete list, and takes the real one from the first peer.
    boolean votes =
        decision.action() == StartMode.KEEP || decision.action() == StartMode.VOTE_EMPTY;
    QuorumConfig list =
        votes ? decision.list() : decision.list().without(outsiders.stream().map(PeerStatus::host));
    long version = votes ? list.version() : own.version();
    boolean safe =
        outsiders.size() < decision.list().quorum()
            && outsiders.stream().allMatch(each -> each.live() && each.list().version() <= version);
    return safe
        ? new StartDecision(decision.action(), list, decision.summary())
        : await("would be drawn into another ensemble if it started now");
  }

  private StartDecision await(String reason) {
    return new StartDecision(StartMode.WAIT, QuorumConfig.NONE, reason + ": " + evidence);
  }
}
