package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Why a member told nothing. The detail never quotes a reply, which might echo a secret. */
public record Silence(State state, String detail) {
  /** The member has no address. */
  public static final Silence NO_POD = new Silence(State.DOWN, "it has no running pod");

  /** Nothing came back. */
  public static final Silence TIMEOUT =
      silent("timeout: it is frozen or overloaded, or a NetworkPolicy is in the way");

  /** The member answers, but the probe needs more exchanges than fitted into its time. */
  public static final Silence TOO_SLOW =
      silent("timeout: it answers, but too slowly for the probe to finish");

  /** The engine lists a member that no endpoint stands for. */
  public static final Silence ONLY_LISTED =
      new Silence(State.DOWN, "it is in the member list, but no pod or given address matches it");

  private static final String NOT_ASKED = "kbguard could not ask it: ";

  /** The question never reached the member, so nothing is known against it. */
  public static Silence notAsked(String cause) {
    return silent(NOT_ASKED + cause);
  }

  /** Whether a member's state is unknown for a cause that lies with the asker. */
  public static boolean isNotAsked(Member member) {
    return member.state() == State.SILENT && member.detail().startsWith(NOT_ASKED);
  }

  /** Returns why a member was not asked. */
  public static String causeOf(Member notAsked) {
    return notAsked.detail().substring(NOT_ASKED.length());
  }

  static Silence of(Throwable failure) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(20).toList();
    if (failure instanceof UnusableReply) {
      return silent(String.valueOf(failure.getMessage()));
    }
    if (has(causes, InterruptedIOException.class)) {
      return TIMEOUT;
    }
    if (has(causes, UnknownHostException.class)) {
      return silent("its host name does not resolve");
    }
    if (has(causes, NoRouteToHostException.class)) {
      return silent("no route to it: its node is down, or a NetworkPolicy is in the way");
    }
    if (has(causes, ConnectException.class)) {
      return new Silence(State.DOWN, "connection refused");
    }
    if (has(causes, GeneralSecurityException.class)) {
      return silent("TLS handshake failed: its certificate does not fit the CA or the name");
    }
    if (has(causes, SSLException.class)) {
      return silent("TLS handshake failed: it refuses our certificate, or does not use TLS");
    }
    return silent(
        failure instanceof IOException
            ? "it broke off the connection: another protocol, or TLS on one side only"
            : "its reply cannot be read: not this protocol");
  }

  private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
    return causes.stream().anyMatch(type::isInstance);
  }

  private static Silence silent(String detail) {
    return new Silence(State.SILENT, detail);
  }

  /** Whether this is all that is known of a member. */
  public boolean describes(Member member) {
    return member.state() == state && member.detail().equals(detail);
  }

  public Member member(String name, String id, Member.Vote vote) {
    return Member.unheard(name, id, vote, state, detail);
  }
}
