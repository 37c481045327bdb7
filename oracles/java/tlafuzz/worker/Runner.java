package tlafuzz.worker;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import tlafuzz.runtime.Errors;
import tlafuzz.runtime.Exit;
import tlafuzz.runtime.Statics;

/** Runs a rewritten main class as if its JVM had just started. */
final class Runner {
    /**
     * How a run ended, and whether it left the JVM fit for another. If it ran out of time, {@code stuckIn} has a line
     * for each method that its busy threads were in. Otherwise it is null.
     */
    record Result(int status, boolean reusable, String stuckIn) {}

    /** How long a thread that outlives {@code main} gets to finish. */
    private static final Duration GRACE = Duration.ofMillis(200);

    /** How long the threads of a run that is out of time get to unwind. */
    private static final Duration UNWINDING = Duration.ofSeconds(1);

    /** How long a run gets to end once one of its threads has died. It has crashed, whatever else it does. */
    private static final Duration AFTER_DEATH = Duration.ofMillis(300);

    /** Such a run also ends once all its threads have been idle at two looks this far apart. */
    private static final Duration IDLE = Duration.ofMillis(20);

    /** How many times the stacks of a run that is out of time are sampled, a few milliseconds apart. */
    private static final int SAMPLES = 5;

    /** The number of leftover threads at which the JVM is no longer reused. A few idle ones do no harm. */
    private static final int MAX_IDLE_THREADS = 64;

    private final ThreadGroup threads = new ThreadGroup("checker") {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            if (thrown instanceof Exit) {
                // The checker expects the process to be gone, so nothing will wake its main thread.
                synchronized (Runner.this) {
                    finished = true;
                    Runner.this.notifyAll();
                }
            } else {
                Errors.caught(thrown);
                super.uncaughtException(thread, thrown);
                synchronized (Runner.this) {
                    hasLostThread = true;
                    deadline = Math.min(deadline, System.nanoTime() + AFTER_DEATH.toNanos());
                    Runner.this.notifyAll();
                }
            }
        }
    };
    private boolean finished;
    private boolean hasLostThread;
    private long deadline;
    private int statusWithoutExit;

    /** Takes a command line as {@code java} does: any {@code -Dkey=value}, a main class, and its arguments. */
    Result run(String[] commandLine, Duration timeout) throws InterruptedException, ReflectiveOperationException {
        // TLC keeps some of its flags in system properties too, which would hold for later runs.
        Properties properties = (Properties) System.getProperties().clone();
        int flags = 0;
        for (; commandLine[flags].startsWith("-D"); flags++) {
            String[] property = commandLine[flags].substring(2).split("=", 2);
            System.setProperty(property[0], property[1]);
        }
        Method main = Class.forName(commandLine[flags]).getMethod("main", String[].class);
        String[] arguments = Arrays.copyOfRange(commandLine, flags + 1, commandLine.length);
        Statics.reset();
        Thread thread = new Thread(threads, () -> callMain(main, arguments), "main");
        String stuckIn = finishes(thread, timeout) ? null : sampleStacks();
        boolean stalls = stuckIn != null && hasLostThread;
        if (stalls) {
            System.out.println("\n(it does not end after that exception)");
        }
        if (stuckIn != null) {
            Exit.setStopping(true);
            threads.interrupt();
        }
        boolean reusable = thread.join(stuckIn == null ? GRACE : UNWINDING) && othersSettle();
        Exit.setStopping(false);
        System.setProperties(properties);
        int status = Exit.takeStatus(statusWithoutExit);
        return stalls ? new Result(1, reusable, null) : new Result(status, reusable, stuckIn);
    }

    private synchronized boolean finishes(Thread thread, Duration timeout) throws InterruptedException {
        deadline = System.nanoTime() + timeout.toNanos();
        finished = false;
        hasLostThread = false;
        thread.start();
        for (int idleLooks = 0; !finished && idleLooks < 2 && System.nanoTime() < deadline; ) {
            boolean isDying = hasLostThread;
            wait(isDying ? IDLE.toMillis() : Math.max(1, Duration.ofNanos(deadline - System.nanoTime()).toMillis()));
            idleLooks = isDying && liveThreads().stream().noneMatch(Runner::isBusy) ? idleLooks + 1 : 0;
        }
        return finished;
    }

    private String sampleStacks() throws InterruptedException {
        Set<String> methods = new LinkedHashSet<>();
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (Thread thread : liveThreads()) {
                for (StackTraceElement frame : isBusy(thread) ? thread.getStackTrace() : new StackTraceElement[0]) {
                    methods.add(frame.getClassName() + "." + frame.getMethodName());
                }
            }
            Thread.sleep(5);
        }
        return String.join("\n", methods);
    }

    private List<Thread> liveThreads() {
        Thread[] live = new Thread[MAX_IDLE_THREADS];
        return Arrays.asList(live).subList(0, threads.enumerate(live));
    }

    private void callMain(Method main, String[] arguments) {
        int status = 0;
        try {
            main.invoke(null, (Object) arguments);
        } catch (InvocationTargetException e) {
            if (!(e.getCause() instanceof Exit)) {
                // What the JVM does when main throws.
                threads.uncaughtException(Thread.currentThread(), e.getCause());
                status = 1;
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        } finally {
            synchronized (this) {
                statusWithoutExit = status;
                finished = true;
                notifyAll();
            }
        }
    }

    /** Whether the leftover threads are few and idle. A busy one would share the next run's statics and coverage. */
    private boolean othersSettle() throws InterruptedException {
        List<Thread> left = liveThreads();
        for (Thread thread : left) {
            if (isBusy(thread) && !thread.join(GRACE) && isBusy(thread)) {
                return false;
            }
        }
        return left.size() < MAX_IDLE_THREADS;
    }

    private static boolean isBusy(Thread thread) {
        return thread.getState() == Thread.State.RUNNABLE || thread.getState() == Thread.State.BLOCKED;
    }
}
