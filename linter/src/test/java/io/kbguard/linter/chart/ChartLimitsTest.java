package io.kbguard.linter.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.linter.InputException;
import io.kbguard.linter.files.FileBoundary;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChartLimitsTest {
  private static final String METADATA = "apiVersion: v2\nname: a\nversion: 1.0.0\n";
  private static final String TOO_LARGE = "unpacks to more than 100 MiB";
  private static final String TOO_MANY = "more than 10000 files and folders";

  @TempDir Path folder;

  /** Writes entries as they are given, which the library's own writer refuses to do. */
  private static final class Tar {
    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private final OutputStream out = new GZIPOutputStream(packed);

    Tar() throws IOException {
      file("a/Chart.yaml", METADATA.getBytes(UTF_8));
    }

    Tar file(String name, byte[] content) throws IOException {
      return entry(new TarArchiveEntry(name, true), content);
    }

    Tar entry(TarArchiveEntry entry, byte[] content) throws IOException {
      byte[] header = new byte[512];
      entry.setSize(content.length);
      entry.writeEntryHeader(header);
      out.write(header);
      out.write(content);
      out.write(new byte[-content.length & 511]);
      return this;
    }

    byte[] bytes() throws IOException {
      out.close();
      return packed.toByteArray();
    }
  }

  private Chart load(Tar tar) throws IOException, InputException {
    return ChartLoader.load(
        Files.write(folder.resolve("a.tgz"), tar.bytes()), FileBoundary.within(folder));
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text).getParent();
  }

  @Test
  void packagesInAPackageShareOneLimit() throws IOException {
    byte[] inner = new Tar().file("a/zeros", new byte[26 << 20]).bytes();
    Tar outer = new Tar();
    for (int i = 0; i < 4; i++) {
      outer.file("a/charts/" + i + ".tgz", inner);
    }
    assertThatThrownBy(() -> load(outer)).hasMessageContaining(TOO_LARGE);
  }

  @Test
  void aHeaderCountsLikeAFile() throws IOException {
    Tar tar =
        new Tar()
            .entry(new TarArchiveEntry("n", TarConstants.LF_GNUTYPE_LONGNAME), new byte[101 << 20]);
    assertThatThrownBy(() -> load(tar)).hasMessageContaining(TOO_LARGE);
  }

  @Test
  void headersThatOnlyDescribeHeadersAreDamage() throws IOException {
    Tar tar = new Tar();
    TarArchiveEntry header = new TarArchiveEntry("g", TarConstants.LF_PAX_GLOBAL_EXTENDED_HEADER);
    for (int i = 0; i < 30_000; i++) {
      tar.entry(header, new byte[0]);
    }
    assertThatThrownBy(() -> load(tar)).hasMessageContaining("is damaged");
  }

  @Test
  void emptyEntriesAreCounted() throws IOException {
    Tar tar = new Tar();
    for (int i = 0; i < 10_000; i++) {
      tar.file("a/" + i + "/", new byte[0]);
    }
    assertThatThrownBy(() -> load(tar)).hasMessageContaining(TOO_MANY);
  }

  @Test
  void packagesNestOnlySoDeep() throws IOException {
    Tar tar = new Tar();
    for (int i = 0; i < 17; i++) {
      tar = new Tar().file("a/charts/a.tgz", tar.bytes());
    }
    Tar outer = tar;
    assertThatThrownBy(() -> load(outer)).hasMessageContaining("nest more than 16 deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../b", "a/../../b", "/a/b"})
  void anEntryCannotLeaveThePackage(String name) {
    assertThatThrownBy(() -> load(new Tar().file(name, new byte[1])))
        .hasMessage("the package has a file outside its folder: " + name);
  }

  @ParameterizedTest
  @ValueSource(bytes = {TarConstants.LF_SYMLINK, TarConstants.LF_LINK, TarConstants.LF_FIFO})
  void aLinkOrAPipeInAPackageIsLeftOut(byte type) throws Exception {
    TarArchiveEntry entry = new TarArchiveEntry("a/values.yaml", type);
    entry.setLinkName(write("outside/values.yaml", "a: 1").resolve("values.yaml").toString());

    assertThat(load(new Tar().entry(entry, new byte[0])).files()).containsOnlyKeys("Chart.yaml");
  }

  @Test
  void localDependenciesCannotMultiply() throws IOException {
    write("c15/Chart.yaml", METADATA);
    for (int i = 0; i < 15; i++) {
      String dependency = "- {name: other, repository: 'file://../c" + (i + 1) + "'}\n";
      write("c" + i + "/Chart.yaml", METADATA + "dependencies:\n" + dependency.repeat(5));
    }
    assertThatThrownBy(() -> ChartLoader.load(folder.resolve("c0"), FileBoundary.within(folder)))
        .hasMessageContaining(TOO_MANY);
  }

  @Test
  void linksCannotMultiplyAFolder() throws IOException {
    Path level = write("0/Chart.yaml", METADATA);
    for (int i = 1; i < 12; i++) {
      Path next = Files.createDirectory(folder.resolve("" + i));
      for (String name : "abcdefgh".split("")) {
        Files.createSymbolicLink(level.resolve(name), next);
      }
      level = next;
    }
    assertThatThrownBy(() -> ChartLoader.load(folder.resolve("0"), FileBoundary.within(folder)))
        .hasMessageContaining(TOO_MANY);
  }
}
