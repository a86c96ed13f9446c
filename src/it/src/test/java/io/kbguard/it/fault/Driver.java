package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.it.harness.Program;
import java.util.List;
import java.util.Set;

/**
 * What the fault test needs to know of one engine. One driver serves all histories at once, and is
 * made by its public constructor, which takes no arguments.
 */
public interface Driver {
  /** A connection to one server. Each call fails within seconds if that server does not serve. */
  interface Client extends AutoCloseable {
    /** Returns once the server has acknowledged the write. */
    void put(String key) throws Exception;

    /** Tells whether this server has the key. */
    boolean has(String key) throws Exception;

    /** Returns the keys that this server has, once it has caught up. */
    Set<String> keys() throws Exception;

    /** Returns the DNS names of the voters. */
    Set<String> voters() throws Exception;

    @Override
    void close();
  }

  /** Returns the names of a member's volumes, which are folders in {@link Member#folder}. */
  List<String> volumes();

  /** Whether a whole restart may start each pod only after the one before it has its server. */
  boolean allowsOrderedStart();

  /** Runs the real join step, and returns its line. After a failure it is run again. */
  String join(Member member, JoinProgress progress) throws Exception;

  /** Returns the engine's container. It must end in {@code exec}, so that signals reach it. */
  Program server(Member member);

  /** Whether kbguard's server would replace a pod whose engine has exited with this output. */
  default boolean needsNewPod(String output) {
    return false;
  }

  /** Whether that server would replace a pod whose step said this, if a scale-out then stalls. */
  default boolean wantsAnotherLook(String line) {
    return false;
  }

  /** Makes one attempt at the action, which is repeated until it throws nothing. */
  void memberJoin(Member joiner, Member through) throws Exception;

  /** Makes one attempt at the action, which is repeated until it throws nothing. */
  void memberLeave(Member leaver, Member through) throws Exception;

  Client connect(Member member) throws Exception;
}
