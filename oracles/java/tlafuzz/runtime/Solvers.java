package tlafuzz.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The Z3 contexts that are open. One that an exception leaves open holds 17 MB outside the heap. */
public final class Solvers {
    private static final Set<AutoCloseable> OPEN = ConcurrentHashMap.newKeySet();

    private Solvers() {}

    /** Called after each context is made. */
    public static void opened(AutoCloseable context) {
        OPEN.add(context);
    }

    /** Called before the checker closes a context. */
    public static void closed(AutoCloseable context) {
        OPEN.remove(context);
    }

    /** Closes the contexts that the checker has left open. */
    public static void closeAll() throws Exception {
        for (AutoCloseable context : OPEN) {
            OPEN.remove(context);
            context.close();
        }
    }
}
