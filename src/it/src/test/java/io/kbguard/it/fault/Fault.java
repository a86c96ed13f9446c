package io.kbguard.it.fault;

import java.util.List;

/**
 * One event of a history.
 *
 * @param pods the ordinals of the pods that it strikes
 * @param number what the kind says that it is
 */
record Fault(Kind kind, List<Integer> pods, int number) {
  enum Kind {
    /** Kills the servers. Their containers restart, with no run of the step. */
    CRASH,
    /** Kills the pods, which stay away until a restart or a recovery. */
    KILL,
    FREEZE,
    /** Copies the pods' volumes for a later {@link #ROLL_BACK}. */
    BACK_UP,
    /** Empties the volumes whose bits are set in the number. The pods stay away. */
    WIPE,
    /** Puts back the copies of the volumes whose bits are set in the number. The pods stay away. */
    ROLL_BACK,
    /** Makes the pod a running cluster of one, with data of its own. */
    STRAY,
    /** Replaces two pods, each of which gets the other's address. */
    SWAP_ADDRESSES,
    /** Restarts all other pods, while this one's name leads to a pod of another cluster. */
    STALE_NAME,
    /** Scales to the number. Of a scale-out, only the new pods' creation is awaited. */
    SCALE,
    /** Replaces all pods but a stray: in order if the number is 1, and otherwise at once. */
    RESTART,
    /** Lets the number of milliseconds pass. */
    PAUSE,
    /** Ends all faults, and waits until the ensemble is whole. */
    RECOVER
  }

  @Override
  public String toString() {
    return kind + (pods.isEmpty() ? "" : " " + pods) + (number == 0 ? "" : " " + number);
  }
}
