package io.kbguard.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.linter.InputException;
import io.kbguard.linter.LintRequest;
import io.kbguard.linter.Linter;
import io.kbguard.linter.ProgressListener;
import io.kbguard.linter.config.Project;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** From bytes, through the YAML reader, the model and every rule, to placed findings. */
class ManifestFuzzTest {
  private static final LintRequest REQUEST =
      new LintRequest(
          List.of("-"), List.of(), Optional.empty(), Optional.empty(), Optional.empty());

  static Stream<byte[]> seeds() {
    return Seeds.addons().map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyManifestGivesFindingsOrAReason(byte[] manifest) throws InputException {
    Linter linter =
        new Linter(SourceFuzzTest.OPTIONS, Project.NONE, REQUEST, ProgressListener.NONE);
    Reports.assertSound(linter.lint(new ByteArrayInputStream(manifest)));
  }
}
