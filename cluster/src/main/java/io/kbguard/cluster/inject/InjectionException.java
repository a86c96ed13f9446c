package io.kbguard.cluster.inject;

import io.kbguard.rules.Printable;

/** The reason why an object that has opted in cannot be injected safely. */
public final class InjectionException extends Exception {
  private static final long serialVersionUID = 1L;

  public InjectionException(String reason) {
    super(Printable.line("cannot inject the join step: " + reason));
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
