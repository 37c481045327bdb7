import tlc2.value.impl.IntValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;

/** Overrides for Tiny.tla. They are right unless the property tiny.faulty is set. */
public final class Tiny {
    private Tiny() {}

    public static Value Larger(IntValue a, IntValue b) {
        return IntValue.gen(Math.max(a.val, b.val));
    }

    /** With the fault, a sequence of four keeps its middle items in place. */
    public static Value Backwards(Value sequence) {
        Value tuple = sequence.toTuple();
        Value[] items = tuple == null ? new Value[0] : ((TupleValue) tuple).elems;
        Value[] result = new Value[items.length];
        boolean isFaulty = Boolean.getBoolean("tiny.faulty") && items.length == 4;
        for (int i = 0; i < items.length; i++) {
            result[i] = items[isFaulty && (i == 1 || i == 2) ? i : items.length - 1 - i];
        }
        return new TupleValue(result);
    }

    /** The last member, where TLC's own CHOOSE takes the first. Either is right. */
    public static Value Anyone(Value set) {
        SetEnumValue listed = (SetEnumValue) set.toSetEnum();
        listed.normalize();
        return listed.elems.elementAt(listed.elems.size() - 1);
    }
}
