package io.kbguard.it.pods;

/** A container cannot start until an object that it names exists. */
final class NotYet extends RuntimeException {
  private static final long serialVersionUID = 1;

  NotYet(String what) {
    super(what + " not found");
  }
}
