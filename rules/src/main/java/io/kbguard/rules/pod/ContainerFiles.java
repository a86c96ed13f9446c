package io.kbguard.rules.pod;

import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.tree.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The environment and the addon's files, as a process in one container finds them. */
public record ContainerFiles(Map<String, String> environment, Map<String, Node> files) {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\((\\w++)\\)");
  // The usual ways to ask for a script's own folder.
  private static final Pattern DIRNAME = Pattern.compile("dirname (?:-- )?(/[^ $]*)/[^ /$]+");

  private static final Pattern CHANGE_FOLDER = Pattern.compile("cd (?:-- )?(/[^ $]*); pwd(?: -P)?");

  /** The value of every variable that holds the pod's own name or address. */
  public static final String OWN_POD = "${HOSTNAME}";

  public static ContainerFiles of(Definition definition, Container container) {
    ContainerContext context = ContainerContext.of(definition, container);
    return new ContainerFiles(context.environment(), context.files());
  }

  /** Fills in {@code $(NAME)}, as Kubernetes does in a command or an environment value. */
  public static String substitute(String text, Map<String, String> environment) {
    if (!text.contains("$(")) {
      return text;
    }
    return REFERENCE
        .matcher(text)
        .replaceAll(
            match ->
                Matcher.quoteReplacement(environment.getOrDefault(match.group(1), match.group())));
  }

  /** Returns the text of the addon's file at an absolute path. */
  public Optional<Node> file(String path) {
    return path.startsWith("/")
        ? Optional.ofNullable(files.get(normalise(path)))
        : Optional.empty();
  }

  /** Removes dots and spare slashes from an absolute path. */
  public static String normalise(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/")) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }

  /** Returns the folder that commands print, if they do nothing else. */
  public static Optional<String> folderPrintedBy(String commands) {
    if (!commands.startsWith("dirname ") && !commands.startsWith("cd ")) {
      return Optional.empty();
    }
    Matcher folder = (commands.startsWith("cd ") ? CHANGE_FOLDER : DIRNAME).matcher(commands);
    return folder.matches() ? Optional.of(folder.group(1)) : Optional.empty();
  }
}
