package io.kbguard.ensemble.join;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The pod that a join step runs in.
 *
 * @param peers the DNS names of all pods that the Component should have, this one included
 * @param permit a file that names the founders, for as long as the pod may found an ensemble, or
 *     the pod that a person has chosen, or the pods that have served
 */
public record JoiningPod(String name, List<String> peers, Path permit) {
  /** What goes before a pod's name in the permit file, if a person has chosen that pod's data. */
  public static final String CHOSEN = "chosen=";

  /** What goes before a pod's name in the permit file, if its member is known to have served. */
  public static final String SERVED = "served=";

  /** The end of each message about evidence that does not say which side is real. */
  public static final String HOW_TO_CHOOSE =
      "To say which pod has the real data, run `kbguard choose CLUSTER --pod POD`";

  private static final Pattern ORDINAL = Pattern.compile("-([0-9]{1,9})$");

  /** Splits a comma-separated list. */
  public static List<String> list(String text) {
    return Arrays.stream(text.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** Returns the pod's name in a DNS name. */
  public static String nameIn(String host) {
    return host.replaceFirst("\\..*", "");
  }

  public static OptionalLong ordinalIn(String host) {
    Matcher ordinal = ORDINAL.matcher(nameIn(host));
    return ordinal.find()
        ? OptionalLong.of(Long.parseLong(ordinal.group(1)))
        : OptionalLong.empty();
  }

  /** Returns this pod's DNS name. */
  public String host() {
    return hostOf(name);
  }

  /** Returns the DNS name of a pod of the same Component. */
  public String hostOf(String pod) {
    return pod + peers.get(0).substring(nameIn(peers.get(0)).length());
  }

  /** Returns the founders' DNS names, or nothing if this pod has no permit now. */
  public List<String> founders() throws IOException {
    List<String> names = VolumeFiles.read(permit).map(JoiningPod::list).orElse(List.of());
    return names.contains(name) ? names.stream().map(this::hostOf).toList() : List.of();
  }

  /** Returns the name of the pod whose data a person has declared real, while that choice lasts. */
  public Optional<String> chosen() throws IOException {
    return namesAfter(CHOSEN).stream().findFirst();
  }

  /**
   * Returns the names of the pods that the server has seen serving. They may be silent, not empty.
   */
  public List<String> served() throws IOException {
    return namesAfter(SERVED);
  }

  private List<String> namesAfter(String prefix) throws IOException {
    return VolumeFiles.read(permit).map(JoiningPod::list).orElse(List.of()).stream()
        .filter(entry -> entry.startsWith(prefix))
        .map(entry -> entry.substring(prefix.length()))
        .toList();
  }
}
