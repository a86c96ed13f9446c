package io.kbguard.linter.check;

import java.util.List;

/**
 * The names of other addons' ComponentDefinitions.
 *
 * @param now those that the addon selects
 * @param atBase those that the base commit had
 */
public record Neighbours(List<String> now, List<String> atBase) {}
