package io.kbguard.rules.pod;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.BuiltInVariables;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.shell.interpreter.Tracing;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command line that Kubernetes or KubeBlocks starts, the container that it runs in, and its
 * trace.
 */
public final class EntryPoint {
  /** What starts the command. */
  public enum Trigger {
    START,
    HOOK,
    PROBE,
    ACTION,
    /** A backup, a restore or a custom operation. */
    JOB
  }

  private final Trigger trigger;
  private final String title;
  private final Node node;
  private final List<Node> commandLine;
  private final ContainerContext context;
  private final Resource owner;
  private final Addon addon;
  private @Nullable Trace trace;

  EntryPoint(
      Trigger trigger,
      String title,
      Node node,
      List<Node> commandLine,
      ContainerContext context,
      Resource owner,
      Addon addon) {
    this.owner = owner;
    this.trigger = trigger;
    this.title = title;
    this.node = node;
    this.commandLine = commandLine;
    this.context = context;
    this.addon = addon;
  }

  public Trigger trigger() {
    return trigger;
  }

  /** Names it for a message, such as "the readinessProbe of `db`". */
  public String title() {
    return title;
  }

  /** Returns the container, the probe, the hook, the action or the job. */
  public Node node() {
    return node;
  }

  /** Returns the definition in whose pods it runs, or the object that declares the job. */
  public Resource owner() {
    return owner;
  }

  /** Whether this is the action of that name. */
  public boolean isAction(String name) {
    return trigger == Trigger.ACTION && node.key().equals(name);
  }

  public List<Node> commandLine() {
    return commandLine;
  }

  public ContainerContext context() {
    return context;
  }

  /** Whether it runs in KubeBlocks' own Alpine image, unless a ComponentVersion is out of sight. */
  public boolean inToolsImage() {
    return trigger == Trigger.ACTION && context.images().isEmpty();
  }

  /** Returns what it may run. It is traced when it is first asked for, and only then. */
  public Trace trace() {
    if (trace == null) {
      trace =
          Tracing.of(addon)
              .trace(
                  commandLine,
                  trigger == Trigger.ACTION
                      ? BuiltInVariables.memberParameters(node.key())
                      : List.of(),
                  context,
                  addon);
    }
    return trace;
  }

  /**
   * Whether nothing out of sight, neither a sourced file nor {@code envFrom}, may set variables.
   */
  public boolean seesEnvironment() {
    return !trace().blind() && !context.openEnvironment();
  }

  void forgetTrace() {
    trace = null;
  }
}
