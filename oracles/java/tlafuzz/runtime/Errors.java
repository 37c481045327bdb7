package tlafuzz.runtime;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Remembers where a run's errors were raised, which a checker does not print unless it is asked to. */
public final class Errors {
    /** Stands for an error that the checker reports without throwing it. */
    private static final class Reported extends Throwable {
        private static final long serialVersionUID = 1L;
    }

    private static final int MAX_ERRORS = 48;
    private static final int MAX_FRAMES = 200;
    private static final int MAX_MESSAGE = 2000;

    private static final Deque<Throwable> SEEN = new ArrayDeque<>();

    private Errors() {}

    /** Called on entry to each exception handler of the checker. */
    public static synchronized void caught(Throwable thrown) {
        Throwable root = thrown;
        for (int depth = 0; depth < MAX_FRAMES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        // A missing class is no error: the checker looks for optional classes on every run.
        if (root != SEEN.peekLast() && !(root instanceof Exit) && !(root instanceof ClassNotFoundException)) {
            if (SEEN.size() == MAX_ERRORS) {
                SEEN.removeFirst();
            }
            SEEN.addLast(root);
        }
    }

    /** Called on entry to each method by which the checker reports an error. */
    public static void reported() {
        caught(new Reported());
    }

    /**
     * Returns and forgets the errors, oldest first, with an empty line after each. The first line of one is its class,
     * which is "-" if it was only reported, and its message. Each other line is a frame: class, method and line.
     */
    public static synchronized String drain() {
        var text = new StringBuilder();
        for (Throwable error : SEEN) {
            String message = error.getMessage() == null ? "" : error.getMessage();
            text.append(error instanceof Reported ? "-" : error.getClass().getName()).append(' ');
            text.append(message.substring(0, Math.min(message.length(), MAX_MESSAGE)).replace('\n', ' '));
            Arrays.stream(error.getStackTrace()).limit(MAX_FRAMES).forEach(frame -> text.append('\n')
                    .append(frame.getClassName())
                    .append(' ')
                    .append(frame.getMethodName())
                    .append(' ')
                    .append(Math.max(frame.getLineNumber(), 0)));
            text.append("\n\n");
        }
        SEEN.clear();
        return text.toString();
    }
}
