package io.kbguard.rules.script;

import io.kbguard.rules.engine.EngineTerm;
import java.util.regex.Pattern;

/** What an image's name shows of its shells. */
enum ImageShell {
  /** {@code sh} is BusyBox's, and there is no bash. */
  BUSYBOX_ALONE,
  /** {@code sh} is not bash. It may be BusyBox's, which knows some of bash's syntax. */
  POSIX,
  /** {@code sh} is dash, as on Debian and Ubuntu. */
  DASH,
  /** {@code sh} is bash, as on RPM-based systems. */
  BASH,
  UNKNOWN;

  private static final Pattern BARE = Pattern.compile("busybox|alpine|kubeblocks-tools");
  private static final Pattern DEBIAN =
      Pattern.compile("debian|ubuntu|bookworm|bullseye|jammy|focal|noble");
  private static final Pattern RPM =
      Pattern.compile(
          "\\b(ubi[0-9]*|centos|rockylinux|oraclelinux|fedora|"
              + EngineTerm.BASH_IMAGE.regex()
              + ")\\b");
  // Official images, which are built on Debian, Ubuntu or Alpine.
  private static final Pattern OFFICIAL =
      Pattern.compile("nginx|python|" + EngineTerm.POSIX_IMAGE.regex());

  static ImageShell of(String image) {
    String nameAndTag = image.substring(image.lastIndexOf('/') + 1);
    String name = nameAndTag.replaceFirst("[:@].*", "");
    if (BARE.matcher(name).matches()) {
      return BUSYBOX_ALONE;
    }
    if (DEBIAN.matcher(nameAndTag).find()) {
      return DASH;
    }
    if (RPM.matcher(nameAndTag).find()) {
      return BASH;
    }
    return OFFICIAL.matcher(name).matches() || nameAndTag.matches(".*(alpine|busybox).*")
        ? POSIX
        : UNKNOWN;
  }

  /** Whether an image is built on BusyBox or Alpine, and so is unlikely to have bash. */
  static boolean isSmall(String image) {
    return BARE.matcher(image.substring(image.lastIndexOf('/') + 1)).find();
  }
}
