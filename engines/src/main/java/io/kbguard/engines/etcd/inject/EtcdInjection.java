package io.kbguard.engines.etcd.inject;

import io.kbguard.cluster.inject.DefinitionLayout;
import io.kbguard.cluster.inject.InjectedEngine;
import io.kbguard.cluster.inject.Injection;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.pod.ContainerFiles;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans the join step for an etcd definition. */
public final class EtcdInjection implements InjectedEngine {
  private static final Pattern ALWAYS_NEW =
      Pattern.compile("(--initial-cluster-state[= ]|ETCD_INITIAL_CLUSTER_STATE=)[\"']?new\\b");

  @Override
  public String id() {
    return "etcd";
  }

  @Override
  public String name() {
    return "etcd";
  }

  @Override
  public boolean runsIn(DefinitionLayout layout) {
    return layout.hasPorts(2379, 2380);
  }

  @Override
  public String homeVariable() {
    return EtcdPatch.OVERRIDES_VARIABLE;
  }

  /** Under OrderedReady, a wiped pod 0 that waits for its peers keeps them from being created. */
  @Override
  public Optional<String> podManagementPolicy() {
    return Optional.of("Parallel");
  }

  @Override
  public Injection plan(DefinitionLayout layout, String image) throws InjectionException {
    String data =
        layout.path(
            "data-dir", layout.pathIn("DATA_DIR", "ETCD_DATA_DIR"), "etcd's data directory");
    layout.requirePersistent(data);
    String volume = DefinitionLayout.pathOf(layout.mountOf(data).orElseThrow());
    if (volume.equals(data)) {
      throw new InjectionException(
          "etcd's data directory, `"
              + data
              + "`, is the root of its volume, so unusable data could not be moved aside");
    }
    String config =
        layout.path(
            "config-file",
            layout.pathIn("CONFIG_FILE_PATH"),
            "the config file that etcd starts from");
    layout.requirePersistent(config);
    String template =
        layout
            .annotation("config-template")
            .or(() -> layout.pathIn("CONFIG_TEMPLATE_PATH"))
            .orElse("");
    requireBash(layout);

    String home = volume + "/kbguard";
    String clientPort = port(layout, "client", "2379");
    StepContainer step =
        layout
            .step(id(), image, template)
            .with("--config-file", config)
            .with("--config-template", template)
            .with("--home", home)
            .with("--data-dir", data)
            .with("--client-port", clientPort)
            .with("--peer-port", port(layout, "peer", "2380"))
            .with("--tls-var", layout.variable("tlsVarRef", "enabled").map(Var::name).orElse(""));
    // Where a definition has both, BACKUP_DIR is where backups are written.
    layout
        .pathIn("RESTORE_DIR", "BACKUP_DIR")
        .ifPresent(folder -> step.with("--staged-backup", folder));
    String login = "";
    Optional<Var> user = layout.variable("credentialVarRef", "username");
    Optional<Var> password = layout.variable("credentialVarRef", "password");
    if (user.isPresent() && password.isPresent()) {
      step.with("--user-var", user.get().name()).with("--password-var", password.get().name());
      login = EtcdPatch.login(user.get().name(), password.get().name());
    }
    return Injection.planned(
        this,
        layout,
        step,
        home + "/" + EtcdPatch.OVERRIDES_FILE,
        List.of(),
        actions(layout, clientPort, login));
  }

  private static Map<String, JsonNode> actions(
      DefinitionLayout layout, String clientPort, String login) throws InjectionException {
    LifecycleAction join =
        layout
            .definition()
            .action("memberJoin")
            .filter(action -> action.exec().isMap())
            .orElseThrow(
                () ->
                    new InjectionException(
                        "there is no `exec` memberJoin, whose image would have the etcdctl that"
                            + " promotes a learner"));
    LifecycleAction leave =
        layout
            .definition()
            .action("memberLeave")
            .filter(action -> action.exec().isMap())
            .orElse(join);
    List<String> arguments =
        Stream.concat(Stream.of(clientPort), layout.tlsFiles().stream()).toList();
    return new TreeMap<>(
        Map.of(
            "memberJoin",
                action(join, EtcdPatch.memberJoin(layout.peersVariable(), login), arguments),
            "memberLeave",
                action(leave, EtcdPatch.memberLeave(layout.peersVariable(), login), arguments)));
  }

  /** Only bash reads BASH_ENV, and the list in it only counts if the script reads the variable. */
  private static void requireBash(DefinitionLayout layout) throws InjectionException {
    Trace start = Trace.ofStart(layout.definition(), layout.container());
    ContainerFiles files = ContainerFiles.of(layout.definition(), layout.container());
    List<String> scripts =
        start.steps().stream()
            .flatMap(step -> step.words().stream().limit(2))
            .flatMap(word -> files.file(word).stream())
            .map(Node::text)
            .toList();
    String program =
        layout.container().commandLine().stream().findFirst().map(Node::text).orElse("");
    boolean unseen =
        scripts.isEmpty()
            && start.steps().stream()
                .anyMatch(
                    step ->
                        !step.words().isEmpty() && layout.mountOf(step.words().get(0)).isPresent());
    if (!program.endsWith("bash")
        && !unseen
        && scripts.stream().noneMatch(script -> script.matches("(?s)#![^\n]*bash.*"))) {
      throw new InjectionException(
          "etcd is not started by a bash script, so the step could not hand it the exact member"
              + " list");
    }
    String peers = layout.peersVariable();
    String text =
        Stream.concat(scripts.stream(), layout.container().commandLine().stream().map(Node::text))
            .collect(Collectors.joining(" "));
    if (!unseen && ALWAYS_NEW.matcher(text).find() && !text.contains("existing")) {
      throw new InjectionException(
          "the start script always sets `initial-cluster-state` to `new`, so no member could join;"
              + " let it keep the value from the config file");
    }
    if (!unseen && !scripts.isEmpty() && !text.contains(peers)) {
      throw new InjectionException(
          "the start script does not build `initial-cluster` from "
              + peers
              + "; name its variable in the annotation kbguard.io/peers-var");
    }
  }

  private static String port(DefinitionLayout layout, String name, String usual) {
    return layout
        .container()
        .node()
        .each("ports")
        .filter(port -> port.get("name").text().equals(name))
        .map(port -> port.get("containerPort").text())
        .findFirst()
        .orElse(usual);
  }

  /** The new pod may still be waiting, and the leaving one dead, so the action runs on any pod. */
  private static JsonNode action(LifecycleAction original, String script, List<String> arguments) {
    ObjectNode action = (ObjectNode) JsonTrees.toJson(original.node());
    action.remove(List.of("preCondition", "targetPodSelector", "matchingKey"));
    ObjectNode exec = action.withObjectProperty("exec");
    exec.remove(List.of("args", "matchingKey"));
    exec.put("targetPodSelector", "Any");
    String shell =
        original.commandLine().stream()
            .limit(1)
            .map(Node::text)
            .filter(word -> word.matches("(.*/)?(ba)?sh"))
            .findFirst()
            .orElse("/bin/sh");
    ArrayNode command =
        exec.putArray("command")
            .add(shell)
            .add("-c")
            .add(script)
            .add(InjectionMetadata.MEMBER_SCRIPT);
    arguments.forEach(command::add);
    return action;
  }
}
