package io.kbguard.rules.shell.trace;

import io.kbguard.rules.tree.Place;

/**
 * A variable whose value a script writes to its standard output or error.
 *
 * @param traced whether {@code set -x} writes it, and no command that prints
 */
public record LoggedVariable(String name, boolean traced, Place place) {}
