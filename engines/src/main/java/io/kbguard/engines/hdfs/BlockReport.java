package io.kbguard.engines.hdfs;

import com.google.common.math.LongMath;
import io.kbguard.ensemble.probe.UnusableReplyException;
import io.kbguard.ensemble.safety.DataCopies;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where the blocks of a namespace lie, from the NameNode's {@code /fsck}.
 *
 * @param counts the number of blocks at each set of locations
 */
record BlockReport(Map<Locations, Long> counts) {
  private static final Pattern FILE = Pattern.compile("^/.* bytes, (replicated|erasure-coded): ");
  private static final Pattern POLICY = Pattern.compile("policy=\\S*?-(\\d{1,3})-\\d+-(\\d{1,9})k");
  private static final Pattern BLOCK = Pattern.compile("^\\d+\\. BP-\\S+ len=(\\d{1,18}) ");
  private static final Pattern LOCATION = Pattern.compile("DatanodeInfoWithStorage\\[([^,]++),");
  private static final Pattern END = Pattern.compile("(?m)^The filesystem under path '/' is \\w+");

  /** The addresses of a block's copies or parts, and how many of them it takes to read it. */
  record Locations(Set<String> addresses, int needed) {}

  static BlockReport read(HadoopHttp nameNode) throws IOException {
    return parse(nameNode.fsck());
  }

  static BlockReport parse(String text) throws UnusableReplyException {
    if (!END.matcher(text).find()) {
      throw new UnusableReplyException("its fsck did not finish");
    }
    Map<Locations, Long> counts = new HashMap<>();
    int dataUnits = 1;
    long cellBytes = 1;
    for (String line : text.lines().toList()) {
      Matcher block = BLOCK.matcher(line);
      if (FILE.matcher(line).find()) {
        Matcher policy = POLICY.matcher(line);
        boolean coded = policy.find();
        dataUnits = coded ? Integer.parseInt(policy.group(1)) : 1;
        cellBytes = coded ? Long.parseLong(policy.group(2)) << 10 : 1;
      } else if (block.find()) {
        // A short block group fills fewer cells than its policy has data units.
        long cells = LongMath.divide(Long.parseLong(block.group(1)), cellBytes, RoundingMode.UP);
        Set<String> addresses =
            LOCATION.matcher(line).results().map(each -> each.group(1)).collect(Collectors.toSet());
        counts.merge(
            new Locations(addresses, (int) Math.max(1, Math.min(dataUnits, cells))), 1L, Long::sum);
      }
    }
    return new BlockReport(counts);
  }

  /** Names the holders. A block that has no location is missing, and is counted elsewhere. */
  List<DataCopies.Placement> placements(Map<String, String> namesByAddress) {
    return counts.entrySet().stream()
        .filter(each -> !each.getKey().addresses().isEmpty())
        .map(
            each ->
                new DataCopies.Placement(
                    each.getKey().addresses().stream()
                        .flatMap(address -> Stream.ofNullable(namesByAddress.get(address)))
                        .collect(Collectors.toSet()),
                    each.getKey().needed(),
                    each.getValue()))
        .toList();
  }
}
