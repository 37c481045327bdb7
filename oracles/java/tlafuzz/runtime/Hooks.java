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

    /** Replaces {@link System#exit}, and ends the run rather than the JVM. */
    public static void exit(int status) {
        throw Exit.with(status);
    }

    /** Replaces {@link Runtime#exit}, and ends the run rather than the JVM. */
    public static void exit(Runtime runtime, int status) {
        exit(status);
    }

    /** Replaces {@link Runtime#halt}, and ends the run rather than the JVM. */
    public static void halt(Runtime runtime, int status) {
        exit(status);
    }

    /** Makes a pool whose idle threads end, since old builds of TLC never shut down the pool that prints a lasso. */
    public static ExecutorService newFixedThreadPool(int threads) {
        var pool = new ThreadPoolExecutor(threads, threads, 1, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Loads a class by name and initialises it for this run, as {@link Class#forName(String)} would in a new JVM. */
    public static Class<?> forName(String name) throws ClassNotFoundException {
        Class<?> type = Class.forName(name);
        Statics.ensure(type);
        return type;
    }

    /** Caches method handles. The JVM compiles a class for each hot handle, so new ones would keep the JIT busy. */
    public static MethodHandle unreflect(MethodHandles.Lookup lookup, Method method) throws IllegalAccessException {
        MethodHandle handle = HANDLES.get(method);
        if (handle == null) {
            handle = lookup.unreflect(method);
            HANDLES.put(method, handle);
        }
        return handle;
    }

    /** Caches spreader handles, so that the JVM does not compile new ones in each run. */
    public static MethodHandle asSpreader(MethodHandle target, Class<?> arrayType, int length) {
        return SPREADERS.computeIfAbsent(
                new Spreader(target, arrayType, length), key -> target.asSpreader(arrayType, length));
    }
}
