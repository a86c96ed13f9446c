package io.kbguard.rules.shell;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.tree.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command line that Kubernetes or KubeBlocks starts, the site where it runs, and its trace. */
public final class Entry {
  /** What starts the command. */
  public enum Role {
    START,
    HOOK,
    PROBE,
    ACTION,
    /** A backup, a restore or a custom operation. */
    JOB
  }

  private final Role role;
  private final String title;
  private final Node node;
  private final List<Node> commandLine;
  private final Site site;
  private final Resource owner;
  private final Addon addon;
  private @Nullable Trace trace;

  Entry(
      Role role,
      String title,
      Node node,
      List<Node> commandLine,
      Site site,
      Resource owner,
      Addon addon) {
    this.owner = owner;
    this.role = role;
    this.title = title;
    this.node = node;
    this.commandLine = commandLine;
    this.site = site;
    this.addon = addon;
  }

  public Role role() {
    return role;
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
    return role == Role.ACTION && node.key().equals(name);
  }

  public List<Node> commandLine() {
    return commandLine;
  }

  public Site site() {
    return site;
  }

  /** Whether it runs in KubeBlocks' own Alpine image, unless a ComponentVersion is out of sight. */
  public boolean inToolsImage() {
    return role == Role.ACTION && site.images().isEmpty();
  }

  /** Returns what it may run. It is traced when it is first asked for, and only then. */
  public Trace trace() {
    if (trace == null) {
      trace = new Tracer(site, addon).trace(commandLine);
    }
    return trace;
  }

  void forgetTrace() {
    trace = null;
  }
}
