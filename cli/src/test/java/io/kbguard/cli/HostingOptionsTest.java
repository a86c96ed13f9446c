package io.kbguard.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostingOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "serve --issue-certificates, --issue-certificates needs --installation",
    "serve --installation=kbguard, is not NAMESPACE/NAME",
    "serve --installation=a/b/c, is not NAMESPACE/NAME",
    "serve --metrics-port=0, --metrics-port takes 1 to 65535",
    "serve --shutdown-delay=soon, is not a length of time",
    "uninstall-check --kubeconfig=no-such-file, cannot read no-such-file"
  })
  void badOptionIsRefusedWithItsCause(String command, String cause) {
    Run run = Run.of(command.split(" "));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }
}
