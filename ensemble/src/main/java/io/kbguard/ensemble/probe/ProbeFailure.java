package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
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
import tools.jackson.core.JacksonException;

/** Why a member told nothing. The detail never quotes a reply, which might echo a secret. */
public record ProbeFailure(State state, String detail) {
  /** The member has no address. */
  public static final ProbeFailure NO_POD = new ProbeFailure(State.DOWN, "it has no running pod");

  /** Nothing came back. */
  public static final ProbeFailure TIMEOUT =
      silent("timeout: it is frozen or overloaded, or a NetworkPolicy is in the way");

  /** The member answers, but the probe needs more exchanges than fitted into its time. */
  public static final ProbeFailure TOO_SLOW =
      silent("timeout: it answers, but too slowly for the probe to finish");

  /** The engine lists a member that no endpoint stands for. */
  public static final ProbeFailure ONLY_LISTED =
      new ProbeFailure(
          State.DOWN, "it is in the member list, but no pod or given address matches it");

  private static final String NOT_ASKED = "kbguard could not ask it: ";

  /** The question never reached the member, so nothing is known against it. */
  public static ProbeFailure notAsked(String cause) {
    return silent(NOT_ASKED + cause);
  }

  /** Whether a member's state is unknown for a cause that lies with the asker. */
  public static boolean isNotAsked(MemberStatus member) {
    return member.state() == State.SILENT && member.detail().startsWith(NOT_ASKED);
  }

  /** Returns why a member was not asked. */
  public static String causeOf(MemberStatus notAsked) {
    return notAsked.detail().substring(NOT_ASKED.length());
  }

  static ProbeFailure of(Throwable failure) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(20).toList();
    for (Throwable cause : causes) {
      if (cause instanceof UnusableReplyException) {
        return silent(String.valueOf(cause.getMessage()));
      }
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
      return new ProbeFailure(State.DOWN, "connection refused");
    }
    if (has(causes, GeneralSecurityException.class)) {
      return silent("TLS handshake failed: its certificate does not fit the CA or the name");
    }
    if (has(causes, SSLException.class)) {
      return silent("TLS handshake failed: it refuses our certificate, or does not use TLS");
    }
    return silent(
        has(causes, IOException.class) && !(failure instanceof JacksonException)
            ? "it broke off the connection: another protocol, or TLS on one side only"
            : "its reply cannot be read: not this protocol");
  }

  private static boolean has(List<Throwable> causes, Class<? extends Throwable> type) {
    return causes.stream().anyMatch(type::isInstance);
  }

  private static ProbeFailure silent(String detail) {
    return new ProbeFailure(State.SILENT, detail);
  }

  public boolean isRefusedLogin() {
    return detail.equals(UnusableReplyException.REFUSED)
        || detail.equals(UnusableReplyException.NO_ACCOUNT);
  }

  /** Whether this is all that is known of a member. */
  public boolean describes(MemberStatus member) {
    return member.state() == state && member.detail().equals(detail);
  }

  public MemberStatus member(String name, String id, MemberStatus.Vote vote) {
    return MemberStatus.unheard(name, id, vote, state, detail);
  }
}
