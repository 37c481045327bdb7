package tlafuzz.worker;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.atomic.AtomicLong;
import tlafuzz.runtime.Hooks;
import tlafuzz.runtime.Solvers;

/** Apalache's main method, for a JVM that outlives the run. */
public final class ApalacheMain {
    /** The first id of a run. It is above those that Apalache's static objects take when they are loaded. */
    private static final long FIRST_ID = 1 << 20;

    private ApalacheMain() {}

    /** Takes Apalache's own command line. */
    public static void main(String[] args) throws Throwable {
        restartIds();
        try {
            Class<?> tool = Class.forName("at.forsyte.apalache.tla.Tool");
            Hooks.exit((Integer) tool.getMethod("run", String[].class).invoke(null, (Object) args));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        } finally {
            Solvers.closeAll();
        }
    }

    /** Resets Apalache's id counter. Ids are hashed, so a case takes the same edges only if it gets the same ids. */
    private static void restartIds() {
        try {
            Class<?> ids = Class.forName("at.forsyte.apalache.tla.lir.UID$");
            Field next = ids.getDeclaredField("nextId");
            next.setAccessible(true);
            ((AtomicLong) next.get(ids.getField("MODULE$").get(null))).set(FIRST_ID);
        } catch (ReflectiveOperationException | ClassCastException e) {
            // Another version keeps its ids in another way. Its coverage is only a little noisier.
            return;
        }
    }
}
