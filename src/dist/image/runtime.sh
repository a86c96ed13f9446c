#!/bin/sh
# Makes what the image has besides the jars: a trimmed Java, and the system libraries that it loads.
# All of it comes from this machine, which must be a Linux with glibc.
# Usage: runtime.sh JAVA_HOME FOLDER
set -eu

jdk=$1
root=$2
java=$root/opt/java
rm -rf "$root"
mkdir -p "$root/etc" "$root/tmp"

# java.desktop is there for java.beans, which Spring and SnakeYAML use.
modules=java.desktop,java.instrument,java.management,java.naming,java.net.http,java.security.jgss
modules=$modules,java.security.sasl,java.sql,jdk.crypto.ec,jdk.management,jdk.net,jdk.unsupported
"$jdk/bin/jlink" -J-XX:TieredStopAtLevel=1 --add-modules "$modules" --output "$java" \
  --strip-java-debug-attributes --no-header-files --no-man-pages
for library in awt fontmanager freetype javajpeg jawt jsound lcms mlib_image splashscreen; do
  rm -f "$java/lib/lib$library"*.so
done
find "$java/bin" -type f ! -name java -delete
# Every pod with the join step starts this Java, and the archive of its classes shortens that.
"$java/bin/java" -Xshare:dump -XX:+UseSerialGC >/dev/null

libraries() {
  find "$java" -type f \( -name '*.so' -o -name java \) -exec ldd {} + |
    awk '$2 == "=>" && $3 ~ /^\/(usr\/)?lib/ { print $3 } $1 ~ /^\/.*ld-linux/ { print $1 }' |
    grep -v -e /jvm/ -e "^$root"
  # Helm, the shell parser and BoringSSL are unpacked from jars, and name lookups load the last two.
  folder=$(dirname "$(ldd "$java/bin/java" | awk '$1 == "libc.so.6" { print $3 }')")
  for name in pthread.so.0 dl.so.2 rt.so.1 resolv.so.2 gcc_s.so.1 nss_dns.so.2 nss_files.so.2; do
    [ ! -e "$folder/lib$name" ] || echo "$folder/lib$name"
  done
}

libraries | sort -u | while read -r file; do
  mkdir -p "$root$(dirname "$file")"
  cp -L "$file" "$root$file"
  # Scanners learn from these records which versions the copies have, as in a distroless image.
  command -v dpkg-query >/dev/null || continue
  real=$(readlink -f "$file")
  package=$(dpkg-query -S "$real" "${real#/usr}" 2>/dev/null | awk -F: '!/^diversion/ { print $1; exit }')
  [ -n "$package" ] || continue
  mkdir -p "$root/var/lib/dpkg/status.d" "$root/usr/share/doc/$package"
  dpkg-query -s "$package:$(dpkg --print-architecture)" >"$root/var/lib/dpkg/status.d/$package"
  cp -L "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/" 2>/dev/null || true
done

# Without a UTF-8 locale, Java cannot open a file whose name is not ASCII.
for locale in /usr/lib/locale/C.utf8 /usr/lib/locale/C.UTF-8; do
  if [ -d "$locale" ]; then
    mkdir -p "$root/usr/lib/locale"
    cp -RL "$locale" "$root/usr/lib/locale/"
  fi
done
cp -L /etc/os-release "$root/etc/"
printf '%s\n' 'root:x:0:0::/tmp:/sbin/nologin' 'kbguard:x:65532:65532::/tmp:/sbin/nologin' >"$root/etc/passwd"
printf '%s\n' 'root:x:0:' 'kbguard:x:65532:' >"$root/etc/group"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
