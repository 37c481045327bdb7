package tlafuzz.rewrite;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes TLC's standard modules, and those of its libraries, into a folder for the class path, without their comments.
 *
 * <p>SANY parses them for every run, after copying them if they are in a jar, and most of their text is comments.
 */
final class StandardModules {
    private static final String FOLDER = "tla2sany/StandardModules/";
    private static final Pattern HEADER = Pattern.compile("---- *MODULE");

    private StandardModules() {}

    static void write(Map<String, byte[]> entries, Path root) throws IOException {
        Files.createDirectories(root.resolve(FOLDER));
        for (var entry : entries.entrySet()) {
            if (entry.getKey().matches("(" + FOLDER + ")?\\w+\\.tla")) {
                String text = new String(entry.getValue(), StandardCharsets.UTF_8);
                Files.writeString(root.resolve(entry.getKey()), withoutComments(text));
            }
        }
    }

    /** Blanks the comments. Every token keeps its line and column, since TLC's messages give those. */
    private static String withoutComments(String text) {
        // What stands before the module is no TLA+, and need not close its comments and strings.
        Matcher header = HEADER.matcher(text);
        int at = header.find() ? header.start() : text.length();
        var kept = new StringBuilder(text.substring(0, at));
        while (at < text.length()) {
            int end = endOfComment(text, at);
            if (end > at) {
                kept.append(text.substring(at, end).replaceAll("\\S", " "));
            } else {
                end = endOfToken(text, at);
                kept.append(text, at, end);
            }
            at = end;
        }
        return kept.toString().replaceAll("(?m) +$", "");
    }

    private static int endOfComment(String text, int start) {
        if (text.startsWith("\\*", start)) {
            int end = text.indexOf('\n', start);
            return end < 0 ? text.length() : end;
        }
        int at = start;
        for (int depth = 0; at < text.length() && (depth > 0 || (at == start && text.startsWith("(*", at))); ) {
            int change = text.startsWith("(*", at) ? 1 : text.startsWith("*)", at) ? -1 : 0;
            depth += change;
            at += change == 0 ? 1 : 2;
        }
        return at;
    }

    /** The end of one character or of a whole string, since a string may hold what looks like a comment. */
    private static int endOfToken(String text, int start) {
        int at = start + 1;
        while (text.charAt(start) == '"' && at < text.length() && text.charAt(at++) != '"') {
            at += text.charAt(at - 1) == '\\' ? 1 : 0;
        }
        return Math.min(at, text.length());
    }
}
