package io.kbguard.linter.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassPathDigestTest {
  @TempDir Path folder;

  /** The launcher names one jar, whose manifest names the libraries. */
  @Test
  void everyJarAndFolderCounts() throws IOException {
    jar("main.jar", "my%20lib.jar absent.jar", "1");
    jar("my lib.jar", "deep.jar main.jar", "1");
    jar("deep.jar", "", "1");
    Path classes = Files.createDirectory(folder.resolve("classes"));
    String classPath = folder.resolve("main.jar") + File.pathSeparator + classes;
    List<String> digests = new ArrayList<>(List.of(ClassPathDigest.of(classPath)));
    assertThat(digests).containsExactly(ClassPathDigest.of(classPath));

    jar("main.jar", "my%20lib.jar absent.jar", "2");
    digests.add(ClassPathDigest.of(classPath));
    jar("my lib.jar", "deep.jar main.jar", "2");
    digests.add(ClassPathDigest.of(classPath));
    jar("deep.jar", "", "2");
    digests.add(ClassPathDigest.of(classPath));
    jar("absent.jar", "", "1");
    digests.add(ClassPathDigest.of(classPath));
    Files.writeString(classes.resolve("A.class"), "1");
    digests.add(ClassPathDigest.of(classPath));

    assertThat(digests).doesNotHaveDuplicates();
  }

  private void jar(String name, String classPath, String content) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
    try (JarOutputStream out =
        new JarOutputStream(Files.newOutputStream(folder.resolve(name)), manifest)) {
      out.putNextEntry(new JarEntry("A.class"));
      out.write(content.charAt(0));
    }
  }
}
