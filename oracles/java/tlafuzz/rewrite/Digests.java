package tlafuzz.rewrite;

import java.io.IOException;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A hash of each method's instructions, by which two builds can be compared. Line numbers do not count. */
final class Digests {
    /** Overloads share an entry, as they share a name in a stack trace. */
    private final SortedMap<String, Long> byMethod = new TreeMap<>();

    /** Adds the methods of a class that has not been rewritten. */
    void add(ClassModel owner) {
        for (MethodModel method : owner.methods()) {
            long hash = 0;
            for (CodeElement element : method.code().map(CodeModel::elementList).orElse(List.of())) {
                if (element instanceof Instruction) {
                    // Whether a constant needs the wide instruction depends on the rest of the class.
                    hash = 31 * hash + element.toString().replace("LDC_W", "LDC").hashCode();
                }
            }
            String name = owner.thisClass().asInternalName().replace('/', '.') + "." + method.methodName();
            byMethod.merge(name.replace(' ', '_'), hash, Long::sum);
        }
    }

    /** Writes a line for each method, with its name and its hash, beside a jar. */
    void write(Path jar) throws IOException {
        var lines = byMethod.entrySet().stream().map(entry -> entry.getKey() + " " + entry.getValue());
        Files.write(jar.resolveSibling("digests.txt"), lines.toList());
    }
}
