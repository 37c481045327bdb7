package tlafuzz.rewrite;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import tlafuzz.runtime.Features;
import tlafuzz.runtime.Solvers;
import tlafuzz.runtime.Tables;

/** Writes Apalache's own classes with probes in them, as a jar to put before the original. */
public final class RewriteApalache {
    private static final String PACKAGE = "at/forsyte/apalache/";
    private static final String STATE = PACKAGE + "tla/bmcmt/SymbState";
    private static final String CONTEXT = "com/microsoft/z3/Context";

    private RewriteApalache() {}

    /** The arguments are Apalache's class path and the jar to write. */
    public static void main(String[] args) throws IOException {
        SortedMap<String, byte[]> entries = Archive.read(args[0]);
        ClassFile files = Hierarchy.classFileFor(entries);
        SortedMap<String, byte[]> rewritten = new TreeMap<>();
        var probes = new EdgeProbes(RewriteApalache::probeRule);
        var digests = new Digests();
        ClassTransform patches = ClassTransform.transformingMethodBodies(RewriteApalache::trackSolvers);
        entries.forEach((name, original) -> {
            if (name.startsWith(PACKAGE) && name.endsWith(".class")) {
                byte[] bytes = files.transformClass(files.parse(original), patches);
                bytes = files.transformClass(files.parse(bytes), ErrorProbes.transform(name));
                try {
                    // An initialiser runs once in a JVM, so its edges would go to whichever input came first.
                    ClassTransform counting = probes.transform(method -> !method.methodName().equalsString("<clinit>"));
                    bytes = files.transformClass(files.parse(bytes), counting);
                } catch (IllegalArgumentException tooLong) {
                    System.err.println("no coverage for " + name + ": " + tooLong.getMessage());
                }
                digests.add(files.parse(original));
                probes.endClass(name.substring(0, name.lastIndexOf('.')));
                rewritten.put(name, bytes);
            }
        });
        rewritten.put(Tables.EDGES, Integer.toString(probes.count()).getBytes(StandardCharsets.UTF_8));
        rewritten.put(Tables.STATICS, new byte[0]);
        probes.writeTables(Path.of(args[1]));
        digests.write(Path.of(args[1]));
        Archive.write(rewritten, Path.of(args[1]));
    }

    /** Tells {@link Features} of each use of a rewriting rule. */
    private static void probeRule(CodeBuilder code, MethodModel method, int edge) {
        ClassDesc state = ClassDesc.ofInternalName(STATE);
        if (method.methodName().equalsString("apply")
                && method.methodTypeSymbol().equals(MethodTypeDesc.of(state, state))) {
            var type = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int, ConstantDescs.CD_Object);
            code.loadConstant(edge).aload(code.parameterSlot(0));
            code.invokestatic(ClassDesc.of(Features.class.getName()), "ofRule", type);
        }
    }

    private static void trackSolvers(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call && call.owner().name().equalsString(CONTEXT)) {
            ClassDesc solvers = ClassDesc.of(Solvers.class.getName());
            var type = MethodTypeDesc.of(ConstantDescs.CD_void, ClassDesc.of(AutoCloseable.class.getName()));
            if (call.name().equalsString(ConstantDescs.INIT_NAME)) {
                code.with(element).dup().invokestatic(solvers, "opened", type);
                return;
            } else if (call.name().equalsString("close")) {
                code.dup().invokestatic(solvers, "closed", type);
            }
        }
        code.with(element);
    }
}
