package tlafuzz.rewrite;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.Superclass;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.StreamSupport;
import tlafuzz.runtime.Hooks;

/** Takes out of one TLC class whatever would outlive a run: threads, ports, beans and exit hooks. */
final class TlcPatches implements ClassTransform {
    private static final ClassDesc HOOKS = ClassDesc.of(Hooks.class.getName());

    /** JDK methods that {@link Hooks} replaces under the same name. */
    private static final Set<String> HOOKED = Set.of(
            "java/lang/System.exit(I)",
            "java/lang/Runtime.exit(I)",
            "java/lang/Runtime.halt(I)",
            "java/util/concurrent/Executors.newFixedThreadPool(I)",
            "java/lang/Class.forName(Ljava/lang/String;)",
            "java/lang/invoke/MethodHandles$Lookup.unreflect(Ljava/lang/reflect/Method;)",
            "java/lang/invoke/MethodHandle.asSpreader(Ljava/lang/Class;I)");

    /** Methods whose body is replaced by one that just succeeds. The last looks for PlusCal, which no case holds. */
    private static final Set<String> STUBBED = Set.of(
            "tlc2/tool/management/TLCStandardMBean.registerMBean",
            "tlc2/tool/management/TLCStandardMBean.unregister",
            "util/ExecutionStatisticsCollector.collect",
            "tla2sany/modanalyzer/SpecObj.validateParseUnit");

    /** The parser formats a line for the start and the end of each production, which TLC then throws away. */
    private static final Set<String> TRACING =
            Set.of("tla2sany/parser/TLAplusParser.bpa", "tla2sany/parser/TLAplusParser.epa");

    /** The disk queue never stops its threads, and exporting a fingerprint set opens an RMI port. */
    private static final Map<String, String> SAFER_QUEUE =
            Map.of("tlc2/tool/queue/DiskStateQueue", "tlc2/tool/queue/MemStateQueue");

    private static final Map<String, Map<String, String>> SUBSTITUTES = Map.of(
            "tlc2/tool/ModelChecker", SAFER_QUEUE,
            "tlc2/tool/queue/IStateQueue", SAFER_QUEUE,
            "tlc2/tool/fp/FPSet", Map.of("java/rmi/server/UnicastRemoteObject", "java/rmi/server/RemoteServer"));

    /** What every build since 2.15 has, and a worker relies on: to end a run, to keep quiet, and to leak nothing. */
    private static final List<String> REQUIRED = List.of(
            "tlc2/tool/management/TLCStandardMBean.registerMBean",
            "tlc2/tool/management/TLCStandardMBean.unregister",
            "util/ExecutionStatisticsCollector.collect",
            "tlc2/output/MP.printError",
            "tlc2/value/impl/Value.toString",
            "tlc2/tool/impl/Tool.evalApplImpl",
            "tlc2/tool/queue/MemStateQueue.<init>");

    private final String className;
    private final Map<String, String> substitutes;

    TlcPatches(String className) {
        this.className = className;
        substitutes = SUBSTITUTES.getOrDefault(className, Map.of());
    }

    /** Names the first thing that a patch or a probe is meant for, and that these classes lack. */
    static Optional<String> missingTarget(Map<String, ClassModel> classes) {
        for (String target : REQUIRED) {
            String[] names = target.split("\\.");
            ClassModel owner = classes.get(names[0]);
            if (owner == null || owner.methods().stream().noneMatch(method -> method.methodName().equalsString(names[1]))) {
                return Optional.of("the method " + target.replace('/', '.'));
            }
        }
        String queue = SAFER_QUEUE.keySet().iterator().next();
        boolean isReplaced = SUBSTITUTES.keySet().stream().anyMatch(owner -> mentions(classes.get(owner), queue));
        return isReplaced ? Optional.empty() : Optional.of("the place that creates its " + queue.replace('/', '.'));
    }

    private static boolean mentions(ClassModel owner, String name) {
        return owner != null
                && StreamSupport.stream(owner.constantPool().spliterator(), false)
                        .anyMatch(entry -> entry instanceof ClassEntry type && type.name().equalsString(name));
    }

    @Override
    public void accept(ClassBuilder out, ClassElement element) {
        switch (element) {
            case Superclass parent -> out.withSuperclass(substitute(parent.superclassEntry()));
            case MethodModel method when STUBBED.contains(className + "." + method.methodName()) -> stub(out, method);
            case MethodModel method when TRACING.contains(className + "." + method.methodName()) ->
                out.transformMethod(method, MethodTransform.transformingCode(TlcPatches::dropLog));
            case MethodModel method -> out.transformMethod(method, MethodTransform.transformingCode(this::patch));
            default -> out.with(element);
        }
    }

    private static void stub(ClassBuilder out, MethodModel method) {
        out.withMethodBody(method.methodName(), method.methodType(), method.flags().flagsMask(), code -> {
            if (method.methodTypeSymbol().returnType().equals(ConstantDescs.CD_boolean)) {
                code.iconst_1().ireturn();
            } else {
                code.return_();
            }
        });
    }

    private static void dropLog(CodeBuilder code, CodeElement element) {
        if (element instanceof InvokeInstruction call && signature(call).startsWith("tla2sany/output/SanyOutput.log(")) {
            call.typeSymbol().parameterList().forEach(_ -> code.pop());
            code.pop();
        } else {
            code.with(element);
        }
    }

    private void patch(CodeBuilder code, CodeElement element) {
        switch (element) {
            case NewObjectInstruction creation -> code.new_(substitute(creation.className()));
            case InvokeInstruction call when call.name().equalsString(ConstantDescs.INIT_NAME) ->
                code.invokespecial(substitute(call.owner()), ConstantDescs.INIT_NAME, call.typeSymbol());
            // The JVM would remember each path for good, and the run's folder is emptied in any case.
            case InvokeInstruction call when signature(call).endsWith(".deleteOnExit()") -> code.pop();
            case InvokeInstruction call when HOOKED.contains(signature(call)) -> {
                MethodTypeDesc type = call.opcode() == Opcode.INVOKESTATIC
                        ? call.typeSymbol()
                        : call.typeSymbol().insertParameterTypes(0, call.owner().asSymbol());
                code.invokestatic(HOOKS, call.name().stringValue(), type);
            }
            default -> code.with(element);
        }
    }

    private static String signature(InvokeInstruction call) {
        String type = call.type().stringValue();
        return call.owner().asInternalName() + "." + call.name() + type.substring(0, type.indexOf(')') + 1);
    }

    private ClassDesc substitute(ClassEntry type) {
        return ClassDesc.ofInternalName(substitutes.getOrDefault(type.asInternalName(), type.asInternalName()));
    }
}
