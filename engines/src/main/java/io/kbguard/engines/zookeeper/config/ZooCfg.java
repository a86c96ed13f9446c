package io.kbguard.engines.zookeeper.config;

import com.google.common.net.HostAndPort;
import io.kbguard.ensemble.join.VolumeFiles;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The text of a {@code zoo.cfg}. */
public record ZooCfg(String text) {
  private static final int USUAL_PORT = 2181;
  private static final int HIGHEST_PORT = 65_535;
  private static final String LIST_KEY = "dynamicConfigFile";
  private static final Pattern VERSION = Pattern.compile("\\.(\\p{XDigit}{1,15})$");
  // The start script in the engine's container leaves out the same lines.
  private static final Pattern OVERRIDDEN =
      Pattern.compile(
          "\\s*(" + LIST_KEY + "|db\\.autocreate|standaloneEnabled|server\\.[0-9]+)\\s*=");

  public Properties settings() throws IOException {
    Properties settings = new Properties();
    try {
      settings.load(new StringReader(text));
    } catch (IllegalArgumentException e) {
      throw new IOException("a config file has a malformed \\u escape", e);
    }
    return settings;
  }

  public Optional<String> get(String key) throws IOException {
    return Optional.ofNullable(settings().getProperty(key))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  /** Returns a setting that must lie between 0 and {@code most}. */
  public int number(String key, int usual, int most) throws IOException {
    String value = get(key).orElse(String.valueOf(usual));
    if (!value.matches("[0-9]{1,9}") || Integer.parseInt(value) > most) {
      throw new IOException(key + " is not a number from 0 to " + most);
    }
    return Integer.parseInt(value);
  }

  public int port(String key) throws IOException {
    return number(key, USUAL_PORT, HIGHEST_PORT);
  }

  /** Returns what may follow the semicolon in this server's entry. ZooKeeper exits on any other. */
  public String clientAddress() throws IOException {
    Optional<String> address = get("clientPortAddress");
    return get("clientPort")
        .map(port -> address.map(host -> HostAndPort.fromHost(host) + ":").orElse("") + port)
        .orElse("");
  }

  public Optional<Path> path(String key) throws IOException {
    Optional<String> value = get(key);
    return value.isPresent() ? Optional.of(VolumeFiles.path(value.get(), key)) : Optional.empty();
  }

  public Optional<Path> listFile() throws IOException {
    return path(LIST_KEY);
  }

  /** Returns the members in the dynamic file, or else in this one, unless there are none. */
  public Optional<QuorumConfig> members() throws IOException {
    Optional<Path> file = listFile();
    String list = file.isPresent() ? VolumeFiles.read(file.get()).orElse("") : text;
    try {
      Matcher suffix = VERSION.matcher(file.map(Path::toString).orElse(""));
      long version = suffix.find() ? Long.parseLong(suffix.group(1), 16) : 0;
      return Optional.of(new QuorumConfig(QuorumConfig.parse(list).servers(), version))
          .filter(members -> !members.isEmpty());
    } catch (UnusableReplyException e) {
      throw new IOException(file.map(Path::toString).orElse("zoo.cfg") + ": " + e.getMessage(), e);
    }
  }

  /** Returns this config for a member that must not vote, or serve alone, until it has data. */
  public String managed(Path listFile) {
    return without(OVERRIDDEN)
        + "standaloneEnabled=false\ndb.autocreate=false\n"
        + LIST_KEY
        + "="
        + listFile
        + "\n";
  }

  /** Returns this config with another dynamic file, named on its last line. */
  public String withListFile(Path listFile) {
    return without(Pattern.compile(LIST_KEY + "\\s*=")) + LIST_KEY + "=" + listFile + "\n";
  }

  private String without(Pattern setting) {
    return text.lines()
        .filter(line -> !setting.matcher(line).lookingAt())
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }
}
