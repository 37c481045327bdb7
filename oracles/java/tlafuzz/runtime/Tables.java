package tlafuzz.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** The files in which a rewritten jar describes itself. */
public final class Tables {
    /** The file that holds the number of edges. */
    public static final String EDGES = "tlafuzz/edges.txt";

    /** The file that lists the classes whose static state is reset, one a line, in the order of their numbers. */
    public static final String STATICS = "tlafuzz/statics.txt";

    private Tables() {}

    static String read(String name) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name)) {
            if (in == null) {
                throw new IllegalStateException("no rewritten jar on the class path: " + name + " is missing");
            }
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
