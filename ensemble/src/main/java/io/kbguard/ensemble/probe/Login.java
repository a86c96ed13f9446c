package io.kbguard.ensemble.probe;

/** An account of an engine. Its text leaves the password out. */
public record Login(String user, String password) {
  @Override
  public String toString() {
    return user;
  }
}
