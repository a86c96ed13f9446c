package io.kbguard.ensemble.join;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The command line and the environment with which a join step runs.
 *
 * @param peersVariable the name of the variable that lists the pods' DNS names
 * @param tlsFiles the CA, the certificate and the key, if the definition has TLS
 * @param options the values of each {@link JoinOption} that was given, by its name
 */
public record JoinRequest(
    String podName,
    String peersVariable,
    Path permit,
    Path config,
    Path home,
    List<Path> tlsFiles,
    Map<String, List<?>> options,
    UnaryOperator<String> environment,
    JoinProgress progress) {

  /** Returns the pod, in a Component whose pods a variable lists. */
  public JoiningPod pod() throws JoinException {
    List<String> peers = JoiningPod.list(variable(peersVariable));
    if (peers.isEmpty() || !peersVariable.matches("\\w+")) {
      throw new JoinException("the variable '" + peersVariable + "' (--peers-var) lists no pods");
    }
    return new JoiningPod(podName, peers, permit);
  }

  public <T> Optional<T> value(JoinOption<T> option) {
    return values(option).stream().findFirst();
  }

  public <T> List<T> values(JoinOption<T> option) {
    return options.getOrDefault(option.name(), List.of()).stream()
        .map(option.type()::cast)
        .toList();
  }

  /** Returns the value of a variable, which is empty if it is not set. */
  public String variable(String name) {
    return environment.apply(name);
  }
}
