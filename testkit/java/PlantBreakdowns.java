import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import tlafuzz.rewrite.Archive;
import tlafuzz.rewrite.Hierarchy;

/**
 * Writes a copy of a checker's class path, as one jar, in which some methods can be made to break down.
 *
 * <p>Arguments: the class path, the jar to write, then for each fault a class, a method and a kind.
 * The fault with the place N among them is on in a JVM that has the flag {@code -Dplanted.N=true}.
 */
public final class PlantBreakdowns {
    private enum Kind {
        /** The method loops for ever. */
        LOOP,
        /** It calls itself without end. */
        RECURSE,
        /** It halts the JVM. */
        HALT,
        /** It does nothing, which garbles the output if it is one that prints. */
        SKIP
    }

    private static final ClassDesc RUNTIME = ClassDesc.of(Runtime.class.getName());

    private PlantBreakdowns() {}

    public static void main(String[] args) throws IOException {
        SortedMap<String, byte[]> entries = Archive.read(args[0]);
        ClassFile files = Hierarchy.classFileFor(new TreeMap<>(entries));
        for (int i = 2; i < args.length; i += 3) {
            String file = args[i].replace('.', '/') + ".class";
            String name = args[i + 1].contains("(") ? args[i + 1] : args[i + 1] + "(";
            String property = "planted." + (i - 2) / 3;
            Kind kind = Kind.valueOf(args[i + 2]);
            var model = files.parse(entries.get(file));
            if (model.methods().stream().noneMatch(method -> PlantFault.name(method).startsWith(name))) {
                throw new IllegalArgumentException("there is no method " + args[i] + "." + name);
            }
            var transform = ClassTransform.transformingMethods(
                    method -> PlantFault.name(method).startsWith(name), (method, element) -> {
                        if (element instanceof CodeModel body) {
                            method.withCode(code -> {
                                var isOn = MethodTypeDesc.of(ConstantDescs.CD_boolean, ConstantDescs.CD_String);
                                code.ldc(property).invokestatic(ConstantDescs.CD_Boolean, "getBoolean", isOn);
                                code.ifThen(then -> breakDown(then, kind, body.parent().orElseThrow()));
                                body.forEach(code);
                            });
                        } else {
                            method.with(element);
                        }
                    });
            entries.put(file, files.transformClass(model, transform));
        }
        Archive.write(entries, Path.of(args[1]));
    }

    private static void breakDown(CodeBuilder code, Kind kind, MethodModel method) {
        MethodTypeDesc type = method.methodTypeSymbol();
        switch (kind) {
            case LOOP -> {
                Label spin = code.newBoundLabel();
                // The pause leaves the processor to other tests.
                var pause = MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_long);
                code.loadConstant(5L).invokestatic(ClassDesc.of(Thread.class.getName()), "sleep", pause).goto_(spin);
            }
            case RECURSE -> callItself(code, method).return_(TypeKind.from(type.returnType()));
            case HALT -> code.invokestatic(RUNTIME, "getRuntime", MethodTypeDesc.of(RUNTIME))
                    .iconst_1()
                    .invokevirtual(RUNTIME, "halt", MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_int));
            case SKIP -> {
                // What prints a value returns the buffer that it was given.
                int buffer = type.parameterList().indexOf(type.returnType());
                if (type.returnType().equals(ConstantDescs.CD_void)) {
                    code.return_();
                } else if (buffer >= 0) {
                    code.aload(code.parameterSlot(buffer)).areturn();
                } else {
                    code.ldc("").areturn();
                }
            }
        }
    }

    private static CodeBuilder callItself(CodeBuilder code, MethodModel method) {
        ClassDesc owner = method.parent().orElseThrow().thisClass().asSymbol();
        MethodTypeDesc type = method.methodTypeSymbol();
        boolean isStatic = method.flags().has(AccessFlag.STATIC);
        if (!isStatic) {
            code.aload(code.receiverSlot());
        }
        for (int i = 0; i < type.parameterCount(); i++) {
            code.loadLocal(TypeKind.from(type.parameterType(i)), code.parameterSlot(i));
        }
        String name = method.methodName().stringValue();
        return isStatic ? code.invokestatic(owner, name, type) : code.invokevirtual(owner, name, type);
    }
}
