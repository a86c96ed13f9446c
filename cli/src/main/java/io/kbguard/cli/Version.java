package io.kbguard.cli;

import java.util.Objects;
import picocli.CommandLine;

/** The release of kbguard that is running. */
public final class Version implements CommandLine.IVersionProvider {
  public static String number() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unpackaged");
  }

  @Override
  public String[] getVersion() {
    return new String[] {"kbguard " + number()};
  }
}
