package io.kbguard.linter.check;

import java.util.List;

/**
 * What an addon sees of the others.
 *
 * @param definitions the names of their ComponentDefinitions, at least those that it selects
 * @param catalog what its Clusters and requests are checked against
 */
public record Neighbours(List<String> definitions, AddonCatalog catalog) {}
