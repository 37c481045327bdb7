package tlafuzz.rewrite;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.AccessFlag;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import tlafuzz.runtime.Statics;
import tlafuzz.runtime.Tables;

/** Writes a copy of TLC that can run many times in one JVM and counts its edges. */
public final class RewriteTlc {
    private static final List<String> PACKAGES = List.of("tlc2/", "tla2sany/", "util/", "pcal/", "model/");

    /** Code whose path depends on timing, so that equal runs would differ in coverage. */
    private static final List<String> UNSTEADY = List.of(
            "tlc2/TLCGlobals.getNumWorkers",
            "tlc2/tool/AbstractChecker.runTLC",
            "tlc2/tool/ModelChecker.doPeriodicWork",
            "tlc2/tool/ModelChecker.updateRuntimeRatio",
            "tlc2/tool/queue/StateQueue.resumeAll",
            "tlc2/tool/queue/StateQueue.suspendAll",
            "tlc2/tool/queue/StateQueue.needsWaiting",
            "tlc2/util/BufferedRandomAccessFile.");

    /** JavaCC's lookahead gets no probes: it runs many times for each token, and repeats the productions' choices. */
    private static final String LOOKAHEAD = "tla2sany/parser/TLAplusParser.jj_";

    private RewriteTlc() {}

    /** The arguments are TLC's class path and the jar to write, whose folder goes before it on the class path. */
    public static void main(String[] args) throws IOException {
        SortedMap<String, byte[]> entries = Archive.read(args[0]);
        ClassFile files = Hierarchy.classFileFor(new TreeMap<>(entries));
        SortedMap<String, ClassModel> classes = new TreeMap<>();
        entries.forEach((name, bytes) -> {
            if (name.endsWith(".class") && (PACKAGES.stream().anyMatch(name::startsWith) || isOverride(bytes))) {
                classes.put(name.substring(0, name.lastIndexOf('.')), files.parse(bytes));
            }
        });
        TlcPatches.missingTarget(classes).ifPresent(target -> {
            System.err.println("this build has moved " + target + ", which tlafuzz patches: update tlafuzz");
            System.exit(1);
        });
        var owners = new StaticOwners(classes);
        var shapes = new ValueShapes(classes);
        var probes = new EdgeProbes(shapes::probe);
        var digests = new Digests();
        // In order of name, so an edge has the same number in every worker.
        classes.forEach((name, original) -> {
            ClassModel patched = files.parse(files.transformClass(original, new TlcPatches(name)));
            byte[] bytes = files.transformClass(patched, new StaticReset(owners, patched));
            bytes = files.transformClass(files.parse(bytes), LoopChecks.TRANSFORM);
            bytes = files.transformClass(files.parse(bytes), ErrorProbes.transform(name));
            try {
                bytes = files.transformClass(files.parse(bytes), probes.transform(method -> isProbed(patched, method)));
            } catch (IllegalArgumentException tooLong) {
                System.err.println("no coverage for " + name + ": " + tooLong.getMessage());
            }
            if (shapes.covers(name)) {
                bytes = files.transformClass(files.parse(bytes), shapes.transform(name));
            }
            digests.add(original);
            probes.endClass(name);
            entries.put(name + ".class", bytes);
        });
        entries.put(Tables.EDGES, Integer.toString(probes.count()).getBytes(StandardCharsets.UTF_8));
        entries.put(Tables.STATICS, owners.table().getBytes(StandardCharsets.UTF_8));
        probes.writeTables(Path.of(args[1]));
        digests.write(Path.of(args[1]));
        StandardModules.write(entries, Path.of(args[1]).getParent());
        Archive.write(entries, Path.of(args[1]));
    }

    /** Whether a class outside TLC's packages works on its values, as the overrides of a library do. */
    private static boolean isOverride(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1).contains("tlc2/value/");
    }

    private static boolean isProbed(ClassModel owner, MethodModel method) {
        String name = owner.thisClass().asInternalName() + "." + method.methodName();
        return !isSetUp(owner, method.methodName().stringValue())
                && !name.startsWith(LOOKAHEAD)
                && UNSTEADY.stream().noneMatch(name::startsWith);
    }

    /**
     * Whether a method initialises a class or an enum. An enum is set up only once in a JVM, so its edges would go to
     * whichever run a new worker gets first.
     */
    private static boolean isSetUp(ClassModel owner, String method) {
        return method.equals(Statics.INITIALISER)
                || method.equals(ConstantDescs.CLASS_INIT_NAME)
                || owner.flags().has(AccessFlag.ENUM) && List.of(ConstantDescs.INIT_NAME, "$values").contains(method);
    }
}
