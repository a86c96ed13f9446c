package io.kbguard.rules.shell.interpreter;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.pod.ContainerContext;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The traces that a long-running process has made. One is used again only if all that went into it
 * is the same: the command line, the environment, and the text at every path where it looked for a
 * script. It is thread-safe.
 */
public final class TraceCache implements Tracing {
  private static final long MAX_BYTES = 96 << 20;

  private record Start(
      List<String> commandLine,
      List<String> parameters,
      Map<String, String> environment,
      String folder) {}

  /** A file's text, and its number: two paths have the same one if they lead to the same file. */
  private record ScriptFile(String text, int number) {}

  private record Entry(List<String> paths, List<Optional<ScriptFile>> files, PortableTrace trace) {}

  private final Cache<Start, Entry> entries =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_BYTES)
          .weigher(TraceCache::bytes)
          .softValues()
          .build();

  @Override
  public Trace trace(
      List<Node> commandLine, List<String> parameters, ContainerContext context, Addon addon) {
    Start start =
        new Start(
            commandLine.stream().map(Node::text).toList(),
            parameters,
            context.environment(),
            context.folder());
    Entry known = entries.getIfPresent(start);
    if (known != null) {
      Sources now = Sources.of(commandLine, known.paths(), context);
      if (now.files().equals(known.files())) {
        return known.trace().in(now.nodes(), addon);
      }
    }
    Tracer tracer = new Tracer(context, addon);
    Trace trace = tracer.trace(commandLine, parameters);
    List<String> paths = tracer.pathsSought();
    Sources read = Sources.of(commandLine, paths, context);
    entries.put(start, new Entry(paths, read.files(), new PortableTrace(trace, read.nodes())));
    return trace;
  }

  /** What lies at some paths, and the nodes of a command line and of those files. */
  private record Sources(List<Optional<ScriptFile>> files, List<Node> nodes) {
    static Sources of(List<Node> commandLine, List<String> paths, ContainerContext context) {
      ScriptLookup lookup = new ScriptLookup(context);
      List<Node> nodes = new ArrayList<>(commandLine);
      Map<Node, Integer> numbers = new HashMap<>();
      List<Optional<ScriptFile>> files = new ArrayList<>();
      for (String path : paths) {
        Optional<Node> file = lookup.fileAt(path);
        file.ifPresent(nodes::add);
        file.ifPresent(node -> numbers.putIfAbsent(node, numbers.size()));
        files.add(file.map(node -> new ScriptFile(node.text(), numbers.getOrDefault(node, 0))));
      }
      return new Sources(files, nodes);
    }
  }

  private static int bytes(Start start, Entry entry) {
    List<String> strings = new ArrayList<>(start.commandLine());
    strings.addAll(start.environment().keySet());
    strings.addAll(start.environment().values());
    strings.addAll(entry.paths());
    entry.files().forEach(file -> file.map(ScriptFile::text).ifPresent(strings::add));
    return Ints.saturatedCast(entry.trace().bytes(strings));
  }
}
