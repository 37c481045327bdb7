package tlafuzz.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What a rewritten checker calls in place of the JDK methods that do not suit a long-lived JVM. */
public final class Hooks {
    private record Spreader(MethodHandle target, Class<?> arrayType, int length) {}

    private static final Map<Method, MethodHandle> HANDLES = new ConcurrentHashMap<>();
    private static final Map<Spreader, MethodHandle> SPREADERS = new ConcurrentHashMap<>();

    private Hooks() {}

    /** Ends the run, not the JVM. */
    public static void exit(int status) {
        throw Exit.with(status);
    }

    /** The same for {@link Runtime#exit}. */
    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    /** The same for {@link Runtime#halt}. */
    public static void halt(Runtime runtime, int status) {
        exit(status);
    }

    /** Old builds never shut down the pool that prints a lasso, so its threads end once they are idle. */
    public static ExecutorService newFixedThreadPool(int threads) {
        var pool = new ThreadPoolExecutor(threads, threads, 1, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Loading a class by name initialises it. */
    public static Class<?> forName(String name) throws ClassNotFoundException {
        Class<?> type = Class.forName(name);
        Statics.ensure(type);
        return type;
    }

    /** The JVM compiles a class for each hot handle, so with new handles in each run the JIT never rests. */
    public static MethodHandle unreflect(MethodHandles.Lookup lookup, Method method) throws IllegalAccessException {
        MethodHandle handle = HANDLES.get(method);
        if (handle == null) {
            handle = lookup.unreflect(method);
            HANDLES.put(method, handle);
        }
        return handle;
    }

    /** Cached for the same reason as {@link #unreflect}. */
    public static MethodHandle asSpreader(MethodHandle target, Class<?> arrayType, int length) {
        return SPREADERS.computeIfAbsent(
                new Spreader(target, arrayType, length), key -> target.asSpreader(arrayType, length));
    }
}
