package io.kbguard.it.editor;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands by which the docs build the extension for VS Code. */
class VsCodeExtensionIT {
  @Test
  @Tag("long")
  void thePackageHoldsTheExtensionAndItsClientLibrary() throws IOException {
    Path folder = Scratch.folder("vscode");
    try (Stream<Path> files = Files.list(Tools.ROOT.resolve("editors/vscode"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.copy(file, folder.resolve(file.getFileName()));
      }
    }
    Path built = folder.resolve("kbguard.vsix");
    Files.deleteIfExists(built);
    Path npm = Tools.fromCondaForge("npm", "nodejs=22");

    Program.of("sh", "-c", "npm ci && npm run package")
        .env("PATH", npm.getParent() + File.pathSeparator + System.getenv("PATH"))
        .in(folder)
        .limit(Duration.ofMinutes(10))
        .run()
        .orFail();

    try (ZipFile vsix = new ZipFile(built.toFile())) {
      List<String> names = vsix.stream().map(ZipEntry::getName).toList();
      assertThat(names)
          .contains(
              "extension/extension.js", "extension/node_modules/vscode-languageclient/node.js");
    }
  }
}
