package tlafuzz.runtime;

/** The superclass that TLC's values get, by which {@link Features} tells their representations apart. */
public abstract class Shaped {
    /** The syntax node that was being evaluated when this value was made. */
    final Object origin = Features.node;

    /** Only a rewritten class calls this. */
    protected Shaped() {}

    /** A hash of the value's class, its flags, which of its caches are filled, and whether it has 0, 1 or more items. */
    public abstract int tlafuzz$shape();

    /** Whether a collection has no item, one or more. */
    public static int ofCount(long count) {
        return Math.clamp(count, 0, 2) + 1;
    }

    /** The shape of a field that is an array. */
    public static int ofArray(Object array) {
        return array instanceof Object[] items ? ofCount(items.length) : ofReference(array);
    }

    /** The shape of a field that holds the items of its owner. */
    public static int ofItems(Object items) {
        return items instanceof Shaped shaped ? shaped.tlafuzz$shape() : 0;
    }

    /** The shape of a field that may be null. */
    public static int ofReference(Object reference) {
        return reference == null ? 0 : 1;
    }
}
