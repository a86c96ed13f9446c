package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Disk;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The text of a {@code zoo.cfg}. */
record ZooCfg(String text) {
  private static final String LIST_KEY = "dynamicConfigFile";
  // The start script in the engine's container leaves out the same lines.
  private static final Pattern OVERRIDDEN =
      Pattern.compile(
          "\\s*(" + LIST_KEY + "|db\\.autocreate|standaloneEnabled|server\\.[0-9]+)\\s*=");

  Properties settings() throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(text));
    return settings;
  }

  Optional<String> get(String key) throws IOException {
    return Optional.ofNullable(settings().getProperty(key))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  Optional<Path> listFile() throws IOException {
    return get(LIST_KEY).map(Path::of);
  }

  /** Returns the members in the dynamic file, or else in this one, unless there are none. */
  Optional<Members> members() throws IOException {
    Optional<Path> file = listFile();
    return (file.isPresent() ? Disk.read(file.get()) : Optional.of(text))
        .map(Members::parse)
        .filter(list -> !list.servers().isEmpty());
  }

  /** Returns this config for a member that must not vote, or serve alone, until it has data. */
  String managed(Path listFile) {
    return without(OVERRIDDEN)
        + "standaloneEnabled=false\ndb.autocreate=false\n"
        + LIST_KEY
        + "="
        + listFile
        + "\n";
  }

  /** Returns this config with another dynamic file, named on its last line. */
  String withListFile(Path listFile) {
    return without(Pattern.compile(LIST_KEY + "\\s*=")) + LIST_KEY + "=" + listFile + "\n";
  }

  private String without(Pattern setting) {
    return text.lines()
        .filter(line -> !setting.matcher(line).lookingAt())
        .map(line -> line + "\n")
        .collect(Collectors.joining());
  }
}
