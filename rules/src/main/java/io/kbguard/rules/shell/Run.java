package io.kbguard.rules.shell;

import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;

/**
 * A script that a shell reads.
 *
 * @param holder the string that holds it
 * @param shell the name of the shell, such as {@code sh}
 * @param from the place that starts or sources it
 */
public record Run(Node holder, Script script, String shell, Place from, Reach reach) {}
