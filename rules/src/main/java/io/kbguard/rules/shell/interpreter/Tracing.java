package io.kbguard.rules.shell.interpreter;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.List;

/** Where the traces of an addon come from. */
public interface Tracing {
  /** Traces each command line anew, which suits a process that sees each addon once. */
  Tracing UNCACHED =
      (commandLine, parameters, context, addon) ->
          new Tracer(context, addon).trace(commandLine, parameters);

  /** {@code parameters} are variables that come with each call, too late for {@code $(NAME)}. */
  Trace trace(
      List<Node> commandLine, List<String> parameters, ContainerContext context, Addon addon);

  /** Makes this the source for an addon, unless the addon has one already. */
  default void serve(Addon addon) {
    addon.shared(Tracing.class, addon, () -> this);
  }

  static Tracing of(Addon addon) {
    return addon.shared(Tracing.class, addon, () -> UNCACHED);
  }
}
