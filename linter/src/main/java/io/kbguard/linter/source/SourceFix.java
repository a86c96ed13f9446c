package io.kbguard.linter.source;

import java.util.List;

/**
 * The cure of a finding: some neighbouring lines of one file, and what takes their place. The lines
 * have no line ends and no byte order mark.
 *
 * @param title an imperative phrase, as for an editor's menu
 * @param isSafe whether it is right whatever the author meant; if not, a person should review it
 * @param line the number of the first line, counted from 1
 */
public record SourceFix(
    String title, boolean isSafe, String path, int line, List<String> before, List<String> after) {}
