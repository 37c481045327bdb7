package tlafuzz.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Remembers where a run's errors were raised, which a checker does not print unless it is asked to. */
public final class Errors {
    /** Stands for an error that the checker reports without throwing it. */
    private static final class Reported extends Throwable {
        private static final long serialVersionUID = 1L;
    }

    private static final int MAX_ERRORS = 48;
    private static final int MAX_FRAMES = 200;
    private static final int MAX_MESSAGE = 2000;

    private static final List<Throwable> SEEN = new ArrayList<>();

    /** A hash of the stack of each error in {@link #SEEN}. */
    private static final List<Integer> STACKS = new ArrayList<>();

    private Errors() {}

    /** Called on entry to each exception handler of the checker. */
    public static synchronized void caught(Throwable thrown) {
        Throwable root = thrown;
        for (int depth = 0; depth < MAX_FRAMES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        // A missing class is no error: the checker looks for optional classes on every run.
        if (root instanceof Exit || root instanceof ClassNotFoundException) {
            return;
        } else if (!SEEN.isEmpty() && root == SEEN.get(SEEN.size() - 1)) {
            return;
        }
        SEEN.add(root);
        STACKS.add(Arrays.hashCode(root.getStackTrace()));
        if (SEEN.size() > MAX_ERRORS) {
            int dropped = oldestRepeated();
            SEEN.remove(dropped);
            STACKS.remove(dropped);
        }
    }

    /** The oldest error that was raised again with the same stack, or else the oldest. So repeats push out no other. */
    private static int oldestRepeated() {
        for (int index = 0; index < STACKS.size(); index++) {
            if (STACKS.lastIndexOf(STACKS.get(index)) > index) {
                return index;
            }
        }
        return 0;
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
        STACKS.clear();
        return text.toString();
    }
}
