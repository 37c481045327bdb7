package tlafuzz.runtime;

/** Unwinds a thread on which the checker called {@code System.exit}, or whose run is out of time. */
public final class Exit extends Error {
    private static final long serialVersionUID = 1L;

    private static volatile Integer firstStatus;
    private static volatile boolean stopping;

    private Exit() {
        super(null, null, false, false);
    }

    /** Makes the error for an exit. The first status is kept, since the checker may catch the error and exit again. */
    static synchronized Exit with(int status) {
        if (firstStatus == null) {
            firstStatus = status;
        }
        return new Exit();
    }

    /** Ends this thread if the run is being stopped. Each loop calls it, since no thread can end another. */
    public static void ifStopping() {
        if (stopping) {
            throw new Exit();
        }
    }

    /** While this is on, every loop of the checker ends its thread. */
    public static void setStopping(boolean isOn) {
        stopping = isOn;
    }

    /** Whether the checker's process would be gone by now. */
    public static boolean hasHappened() {
        return firstStatus != null;
    }

    /** Returns and forgets the status of the first exit, or {@code otherwise} if there was none. */
    public static synchronized int takeStatus(int otherwise) {
        int status = firstStatus == null ? otherwise : firstStatus;
        firstStatus = null;
        return status;
    }
}
