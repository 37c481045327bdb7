package tlafuzz.runtime;

import static tlafuzz.runtime.Getters.call;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The combinations of a method and the shapes of its operands that a run has met, and where in the module it met them.
 *
 * <p>A checker's edges fill up in a minute, while its defects lie in pairs of representations that share their edges.
 */
public final class Features {
    /** The number of features. {@code Feature::COUNT} on the Rust side is the same. */
    private static final int COUNT = 1 << 17;

    /** The names and numbers in one of Apalache's types, without which few distinct types are left. */
    private static final Pattern DETAIL = Pattern.compile("\\b[a-z]\\w*: |\\b[A-Z]\\(|\\d");

    /** For each feature that was met, the entry edge of its method, plus one. */
    private static final int[] METHODS = new int[COUNT];

    /** What {@link #METHODS} holds while no feature is met. */
    private static final int[] NONE = new int[COUNT];

    /** For each feature that was met, the node under evaluation and the one that made the first operand. */
    private static final Object[] NODES = new Object[2 * COUNT];

    /** The syntax node that TLC last began to evaluate. */
    static Object node;

    private Features() {}

    /** Called on entry to TLC's evaluation of an operator application. */
    public static void evaluates(Object application) {
        node = application;
    }

    /** Called on entry to each method of TLC that works on values. Missing operands are null. */
    public static void ofValues(int method, Object first, Object second, Object third) {
        int feature = index(method, Shaped.ofItems(first), Shaped.ofItems(second), Shaped.ofItems(third));
        if (METHODS[feature] == 0) {
            METHODS[feature] = method + 1;
            NODES[2 * feature] = node;
            NODES[2 * feature + 1] = first instanceof Shaped value ? value.origin : null;
        }
    }

    /** Called on entry to each of Apalache's rewriting rules, with the state that holds the term to rewrite. */
    public static void ofRule(int method, Object state) {
        Object term = call(state, "ex");
        int operands = 0;
        Object items = call(call(term, "args"), "iterator");
        for (int count = 0; count < 3 && Boolean.TRUE.equals(call(items, "hasNext")); count++) {
            operands = 31 * operands + typeOf(call(items, "next"));
        }
        METHODS[index(method, String.valueOf(call(call(term, "oper"), "name")).hashCode(), typeOf(term), operands)] =
                method + 1;
    }

    /**
     * Returns and forgets the features since the last call. Each is four numbers: itself, its method's entry edge, and
     * the lines of its two nodes, which are 0 outside the module {@code root}. This runs code of the checker.
     */
    public static byte[] drain(String root) {
        int[] met = IntStream.iterate(firstMet(0), feature -> feature < COUNT, feature -> firstMet(feature + 1)).toArray();
        var block = ByteBuffer.allocate(4 * Integer.BYTES * met.length);
        Map<Object, Integer> lines = new IdentityHashMap<>();
        for (int feature : met) {
            block.putInt(feature).putInt(METHODS[feature] - 1);
            for (int slot = 2 * feature; slot < 2 * feature + 2; slot++) {
                block.putInt(lines.computeIfAbsent(NODES[slot], syntax -> lineOf(syntax, root)));
                NODES[slot] = null;
            }
        }
        Arrays.fill(METHODS, 0);
        node = null;
        return block.array();
    }

    /** The first met feature from {@code start} on, or {@link #COUNT}. Comparing arrays is far faster than a loop. */
    private static int firstMet(int start) {
        int offset = Arrays.mismatch(METHODS, start, COUNT, NONE, start, COUNT);
        return offset < 0 ? COUNT : start + offset;
    }

    private static int index(int method, int first, int second, int third) {
        final int odd = 0x9E3779B1;
        return (((method * odd + first) * odd + second) * odd + third) * odd >>> Integer.numberOfLeadingZeros(COUNT - 1);
    }

    private static int typeOf(Object term) {
        return DETAIL.matcher(String.valueOf(call(term, "typeTag"))).replaceAll("").hashCode();
    }

    private static int lineOf(Object syntax, String root) {
        Object location = call(syntax, "getLocation");
        return root.equals(call(location, "source")) && call(location, "beginLine") instanceof Integer line ? line : 0;
    }
}
