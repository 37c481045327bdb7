import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import tlafuzz.rewrite.Archive;
import tlafuzz.rewrite.Hierarchy;

/**
 * Writes a copy of a checker's class path, as one jar, with one fault planted in its bytecode.
 *
 * <p>Arguments: the class path, the jar to write, then for each fault a class, a method, a mutation
 * and an index. The index counts, from 0, the places in the method at which the mutation applies.
 * The method may carry the start of its descriptor, to tell overloads apart.
 */
public final class PlantFault {
    private final Mutation mutation;
    private final int index;
    private int seen;

    private PlantFault(Mutation mutation, int index) {
        this.mutation = mutation;
        this.index = index;
    }

    public static void main(String[] args) throws IOException {
        SortedMap<String, byte[]> entries = Archive.read(args[0]);
        ClassFile files = Hierarchy.classFileFor(new TreeMap<>(entries));
        for (int i = 2; i < args.length; i += 4) {
            String file = args[i].replace('.', '/') + ".class";
            String method = args[i + 1].contains("(") ? args[i + 1] : args[i + 1] + "(";
            var fault = new PlantFault(Mutation.valueOf(args[i + 2]), Integer.parseInt(args[i + 3]));
            if (!entries.containsKey(file)) {
                throw new IllegalArgumentException("there is no class " + args[i]);
            }
            var transform =
                    ClassTransform.transformingMethodBodies(model -> name(model).startsWith(method), fault::visit);
            entries.put(file, files.transformClass(files.parse(entries.get(file)), transform));
            if (fault.seen <= fault.index) {
                throw new IllegalArgumentException(args[i] + "." + args[i + 1] + " has " + fault.seen + " such places");
            }
        }
        Archive.write(entries, Path.of(args[1]));
    }

    static String name(MethodModel method) {
        return method.methodName().stringValue() + method.methodType().stringValue();
    }

    private void visit(CodeBuilder code, CodeElement element) {
        if (element instanceof Instruction instruction && mutation.applies(instruction) && seen++ == index) {
            mutation.mutate(code, instruction);
        } else {
            code.with(element);
        }
    }
}
