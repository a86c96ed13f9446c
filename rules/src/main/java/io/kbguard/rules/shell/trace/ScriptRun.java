package io.kbguard.rules.shell.trace;

import io.kbguard.rules.shell.syntax.Script;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;

/**
 * A script that a shell reads.
 *
 * @param holder the string that holds it
 * @param shell the name of the shell, such as {@code sh}
 * @param from the place that starts or sources it
 */
public record ScriptRun(
    Node holder, Script script, String shell, Place from, Reachability reachability) {}
