package io.kbguard.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Tools;
import org.junit.jupiter.api.Test;

class PictureIT {
  @Test
  void theReadmesPictureShowsWhatLintPrints() {
    Result check =
        Program.of(Tools.ROOT.resolve("docs/pictures/draw"), "--check")
            .env("KBGUARD", Tools.KBGUARD)
            .run();
    assertThat(check.exit()).as(check.err()).isZero();
  }
}
