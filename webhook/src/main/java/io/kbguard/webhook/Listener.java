package io.kbguard.webhook;

import java.nio.file.Path;

/** Where the server listens, and with which PEM files. */
public record Listener(String address, int port, Path certificate, Path key) {}
